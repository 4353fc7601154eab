package conformance

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// follow sends a trail's events in order, and waits for the effects of each.
func (c *calibration) follow(ctx context.Context, trail []*sample) (err error) {
	for i, s := range trail {
		if i > 0 {
			if s.before, err = c.readAll(ctx, s.event); err != nil {
				return err
			}
		}
		if err := c.deliver(ctx, s); err != nil {
			return err
		}
		if err := c.awaitMoves(ctx, s); err != nil {
			return err
		}
		if !s.acknowledged() && !c.taken.Load() {
			return nil // the rest would only delay the diagnosis
		}
	}
	return nil
}

// deliver sends one event with short waits, so that a wrong secret is told in seconds. Only a
// receiver that says it is busy gets the vendor's real ones.
func (c *calibration) deliver(ctx context.Context, s *sample) error {
	d := s.round.begin(simulator.Message{Event: s.event})
	for s.delivery = d; ; {
		if err := c.r.gate.hold(ctx, alone, func() error { d.try(ctx); return ctx.Err() }); err != nil {
			return err
		}
		at, again := d.Due()
		if !again {
			if d.record.Exhausted = !d.Delivered(); d.Delivered() {
				c.taken.Store(true)
			}
			return nil
		}
		wait := min(time.Until(at), simulator.ShortestWait)
		if status := d.Attempts[len(d.Attempts)-1].Status; status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
			wait = time.Until(at)
		}
		if err := simulator.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// awaitMoves reads the probes until those that listen to the event have moved, or patience ends.
func (c *calibration) awaitMoves(ctx context.Context, s *sample) (err error) {
	sent := time.Now()
	for pause := time.Duration(0); ; pause = min(2*pause+5*time.Millisecond, pollInterval) {
		if err := simulator.Sleep(ctx, pause); err != nil {
			return err
		}
		drained, err := c.r.isDrained(ctx)
		if err != nil {
			return err
		}
		readAt, previous := time.Now(), s.after
		if s.after, err = c.readAll(ctx, s.event); err != nil || !s.acknowledged() {
			return err
		}
		waiting := false
		for i := range c.r.Effects {
			if c.arrived(i, s) {
				c.noteMove(i, s, previous != nil && !slices.Equal(previous[i], s.after[i]), readAt.Sub(sent))
			} else if slices.Contains(c.r.Effects[i].On, s.event.Kind) {
				waiting = waiting || c.r.quietFor(sent) < c.patience(i, s.event.Kind, sent) || (!drained && time.Since(sent) < drainLimit)
			}
		}
		if !waiting {
			return nil
		}
	}
}

// arrived reports whether the whole of an effect has shown.
func (c *calibration) arrived(i int, s *sample) bool {
	if effect := c.r.Effects[i]; effect.Expect == verdict.ExpectOnce && effect.Records > 1 {
		effect.Counts = isZero(c.stranger.before[i])
		before, _ := effect.Count(s.before[i]) // learn reports what is not a count
		after, _ := effect.Count(s.after[i])
		return after-before >= effect.Records
	}
	// An account that has only been created, at 0, has yet to be charged.
	return s.movedProbe(i) && (!isZero(s.after[i]) || c.r.Effects[i].Expect == verdict.ExpectNewest)
}

func (s *sample) movedProbe(i int) bool {
	return s.after != nil && !slices.Equal(s.before[i], s.after[i])
}

func (c *calibration) noteMove(i int, s *sample, late bool, after time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.moved[i] = union(c.moved[i], s.event.Kind)
	if late {
		c.lag = max(c.lag, after)
		c.r.lastArrival.Store(time.Now().UnixNano())
	}
}

// patience is long while a probe could still be blind to the event, and short once it is known to see.
// While nothing has come late, the long wait is shared by a trail's events, so that a blind probe is told soon.
func (c *calibration) patience(i int, kind *simulator.EventKind, sent time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	effect, moved := c.r.Effects[i], c.moved[i]
	mayNot := effect.Expect == verdict.ExpectNewest || slices.Contains(effect.Maybe, kind) || effect.MaxPerAccount > 0
	switch long := max(c.r.Settle, 3*c.lag, blindPatience); {
	case c.lag > pollInterval:
		return long
	case slices.Contains(moved, kind) || (mayNot && len(moved) > 0):
		return c.r.Settle
	default:
		return max(long-sent.Sub(c.greeted), c.r.Settle/2)
	}
}
