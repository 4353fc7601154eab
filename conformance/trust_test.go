package conformance_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/time/rate"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// before runs do ahead of the receiver, which gets the request unless do has answered it.
func before(do func(http.ResponseWriter, *http.Request) (answered bool)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !do(w, r) {
				next.ServeHTTP(w, r)
			}
		})
	}
}

type failingLater struct {
	conformance.Probe
	failing *atomic.Bool
}

func (p failingLater) Read(ctx context.Context, key simulator.Vars) (conformance.Answer, error) {
	if p.failing.Load() {
		return conformance.Answer{}, errors.New("the database went away")
	}
	return p.Probe.Read(ctx, key)
}

var _ = Describe("a verdict can be trusted", func() {
	DescribeTable("calibration refuses to go on, and says why",
		func(ctx context.Context, t trial, want string) {
			t.Vendor = "iosor"
			result := t.run(ctx)
			Expect(result.Verdict).To(Equal(verdict.Error))
			Expect(result.Error).To(MatchRegexp(want))
			Expect(result.Scenarios).To(BeEmpty())
		},
		Entry("a wrong secret", trial{edit: []string{receiver.Secret, "whsec_b3RoZXI="}}, "^signature refused"),
		Entry("a redirect", trial{wrap: func(http.Handler) http.Handler { return http.RedirectHandler("/hook/", http.StatusPermanentRedirect) }}, "redirect"),
		Entry("a wrong path", trial{wrap: func(http.Handler) http.Handler { return http.NotFoundHandler() }}, "404.*path"),
		Entry("HTTPS to a plain port", trial{edit: []string{"http://", "https://"}}, "unreachable"),
		Entry("a blind probe", trial{edit: []string{"ledger where object", "ledger where account"}}, `dejahook.yaml:7: probe debit: blind probe`),
		Entry("an ignored type", trial{edit: []string{"message.received]", "message.sent]"}}, "event type ignored: message.sent"),
		Entry("a probe with no key", trial{edit: []string{"ledger where object = :object", "ledger"}}, "ignores its key"),
		Entry("a probe that starts full", trial{more: "  other: {command: echo hello}"}, "not empty before anything was sent"),
		Entry("wrong SQL", trial{edit: []string{"from ledger", "from ledgr"}}, `dejahook.yaml:7: .*did you mean "ledger"`),
		Entry("a wrong column", trial{edit: []string{"select amount", "select amont"}}, `did you mean "amount"`),
		Entry("a state with noise in it", trial{edit: []string{"select state", "select state, random()"}}, "give the state alone"),
	)

	It("shows what calibration taught, states that read alike included", func(ctx context.Context) {
		t := with("iosor", receiver.Cents, receiver.DeletesAtEnd)
		t.only, t.edit = []string{"every-order"}, []string{"select state", "select 'open'"}
		result := t.run(ctx)
		passes(result)
		Expect(result.Taught).To(ContainElements(
			"debit: 1 in the amount of message.delivered is 100 here",
			"wallet: 1 in the amount of message.delivered is -100 here",
			`status: message.queued and message.sent both read "open", so their order is not checked`,
			"status: message.delivered reads as no row",
		))
	})

	It("holds amounts to a pinned scale", func(ctx context.Context) {
		t := with("iosor")
		t.only, t.edit = []string{"new-field"}, []string{"amount: true", "amount: true, scale: 100"}
		Expect(t.run(ctx).Broke()).To(ConsistOf(verdict.Exact))
	})

	It("does not take a row for every state for a duplicate", func(ctx context.Context) {
		t := with("iosor")
		t.only, t.more = []string{"every-order"}, `  history: {sql: "select distinct event from deliveries where object = :object"}`
		result := t.run(ctx)
		passes(result)
		Expect(result.Taught).To(ContainElement(HavePrefix("history: message.sent moves it too")))
	})

	It("watches for longer when effects lag", func(ctx context.Context) {
		t := with("iosor", receiver.LaggingQueue)
		t.only, t.more = []string{"duplicates"}, "settle: 100ms"
		result := t.run(ctx)
		passes(result)
		Expect(result.WatchedSeconds).To(BeNumerically(">", 1))
	})

	It("keeps to 8 requests in flight, and records every one", func(ctx context.Context) {
		var now, most, total atomic.Int64
		t := with("iosor")
		t.only = []string{"concurrent-duplicates", "concurrent-events", "concurrent-lifecycle", "burst", "lost-answer", "forgeries"}
		t.wrap = before(func(http.ResponseWriter, *http.Request) bool {
			total.Add(1)
			if n := now.Add(1); n > most.Load() {
				most.Store(n)
			}
			time.Sleep(3 * time.Millisecond)
			now.Add(-1)
			return false
		})
		result := t.run(ctx)
		Expect(most.Load()).To(BeNumerically("~", 6, 2))
		Expect(result.Attempts).To(BeEquivalentTo(total.Load()))
	})

	It("only warns of slowness that shows in a burst", func(ctx context.Context) {
		var serial sync.Mutex
		t := with("octane")
		t.only, t.wrap = []string{"burst"}, before(func(http.ResponseWriter, *http.Request) bool {
			serial.Lock()
			defer serial.Unlock()
			time.Sleep(90 * time.Millisecond)
			return false
		})
		result := t.run(ctx)
		passes(result)
		Expect(findings(result, verdict.Warning)).To(ContainElement("burst in-time"))
	})

	It("does not blame a receiver for limiting the run's rate, but does for a 429 that never ends", func(ctx context.Context) {
		limiter := rate.NewLimiter(20, 20)
		t := with("iosor")
		t.only, t.wrap = []string{"concurrent-events", "concurrent-duplicates"}, before(func(w http.ResponseWriter, _ *http.Request) bool {
			over := !limiter.Allow()
			if over {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			return over
		})
		t.edit = []string{"[message.delivered, message.received]", "[message.delivered]"}
		passes(t.run(ctx))

		t.only, t.wrap = []string{"large-body"}, before(func(w http.ResponseWriter, r *http.Request) bool {
			if r.ContentLength > 9000 {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			return r.ContentLength > 9000
		})
		Expect(t.run(ctx).Broke()).To(ConsistOf(verdict.Acknowledged))
	})

	It("hunts a race for longer where that costs no time, and not behind a worker", func(ctx context.Context) {
		for trait, rounds := range map[receiver.Trait]int{receiver.Cents: 3, receiver.LaggingQueue: 1} {
			t := with("iosor", trait)
			t.tune = func(s *conformance.Suite) {
				race := "name: race\nmost_rounds: 3\nevents: {a: {role: money}}\nsteps: [{send: [a, a], order: together}]"
				s.Quick, s.Scenarios = false, []*scenarios.Scenario{Must(scenarios.Parse("s", []byte(race)))}
			}
			Expect(t.run(ctx).Scenarios).To(HaveExactElements(HaveField("Rounds", rounds)))
		}
	})

	It("forgives a cold start", func(ctx context.Context) {
		var once sync.Once
		t := with("octane")
		t.only, t.wrap = []string{"duplicates"}, before(func(http.ResponseWriter, *http.Request) bool {
			once.Do(func() { time.Sleep(700 * time.Millisecond) })
			return false
		})
		passes(t.run(ctx))
	})

	It("takes a 503 followed by success as correct, and says that it cut the wait", func(ctx context.Context) {
		var seen sync.Map
		t := with("iosor")
		t.only, t.wrap = []string{"duplicates"}, before(func(w http.ResponseWriter, r *http.Request) bool {
			_, again := seen.LoadOrStore(r.Header.Get("Webhook-Id"), true)
			if !again {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			return !again
		})
		result := t.run(ctx)
		passes(result)
		Expect(result.Notes).To(ContainElement(ContainSubstring("cut to 1.05s")))
	})

	It("keeps each scenario's failure counter apart, and never passes an event that was not sent", func(ctx context.Context) {
		t := with("echonova-v1", receiver.RefusesNewFields)
		t.tune = func(s *conformance.Suite) {
			outage := "name: outage\nevents: {a: {role: money, shape: new-field, count: 5}, b: {role: money}}\nsteps: [{send: a}, {wait: effects}, {send: b}]"
			s.Scenarios = append(Must(scenarios.Only(s.Scenarios, []string{"forgeries", "hang-up"})), Must(scenarios.Parse("s", []byte(outage))))
		}
		Expect(t.run(ctx).Scenarios).To(HaveExactElements(
			HaveField("Verdict", verdict.Pass), HaveField("Verdict", verdict.Pass), HaveField("Reason", ContainSubstring("never sent"))))
	})

	It("makes a probe that errs an error, never a loss or a pass", func(ctx context.Context) {
		var failing atomic.Bool
		t := with("iosor")
		t.only, t.tune = []string{"forgeries", "duplicates"}, func(s *conformance.Suite) {
			s.Effects[0].Probe = failingLater{s.Effects[0].Probe, &failing}
			s.Progress = func(p conformance.Progress) { failing.Store(p.Doing != "calibrating") }
		}
		result := t.run(ctx)
		Expect(result.Verdict).To(Equal(verdict.Error))
		Expect(result.Scenarios).To(HaveEach(HaveField("Reason", ContainSubstring("went away"))))
	})

	It("has no verdict when every scenario is skipped, and fails a required rule that was not observed", func(ctx context.Context) {
		t := with("iosor")
		t.only = []string{"replicas"}
		Expect(t.run(ctx)).To(And(HaveField("Verdict", verdict.Error), HaveField("Error", HavePrefix("nothing was checked"))))
		t.only, t.tune = []string{"duplicates"}, func(s *conformance.Suite) { s.Required = []verdict.Rule{verdict.Authentic} }
		Expect(t.run(ctx)).To(And(HaveField("Verdict", verdict.Fail), HaveField("Error", HavePrefix("authentic is required"))))
	})

	It("keeps a secret that the receiver echoes out of the result", func(ctx context.Context) {
		t := with("iosor")
		t.wrap = before(func(w http.ResponseWriter, _ *http.Request) bool {
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, "\x1b[2J"+strings.Repeat("x", 80)+receiver.Secret)
			return true
		})
		Expect(t.run(ctx).Error).To(And(ContainSubstring("x[secret]"), Not(ContainSubstring("\x1b"))))
	})
})
