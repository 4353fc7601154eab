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
	stage        scenarios.Stage
	latency, lag time.Duration
	// readTook is how long all the probes take for one event.
	readTook time.Duration
	lessons  []string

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
	// setbacks counts the attempts that failed by themselves, and timeouts those that were late.
	setbacks, timeouts atomic.Int64
	started            time.Time
	judged             bool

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
