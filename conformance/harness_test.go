package conformance_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/reports"
	"github.com/dejahook/dejahook/scenarios"
)

// trial is a run against the shared receiver, on real sockets and SQLite.
type trial struct {
	receiver.Options
	replicas int
	// wrap puts a handler in front of the receiver.
	wrap func(http.Handler) http.Handler
	// edit holds pairs of old and new text for the config, and more is added to its end.
	edit []string
	more string
	only []string
	tune func(*conformance.Suite)
}

func with(vendor string, traits ...receiver.Trait) trial {
	return trial{Options: receiver.Options{Vendor: vendor, Traits: traits}}
}

func (t trial) run(ctx context.Context) *verdict.Result {
	GinkgoHelper()
	if t.Database == "" {
		t.Database = Database("sqlite")
	}
	var urls []string
	for range max(t.replicas, 1) {
		app := Must(receiver.New(t.Options))
		DeferCleanup(app.Close)
		handler := http.Handler(app)
		if t.wrap != nil {
			handler = t.wrap(app)
		}
		server := httptest.NewServer(handler)
		DeferCleanup(server.Close)
		urls = append(urls, server.URL)
	}
	text := strings.NewReplacer(t.edit...).Replace(t.Config(urls...)) + strings.ReplaceAll(t.more, "$URL", urls[0])
	cfg := Must(config.Load(config.Flags{Path: Write(GinkgoT().TempDir(), "dejahook.yaml", text)}))
	defer func() { Expect(cfg.Close()).To(Succeed()) }()
	cfg.Suite.Scenarios, cfg.Suite.Quick, cfg.Suite.Seed = scenarios.Suite(), true, uint64(GinkgoRandomSeed())
	if t.only != nil {
		cfg.Suite.Scenarios = Must(scenarios.Only(scenarios.Suite(), t.only))
	}
	if t.tune != nil {
		t.tune(&cfg.Suite)
	}
	Expect(cfg.Start(ctx)).To(Succeed())
	result := conformance.Run(ctx, cfg.Suite)
	var report bytes.Buffer
	reports.Terminal(&report, reports.Style{}, result)
	GinkgoWriter.Print(report.String())
	return result
}

func findings(result *verdict.Result, severity verdict.Severity) (found []string) {
	for _, s := range result.Scenarios {
		for _, f := range s.Findings {
			if f.Severity == severity {
				found = append(found, s.Name+" "+string(f.Rule))
			}
		}
	}
	return found
}

func passes(result *verdict.Result) {
	GinkgoHelper()
	Expect(result.Verdict).To(Equal(verdict.Pass))
}
