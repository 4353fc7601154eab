package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// round is one round under way.
type round struct {
	*verdict.Round
	run     *run
	playing *playing
	script  scenarios.Round
	number  int
	retries sync.WaitGroup
	// copies counts the deliveries of each event, so that each goes to the next replica.
	copies map[*simulator.Event]int
}

func (r *run) newRound(p *playing, script scenarios.Round, number int) *round {
	return &round{
		Round: &verdict.Round{Events: script.Events, Excused: script.Strangers},
		run:   r, playing: p, script: script, number: number, copies: map[*simulator.Event]int{},
	}
}

// play makes the first attempts, and leaves the retries running. It calls yield before it waits.
func (rd *round) play(ctx context.Context, yield func()) error {
	if err := rd.prepare(ctx); err != nil {
		return err
	}
	if err := rd.run.readBaselines(ctx, rd.Round); err != nil {
		return err
	}
	for actions := rd.script.Actions; len(actions) > 0; {
		// Steps with no wait between them keep their places at the gate, so that they follow at once.
		n := slices.IndexFunc(actions, func(a scenarios.Action) bool { return a.Wait != "" })
		if n < 0 {
			n = len(actions)
		}
		var err error
		if n == 0 {
			yield()
			n, err = 1, rd.wait(ctx, actions[0].Wait)
		} else {
			err = rd.run.gate.hold(ctx, width(actions[:n]), func() error { return rd.act(ctx, actions[:n]) })
		}
		if err != nil {
			return err
		}
		actions = actions[n:]
	}
	return nil
}

func (rd *round) prepare(ctx context.Context) error {
	if rd.run.Setup == nil {
		return nil
	}
	events := slices.DeleteFunc(slices.Clone(rd.Events), func(e *simulator.Event) bool { return slices.Contains(rd.script.Strangers, e) })
	return rd.run.gate.hold(ctx, 1, func() error { return rd.run.Setup.Prepare(ctx, events) })
}

// width returns how many requests the actions can have in flight.
func width(actions []scenarios.Action) int {
	most := 1
	for _, a := range actions {
		switch {
		case a.Restart, a.Fault != "" && a.Fault != simulator.HangUp && a.Fault != simulator.DropAnswer:
			return alone // also for a forgery, so that a crash can be laid at its door
		case a.Fault == simulator.HangUp:
			most = max(most, len(a.Send)+1) // the receiver works on after the hang-up
		case a.Together:
			most = max(most, len(a.Send))
		}
	}
	return most
}

func (rd *round) wait(ctx context.Context, what string) error {
	switch what {
	case scenarios.ForSchedule:
		return simulator.Sleep(ctx, rd.run.schedule())
	case scenarios.ForEffects:
		rd.retries.Wait()
		if err := rd.run.readRounds(ctx, rd.Round); err != nil {
			return err
		}
		_, err := rd.run.awaitMissing(ctx, time.Now(), rd.Round)
		return err
	}
	d, err := yamlfile.ParseDuration(what)
	if err != nil {
		return err
	}
	return simulator.Sleep(ctx, d)
}

func (rd *round) act(ctx context.Context, actions []scenarios.Action) error {
	var started []*delivery
	// Retries start once every attempt of these steps is recorded, and excused where that applies.
	defer func() {
		for _, d := range started {
			rd.retries.Go(func() { rd.playing.fail(d.retry(ctx)) })
		}
	}()
	for _, a := range actions {
		deliveries, err := rd.perform(ctx, a)
		if started = append(started, deliveries...); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(actions, func(a scenarios.Action) bool { return a.Fault == simulator.HangUp }) {
		return simulator.Sleep(ctx, rd.run.latency)
	}
	return ctx.Err()
}

func (rd *round) perform(ctx context.Context, a scenarios.Action) ([]*delivery, error) {
	switch {
	case a.Restart:
		return nil, rd.restart(ctx, verdict.Restarted)
	case a.Fault == scenarios.Crash:
		return rd.crashUnderStream(ctx, a.Send)
	case a.Fault == scenarios.CrashAfterAck:
		deliveries := rd.send(ctx, a.Send, a.Together, "")
		return deliveries, rd.restart(ctx, verdict.Killed)
	case a.Fault == scenarios.DownstreamError, a.Fault == scenarios.DownstreamStall:
		return rd.disturbDownstream(ctx, a), nil
	}
	return rd.send(ctx, a.Send, a.Together, a.Fault), nil
}

// send makes the first attempts of some deliveries. The caller holds the gate.
func (rd *round) send(ctx context.Context, events []*simulator.Event, together bool, fault simulator.Fault) []*delivery {
	size := 1
	if together {
		size = rd.run.InFlight
	}
	var deliveries []*delivery
	for batch := range slices.Chunk(events, size) {
		var barrier *simulator.Barrier
		if len(batch) > 1 {
			barrier = simulator.NewBarrier(len(batch))
		}
		var attempts sync.WaitGroup
		for _, event := range batch {
			d := rd.begin(simulator.Message{Event: event, Fault: fault, Start: barrier})
			deliveries = append(deliveries, d)
			attempts.Go(func() { d.try(ctx) })
		}
		attempts.Wait()
	}
	return deliveries
}

// playSolo sends the round's real events in turn, once each, to see whether they are slow alone.
func (rd *round) playSolo(ctx context.Context) error {
	rd.Solo = true
	if err := rd.prepare(ctx); err != nil {
		return err
	}
	return rd.run.gate.hold(ctx, alone, func() error {
		for _, a := range rd.script.Actions {
			for _, event := range a.Send {
				if !a.Fault.Forged() && rd.Timeouts() == 0 {
					rd.begin(simulator.Message{Event: event}).try(ctx)
				}
			}
		}
		return nil
	})
}

// delivery is one delivery under way, with its record.
type delivery struct {
	*simulator.Delivery
	record *verdict.Delivery
	round  *round
	// spoiled reports whether the run itself made the last attempt fail. It may be nil.
	spoiled func() bool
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
	rd.Deliveries = append(rd.Deliveries, d.record)
	return d
}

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
		d.Excuse()
	}
	last := &d.Attempts[len(d.Attempts)-1]
	last.Header, d.record.Attempts = nil, d.Attempts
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
		if err := d.round.run.gate.hold(ctx, requests, func() error { d.try(ctx); return nil }); err != nil || len(d.Attempts) == made {
			return err
		}
	}
	return nil
}
