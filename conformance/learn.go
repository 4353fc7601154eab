package conformance

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// lesson is one effect, being learned from the samples.
type lesson struct {
	verdict.Effect
	index  int
	config *Effect
	// samples are the acknowledged ones.
	samples []*sample
	// needParents lists the states that show only after the earlier ones.
	needParents []*simulator.EventKind
	told        []string
}

func (c *calibration) newLesson(i int, from verdict.Effect) *lesson {
	samples := slices.DeleteFunc(c.samples(), func(s *sample) bool { return !s.acknowledged() })
	return &lesson{Effect: from, index: i, config: &c.r.Effects[i], samples: samples}
}

func (l *lesson) tell(text string) { l.told = append(l.told, l.Name+": "+text) }

// movers returns the samples of kind that moved the probe. A nil kind means any.
func (l *lesson) movers(kind *simulator.EventKind) []*sample {
	return slices.DeleteFunc(slices.Clone(l.samples), func(s *sample) bool {
		if kind != nil && s.event.Kind != kind {
			return true
		}
		if l.Expect == verdict.ExpectBalance {
			return l.balanceMove(s).IsZero()
		}
		return !s.movedProbe(l.index)
	})
}

// learn turns the samples into what the judge needs, or says why a probe cannot be trusted.
func (c *calibration) learn(ctx context.Context) error {
	r := c.r
	effects := slices.Clone(r.effects())
	var needParents []*simulator.EventKind
	for i := range effects {
		l := c.newLesson(i, effects[i])
		l.Blank = c.stranger.before[i]
		if err := c.learnEffect(ctx, l); err != nil {
			return r.Effects[i].blame(err)
		}
		effects[i], needParents, r.lessons = l.Effect, union(needParents, l.needParents...), append(r.lessons, l.told...)
	}
	r.taught.Store(&effects)
	c.learnStage(effects, needParents)
	if len(effects) > 0 && c.lag == 0 {
		r.lessons = append(r.lessons, "effects show as soon as the answer comes")
	} else if len(effects) > 0 {
		r.lessons = append(r.lessons, fmt.Sprintf("effects lag the answer by up to %s", c.lag.Round(time.Millisecond)))
	}
	return nil
}

func (c *calibration) learnEffect(ctx context.Context, l *lesson) error {
	if l.Expect == verdict.ExpectBalance {
		if err := l.learnOpening(); err != nil {
			return err
		}
	}
	seen := slices.DeleteFunc(slices.Clone(l.On), func(kind *simulator.EventKind) bool { return len(l.movers(kind)) == 0 })
	if len(seen) == 0 {
		return c.explainBlind(ctx, l.index, l.On[0], true)
	}
	if err := c.learnKey(ctx, l, l.movers(seen[0])[0]); err != nil {
		return err
	}
	l.learnAlso()
	if l.Expect == verdict.ExpectNewest {
		return l.learnStates(c.r.stage.Lifecycle())
	}
	for _, kind := range l.On {
		moves := l.movers(kind)
		sameType := slices.ContainsFunc(seen, func(k *simulator.EventKind) bool { return k.Type == kind.Type })
		switch {
		case len(moves) > 0:
			if !slices.ContainsFunc(moves, func(s *sample) bool { return !s.inLife }) {
				l.needParents = append(l.needParents, kind)
			}
		case slices.Contains(l.config.Maybe, kind):
			l.On = slices.DeleteFunc(slices.Clone(l.On), func(k *simulator.EventKind) bool { return k == kind })
			l.tell(fmt.Sprintf("%s does not cause it", kind.Name))
		case !sameType: // one of a type that works is lost, and the judge will say so
			return c.explainBlind(ctx, l.index, kind, false)
		}
	}
	if l.Expect == verdict.ExpectOnce && !l.Amount {
		return l.learnCounting()
	}
	return l.learnFactors(c.r.profile)
}

// learnKey finds which variables a probe depends on, by changing one at a time where it cannot say.
func (c *calibration) learnKey(ctx context.Context, l *lesson, s *sample) error {
	if l.Key = l.config.Probe.Key(); l.Key != nil {
		return nil
	}
	vars := s.event.Vars()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(vars)), func(name string) bool { return name == "time" || name == "amount" || vars[name] == "" })
	keys := []simulator.Vars{vars}
	for _, name := range names {
		changed := maps.Clone(vars)
		if changed[name] = "other"; name != "type" && name != "state" {
			changed[name] = s.event.Kind.NewID("object")
			if _, declared := s.event.Kind.IDFormat(name); declared {
				changed[name] = s.event.Kind.NewID(name)
			}
		}
		keys = append(keys, changed)
	}
	answers, err := c.r.read(ctx, l.index, keys...)
	if err != nil {
		return err
	}
	for i, name := range names {
		if !slices.Equal(answers[i+1].Records, answers[0].Records) {
			l.Key = append(l.Key, name)
		}
	}
	if l.Key == nil { // any one of several ids finds the records
		l.Key = []string{"object"}
	}
	return nil
}

// learnAlso notes the events outside On that move the probe, so that they are not taken for duplicates.
func (l *lesson) learnAlso() {
	l.Also = nil
	for _, s := range l.movers(nil) {
		grew := l.Expect != verdict.ExpectOnce || len(s.after[l.index]) != len(s.before[l.index]) || isZero(l.Blank)
		if kind := s.event.Kind; grew && !slices.Contains(l.On, kind) && !slices.Contains(l.Also, kind) {
			l.Also = append(l.Also, kind)
			l.tell(fmt.Sprintf("%s moves it too, though on does not list it", kind.Name))
		}
	}
}

// learnCounting tells a count from a record. A probe that gives a lone 1 for every event is counting.
func (l *lesson) learnCounting() error {
	l.Counts = isZero(l.Blank) || !slices.ContainsFunc(l.movers(nil), func(s *sample) bool {
		return len(s.before[l.index]) == 0 && !slices.Equal(s.after[l.index], []string{fmt.Sprint(l.Records)})
	})
	for _, s := range l.samples {
		if _, err := l.Count(s.after[l.index]); err != nil {
			return fmt.Errorf("it gives 0 before an event and %.80q after; give a count or the records, or set 'amount: true' for an amount", verdict.State(s.after[l.index]))
		}
	}
	return nil
}

// learnStage notes which states the receiver refuses, and which it takes only after the earlier ones.
func (c *calibration) learnStage(effects []verdict.Effect, needParents []*simulator.EventKind) {
	r := c.r
	taken := func(kind *simulator.EventKind, inLife bool) bool {
		return slices.ContainsFunc(c.samples(), func(s *sample) bool { return s.event.Kind == kind && s.inLife == inLife && s.acknowledged() })
	}
	life := r.stage.Lifecycle()
	r.stage = r.stageFor(effects)
	for _, kind := range life {
		switch {
		case taken(kind, false):
		case taken(kind, true):
			needParents = union(needParents, kind)
		case !slices.Contains(r.stage.Asked, kind):
			r.stage.Refused = union(r.stage.Refused, kind)
		}
	}
	for i, kind := range r.stage.Lifecycle() {
		if i > 0 && slices.Contains(needParents, kind) && slices.Index(life, kind) > 0 {
			r.stage.NeedParents = append(r.stage.NeedParents, kind)
			r.lessons = append(r.lessons, kind.Name+" takes effect only after the states before it, so scenarios send those first")
		}
	}
	for _, s := range c.samples() {
		if !s.inLife && s.delivery != nil && slices.Contains(r.stage.NeedParents, s.event.Kind) {
			s.round.Excused, s.delivery.record.Exhausted = s.round.Events, false
		}
	}
	for _, trail := range c.trails {
		first := trail[0]
		for i, effect := range effects {
			first.round.Readings = append(first.round.Readings,
				verdict.Reading{Effect: effect.Name, Key: effect.KeyOf(first.event), Before: first.before[i], HasBefore: true})
		}
	}
}

// relearn takes in what the settled samples add: the names of states, and late side effects.
func (c *calibration) relearn() {
	effects := slices.Clone(c.r.effects())
	for i := range effects {
		l := c.newLesson(i, effects[i])
		if l.learnAlso(); l.Expect != verdict.ExpectNewest || l.learnStates(c.r.stage.Lifecycle()) == nil {
			effects[i] = l.Effect
		}
	}
	c.r.taught.Store(&effects)
}
