package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/dejahook/dejahook/simulator"
)

// judgeState holds a newest effect against the newest event acknowledged, or a newer one seen.
func (t *trial) judgeState(o observation) {
	events := slices.Clone(o.Events)
	slices.SortStableFunc(events, func(a, b *simulator.Event) int { return a.Time.Compare(b.Time) })
	blank := State(o.before())

	var newest *simulator.Event
	allowed, sent := []string{blank}, []string{}
	for _, event := range events {
		f, states := t.fates[event], o.states(event)
		switch {
		case !f.seen:
			continue
		case len(states) == 0:
			return // calibration saw no state for it, so any reading could be right
		case f.owed && o.causedBy(event) && !sameSecond(newest, event) && event.Parent == nil:
			newest, allowed = event, states
		default:
			allowed = append(allowed, states...)
		}
		sent = append(sent, states[0])
	}
	if slices.ContainsFunc(sent, func(state string) bool { return !slices.Contains(allowed, state) }) {
		t.check(NewestWins)
	}
	if newest != nil {
		t.check(NotLost)
	}

	got := State(o.reading.Records)
	if slices.Contains(allowed, got) {
		return
	}
	for _, event := range events {
		if f := t.fates[event]; f.forgery != "" && !f.seen && slices.Contains(o.states(event), got) {
			t.forgeryWorked(o, event, got)
			return
		}
	}
	switch detail := fmt.Sprintf("%s is %q for %s, not %q", o.Name, got, o.Key, allowed[0]); {
	case newest == nil: // a refused event may leave a trace, such as a row marked failed
	case got == blank && !slices.Contains(sent, got), t.fates[newest].forgery != "":
		t.lost(o, []*simulator.Event{newest}, got, detail)
	default:
		t.breach(o, NewestWins, true, got, detail)
	}
}

// sameSecond reports whether two objects changed within one second, where either may count as the latest.
func sameSecond(a, b *simulator.Event) bool {
	return a != nil && a.Object != b.Object && a.Time.Truncate(time.Second).Equal(b.Time.Truncate(time.Second))
}
