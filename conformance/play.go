package conformance

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// playAll plays the disruptive scenarios one by one, and then the others side by side. The
// disruptive ones go first so that their retries and their settling overlap the rest, which no
// crash can then touch.
func (r *run) playAll(ctx context.Context, c *calibration, all []*playing) {
	var sending, watching sync.WaitGroup
	sent := make(chan struct{})
	calm := slices.DeleteFunc(slices.Clone(all), func(p *playing) bool { return p.plan.Disruptive() })
	for _, p := range all {
		if p.plan.Disruptive() {
			r.launchRounds(ctx, p)
			p.fail(r.syncAfterCrash(ctx, p))
		}
	}
	watching.Go(func() { c.revisit(ctx, len(calm) < len(all) && r.Receiver != nil) })

	var patient sync.WaitGroup
	for _, p := range calm {
		if p.plan.Patient() {
			patient.Go(func() { r.launchRounds(ctx, p) })
		}
	}
	patient.Wait()
	for _, p := range all {
		sending.Add(1)
		watching.Go(func() {
			if !p.plan.Disruptive() && !p.plan.Patient() {
				r.launchRounds(ctx, p)
			}
			p.rounds.Wait()
			p.Took = time.Since(p.started)
			r.report(func(progress *Progress) { progress.Finished = "sent " + p.Scenario.Name })
			sending.Done()
			r.observe(ctx, p, sent)
		})
	}
	sending.Wait()
	close(sent)
	r.report(func(p *Progress) { p.Doing = "watching for late effects" })
	watching.Wait()
	r.sweep(ctx, all)
}

// launchRounds starts each round when the one before has sent all that it can without waiting.
func (r *run) launchRounds(ctx context.Context, p *playing) {
	p.started = time.Now()
	for i := 0; i < p.plan.MostRounds() && ctx.Err() == nil; i++ {
		if i >= p.plan.Rounds() {
			if !r.timeToSpare(p, i) {
				return
			}
			r.report(func(progress *Progress) { progress.Rounds++ })
		} else if r.huntedEnough(p, i) {
			r.report(func(progress *Progress) { progress.Rounds -= p.plan.Rounds() - i })
			return
		}
		round := r.newRound(p, p.plan.Draw(i), i)
		p.Rounds = append(p.Rounds, round.Round)
		next := make(chan struct{})
		yield := sync.OnceFunc(func() { close(next) })
		p.rounds.Go(func() {
			if p.plan.Disruptive() {
				p.fail(round.play(ctx, func() {}))
			} else {
				p.fail(round.play(ctx, yield))
			}
			yield()
			round.retries.Wait()
			r.report(func(progress *Progress) { progress.Played++ })
		})
		<-next
	}
}

// timeToSpare reports whether one more round fits in the time that the run waits anyway, its
// readings included. With a worker or with retries it could outlast that time, so it never does.
func (r *run) timeToSpare(p *playing, played int) bool {
	spare := 6 * time.Second
	if r.Quick {
		spare = time.Second
	}
	reading := time.Duration(played*len(p.Rounds[0].Events)) * r.readTook
	return r.lag < pollInterval/2 && p.setbacks.Load() == 0 && time.Since(p.started)+reading < spare
}

// huntedEnough ends the repeats early on a slow receiver, whose races are the easier to hit.
func (r *run) huntedEnough(p *playing, played int) bool {
	const leastRounds, budget, mostTimeouts = 10, 10 * time.Second, 8
	if played < p.plan.Variants() {
		return false
	}
	if p.plan.Disruptive() { // a restart can be slow, and says nothing of the receiver's speed
		return played >= leastRounds && time.Since(p.started) > budget
	}
	return p.timeouts.Load() >= mostTimeouts || (played >= leastRounds && time.Since(p.started) > budget+r.Settle)
}

// confirmSlowness plays again, with nothing else going on, a round that missed a deadline.
func (r *run) confirmSlowness(ctx context.Context, all []*playing) {
	for _, p := range all {
		if p.Confirmed() {
			return // the same slowness elsewhere would teach nothing new
		}
		late := slices.IndexFunc(p.Rounds, func(round *verdict.Round) bool { return round.Timeouts() > 0 && !round.Solo })
		if late < 0 || ctx.Err() != nil {
			continue
		}
		r.report(func(progress *Progress) { progress.Doing = "timing the receiver alone" })
		for range verdict.Confirmations {
			round := r.newRound(p, p.redraw(late), late)
			p.Rounds = append(p.Rounds, round.Round)
			if p.fail(round.playSolo(ctx)); round.Timeouts() == 0 {
				break
			}
		}
		if p.Confirmed() {
			return
		}
	}
}

// redraw returns round i with fresh ids.
func (p *playing) redraw(i int) scenarios.Round {
	if p.plan != nil {
		return p.plan.Draw(i)
	}
	var events []*simulator.Event
	for _, d := range p.Rounds[i].Deliveries {
		events = append(events, d.Event.Kind.New())
	}
	return scenarios.Round{Events: events, Actions: []scenarios.Action{{Send: events}}}
}
