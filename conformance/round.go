package conformance

import (
	"context"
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
	// entered holds the events that the vendor's API has been told of.
	entered map[*simulator.Event]bool
}

func (r *run) newRound(p *playing, script scenarios.Round, number int) *round {
	return &round{
		Round: &verdict.Round{Events: script.Events, Excused: script.Strangers, Reused: script.Reused},
		run:   r, playing: p, script: script, number: number, copies: map[*simulator.Event]int{}, entered: map[*simulator.Event]bool{},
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
		case a.Send == nil, a.Fault.Forged(), a.Fault != "" && !slices.Contains(simulator.Faults, a.Fault):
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
	case a.Send == nil, a.Fault == simulator.Outage:
		return nil, rd.atTheVendor(ctx, a)
	case a.Fault == scenarios.DuringSync:
		return rd.sendDuringSync(ctx, a)
	case a.Batch:
		d := rd.begin(simulator.Message{Event: a.Send[0], More: a.Send[1:], Fault: a.Fault})
		d.try(ctx)
		return []*delivery{d}, nil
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
				if !a.Fault.Forged() && a.Fault != simulator.Outage && rd.Timeouts() == 0 {
					rd.begin(simulator.Message{Event: event}).try(ctx)
				}
			}
		}
		return nil
	})
}
