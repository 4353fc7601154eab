package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

const (
	probeTimeout  = 10 * time.Second
	probesAtOnce  = 4
	probeAttempts = 5
)

// observer is the part of a run that reads probes.
type observer struct {
	// taught holds the effects with what calibration has learned so far.
	taught atomic.Pointer[[]verdict.Effect]
	probes []probeState
	places *semaphore.Weighted
	// watch is how long late effects get.
	watch time.Duration
	// lastArrival is when a missing effect last turned up, in Unix nanoseconds.
	lastArrival atomic.Int64
	// down is set when the receiver could not be started again.
	down atomic.Bool
}

type probeState struct {
	// strict is set once a blank key is known to read as present, so that absence is an error.
	strict atomic.Bool
	// trusted is set once the probe has worked, so that a failure is worth another try.
	trusted atomic.Bool
	hung    atomic.Bool
}

func (o *observer) init(effects []Effect) {
	untaught := make([]verdict.Effect, len(effects))
	for i, effect := range effects {
		untaught[i] = effect.Effect
	}
	o.taught.Store(&untaught)
	o.probes, o.places = make([]probeState, len(effects)), semaphore.NewWeighted(probesAtOnce)
}

func (o *observer) effects() []verdict.Effect { return *o.taught.Load() }

// blame puts the effect's name and place before an error.
func (e *Effect) blame(err error) error {
	if e.Place != "" {
		return fmt.Errorf("%s: probe %s: %w", e.Place, e.Name, err)
	}
	return fmt.Errorf("probe %s: %w", e.Name, err)
}

// read returns an effect's answers for some keys.
func (r *run) read(ctx context.Context, effect int, keys ...simulator.Vars) ([]Answer, error) {
	probe, state := r.Effects[effect].Probe, &r.probes[effect]
	answers := make([]Answer, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(probesAtOnce)
	if bulk, ok := probe.(BulkProbe); ok && len(keys) > 0 {
		group.Go(func() error {
			return r.ask(ctx, state, func(ctx context.Context) (err error) { answers, err = bulk.ReadAll(ctx, keys); return err })
		})
	} else {
		for i, key := range keys {
			group.Go(func() error {
				return r.ask(ctx, state, func(ctx context.Context) (err error) { answers[i], err = probe.Read(ctx, key); return err })
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, r.Effects[effect].blame(err)
	}
	for _, answer := range answers {
		if answer.Absent != "" && state.strict.Load() {
			return nil, r.Effects[effect].blame(fmt.Errorf("%s, unlike during calibration", answer.Absent))
		}
	}
	return answers, nil
}

var errHung = fmt.Errorf("no answer in %s", probeTimeout)

// ask runs one probe call within the gate. A busy database or receiver gets further tries, the last alone.
func (r *run) ask(ctx context.Context, state *probeState, call func(context.Context) error) error {
	if err := r.places.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.places.Release(1)
	for try := 1; ; try++ {
		if state.hung.Load() {
			return errHung
		}
		requests := 1
		if try > 1 {
			requests = alone
		}
		err := r.gate.hold(ctx, requests, func() error {
			limited, cancel := context.WithTimeout(ctx, probeTimeout)
			defer cancel()
			err := call(limited)
			if err != nil && limited.Err() != nil && ctx.Err() == nil {
				state.hung.Store(true)
				return errHung
			}
			return err
		})
		if err == nil {
			state.trusted.Store(true)
		}
		if err == nil || try == probeAttempts || !state.trusted.Load() {
			return cmp.Or(ctx.Err(), err)
		}
		if err := simulator.Sleep(ctx, time.Duration(try*try*try)*20*time.Millisecond); err != nil {
			return err
		}
	}
}

// readInto reads every group of the rounds that want accepts, and hands each answer to keep.
func (r *run) readInto(ctx context.Context, rounds []*verdict.Round, want func(*verdict.Effect, *verdict.Reading) bool, keep func(*verdict.Reading, []string)) error {
	var errs []error
	for i, effect := range r.effects() {
		type slot struct {
			round *verdict.Round
			key   string
		}
		var slots []slot
		var keys []simulator.Vars
		for _, round := range rounds {
			for _, g := range effect.Groups(round) {
				if round.Reading(effect.Name, g.Key) == nil {
					round.Readings = append(round.Readings, verdict.Reading{Effect: effect.Name, Key: g.Key})
				}
				if want(&effect, round.Reading(effect.Name, g.Key)) {
					slots, keys = append(slots, slot{round, g.Key}), append(keys, g.Events[0].Vars())
				}
			}
		}
		answers, err := r.read(ctx, i, keys...)
		errs = append(errs, err)
		for n, answer := range answers {
			keep(slots[n].round.Reading(effect.Name, slots[n].key), answer.Records)
		}
	}
	return cmp.Or(errs...)
}

func keepLatest(reading *verdict.Reading, records []string) {
	if reading.At.IsZero() || !slices.Equal(reading.Records, records) {
		reading.Records, reading.At = records, time.Now()
	}
}

func (r *run) readRounds(ctx context.Context, rounds ...*verdict.Round) error {
	return r.readInto(ctx, rounds, func(*verdict.Effect, *verdict.Reading) bool { return true }, keepLatest)
}

// readBaselines notes the balances and states that setup or earlier traffic has left, before anything is sent.
func (r *run) readBaselines(ctx context.Context, round *verdict.Round) error {
	if r.down.Load() {
		return errors.New("the receiver did not start again after a crash")
	}
	return r.readInto(ctx, []*verdict.Round{round},
		func(e *verdict.Effect, _ *verdict.Reading) bool {
			return round.Reused || (e.Expect != verdict.ExpectOnce && r.Setup != nil)
		},
		func(reading *verdict.Reading, records []string) { reading.Before, reading.HasBefore = records, true })
}
