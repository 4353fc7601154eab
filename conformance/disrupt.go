package conformance

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

func (rd *round) mark(kind verdict.MarkKind, at time.Time) {
	rd.Marks = append(rd.Marks, verdict.Mark{Kind: kind, At: at})
}

// restart kills the receiver and starts it again. The caller holds the whole gate.
func (rd *round) restart(ctx context.Context, kind verdict.MarkKind) error {
	rd.mark(kind, time.Now())
	if err := rd.run.Receiver.Kill(ctx); err != nil {
		return fmt.Errorf("killing the receiver: %w", err)
	}
	return rd.startAgain(ctx)
}

func (rd *round) startAgain(ctx context.Context) error {
	if err := rd.run.Receiver.Start(ctx); err != nil {
		rd.run.down.Store(true)
		return fmt.Errorf("starting the receiver again: %w", err)
	}
	return nil
}

// crashUnderStream sends events a fraction of the receiver's latency apart, so that at any moment
// some request is at each stage of its handler, and kills the receiver under them. The stream
// ends when the kill lands; the events not reached are left out of the round.
func (rd *round) crashUnderStream(ctx context.Context, events []*simulator.Event) ([]*delivery, error) {
	r := rd.run
	gap := max(r.latency/4, 500*time.Microsecond, r.killTook/time.Duration(len(events)))
	var (
		deliveries []*delivery
		attempts   sync.WaitGroup
		killedAt   time.Time
		killErr    error
		killing    atomic.Bool
		dead       atomic.Bool
		ended      atomic.Int64
	)
	kill := sync.OnceFunc(func() {
		time.Sleep(rd.moment())
		killing.Store(true)
		killedAt = time.Now()
		killErr = r.Receiver.Kill(ctx)
		r.killTook = time.Since(killedAt)
		dead.Store(true)
	})
	places := make(chan struct{}, r.InFlight)
	for _, event := range events {
		if places <- struct{}{}; dead.Load() || ctx.Err() != nil {
			break
		}
		d := rd.begin(simulator.Message{Event: event})
		d.spoiled = killing.Load
		deliveries = append(deliveries, d)
		attempts.Go(func() {
			d.try(ctx)
			d.spoiled = nil
			if <-places; killing.Load() && !d.Delivered() {
				dead.Store(true)
			}
			// The kill follows an answer closely, which also catches work left for after it.
			if ended.Add(1) == int64(min(2, (len(events)+1)/2)) {
				kill()
			}
		})
		time.Sleep(gap)
	}
	attempts.Wait()
	kill()
	rd.mark(verdict.Killed, killedAt)
	rd.Events = slices.DeleteFunc(slices.Clone(rd.Events), func(e *simulator.Event) bool {
		_, sent := rd.copies[e]
		later := slices.ContainsFunc(rd.script.Actions, func(a scenarios.Action) bool { return a.Fault != scenarios.Crash && slices.Contains(a.Send, e) })
		return !sent && !later && slices.Contains(events, e)
	})
	if killErr != nil {
		return deliveries, fmt.Errorf("killing the receiver: %w", killErr)
	}
	return deliveries, rd.startAgain(ctx)
}

// stall outlasts the shortest vendor timeout, and gives a copy time to overtake.
const stall = 600 * time.Millisecond

// disturbDownstream makes each sink's first call about the events fail or stall, and sends them.
func (rd *round) disturbDownstream(ctx context.Context, a scenarios.Action) []*delivery {
	kind, length := verdict.SinkFailed, time.Duration(0)
	if a.Fault == scenarios.DownstreamStall {
		kind, length = verdict.SinkStalls, stall
	}
	rd.mark(kind, time.Now())

	traps := map[*simulator.Event][]func() bool{}
	for _, event := range union(nil, a.Send...) {
		for _, effect := range rd.run.Effects {
			if sink, ok := effect.Probe.(Sink); ok && slices.Contains(effect.On, event.Kind) {
				traps[event] = append(traps[event], sink.Disturb(event.Vars(), length))
			}
		}
	}
	var deliveries []*delivery
	for batch := range slices.Chunk(a.Send, rd.run.InFlight) {
		var attempts sync.WaitGroup
		for _, event := range batch {
			d := rd.begin(simulator.Message{Event: event})
			d.spoiled = newlyTripped(traps[event])
			deliveries = append(deliveries, d)
			done := make(chan struct{})
			attempts.Go(func() { d.try(ctx); close(done) })
			select {
			case <-done:
			case <-time.After(rd.run.latency + stall/4):
			}
		}
		attempts.Wait()
	}
	return deliveries
}

// newlyTripped returns a function that reports whether a trap has sprung since it was last called.
func newlyTripped(traps []func() bool) func() bool {
	before := 0
	return func() bool {
		now := len(slices.DeleteFunc(slices.Clone(traps), func(tripped func() bool) bool { return !tripped() }))
		sprung := now > before
		before = now
		return sprung
	}
}
