package scenarios_test

import (
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/scenarios"
)

var _ = Describe("a generated scenario", func() {
	It("can be played, and shrinks to the two deliveries that a failure needs", func() {
		stages := []scenarios.Stage{fullStage("octane"), fullStage("echonova-v1"), fullStage("sendgrid"), fullStage("stripe")}
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			stage := stages[rapid.IntRange(0, len(stages)-1).Draw(t, "vendor")]
			s := scenarios.Generate(stage, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), "generated", true)
			repeats := func(s *scenarios.Scenario) bool {
				Must(s.Plan(stage, 1)).Draw(0)
				var sent []string
				for _, step := range s.Steps {
					sent = append(sent, step.Send...)
				}
				return len(slices.Compact(slices.Sorted(slices.Values(sent)))) < len(sent)
			}
			Expect(repeats(s)).To(BeTrue())
			shrunk := scenarios.Shrink(s, func(candidates []*scenarios.Scenario) (fails []bool) {
				for _, c := range candidates {
					fails = append(fails, repeats(c))
				}
				return fails
			})
			Expect(shrunk.Steps).To(HaveExactElements(And(HaveField("Send", HaveLen(2)), HaveField("Order", BeEmpty()), HaveField("Fault", BeEmpty()))))
		})
	})
})
