package scenarios

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

// Generate returns a history that the stage's vendor could really produce: a few events of one or
// two accounts, each delivered at least once, with duplicates, races, reordering and lost answers.
// With disruptive set, it also crashes the receiver or fails a sink, where the stage can.
func Generate(stage Stage, random *rand.Rand, name string, disruptive bool) *Scenario {
	s := &Scenario{Name: name}
	deliveries := s.generateEvents(stage, random)
	for range 1 + random.IntN(4) {
		deliveries = append(deliveries, deliveries[random.IntN(len(deliveries))])
	}
	random.Shuffle(len(deliveries), func(i, j int) { deliveries[i], deliveries[j] = deliveries[j], deliveries[i] })

	for len(deliveries) > 0 {
		step, n := Step{}, 1
		switch roll := random.IntN(12); {
		case roll < 3 && len(deliveries) > 1:
			step.Order, n = Together, min(2+random.IntN(3), len(deliveries))
		case roll == 3:
			step.Fault = []simulator.Fault{simulator.DropAnswer}
		case roll == 4:
			step.Fault = []simulator.Fault{simulator.HangUp}
		case roll == 5 && stage.Profile.Batch != nil:
			step.Order, n = Batch, min(2+random.IntN(3), len(deliveries))
		}
		step.Send, deliveries = deliveries[:n:n], deliveries[n:]
		s.Steps = append(s.Steps, step)
	}
	upsets := slices.DeleteFunc([]simulator.Fault{Crash, CrashAfterAck, DownstreamError, DownstreamStall}, func(f simulator.Fault) bool { return stage.lacks(f) != "" })
	if step := &s.Steps[random.IntN(len(s.Steps))]; disruptive && len(upsets) > 0 && step.Order != Batch {
		if step.Fault = []simulator.Fault{upsets[random.IntN(len(upsets))]}; step.Fault[0] == Crash && len(step.Send) > 1 {
			step.Fault[0] = CrashAfterAck // a crash may leave out the end of its stream, which others could depend on
		}
	}
	return s
}

// generateEvents adds the events, and returns the name of each.
func (s *Scenario) generateEvents(stage Stage, random *rand.Rand) (names []string) {
	roles := stage.Profile.Roles
	for i := range 1 + random.IntN(3) {
		name, kind := string(rune('a'+i)), stage.Watched[random.IntN(len(stage.Watched))]
		spec := EventSpec{Type: kind.Name}
		if kind.Carries("object") {
			spec.Account = []string{"x", "x", "x", "y"}[random.IntN(4)]
		}
		switch life := stage.Lifecycle(); {
		case len(life) > 1 && random.IntN(3) == 0:
			if spec = (EventSpec{Role: Lifecycle}); life[0].Carries("object") {
				spec.Account = "x"
			}
			for n := range life {
				names = append(names, fmt.Sprint(name, ".", n+1))
			}
		case kind.Name == roles.Refund:
			s.Events = append(s.Events, yamlfile.Entry[EventSpec]{Key: "paid-" + name, Value: EventSpec{Type: roles.Money, Account: spec.Account}})
			spec, names = EventSpec{Type: kind.Name, Of: "paid-" + name}, append(names, "paid-"+name, name)
		default:
			names = append(names, name)
		}
		s.Events = append(s.Events, yamlfile.Entry[EventSpec]{Key: name, Value: spec})
	}
	return names
}
