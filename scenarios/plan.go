package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dejahook/dejahook/simulator"
)

// Plan is a scenario fitted to a stage: a list of rounds that can be drawn one by one.
type Plan struct {
	Scenario *Scenario

	stage    Stage
	seed     uint64
	variants int
	kinds    [][]choice                     // for each event, one choice for each of its variants
	shapes   [][]simulator.Shape            // for each event
	faults   [][]simulator.Fault            // for each step
	bodies   map[string]*simulator.Composer // for each event that has its own
	orders   []int                          // for each step, how many permutations are played
}

// choice is what one name stands for: a single event, or the states of a lifecycle.
type choice []*simulator.EventKind

const maxPermutations = 24

// Plan fits s to a stage. The error is a Lack where the stage cannot play it.
func (s *Scenario) Plan(stage Stage, seed uint64) (*Plan, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	p := &Plan{Scenario: s, stage: stage, seed: seed, variants: 1, bodies: map[string]*simulator.Composer{}}
	events, deliveries := 0, 0
	for _, entry := range s.Events {
		if err := p.addEvent(entry.Key, entry.Value); err != nil {
			return nil, err
		}
		if events += p.size(entry.Value); events > MaxEvents {
			return nil, s.at(fmt.Errorf("past the limit of %d events in a round", MaxEvents), "events", entry.Key)
		}
	}
	for i, step := range s.Steps {
		sent, err := p.addStep(step, "steps", strconv.Itoa(i))
		if err != nil {
			return nil, err
		}
		deliveries += sent
	}
	if max(s.Rounds, s.MostRounds) > maxDeliveries || p.MostRounds()*max(deliveries, events) > maxDeliveries {
		return nil, s.at(fmt.Errorf("rounds and variants come to more than the limit of %d deliveries", maxDeliveries), "rounds")
	}
	return p, nil
}

// Rounds returns how many rounds the plan has, over all its variants.
func (p *Plan) Rounds() int { return p.variants * max(p.Scenario.Rounds, 1) }

// MostRounds returns how many rounds may be played where there is time to spare.
func (p *Plan) MostRounds() int { return max(p.Rounds(), p.variants*p.Scenario.MostRounds) }

// Variants returns how many rounds it takes to play each variant once.
func (p *Plan) Variants() int { return p.variants }

func (p *Plan) vary(n int) { p.variants = min(p.variants*max(n, 1), maxDeliveries+1) }

func (p *Plan) addEvent(name string, spec EventSpec) error {
	choices, err := p.choices(name, spec)
	if err != nil {
		return err
	}
	shapes := slices.DeleteFunc(slices.Clone(spec.Shape), func(shape simulator.Shape) bool { return !p.stage.Profile.Sends(shape) })
	if len(spec.Shape) > 0 && len(shapes) == 0 {
		return Lack(fmt.Sprintf("%s sends no %s body", p.stage.Profile.Name, spec.Shape[0]))
	}
	if spec.Stranger && !p.stage.Setup {
		return Lack("the config has no setup, so every object is already new to the receiver")
	}
	if lack := p.vendorLacks(spec, choices); lack != "" {
		return lack
	}
	p.kinds, p.shapes = append(p.kinds, choices), append(p.shapes, shapes)
	p.vary(len(choices))
	p.vary(len(shapes))
	return nil
}

// vendorLacks says why the vendor never sends such an event, or returns "".
func (p *Plan) vendorLacks(spec EventSpec, choices []choice) Lack {
	profile := p.stage.Profile
	original, _ := p.Scenario.Events.Get(spec.Repeats)
	switch {
	case spec.Repeats != "" && spec.Body == "" && !profile.Twins && original.Role != Repeating && (original.Type == "" || original.Type != profile.Roles.Repeating):
		return Lack(profile.Name + " does not send one fact under two ids")
	case spec.Role == Lifecycle && spec.Second != "" && !profile.TimesTie():
		return Lack(profile.Name + "'s states never carry the same time")
	case spec.BigID && slices.ContainsFunc(choices, func(c choice) bool {
		format, _ := c[0].IDFormat("object")
		return format.Format != "long" || !c[0].Carries("object")
	}):
		return Lack(profile.Name + "'s ids are not 64-bit numbers")
	}
	return ""
}

func (p *Plan) choices(name string, spec EventSpec) ([]choice, error) {
	stage, profile := p.stage, p.stage.Profile
	var kind *simulator.EventKind
	switch spec.Role {
	case "":
		if spec.Body != "" {
			composer, err := profile.Compose(simulator.Order{Type: spec.Type, Body: spec.Body})
			p.bodies[name] = composer
			return nil, p.Scenario.at(err, "events", name)
		}
		if spec.Repeats != "" {
			return nil, nil
		}
		kinds, err := profile.Select(spec.Type)
		if err != nil {
			return nil, p.Scenario.at(err, "events", name)
		}
		if kind = profile.Kind(spec.Type); kind == nil {
			kind = kinds[len(kinds)-1]
		}
	case Lifecycle:
		if life := stage.Lifecycle(); len(life) > 1 {
			return []choice{life}, nil
		}
		if len(profile.Lifecycle()) < 2 {
			return nil, Lack(profile.Name + " has no lifecycle")
		}
		return nil, Lack("the receiver takes fewer than two states of the lifecycle, or no effect is on them")
	case Watched:
		choices := make([]choice, len(stage.Watched))
		for i, kind := range stage.Watched {
			choices[i] = choice{kind}
		}
		return choices, nil
	case Unknown:
		if stage.Subscribed != nil {
			return nil, Lack("the receiver subscribes to listed types only")
		}
		if kind = profile.UnknownKind(); !kind.Carries("type") {
			return nil, Lack(profile.Name + " names no type in its events")
		}
	case Money:
		kind = stage.money()
	case Handshake:
		if kind = profile.Kind(profile.Roles.Handshake); kind != nil { // it comes whatever the subscriptions
			return []choice{{kind}}, nil
		}
	case Inbound:
		kind = profile.Kind(profile.Roles.Inbound)
	case Refund:
		kind = profile.Kind(profile.Roles.Refund)
	case Repeating:
		kind = profile.Kind(profile.Roles.Repeating)
	}
	switch {
	case kind == nil:
		return nil, Lack(fmt.Sprintf("%s has no %s event", profile.Name, spec.Role))
	case !stage.Sends(kind):
		return nil, Lack("the receiver does not subscribe to " + kind.Name)
	case (spec.Role == Repeating || spec.Role == Refund) && !stage.OnlyResponses && !slices.Contains(stage.Watched, kind):
		return nil, Lack("no effect is on " + kind.Name)
	case spec.Account != "" && !kind.Carries("object"):
		return nil, Lack("one account has no two distinct " + kind.Name + " events")
	case strings.Contains(spec.Amount, ".") && !kind.Carries("amount"): // a fraction is there to test exact
		return nil, Lack(kind.Name + " carries no amount")
	}
	return []choice{{kind}}, nil
}

func (p *Plan) addStep(step Step, path ...string) (deliveries int, err error) {
	for _, ref := range step.events() {
		from, to, err := p.span(ref)
		if err != nil {
			return 0, p.Scenario.at(err, path...)
		}
		deliveries += to - from
	}
	orders := 1
	switch {
	case step.Order == Together && deliveries > MaxTogether:
		return 0, p.Scenario.at(fmt.Errorf("at most %d deliveries go together", MaxTogether), path...)
	case step.Order == EveryReplica && p.stage.Replicas < 2:
		return 0, Lack("receiver.url lists one replica")
	case step.Wait == ForSchedule && p.stage.Quick:
		return 0, Lack("it needs the vendor's real waits, which --quick cuts")
	case step.Order == Batch && p.stage.Profile.Batch == nil:
		return 0, Lack(p.stage.Profile.Name + " sends no batches")
	case step.pulls() && p.stage.Profile.API.List == "":
		return 0, Lack(p.stage.Profile.Name + " has no pull API")
	case step.pulls() && !p.stage.Pull:
		return 0, Lack("the config has no reconcile step")
	case len(step.Void) > 0 && !p.stage.Voids:
		return 0, Lack("the config has no voided probe")
	case step.Restart && !p.stage.Managed:
		return 0, unmanaged
	case step.Order == Every:
		for n := 2; n <= deliveries; n++ {
			orders = min(orders*n, maxPermutations)
		}
	}
	faults := slices.DeleteFunc(slices.Clone(step.Fault), func(f simulator.Fault) bool { return p.stage.lacks(f) != "" })
	if len(step.Fault) > 0 && len(faults) == 0 {
		return 0, p.stage.lacks(step.Fault[0])
	}
	p.faults, p.orders = append(p.faults, faults), append(p.orders, orders)
	p.vary(len(faults))
	p.vary(orders)
	return deliveries, nil
}

// Disruptive reports whether the plan disturbs the whole receiver, so that it must run alone.
func (p *Plan) Disruptive() bool {
	return slices.ContainsFunc(p.Scenario.Steps, func(step Step) bool {
		return step.Restart || step.pulls() || slices.ContainsFunc(step.Fault, func(f simulator.Fault) bool { return !slices.Contains(simulator.Faults, f) })
	})
}

// Patient reports whether the plan waits out the vendor's schedule, so that it should start first.
func (p *Plan) Patient() bool {
	return slices.ContainsFunc(p.Scenario.Steps, func(step Step) bool { return step.Wait == ForSchedule })
}

// size returns how many events one name stands for.
func (p *Plan) size(spec EventSpec) int {
	if spec.Role == Lifecycle {
		return max(spec.Count, 1) * len(p.stage.Lifecycle())
	}
	return max(spec.Count, 1)
}

// span resolves "a", "life", "life.2" or "life.last" to a range of the events of that name.
func (p *Plan) span(ref string) (from, to int, err error) {
	name, part, isPart := strings.Cut(ref, ".")
	spec, _ := p.Scenario.Events.Get(name)
	size := p.size(spec)
	n, _ := strconv.Atoi(part)
	switch {
	case !isPart:
		return 0, size, nil
	case part == "last":
		return size - 1, size, nil
	case n >= 1 && n <= size:
		return n - 1, n, nil
	}
	return 0, 0, fmt.Errorf("%s: %s has the parts 1 to %d, and last", ref, name, size)
}
