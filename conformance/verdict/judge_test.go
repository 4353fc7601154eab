package verdict_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"
	"pgregory.net/rapid"

	"github.com/dejahook/dejahook/conformance/verdict"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

var _ = Describe("Judge", func() {
	var (
		profile *simulator.Profile
		round   *verdict.Round
		effects []verdict.Effect
	)
	reset := func() { round, effects = &verdict.Round{Settled: true}, nil }
	BeforeEach(func() { profile = Must(simulator.Load("iosor")); reset() })

	send := func(amount int64, outcomes ...simulator.Outcome) *simulator.Event {
		e := profile.Kind("message.delivered").New()
		e.Account, e.Amount = "acct", decimal.NewFromInt(amount)
		round.Events = append(round.Events, e)
		for _, outcome := range outcomes {
			round.Deliveries = append(round.Deliveries, &verdict.Delivery{Event: e, Attempts: []simulator.Attempt{{Outcome: outcome, Number: 1}}})
		}
		return e
	}
	read := func(effect verdict.Effect, records ...string) {
		effect.On, effect.Records, effect.Key = profile.Lifecycle()[2:], 1, []string{"account"}
		effect.Factor = map[string]decimal.Decimal{"message.delivered": decimal.NewFromInt(-100)}
		effects = append(effects, effect)
		round.Readings = append(round.Readings, verdict.Reading{Effect: effect.Name, Key: "acct", Records: records, At: time.Now()})
	}
	judge := func() *verdict.Result {
		return verdict.Judge(&verdict.History{
			Profile: profile, Effects: effects, Asked: profile.Lifecycle(),
			Scenarios: []*verdict.Playing{{Scenario: &scenarios.Scenario{Name: "s"}, Rounds: []*verdict.Round{round}}},
		})
	}
	const ack, refused = simulator.Acknowledged, simulator.Refused
	rows := verdict.Effect{Name: "rows", Expect: verdict.ExpectOnce}
	wallet := verdict.Effect{Name: "wallet", Expect: verdict.ExpectBalance}

	It("names the one thing that went wrong with a balance, and nothing when nothing did", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			reset()
			amounts := rapid.SliceOfNDistinct(rapid.SampledFrom([]int64{11, 13, 17, 19, 23, 29}), 1, 5, rapid.ID).Draw(t, "amounts")
			sum := int64(0)
			for _, amount := range amounts {
				send(amount, ack, ack)
				sum += 100 * amount
			}
			want := rapid.SampledFrom([]verdict.Rule{"", verdict.Once, verdict.NotLost, verdict.Exact}).Draw(t, "fault")
			sum += map[verdict.Rule]int64{verdict.Once: 100 * amounts[0], verdict.NotLost: -100 * amounts[0], verdict.Exact: 1}[want]
			read(wallet, decimal.NewFromInt(-sum).String())
			if want == "" {
				Expect(judge().Verdict).To(Equal(verdict.Pass))
			} else {
				Expect(judge().Broke()).To(ConsistOf(want))
			}
		})
	})

	DescribeTable("asks all or none of an event that was not acknowledged",
		func(records []string, balance string, broken []verdict.Rule) {
			send(5, refused)
			read(rows, records...)
			read(wallet, balance)
			Expect(judge().Broke()).To(ConsistOf(broken))
		},
		Entry("all", []string{"r"}, "-500", nil),
		Entry("none", nil, "0", nil),
		Entry("half", []string{"r"}, "0", []verdict.Rule{verdict.NotLost}),
		Entry("twice", []string{"r", "r"}, "-500", []verdict.Rule{verdict.Once}),
	)

	It("sees a double debit in a probe that sums", func() {
		send(5, ack, ack)
		read(verdict.Effect{Name: "sum", Expect: verdict.ExpectOnce, Amount: true}, "-1000")
		Expect(judge().Broke()).To(ConsistOf(verdict.Once))
	})

	DescribeTable("reads a probe that sums over an account's events",
		func(sum string, broken []verdict.Rule) {
			send(5, ack, ack)
			send(7, ack)
			read(verdict.Effect{Name: "sum", Expect: verdict.ExpectOnce, Amount: true}, sum)
			Expect(judge().Broke()).To(ConsistOf(broken))
		},
		Entry(nil, "-1200", nil),
		Entry(nil, "-1700", []verdict.Rule{verdict.Once}),
		Entry(nil, "-700", []verdict.Rule{verdict.NotLost}),
	)

	DescribeTable("holds a capped effect to its cap",
		func(records []string, broken []verdict.Rule) {
			send(1, ack)
			send(2, ack)
			send(3, ack)
			read(verdict.Effect{Name: "bonus", Expect: verdict.ExpectOnce, MaxPerAccount: 2}, records...)
			Expect(judge().Broke()).To(ConsistOf(broken))
		},
		Entry(nil, []string{"a", "b"}, nil),
		Entry(nil, []string{"a"}, []verdict.Rule{verdict.NotLost}),
		Entry(nil, []string{"a", "b", "c"}, []verdict.Rule{verdict.Once}),
	)

	It("finds no loss, and upholds nothing, before the round has settled", func() {
		send(5, ack)
		read(rows)
		round.Settled = false
		Expect(judge().Rules).To(ContainElement(And(HaveField("Rule", verdict.NotLost), HaveField("Standing", verdict.NotObserved))))
	})

	It("does not call once held when nothing was repeated", func() {
		send(5, ack)
		read(rows, "r")
		Expect(judge().Rules[0]).To(And(HaveField("Rule", verdict.Once), HaveField("Standing", verdict.NotObserved)))
	})

	It("makes an unreadable amount an error, not a pass", func() {
		send(5, ack)
		read(wallet, "1e999999999")
		Expect(judge()).To(And(HaveField("Verdict", verdict.Error), HaveField("Error", ContainSubstring("not a number"))))
	})
})
