package sdk_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/stripe/stripe-go/v85"
	"github.com/tidwall/gjson"
)

func TestSDKs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "vendors' SDKs")
}

var dejahook string

var _ = SynchronizedBeforeSuite(func() []byte {
	path := filepath.Join(GinkgoT().TempDir(), "dejahook")
	build := exec.Command("go", "build", "-C", "../..", "-o", path, "./cmd/dejahook")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(output))
	return []byte(path)
}, func(path []byte) { dejahook = string(path) })

// receiver keeps what an SDK parsed. With no fault it is correct.
type receiver struct {
	vendor, secret, fault string
	// api, if set, is asked for a subscription's state in place of the event.
	api *stripe.Client

	mu     sync.Mutex
	seen   map[string]bool
	debits map[string][]string
	states map[string]fact
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	r.mu.Lock()
	defer r.mu.Unlock()
	if id := req.URL.Query().Get("id"); req.Method == http.MethodGet {
		_ = json.NewEncoder(w).Encode(map[string]any{"debits": r.debits[id], "state": r.states[id].state})
		return
	}
	if r.fault == "first signature only" {
		req.Header.Set("svix-signature", strings.Split(req.Header.Get("svix-signature"), " ")[0])
	}
	facts, refused := parsers[r.vendor](r.secret, req, body)
	if err := cmp.Or(err, refused); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	if r.fault == "first of a batch only" {
		facts = facts[:1]
	}
	for _, f := range facts {
		fmt.Fprint(w, f.reply)
		r.apply(req.Context(), f)
	}
}

func (r *receiver) apply(ctx context.Context, f fact) {
	key, newer := f.object, f.rank > r.states[f.object].rank
	switch r.fault {
	case "no dedupe":
		key = strconv.Itoa(len(r.seen))
	case "key on the event id":
		key = f.id
	case "float ids":
		float, _ := strconv.ParseFloat(f.object, 64)
		f.object = strconv.FormatFloat(float, 'f', 0, 64)
		key = f.object
	case "order by time alone":
		newer = f.rank > 0 && !f.at.Before(r.states[f.object].at)
	}
	if f.money && f.id != "" && !r.seen[key] {
		r.seen[key], r.debits[f.object] = true, append(r.debits[f.object], cmp.Or(f.amount, "debit"))
	}
	if r.api != nil && f.rank > 0 {
		subscription, err := r.api.V1Subscriptions.Retrieve(ctx, f.object, nil)
		if newer = err == nil; newer {
			f.state = string(subscription.Status)
		}
	}
	if newer {
		r.states[f.object] = f
	}
}

// run plays the whole suite against the receiver, and returns the JSON report.
func (r *receiver) run(more string) gjson.Result {
	GinkgoHelper()
	keys, err := exec.Command(dejahook, "keygen", r.vendor).Output()
	Expect(err).NotTo(HaveOccurred())
	found := regexp.MustCompile(`(?m)^export \w+=(.*)$`).FindAllStringSubmatch(string(keys), -1)
	r.secret, r.seen, r.debits, r.states = found[len(found)-1][1], map[string]bool{}, map[string][]string{}, map[string]fact{}
	server := httptest.NewServer(r)
	defer server.Close()

	amount := !slices.Contains([]string{"github", "slack", "twilio", "sendgrid"}, r.vendor)
	config := fmt.Sprintf("provider: %s\nreceiver: {url: '%s/hook?a=b', secret: %q}\neffects:\n  debit: {http: '%[2]s?id={{object}}', path: debits, amount: %[4]t", r.vendor, server.URL, found[0][1], amount)
	if r.vendor == "stripe" {
		config += ", on: [payment_intent.succeeded, refund.created]"
	}
	if config += "}\n"; r.vendor != "slack" {
		config += "  state: {http: '" + server.URL + "?id={{object}}', path: state, expect: newest}\n"
	}
	dir := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(dir, "dejahook.yaml"), []byte(config+more), 0o600)).To(Succeed())
	cmd := exec.Command(dejahook, "run", "--quick", "--report", "out.json")
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, GinkgoWriter, GinkgoWriter
	_ = cmd.Run() // the report holds the verdict
	report, err := os.ReadFile(filepath.Join(dir, "out.json"))
	Expect(err).NotTo(HaveOccurred())
	return gjson.ParseBytes(report)
}

func failed(report gjson.Result) string { return report.Get(`scenarios.#(verdict=="fail")#.name`).Raw }

var _ = Describe("a receiver built on the vendor's SDK", func() {
	for _, vendor := range []string{"standard-webhooks", "svix", "stripe", "github", "slack", "twilio", "paddle", "sendgrid", "razorpay"} {
		It("passes the whole suite for "+vendor+", and refuses every forgery", func() {
			report := (&receiver{vendor: vendor}).run("")
			Expect(report.Get("verdict").Str).To(Equal("pass"))
			Expect(report.Get("scenarios.#.findings.@flatten|@flatten").Array()).To(BeEmpty(), "not even a warning")
			Expect(report.Get(`rules.#(standing=="held")#.rule`).Value()).To(ContainElements("once", "not-lost", "authentic"))
		})

		It("fails once for "+vendor+" with its dedupe removed", func() {
			report := (&receiver{vendor: vendor, fault: "no dedupe"}).run("")
			Expect(report.Get(`rules.#(standing=="broken")#.rule`).Raw).To(Equal(`["once"]`))
		})
	}

	DescribeTable("is caught by the scenario that its vendor unlocks",
		func(vendor, fault, scenario string) {
			Expect(failed((&receiver{vendor: vendor, fault: fault}).run(""))).To(Equal(`["` + scenario + `"]`))
		},
		Entry(nil, "sendgrid", "first of a batch only", "batches"),
		Entry(nil, "svix", "first signature only", "rotation"),
		Entry(nil, "stripe", "order by time alone", "tied-times"),
		Entry(nil, "stripe", "key on the event id", "two-ids"),
		Entry(nil, "github", "float ids", "large-ids"),
	)

	It("passes by reading each subscription back through stripe-go", func() {
		// The port is below the ephemeral range, where no outgoing connection can take it meanwhile.
		var address string
		for port := 19000; address == "" && port < 19100; port++ {
			if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
				address = listener.Addr().String()
				Expect(listener.Close()).To(Succeed())
			}
		}
		api := stripe.NewClient("sk_test_key", stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{URL: stripe.String("http://" + address)})))
		report := (&receiver{vendor: "stripe", api: api}).run("api: {listen: " + address + ", key: sk_test_key}\n")
		Expect(report.Get("verdict").Str).To(Equal("pass"))
		Expect(report.Get(`rules.#(rule=="newest-wins").standing`).Str).To(Equal("held"))
	})
})
