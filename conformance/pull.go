package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
	"github.com/dejahook/dejahook/simulator/server"
)

// syncQuiet is how long a sync that has not reached a last page must be silent to count as over.
const syncQuiet = 1500 * time.Millisecond

// emit enters events in the vendor's API, which happens before their first webhook.
func (rd *round) emit(events []*simulator.Event) {
	for _, event := range events {
		if rd.run.API != nil && !rd.entered[event] {
			rd.entered[event] = true
			if rd.run.API.Add(event); rd.run.profile.Lists(event.Kind) {
				rd.Emitted = append(rd.Emitted, event)
			}
		}
	}
}

// atTheVendor performs the steps that send no webhook. The caller holds the whole gate.
func (rd *round) atTheVendor(ctx context.Context, a scenarios.Action) error {
	switch {
	case a.Emit != nil:
		rd.emit(a.Emit)
	case a.Fault == simulator.Outage:
		rd.outage(ctx, a.Send)
	case a.Enable:
		rd.playing.endpoint.Enable()
		rd.mark(verdict.Enabled, time.Now())
	case a.Void != nil:
		return rd.void(ctx, a.Void)
	case a.Reconcile == scenarios.ThrottledSync:
		return rd.throttledSync(ctx)
	default:
		return rd.reconcile(ctx)
	}
	return nil
}

// outage fails deliveries until the vendor disables the endpoint. No attempt reaches the
// receiver, so there is nothing to wait for between them.
func (rd *round) outage(ctx context.Context, events []*simulator.Event) {
	rd.emit(events)
	for _, event := range events {
		d := rd.playing.endpoint.Begin(simulator.Message{Event: event, Fault: simulator.Outage})
		for again := true; again; _, again = d.Due() {
			if _, err := d.Try(ctx); errors.Is(err, simulator.ErrDisabled) {
				rd.mark(verdict.Disabled, time.Now())
				return
			}
		}
	}
}

// reconcile has the receiver sync. All that the API lists by then is owed.
func (rd *round) reconcile(ctx context.Context) error {
	rd.mark(verdict.Reconciled, time.Now())
	err := rd.run.sync(ctx)
	if err == nil {
		rd.Pulled = append(rd.Pulled, rd.Emitted...)
	}
	return err
}

// sync runs the config's reconcile step, and waits for the pulling that it may have only started.
func (r *run) sync(ctx context.Context) error {
	before, _ := r.API.Pulls()
	if err := r.Reconcile(ctx); err != nil {
		return err
	}
	for started := time.Now(); ; {
		switch now, _ := r.API.Pulls(); {
		case now.Ends > before.Ends, now.Requests > before.Requests && time.Since(now.Last) > syncQuiet:
			return nil
		case now.Requests == before.Requests && time.Since(started) > max(blindPatience, r.Settle):
			return fmt.Errorf("the reconcile step ran, but the receiver made no valid call to %s%s; point it there, with the API key", r.API.Base(), r.profile.API.List)
		case time.Since(started) > drainLimit:
			return fmt.Errorf("the receiver was still pulling after %s", drainLimit)
		}
		if err := simulator.Sleep(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
}

// syncAfterCrash gives a receiver that relies on reconciling its chance to mend a crash.
func (r *run) syncAfterCrash(ctx context.Context, p *playing) error {
	killed := func(round *verdict.Round) bool { return round.Marked(verdict.Killed) }
	if !r.stage.Pull || !slices.ContainsFunc(p.Rounds, killed) || r.down.Load() {
		return nil
	}
	return r.gate.hold(ctx, alone, func() error { return r.sync(ctx) })
}

// throttledSync answers the sync's first request with a 429. Giving up until the next sync is as
// good as waiting, so neither a failing step nor a missing effect counts here.
func (rd *round) throttledSync(ctx context.Context) error {
	api := rd.run.API
	// An earlier sync that is still at work would look like an early retry.
	for pulls, _ := api.Pulls(); time.Since(pulls.Last) < pollInterval; pulls, _ = api.Pulls() {
		if err := simulator.Sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
	api.Throttle()
	syncErr := rd.run.sync(ctx)
	pulls, _ := api.Pulls()
	if pulls.ThrottledAt.IsZero() {
		return syncErr
	}
	err := simulator.Sleep(ctx, time.Until(pulls.ThrottledAt.Add(server.RetryAfter)))
	pulls, _ = api.Pulls()
	rd.mark(verdict.Throttled, pulls.ThrottledAt)
	rd.Throttles = append(rd.Throttles, verdict.Throttle{At: pulls.ThrottledAt, RetryAfter: server.RetryAfter, Early: pulls.EarlyAt})
	return err
}

// sendDuringSync sends the webhooks as the receiver gets its first page.
func (rd *round) sendDuringSync(ctx context.Context, a scenarios.Action) ([]*delivery, error) {
	rd.emit(a.Send)
	_, pulling := rd.run.API.Pulls()
	synced := make(chan error, 1)
	rd.mark(verdict.Reconciled, time.Now())
	go func() { synced <- rd.run.sync(ctx) }()
	select {
	case <-pulling:
	case err := <-synced:
		synced <- err
	}
	time.Sleep(rd.moment())
	deliveries := rd.send(ctx, a.Send, a.Together, "")
	err := <-synced
	if err == nil {
		rd.Pulled = append(rd.Pulled, rd.Emitted...)
	}
	return deliveries, err
}

// void removes transactions from the API, has the receiver sync, and reads what it made of them
// and of the round's others.
func (rd *round) void(ctx context.Context, events []*simulator.Event) error {
	r := rd.run
	rd.emit(events)
	var voids []verdict.Void
	for _, event := range rd.Emitted {
		before, err := r.readVoided(ctx, event)
		if err != nil {
			return err
		}
		voided := slices.Contains(events, event)
		voids = append(voids, verdict.Void{Event: event, Voided: voided, Before: before})
		if voided {
			r.API.Void(event.Object)
		}
	}
	rd.mark(verdict.Voided, time.Now())
	if err := rd.reconcile(ctx); err != nil {
		return err
	}
	for deadline := time.Now().Add(r.watch + missingPatience); ; {
		noticed := true
		for i := range voids {
			var err error
			if voids[i].After, err = r.readVoided(ctx, voids[i].Event); err != nil {
				return err
			}
			noticed = noticed && (!voids[i].Voided || !slices.Equal(voids[i].Before, voids[i].After))
		}
		if noticed || time.Now().After(deadline) {
			rd.Voids = append(rd.Voids, voids...)
			return nil
		}
		if err := simulator.Sleep(ctx, pollInterval/4); err != nil {
			return err
		}
	}
}

// readVoided reads the probe directly, as its caller holds the gate.
func (r *run) readVoided(ctx context.Context, event *simulator.Event) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	answer, err := r.Voided.Read(ctx, event.Vars())
	if err != nil {
		return nil, fmt.Errorf("probe voided: %w", err)
	}
	return answer.Records, nil
}
