package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// ErrInterrupted is the error of a run whose context ended, and of the scenarios that it cut short.
var ErrInterrupted = errors.New("interrupted")

// run is the state of one Run.
type run struct {
	Suite
	profile *simulator.Profile
	pace    simulator.Pace
	gate    *gate
	history verdict.History
	observer

	// Set by calibration.
	stage   scenarios.Stage
	latency time.Duration
	lessons []string

	// silencesWasted counts the times that waiting out a 429 did not help.
	silencesWasted atomic.Int64
	killTook       time.Duration // of the last crash; only one is under way at a time

	progressMu sync.Mutex
	progress   Progress
}

// playing is a scenario under way.
type playing struct {
	*verdict.Playing
	plan     *scenarios.Plan
	endpoint *simulator.Endpoint
	rounds   sync.WaitGroup
	timeouts atomic.Int64
	started  time.Time
	judged   bool

	mu sync.Mutex // guards Err
}

func (p *playing) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Err == nil && !errors.Is(err, context.Canceled) {
		p.Err = err
	}
}

// Run calibrates, plays the scenarios and judges them. It always returns a result: when ctx ends
// early, the result holds what had been learned.
func Run(ctx context.Context, suite Suite) *verdict.Result {
	started := time.Now()
	r := newRun(suite)
	r.history.Err = r.run(ctx)
	if ctx.Err() != nil {
		r.history.Err = ErrInterrupted
	}
	r.history.Effects, r.history.Asked = r.effects(), r.stage.Asked

	result := verdict.Judge(&r.history)
	result.Started, result.Seconds = started.UTC(), time.Since(started).Seconds()
	result.Notes = r.notes()
	for _, lesson := range r.lessons {
		result.Taught = append(result.Taught, r.history.Clean(lesson))
	}
	if len(r.Effects) > 0 {
		result.WatchedSeconds = r.watch.Seconds()
	}
	r.attachLog(result)
	return result
}

// NotStarted returns the result for a suite whose receiver or setup failed before Run.
func (s Suite) NotStarted(ctx context.Context, err error) *verdict.Result {
	if ctx.Err() != nil {
		err = ErrInterrupted
	}
	r := newRun(s)
	result := verdict.NoVerdict(s.Seed, r.history.Clean(err.Error()))
	r.attachLog(result)
	return result
}

func (r *run) attachLog(result *verdict.Result) {
	if r.Receiver != nil && result.Verdict != verdict.Pass {
		for _, line := range r.Receiver.Log() {
			result.ReceiverLog = append(result.ReceiverLog, r.history.Clean(line))
		}
	}
}

// Greet sends a few plain events, and says why if the receiver takes none of them.
func Greet(ctx context.Context, sender *simulator.Sender, redact func(string) string) error {
	r := newRun(Suite{Sender: sender, ResponsesOnly: true, Redact: redact})
	return newCalibration(r).run(ctx)
}

func newRun(suite Suite) *run {
	r := &run{Suite: suite.withDefaults(), profile: suite.Sender.Profile(), stage: suite.Stage()}
	r.pace = simulator.Pace{MaxWait: r.MaxWait, MaxAttempts: r.MaxAttempts, Operator: true}
	r.gate = newGate(r.InFlight)
	r.history = verdict.History{Profile: r.profile, Seed: r.Seed, Required: r.Required, Redact: r.Redact}
	r.init(r.Effects)
	return r
}

func (r *run) run(ctx context.Context) error {
	if len(r.Effects) == 0 && !r.ResponsesOnly {
		return ErrNoEffect
	}
	if _, err := r.plan(); err != nil { // a mistake in a scenario is told before anything is sent
		return err
	}
	r.report(func(p *Progress) { p.Doing = "calibrating" })
	c := newCalibration(r)
	if err := c.run(ctx); err != nil {
		return err
	}
	all, err := r.plan()
	if err != nil {
		return err
	}
	for _, p := range all {
		if r.history.Scenarios = append(r.history.Scenarios, p.Playing); c.Confirmed() {
			p.Skipped = "the receiver is too slow for any scenario to say more"
		}
	}
	all = slices.DeleteFunc(all, func(p *playing) bool { return p.Skipped != "" })
	r.report(func(progress *Progress) {
		progress.Doing, progress.Finished = "sending", "calibrated"
		for _, p := range all {
			progress.Rounds += p.plan.Rounds()
		}
	})
	r.playAll(ctx, c, all)
	r.confirmSlowness(ctx, append([]*playing{c.playing}, all...))
	if ctx.Err() != nil {
		r.salvage(ctx, all)
	}
	return nil
}

func (r *run) plan() ([]*playing, error) {
	all := make([]*playing, len(r.Scenarios))
	for i, scenario := range r.Scenarios {
		plan, err := scenario.Plan(r.stage, r.Seed)
		lack, lacking := errors.AsType[scenarios.Lack](err)
		if err != nil && !lacking {
			return nil, err
		}
		all[i] = r.newPlaying(scenario, plan)
		all[i].Skipped = string(lack)
	}
	return all, nil
}

func (r *run) newPlaying(scenario *scenarios.Scenario, plan *scenarios.Plan) *playing {
	return &playing{
		Playing: &verdict.Playing{Scenario: scenario}, plan: plan, started: time.Now(),
		endpoint: &simulator.Endpoint{Sender: r.Sender, Pace: r.pace},
	}
}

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
	for i := 0; i < p.plan.Rounds() && ctx.Err() == nil; i++ {
		if r.huntedEnough(p, i) {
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

// huntedEnough ends the repeats early on a slow receiver, whose races are the easier to hit.
func (r *run) huntedEnough(p *playing, played int) bool {
	const leastRounds, budget, mostTimeouts = 10, 10 * time.Second, 8
	if played < p.plan.Variants() || p.plan.Disruptive() {
		return false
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

func (r *run) report(change func(*Progress)) {
	r.progressMu.Lock()
	defer r.progressMu.Unlock()
	r.progress.Finished = ""
	if change(&r.progress); r.Progress != nil {
		r.Progress(r.progress)
	}
}

// schedule returns how long the vendor keeps sending one event, as far as the run plays it.
func (r *run) schedule() (total time.Duration) {
	if r.profile.LeavesFailures() { // its operator can redeliver at any time
		return r.MaxWait
	}
	for n := 1; n < r.pace.Attempts(r.profile); n++ {
		total += r.pace.Wait(r.profile, n)
	}
	return total
}

// notes says where the run departed from the vendor's schedule.
func (r *run) notes() []string {
	var notes []string
	p, attempts := r.profile, r.pace.Attempts(r.profile)
	if p.Wait(max(attempts-1, 1)) > r.MaxWait {
		notes = append(notes, fmt.Sprintf("waits between attempts were cut to %s", r.MaxWait))
	}
	if attempts < p.Attempts {
		notes = append(notes, fmt.Sprintf("a failing delivery got %d of %s's %d attempts", attempts, p.Name, p.Attempts))
	}
	if p.LeavesFailures() {
		notes = append(notes, p.Name+" does not retry a failed answer, so a failed delivery was sent again as an operator would")
	}
	if r.ResponsesOnly {
		notes = append(notes, "only the answers were judged: a double debit would not have been seen")
	}
	return notes
}
