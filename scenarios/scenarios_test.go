package scenarios_test

import (
	"errors"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

func fullStage(vendor string) scenarios.Stage {
	stage := scenarios.Stage{Profile: Must(simulator.Load(vendor)), Replicas: 2, Managed: true, Sinks: true, Setup: true, Pull: true, Voids: true}
	for _, event := range stage.Profile.Events {
		stage.Asked = append(stage.Asked, event.Value)
	}
	stage.Watched = stage.Asked
	return stage
}

func shape(round scenarios.Round) (text string) {
	for _, action := range round.Actions {
		text += action.String()
		for _, e := range action.Send {
			text += fmt.Sprint(" ", e.Kind.Name, e.Amount, e.Shape, e.Time.Sub(round.Events[0].Time))
		}
	}
	return text
}

func builtIn(name string) *scenarios.Scenario {
	return Must(scenarios.Only(scenarios.Suite(), []string{name}))[0]
}

var _ = Describe("a scenario", func() {
	It("repeats its shapes for a seed, never its ids, also after being saved", func() {
		suite := scenarios.Suite()
		var stages []scenarios.Stage
		for _, name := range simulator.Names() {
			stages = append(stages, fullStage(name))
		}
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			s, stage := suite[rapid.IntRange(0, len(suite)-1).Draw(t, "scenario")], stages[rapid.IntRange(0, len(stages)-1).Draw(t, "vendor")]
			seed := rapid.Uint64().Draw(t, "seed")
			plan, err := s.Plan(stage, seed)
			if _, lacking := errors.AsType[scenarios.Lack](err); lacking {
				return
			}
			Expect(err).NotTo(HaveOccurred())
			saved := Must(Must(scenarios.Parse("saved.yaml", Must(s.YAML()))).Plan(stage, seed))
			i := rapid.IntRange(0, plan.Rounds()-1).Draw(t, "round")
			Expect(shape(saved.Draw(i))).To(Equal(shape(plan.Draw(i))))
			Expect(plan.Draw(i).Events[0].Object).NotTo(Equal(plan.Draw(i).Events[0].Object))
		})
	})

	It("plays every order of the lifecycle", func() {
		plan, orders := Must(builtIn("every-order").Plan(fullStage("iosor"), 1)), map[string]bool{}
		for i := range plan.Rounds() {
			order := ""
			for _, e := range plan.Draw(i).Actions[0].Send {
				order += e.Kind.Name
			}
			orders[order] = true
		}
		Expect(orders).To(HaveLen(6))
	})

	It("never ties the times of one Octane card, and makes refunds partial", func() {
		events := Must(builtIn("look-alikes").Plan(fullStage("octane"), 1)).Draw(0).Events
		Expect(events[1].Time).To(BeTemporally(">", events[0].Time))
		Expect(events[1].Time.Unix()).To(Equal(events[0].Time.Unix()))
		events = Must(builtIn("refund-first").Plan(fullStage("octane"), 1)).Draw(0).Events
		Expect(events[1].Amount.IsNegative() && events[0].Amount.Add(events[1].Amount).IsPositive()).To(BeTrue())
	})

	It("sends only what the receiver subscribes to", func() {
		stage := fullStage("iosor")
		stage.Subscribed = stage.Profile.Lifecycle()[1:]
		Expect(Must(builtIn("every-order").Plan(stage, 1)).Draw(0).Events).To(HaveLen(2))
		Expect(builtIn("unknown-type").Plan(stage, 1)).Error().To(BeAssignableToTypeOf(scenarios.Lack("")))
	})

	DescribeTable("names the line of a mistake",
		func(text, want string) {
			s, err := scenarios.Parse("s.yaml", []byte(text))
			if err == nil {
				_, err = s.Plan(fullStage("iosor"), 1)
			}
			Expect(err).To(MatchError(MatchRegexp(want)))
		},
		Entry(nil, "events: {a: {role: mony}}\nsteps: [{send: a}]", `s.yaml:1: .*did you mean "money"`),
		Entry(nil, "events: {a: {type: message.snet}}\nsteps: [{send: a}]", `s.yaml:1: .*did you mean "message.sent"`),
		Entry(nil, "events: {a: {role: money}}\nsteps:\n- send: a\n- {send: a, fault: hangup}", `s.yaml:4: .*did you mean "hang-up"`),
		Entry(nil, "events: {a: {role: money}}\nsteps:\n- wait: soon", `s.yaml:3: .*not a duration`),
		Entry(nil, "events: {a: {role: lifecycle}}\nsteps:\n- send: a.4", `s.yaml:3: .*parts 1 to 3`),
		Entry(nil, "events: {a: {role: money, amount: '1,5'}}\nsteps: [{send: a}]", `s.yaml:1: amount`),
		Entry(nil, "name: ../x\nevents: {a: {role: money}}\nsteps: [{send: a}]", `s.yaml:1: a name`),
		Entry(nil, "rounds: 999999\nevents: {a: {role: money}}\nsteps: [{send: a}]", `s.yaml:1: .*limit`),
		Entry(nil, "events: {a: {role: money}}\nsteps: [{command: ls}]", `s.yaml:2: unknown key "command"`),
	)
})
