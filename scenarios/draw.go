package scenarios

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

// drawing is a round being made.
type drawing struct {
	Round
	plan    *Plan
	random  *rand.Rand
	variant int
	named   map[string][]*simulator.Event
	// labelled holds the first event under each "scope label".
	labelled map[string]*simulator.Event
	// seconds holds the label of each event that shares its second.
	seconds map[*simulator.Event]string
	prelude []*simulator.Event
	// dated holds the events whose body gives their time.
	dated   map[*simulator.Event]bool
	ages    map[*simulator.Event]time.Duration
	amounts []int
}

// Draw makes round i with fresh ids. The seed and i fix everything else.
func (p *Plan) Draw(i int) Round {
	d := &drawing{
		plan: p, random: rand.New(rand.NewPCG(p.seed, uint64(i))), variant: i % p.variants,
		named: map[string][]*simulator.Event{}, labelled: map[string]*simulator.Event{},
		seconds: map[*simulator.Event]string{}, ages: map[*simulator.Event]time.Duration{}, dated: map[*simulator.Event]bool{},
	}
	for n, entry := range p.Scenario.Events {
		d.drawEvents(entry.Key, entry.Value, pick(d, p.kinds[n]), pick(d, p.shapes[n]))
	}
	d.setTimes()
	if len(d.prelude) > 0 {
		d.Actions = append(d.Actions, Action{Send: d.prelude})
	}
	for n, step := range p.Scenario.Steps {
		d.Actions = append(d.Actions, d.drawAction(step, pick(d, p.faults[n]), p.orders[n]))
	}
	return d.Round
}

// digit takes the next digit, in base n, off the variant's number.
func (d *drawing) digit(n int) int {
	digit := d.variant % n
	d.variant /= n
	return digit
}

func pick[T any](d *drawing, options []T) (chosen T) {
	if len(options) == 0 {
		return chosen
	}
	return options[d.digit(len(options))]
}

func (d *drawing) drawEvents(name string, spec EventSpec, kinds choice, shape simulator.Shape) {
	first := len(d.Events)
	var events []*simulator.Event
	for range max(spec.Count, 1) {
		switch {
		case spec.Body != "":
			events = append(events, d.withBody(d.plan.bodies[name], spec))
		case spec.Repeats != "":
			events = append(events, d.repeat(d.last(spec.Repeats)))
		default:
			events = append(events, d.life(spec, kinds)...)
		}
	}
	if spec.BigID {
		numberPast53Bits(d.Events[first:])
	}
	for _, e := range events {
		e.Shape = shape
		for _, id := range spec.IDs {
			e.Set(id.Key, id.Value)
			d.Reused = true
		}
		d.ages[e], _ = yamlfile.ParseDuration(spec.Age) // check has read it, and none is 0
		if spec.Second != "" {
			d.seconds[e] = spec.Second
		}
	}
	if spec.Stranger {
		d.Strangers = append(d.Strangers, d.Events[first:]...)
	}
	d.named[name] = events
}

// numberPast53Bits numbers the objects from a multiple of 4 up, so that the first two are one float.
func numberPast53Bits(events []*simulator.Event) {
	next, renumbered := 1<<53+4*rand.Int64N(1<<40), map[string]string{}
	for _, e := range events {
		if renumbered[e.Object] == "" {
			renumbered[e.Object], next = strconv.FormatInt(next, 10), next+1
		}
		e.Object = renumbered[e.Object]
	}
}

func (d *drawing) last(name string) *simulator.Event { return d.named[name][len(d.named[name])-1] }

func (d *drawing) label(scope, label string, e *simulator.Event) *simulator.Event {
	key := scope + " " + label
	d.labelled[key] = cmp.Or(d.labelled[key], e)
	return d.labelled[key]
}

func (d *drawing) repeat(original *simulator.Event) *simulator.Event {
	e := original.Clone()
	e.Share("event", e.Kind.New())
	e.Repeats, e.Count = original.Fact(), 1
	for _, other := range d.Events {
		if other.Repeats == e.Repeats {
			e.Count++
		}
	}
	d.Events = append(d.Events, e)
	return e
}

// withBody draws an event that has its own body. Nothing is sent ahead of it.
func (d *drawing) withBody(composer *simulator.Composer, spec EventSpec) *simulator.Event {
	e := composer.New(time.Time{})
	if spec.Account != "" {
		e.Share("account", d.label("account", spec.Account, e))
	}
	if spec.Object != "" {
		e.Share("object", d.label("object", spec.Object, e))
	}
	if spec.Of != "" {
		e.Parent = d.last(spec.Of)
	}
	if spec.Repeats != "" {
		e.Repeats = d.last(spec.Repeats).Fact()
	}
	d.Events, d.dated[e] = append(d.Events, e), !e.Time.IsZero()
	return e
}

// life draws one event for each kind, all in one life. Whatever must come before a lone event,
// such as the payment that it refunds, is drawn too and sent ahead of the steps.
func (d *drawing) life(spec EventSpec, kinds choice) []*simulator.Event {
	stage, wanted := d.plan.stage, len(kinds)
	if wanted == 1 && spec.Object == "" && slices.Contains(stage.NeedParents, kinds[0]) {
		life := stage.Lifecycle()
		kinds = life[:slices.Index(life, kinds[0])+1]
	}
	var parent *simulator.Event
	if spec.Of != "" {
		parent = d.last(spec.Of)
	} else if roles := stage.Profile.Roles; kinds[0].Name == roles.Refund {
		parent = d.life(EventSpec{Account: spec.Account}, choice{stage.Profile.Kind(roles.Money)})[0]
		d.prelude = append(d.prelude, parent)
	}

	events := make([]*simulator.Event, len(kinds))
	for i, kind := range kinds {
		e := kind.New()
		d.setAmount(e, spec, parent)
		switch {
		case i > 0:
			e.Share("account", events[0])
			if stage.Profile.Roles.LifecycleOf == "object" {
				e.Share("object", events[0])
				if kind.Carries("amount") && !events[0].Amount.IsZero() {
					e.Amount = events[0].Amount
				}
			}
		case parent != nil:
			e.Parent = parent
			e.Share("account", parent)
		case spec.Account != "":
			e.Share("account", d.label("account", spec.Account, e))
		}
		if spec.Object != "" {
			if owner := d.label("object", spec.Object, e); owner != e {
				e.Share("account", owner)
				e.Share("object", owner)
			}
		}
		events[i] = e
	}
	d.Events = append(d.Events, events...)
	d.prelude = append(d.prelude, events[:len(events)-wanted]...)
	return events[len(events)-wanted:]
}

// setAmount draws whole amounts, which no rounding fault disturbs, and distinct ones, so that a
// wrong balance points at its event. A refund is partial, so that two errors cannot cancel out.
func (d *drawing) setAmount(e *simulator.Event, spec EventSpec, parent *simulator.Event) {
	if len(d.amounts) == 0 {
		d.amounts = []int{11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47}
		d.random.Shuffle(len(d.amounts), func(i, j int) { d.amounts[i], d.amounts[j] = d.amounts[j], d.amounts[i] })
	}
	units := decimal.NewFromInt(int64(d.amounts[0]))
	d.amounts = d.amounts[1:]
	if parent != nil {
		units = decimal.NewFromInt(3 + d.random.Int64N(3))
	}
	if spec.Amount != "" {
		units = decimal.RequireFromString(spec.Amount) // check has read it
	}
	if parent != nil {
		units = units.Neg()
	}
	e.SetAmount(units)
}

// setTimes puts the events one second apart, ending just before now.
func (d *drawing) setTimes() {
	start := time.Now().UTC().Truncate(time.Second).Add(-time.Duration(len(d.Events)) * time.Second)
	// Events that share a second take the last one's, so that each still follows its own parents.
	shared := map[string]time.Time{}
	for i, e := range slices.Backward(d.Events) {
		if d.dated[e] {
			continue
		}
		e.Time = start.Add(time.Duration(i)*time.Second - d.ages[e])
		if label := d.seconds[e]; label != "" {
			shared[label] = cmp.Or(shared[label], e.Time)
			e.Time = shared[label]
			if d.plan.stage.Profile.Roles.LifecycleOf == "account" { // only times order these, so they never tie
				e.Time = e.Time.Add(time.Duration(i) * time.Millisecond)
			}
		}
	}
}

func (d *drawing) drawAction(step Step, fault simulator.Fault, orders int) Action {
	var events []*simulator.Event
	for _, ref := range step.events() {
		name, _, _ := strings.Cut(ref, ".")
		from, to, _ := d.plan.span(ref) // Plan has checked it
		events = append(events, d.named[name][from:to]...)
	}
	switch step.Order {
	case Reversed:
		slices.Reverse(events)
	case EveryReplica:
		events = slices.Repeat(events, d.plan.stage.Replicas)
	case Every:
		events = d.permute(events, d.digit(orders))
	case Together:
		d.shuffle(events)
	default:
	}
	action := Action{
		Together: step.Order == Together, Batch: step.Order == Batch, Fault: fault,
		Wait: step.Wait, Restart: step.Restart, Reconcile: step.Reconcile, Enable: step.Enable,
	}
	switch {
	case len(step.Emit) > 0:
		action.Emit = events
	case len(step.Void) > 0:
		action.Void = events
	default:
		action.Send = events
	}
	return action
}

func (d *drawing) shuffle(events []*simulator.Event) {
	d.random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
}

// permute returns the n-th permutation, or a random one where there are too many to play all.
func (d *drawing) permute(events []*simulator.Event, n int) []*simulator.Event {
	if len(events) > 4 {
		d.shuffle(events)
		return events
	}
	var out []*simulator.Event
	for len(events) > 0 {
		i := n % len(events)
		n /= len(events)
		out, events = append(out, events[i]), slices.Delete(events, i, i+1)
	}
	return out
}
