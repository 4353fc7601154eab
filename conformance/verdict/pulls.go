package verdict

import (
	"fmt"
	"slices"

	"github.com/dejahook/dejahook/simulator"
)

// judgePulls applies the rule that needs the pull API.
func (t *trial) judgePulls() {
	for _, v := range t.round.Voids {
		t.checks[Reconciles]++
		b := breach{rule: Reconciles, effect: "voided", events: []*simulator.Event{v.Event}}
		switch changed := !slices.Equal(v.Before, v.After); {
		case v.Voided && !changed:
			b.message = fmt.Sprintf("the void of %s was not noticed: the voided probe read %q before and after the reconcile", v.Event.Object, State(v.After))
			t.add(b)
		case !v.Voided && changed:
			b.message = fmt.Sprintf("%s was taken for void, though the pull API lists it: the voided probe went from %q to %q", v.Event.Object, State(v.Before), State(v.After))
			t.add(b)
		}
	}
	for _, throttle := range t.round.Throttles {
		if t.checks[Reconciles]++; !throttle.Early.IsZero() {
			t.add(breach{rule: Reconciles, message: fmt.Sprintf("the pull API was called again %d ms after a 429 whose Retry-After asked for %s",
				throttle.Early.Sub(throttle.At).Milliseconds(), throttle.RetryAfter)})
		}
	}
}
