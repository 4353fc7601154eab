package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

const (
	// missingPatience is added to the watch before an effect counts as lost.
	missingPatience = 4 * time.Second
	pollInterval    = 100 * time.Millisecond
	drainLimit      = 10 * time.Minute
)

// observe reads a scenario's effects once they have settled. If other scenarios are still
// sending by then, it reads again when they have finished, which catches later effects for free.
func (r *run) observe(ctx context.Context, p *playing, allSent <-chan struct{}) {
	err := r.settle(ctx, p)
	select {
	case <-allSent:
	default:
		if <-allSent; err == nil && ctx.Err() == nil {
			err = r.settle(ctx, p)
		}
	}
	p.fail(err)
}

// settle waits out the watch, reads everything, and waits for what is missing.
func (r *run) settle(ctx context.Context, p *playing) error {
	if len(r.Effects) > 0 {
		since := lastAttempt(p.Rounds)
		for late := true; late; since = time.Now() {
			if err := simulator.Sleep(ctx, time.Until(since.Add(r.watch))); err != nil {
				return err
			}
			if err := r.awaitDrained(ctx); err != nil {
				return err
			}
			err := r.readRounds(ctx, p.Rounds...)
			if err == nil {
				// An effect that came late may have a duplicate behind it, so the watch starts again.
				late, err = r.awaitMissing(ctx, since, p.Rounds...)
			}
			if err != nil {
				return err
			}
		}
	}
	if p.judged = p.judged || ctx.Err() == nil; p.judged && p.Err == nil {
		for _, round := range p.Rounds {
			round.Settled = true
		}
	}
	return ctx.Err()
}

func lastAttempt(rounds []*verdict.Round) (last time.Time) {
	for _, round := range rounds {
		for _, d := range round.Deliveries {
			for _, a := range d.Attempts {
				if end := a.Start.Add(a.Took); end.After(last) {
					last = end
				}
			}
		}
	}
	return last
}

// awaitMissing polls the readings that lack something. It waits as long as any scenario's effects
// keep arriving, since one worker's backlog holds them all up, and reports whether any came.
func (r *run) awaitMissing(ctx context.Context, since time.Time, rounds ...*verdict.Round) (came bool, err error) {
	fewest := -1
	for {
		var awaited []*verdict.Reading
		for _, round := range rounds {
			awaited = append(awaited, verdict.Awaited(r.effects(), round)...)
		}
		if len(awaited) < fewest {
			came = true
			r.lastArrival.Store(time.Now().UnixNano())
		}
		if fewest < 0 || len(awaited) < fewest {
			fewest = len(awaited)
		}
		if len(awaited) == 0 || r.quietFor(since) > r.watch+missingPatience {
			return came, nil
		}
		if err := simulator.Sleep(ctx, pollInterval); err != nil {
			return came, err
		}
		wanted := func(_ *verdict.Effect, reading *verdict.Reading) bool { return slices.Contains(awaited, reading) }
		if err := r.readInto(ctx, rounds, wanted, keepLatest); err != nil {
			return came, err
		}
	}
}

// quietFor returns the time since the later of since and the last arrival of a missing effect.
func (o *observer) quietFor(since time.Time) time.Duration {
	return min(time.Since(since), time.Since(time.Unix(0, o.lastArrival.Load())))
}

// sweep reads everything once more if the receiver had a backlog, behind which duplicates can hide.
func (r *run) sweep(ctx context.Context, all []*playing) {
	for _, p := range all {
		if r.backlogged(p) && p.Err == nil && ctx.Err() == nil {
			p.fail(r.readRounds(ctx, p.Rounds...))
		}
	}
}

func (r *run) backlogged(p *playing) bool {
	return time.Unix(0, r.lastArrival.Load()).After(lastAttempt(p.Rounds).Add(r.watch))
}

func trustedProbe() *probeState {
	state := &probeState{}
	state.trusted.Store(true)
	return state
}

func (r *run) isDrained(ctx context.Context) (drained bool, err error) {
	if r.Drained == nil {
		return true, nil
	}
	err = r.ask(ctx, trustedProbe(), func(ctx context.Context) error {
		answer, err := r.Drained.Read(ctx, nil)
		if err == nil && answer.Absent != "" {
			err = errors.New(answer.Absent)
		}
		drained = len(answer.Records) == 0 || slices.Equal(answer.Records, []string{"0"})
		return err
	})
	if err != nil {
		return false, fmt.Errorf("probe drained: %w", err)
	}
	return drained, nil
}

func (r *run) awaitDrained(ctx context.Context) error {
	for deadline := time.Now().Add(drainLimit); time.Now().Before(deadline); {
		if drained, err := r.isDrained(ctx); drained || err != nil {
			return err
		}
		if err := simulator.Sleep(ctx, 5*pollInterval); err != nil {
			return err
		}
	}
	return fmt.Errorf("probe drained: the queue was still not empty after %s", drainLimit)
}

// salvage takes a last look after an interruption. It can still find a duplicate, though not a loss.
func (r *run) salvage(ctx context.Context, all []*playing) {
	const limit = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	for _, p := range all {
		if !p.judged {
			p.fail(ErrInterrupted)
			_ = r.readRounds(ctx, p.Rounds...) // the scenario is an error already
		}
	}
}
