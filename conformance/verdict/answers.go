package verdict

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/dejahook/dejahook/simulator"
)

// judgeAnswers applies the rules that need no probe.
func (t *trial) judgeAnswers() {
	for _, d := range t.round.Deliveries {
		switch {
		case len(d.Attempts) == 0, d.Rider:
		case d.Forged():
			t.judgeForgery(d)
		default:
			t.judgeDelivery(d)
		}
	}
	if t.Profile.SameAck {
		for _, event := range t.round.Events {
			t.judgeAcks(event)
		}
	}
}

func (t *trial) judgeForgery(d *Delivery) {
	a, b := d.Attempts[0], breach{rule: Authentic, events: []*simulator.Event{d.Event}}
	worked := slices.ContainsFunc(t.breaches, func(b breach) bool { return b.rule == Authentic })
	switch {
	case d.Fatal:
		b.message = fmt.Sprintf("the receiver stopped listening after a forgery (%s)", a.Fault)
		t.add(b)
	case a.Outcome == simulator.Acknowledged && !worked:
		b.severity, b.message = Warning, fmt.Sprintf("a forgery (%s) was answered %d, and no effect of it was seen", a.Fault, a.Status)
		t.add(b)
	}
}

func (t *trial) judgeDelivery(d *Delivery) {
	last := d.Attempts[len(d.Attempts)-1]
	if last.Outcome == simulator.Acknowledged {
		t.checks[Acknowledged]++
	}
	if last.Outcome == simulator.Acknowledged || last.Outcome == simulator.Refused {
		t.checks[InTime]++
	}
	// A delivery that ends in a timeout is for in-time to judge, once that is confirmed alone.
	if !d.Exhausted || last.Outcome == simulator.TimedOut || t.round.Solo {
		return
	}
	b := breach{rule: Acknowledged, events: []*simulator.Event{d.Event}}
	if slices.Contains(t.round.Excused, d.Event) || !slices.Contains(t.Asked, d.Event.Kind) {
		b.severity = Warning
	}
	what := "a valid " + d.Event.Kind.Type
	if t.fates[d.Event].owed {
		what = "a duplicate of " + d.Event.Kind.Type
	}
	b.message = fmt.Sprintf("%s was not acknowledged in %s; the last got %s", what, Plural(len(d.Attempts), "attempt"), t.Answer(last))
	t.add(b)
}

func (t *trial) judgeAcks(event *simulator.Event) {
	var acks []simulator.Attempt
	for _, d := range t.round.Deliveries {
		for _, a := range d.Attempts {
			if d.Event == event && !d.Forged() && a.Status/100 == 2 {
				acks = append(acks, a)
			}
		}
	}
	if len(acks) < 2 {
		return
	}
	t.checks[SameAck]++
	if i := slices.IndexFunc(acks, func(a simulator.Attempt) bool {
		return a.Status != acks[0].Status || !bytes.Equal(a.Answer, acks[0].Answer)
	}); i >= 0 {
		t.add(breach{
			rule: SameAck, severity: Warning, events: []*simulator.Event{event},
			message: fmt.Sprintf("one event was answered %s and also %s", t.Answer(acks[0]), t.Answer(acks[i])),
		})
	}
}

// Confirmations is how many solo rounds must miss the deadline before it counts as missed.
const Confirmations = 2

// Confirmed reports whether the receiver was shown to be too slow with nothing else going on.
func (p *Playing) Confirmed() bool {
	late := 0
	for _, round := range p.Rounds {
		if round.Solo && round.Timeouts() > 0 {
			late++
		}
	}
	return late >= Confirmations
}

// addSlowness reports missed deadlines: as a failure if confirmed alone, and otherwise as a warning.
func (s *ScenarioResult) addSlowness(h *History, playing *Playing) {
	var shown *Round
	late := 0
	for _, round := range playing.Rounds {
		if round.Timeouts() > 0 {
			shown = round
			late++
		}
	}
	if shown == nil {
		return
	}
	b := breach{rule: InTime, severity: Failure, events: shown.Events}
	b.message = fmt.Sprintf("the answer takes longer than %s's timeout of %s, also with nothing else in flight", h.Profile.Name, h.Profile.Timeout)
	if !playing.Confirmed() {
		b.severity = Warning
		b.message = fmt.Sprintf("an answer missed the timeout of %s; it was not confirmed with nothing else in flight", h.Profile.Timeout)
	}
	finding := h.explain(playing, shown, b)
	finding.Rounds = min(late, max(s.Rounds, 1))
	s.Findings = append(s.Findings, finding)
}
