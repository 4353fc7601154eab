package incident

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// mostWaits bounds the time that idle gaps take.
const mostWaits = 5

// Scenarios returns the log as a scenario, or as several where it has more events than one holds,
// and then its overlaps by themselves over many rounds.
func (in *Incident) Scenarios() ([]*scenarios.Scenario, error) {
	switch {
	case in.tooLarge:
		return nil, fmt.Errorf("that is past the limit of %d deliveries or %d MiB to send; pick some with --object ID", MaxReplayed, maxKept>>20)
	case len(in.deliveries) == 0 && in.options.Object != "":
		return nil, fmt.Errorf("no delivery is about %s", in.options.Object)
	case len(in.deliveries) == 0:
		return nil, errors.New("the log holds no delivery")
	}
	var all []*scenarios.Scenario
	for i, part := range in.parts() {
		s := in.scenario(part)
		if s.Name = "replay"; i > 0 {
			s.Name = fmt.Sprint("replay-", i+1)
		}
		if len(s.Events) > scenarios.MaxEvents {
			return nil, fmt.Errorf("one account has more than the limit of %d events; pick some with --object ID", scenarios.MaxEvents)
		}
		if all = append(all, s); s.Timed() && !in.options.KeepIDs {
			all = append(all, overlapsOf(s))
		}
	}
	return all, nil
}

// parts splits the deliveries so that each account stays whole.
func (in *Incident) parts() [][]delivery {
	sizes := map[string]int{}
	for _, d := range in.deliveries {
		sizes[subject(d.events[0])] += len(d.events)
	}
	parts, partOf, size := [][]delivery{nil}, map[string]int{}, 0
	for _, d := range in.deliveries {
		account := subject(d.events[0])
		if _, placed := partOf[account]; !placed {
			if size > 0 && size+sizes[account] > scenarios.MaxEvents && in.options.Profile.Batch == nil {
				parts, size = append(parts, nil), 0
			}
			partOf[account], size = len(parts)-1, size+sizes[account]
		}
		parts[partOf[account]] = append(parts[partOf[account]], d)
	}
	return parts
}

func overlapsOf(s *scenarios.Scenario) *scenarios.Scenario {
	objects, racing := map[string]string{}, map[string]bool{}
	for _, entry := range s.Events {
		objects[entry.Key] = entry.Value.Object
	}
	for _, step := range s.Steps {
		for _, name := range step.Send {
			racing[objects[name]] = racing[objects[name]] || step.Order == scenarios.Together
		}
	}
	for _, entry := range s.Events { // a receiver may refuse a refund whose payment never comes
		racing[objects[entry.Value.Of]] = racing[objects[entry.Value.Of]] || racing[entry.Value.Object]
	}
	races := s.Keeping(func(_ int, name string) bool { return racing[objects[name]] })
	races.Name, races.About = s.Name+"-overlaps", "The objects whose deliveries overlap, played again and again."
	races.Rounds = races.TrialRounds() // one pass can miss a race
	return races
}

func (in *Incident) scenario(deliveries []delivery) *scenarios.Scenario {
	s := &scenarios.Scenario{About: "The captured deliveries, in their order."}
	names := in.addEvents(s, deliveries)

	var steps []scenarios.Step
	type open struct {
		step  int
		until time.Time
	}
	running, lastSent, waits := map[string]open{}, map[string]time.Time{}, 0
	for _, d := range deliveries {
		step, first := scenarios.Step{}, d.events[0]
		for _, c := range d.events {
			step.Send = append(step.Send, names[key(c)])
		}
		if len(d.events) > 1 {
			step.Order = scenarios.Batch
		}
		if o := running[subject(first)]; d.start.Before(o.until) && step.Order == "" && len(steps[o.step].Send) < scenarios.MaxTogether {
			steps[o.step].Send, steps[o.step].Order = append(steps[o.step].Send, step.Send...), scenarios.Together
			continue
		}
		// Of the idle time, only enough is kept for a retry to carry a new timestamp.
		if sent, again := lastSent[key(first)]; again && d.start.Sub(sent) >= time.Second && waits < mostWaits {
			steps, waits = append(steps, scenarios.Step{Wait: simulator.ShortestWait.String()}), waits+1
			clear(lastSent)
			clear(running)
		}
		if lastSent[key(first)] = d.start; step.Order == "" {
			running[subject(first)] = open{len(steps), d.end}
		}
		steps = append(steps, step)
	}
	for _, step := range steps {
		s.AddStep(step)
	}
	return s
}

// addEvents adds each distinct event, oldest first, and returns their names by key.
func (in *Incident) addEvents(s *scenarios.Scenario, deliveries []delivery) map[string]string {
	p, names := in.options.Profile, map[string]string{}
	var events []simulator.Captured
	for _, d := range deliveries {
		for _, c := range d.events {
			if names[key(c)] == "" {
				names[key(c)], events = fmt.Sprint("e", len(events)+1), append(events, c)
			}
		}
	}
	slices.SortStableFunc(events, func(a, b simulator.Captured) int { return cmp.Or(a.Time.Compare(b.Time), in.rank(a)-in.rank(b)) })

	labels, byObject, byFact := map[string]string{}, map[string]string{}, map[string]string{}
	label := func(prefix, id string) string {
		if labels[prefix+id] == "" {
			labels[prefix+id] = fmt.Sprint(prefix, len(labels)+1)
		}
		return labels[prefix+id]
	}
	for _, c := range events {
		name := names[key(c)]
		spec := scenarios.EventSpec{Type: c.Type, Object: label("o", cmp.Or(c.Object, key(c))), Account: label("a", subject(c)), Of: byObject[c.Parent]}
		ids := []string{"event", "account", "object"}
		if spec.Of != "" {
			ids = append(ids, "parent")
		}
		if c.Kind != nil {
			fact := c.Kind.Name + " " + c.Object
			retold := c.Kind.Name == p.Roles.Repeating || ((p.Twins || p.IDPerEndpoint) && (c.Kind.Name == p.Roles.Money || c.Kind.Name == p.Roles.Refund))
			if spec.Type = c.Kind.Name; retold {
				spec.Repeats, byFact[fact] = byFact[fact], cmp.Or(byFact[fact], name)
			}
		}
		if in.options.KeepIDs {
			ids = nil
			for _, id := range [][2]string{{"event", c.ID}, {"account", c.Account}, {"object", c.Object}} {
				if id[1] != "" {
					spec.IDs = append(spec.IDs, yamlfile.Entry[string]{Key: id[0], Value: id[1]})
				}
			}
		}
		if spec.Body = in.reader.Template(c, ids...); c.Object != "" {
			byObject[c.Object] = cmp.Or(byObject[c.Object], name)
		}
		s.Events = append(s.Events, yamlfile.Entry[scenarios.EventSpec]{Key: name, Value: spec})
	}
	return names
}
