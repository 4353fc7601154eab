package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// delivery is one delivery under way, with its record.
type delivery struct {
	*simulator.Delivery
	record *verdict.Delivery
	// riders are the records of the other events in a batch.
	riders []*verdict.Delivery
	round  *round
	// spoiled reports whether the run itself made the last attempt fail. It may be nil.
	spoiled    func() bool
	retryAfter time.Duration
}

// spread gives fractions of the receiver's latency, so that successive rounds cut in at different points.
var spread = []float64{0.5, 0, 0.25, 0.75, 0.1, 0.9}

func (rd *round) moment() time.Duration {
	return time.Duration(spread[rd.number%len(spread)] * float64(rd.run.latency))
}

func (rd *round) begin(m simulator.Message) *delivery {
	r, endpoint := rd.run, rd.playing.endpoint
	if rd.Solo || rd.playing.plan == nil || slices.Contains(rd.Excused, m.Event) || !slices.Contains(r.stage.Asked, m.Event.Kind) {
		// A refusal here can be in order, so it must not count towards disabling the scenario's endpoint.
		endpoint = &simulator.Endpoint{Sender: r.Sender, Pace: r.pace}
	}
	if _, sent := rd.copies[m.Event]; !sent {
		rd.copies[m.Event] = rd.number + len(rd.copies)
	}
	m.Replica = rd.copies[m.Event]
	rd.copies[m.Event]++
	m.Grace = max(3*time.Second, r.profile.Timeout.Std()/2)
	m.HangUpAfter, m.Reset = rd.moment(), rd.number/len(spread)%2 == 1

	d := &delivery{Delivery: endpoint.Begin(m), record: &verdict.Delivery{Event: m.Event}, round: rd}
	for _, event := range m.More {
		d.riders = append(d.riders, &verdict.Delivery{Event: event, Rider: true})
	}
	rd.Deliveries = append(append(rd.Deliveries, d.record), d.riders...)
	if !m.Fault.Forged() {
		rd.emit(append([]*simulator.Event{m.Event}, m.More...))
	}
	return d
}

// keptAnswer is how much of an answer the history holds, and same-ack compares.
const keptAnswer = 4 << 10

// try makes one attempt and records it. The caller holds the gate.
func (d *delivery) try(ctx context.Context) {
	r := d.round.run
	a, err := d.Try(ctx)
	if errors.Is(err, simulator.ErrDisabled) {
		if len(d.Attempts) == 0 {
			d.round.playing.fail(fmt.Errorf("an event was never sent: %w", err))
		}
		return
	}
	if d.spoiled != nil && d.spoiled() {
		d.Excuse("cut short on purpose")
	}
	last := &d.Attempts[len(d.Attempts)-1]
	d.retryAfter = simulator.RetryAfter(last.Header)
	last.Header, last.Answer, d.record.Attempts = nil, bytes.Clone(last.Answer[:min(len(last.Answer), keptAnswer)]), d.Attempts
	for _, rider := range d.riders {
		rider.Attempts = d.Attempts
	}
	if last.Outcome != simulator.Acknowledged && last.Outcome != simulator.Sabotaged {
		d.round.playing.setbacks.Add(1)
	}
	switch {
	case last.Outcome == simulator.TimedOut && d.round.playing.plan != nil:
		d.round.playing.timeouts.Add(1)
		r.gate.narrow()
	case a.Fault.Forged() && (a.Outcome == simulator.Broken || a.Outcome == simulator.Sabotaged):
		const timeToDie = 30 * time.Millisecond
		d.record.Fatal = simulator.Sleep(ctx, timeToDie) == nil && r.Sender.Reach(ctx, a.Replica) != nil && ctx.Err() == nil
	}
}

// retry makes the vendor's further attempts. One that follows a real failure goes alone, so that
// the run's own traffic is never why a delivery fails for good.
func (d *delivery) retry(ctx context.Context) error {
	for len(d.Attempts) > 0 {
		made, last := len(d.Attempts), d.Attempts[len(d.Attempts)-1]
		at, again := d.Due()
		if !again {
			d.record.Exhausted = !d.Delivered() && last.Outcome != simulator.Cancelled && last.Outcome != simulator.Sabotaged
			return nil
		}
		if err := simulator.Sleep(ctx, time.Until(at)); err != nil {
			return err
		}
		requests := alone
		if last.Outcome == simulator.Sabotaged {
			requests = 1
		}
		if err := d.round.run.gate.hold(ctx, requests, func() error { d.try(ctx); return d.outwaitRateLimit(ctx) }); err != nil || len(d.Attempts) == made {
			return err
		}
	}
	return nil
}

// outwaitRateLimit gives a delivery whose last attempt met a rate limit one more, after a silence.
// The run sends faster than a vendor would, so only a refusal after that is the receiver's own.
func (d *delivery) outwaitRateLimit(ctx context.Context) error {
	r, last := d.round.run, d.Attempts[len(d.Attempts)-1]
	const hopeless = 3
	if last.Status != http.StatusTooManyRequests || !d.Spent() || r.silencesWasted.Load() >= hopeless {
		return nil
	}
	d.Excuse("under the run's own load, not counted")
	if err := simulator.Sleep(ctx, min(max(d.retryAfter, simulator.ShortestWait), DefaultMaxWait)); err != nil {
		return err
	}
	if d.try(ctx); !d.Delivered() {
		r.silencesWasted.Add(1)
	}
	return nil
}
