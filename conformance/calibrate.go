package conformance

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// blindPatience is how long a probe that has never moved is given.
const blindPatience = 8 * time.Second

// calibration sends plain events, one request at a time, to prove that each probe sees them and
// to learn how it words what it sees.
type calibration struct {
	*playing
	r *run
	// trails holds the samples of each round, in the order sent.
	trails  [][]*sample
	greeted time.Time
	// stranger is an event that is never sent.
	stranger *sample

	mu sync.Mutex
	// moved holds, for each effect, the events that were seen to move its probe.
	moved [][]*simulator.EventKind
	lag   time.Duration
	// taken is set once the receiver has acknowledged anything.
	taken atomic.Bool
}

// sample is what every probe read before and after one event.
type sample struct {
	event *simulator.Event
	round *round
	// inLife is set for a step of the whole lifecycle, and clear for an event sent by itself.
	inLife        bool
	delivery      *delivery
	before, after [][]string
}

func (s *sample) acknowledged() bool { return s.delivery != nil && s.delivery.Delivered() }

func newCalibration(r *run) *calibration {
	scenario := oneEvent(scenarios.EventSpec{Role: scenarios.Watched})
	scenario.About = "Plain events, one at a time, before any fault."
	c := &calibration{playing: r.newPlaying(scenario, nil), r: r, moved: make([][]*simulator.EventKind, len(r.Effects))}
	c.Calibrating, r.watch = true, r.Settle
	return c
}

func oneEvent(spec scenarios.EventSpec) *scenarios.Scenario {
	return &scenarios.Scenario{
		Name: verdict.Calibration, Events: yamlfile.Map[scenarios.EventSpec]{{Key: "a", Value: spec}},
		Steps: []scenarios.Step{{Send: []string{"a"}}},
	}
}

func (c *calibration) run(ctx context.Context) error {
	r := c.r
	for _, step := range []func(context.Context) error{c.reach, c.drawTrails, c.readBlanks} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if _, err := r.isDrained(ctx); err != nil {
		return err
	}
	if r.Voided != nil {
		if _, err := r.readVoided(ctx, c.stranger.event); err != nil {
			return err
		}
	}
	if tooSlow, err := c.greet(ctx); tooSlow || err != nil {
		return err
	}
	c.greeted = time.Now()
	group, sending := errgroup.WithContext(ctx)
	for _, trail := range c.trails {
		group.Go(func() error { return c.follow(sending, trail) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{c.diagnoseAnswers, c.readEnds, c.checkStranger, c.learn} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	c.Took = time.Since(c.started)
	r.history.Scenarios = append(r.history.Scenarios, c.Playing)
	r.watch, r.lag, r.latency = max(r.Settle, 3*c.lag), c.lag, c.medianLatency()
	r.lastArrival.Store(0)
	return r.readRounds(ctx, c.Rounds...)
}

// drawTrails plans two objects for each type by itself, and two for the lifecycle in order.
func (c *calibration) drawTrails(ctx context.Context) error {
	stage := c.r.stage
	var specs []scenarios.EventSpec
	for _, kind := range union(stage.Asked, stage.Lifecycle()...) {
		specs = append(specs, scenarios.EventSpec{Type: kind.Name})
	}
	if len(stage.Lifecycle()) > 1 {
		specs = append(specs, scenarios.EventSpec{Role: scenarios.Lifecycle})
	}
	for _, spec := range specs {
		for _, amount := range []int{3, 7} {
			trail, err := c.drawTrail(ctx, spec, amount)
			if err != nil {
				return err
			}
			c.trails, c.Rounds = append(c.trails, trail), append(c.Rounds, trail[0].round.Round)
		}
	}
	trail, err := c.drawTrail(ctx, scenarios.EventSpec{Type: stage.Watched[0].Name}, 3)
	if err == nil {
		c.stranger = trail[len(trail)-1]
	}
	return err
}

func (c *calibration) drawTrail(ctx context.Context, spec scenarios.EventSpec, amount int) ([]*sample, error) {
	spec.Amount = strconv.Itoa(amount)
	plan, err := oneEvent(spec).Plan(c.r.stage, c.r.Seed)
	if err != nil {
		return nil, err
	}
	round := c.r.newRound(c.playing, plan.Draw(0), len(c.Rounds))
	var trail []*sample
	for _, action := range round.script.Actions {
		for _, event := range action.Send {
			trail = append(trail, &sample{event: event, round: round, inLife: spec.Type == ""})
		}
	}
	return trail, round.prepare(ctx)
}

func (c *calibration) samples() []*sample { return slices.Concat(c.trails...) }

// readAll returns every probe's records for an event.
func (c *calibration) readAll(ctx context.Context, event *simulator.Event) ([][]string, error) {
	records := make([][]string, len(c.r.Effects))
	for i := range records {
		answers, err := c.r.read(ctx, i, event.Vars())
		if err != nil {
			return nil, err
		}
		records[i] = answers[0].Records
	}
	return records, nil
}

// readBlanks reads each trail's key before anything is sent.
func (c *calibration) readBlanks(ctx context.Context) error {
	firsts := []*sample{c.stranger}
	for _, trail := range c.trails {
		firsts = append(firsts, trail[0])
	}
	keys := make([]simulator.Vars, len(firsts))
	for i, s := range firsts {
		keys[i] = s.event.Vars()
	}
	for i := range c.r.Effects {
		answers, err := c.r.read(ctx, i, keys...)
		if err != nil {
			return err
		}
		for n, s := range firsts {
			s.before = append(s.before, answers[n].Records)
			if err := c.checkBlank(i, answers[n].Records, answers[0].Records); err != nil {
				return c.r.Effects[i].blame(err)
			}
		}
		c.r.probes[i].strict.Store(c.r.Setup == nil && !slices.ContainsFunc(answers, func(a Answer) bool { return a.Absent != "" }))
	}
	return nil
}

// greet times one event at each replica. A cold start is forgiven; staying slow is not.
func (c *calibration) greet(ctx context.Context) (tooSlow bool, err error) {
	for replica := range c.r.Sender.Replicas() {
		var greetings []*round
		for len(greetings) == 0 || greetings[len(greetings)-1].Timeouts() > 0 {
			if len(greetings) == verdict.Confirmations {
				return true, c.tooSlow(ctx, greetings)
			}
			event := c.stranger.event.Kind.New()
			greeting := c.r.newRound(c.playing, scenarios.Round{Events: []*simulator.Event{event}, Actions: []scenarios.Action{{Send: []*simulator.Event{event}}}}, replica)
			if err := cmp.Or(greeting.playSolo(ctx), ctx.Err()); err != nil {
				return false, err
			}
			greetings = append(greetings, greeting)
		}
		for _, greeting := range greetings {
			greeting.Solo, greeting.Events = false, nil // on record, with nothing to judge
			c.Rounds = append(c.Rounds, greeting.Round)
		}
	}
	return false, nil
}

// readEnds reads the last sample of each trail again, now that the others have had their time.
func (c *calibration) readEnds(ctx context.Context) error {
	for i := range c.r.Effects {
		var ends []*sample
		var keys []simulator.Vars
		for _, trail := range c.trails {
			if end := trail[len(trail)-1]; end.after != nil {
				ends, keys = append(ends, end), append(keys, end.event.Vars())
			}
		}
		answers, err := c.r.read(ctx, i, keys...)
		if err != nil {
			return err
		}
		for n, end := range ends {
			// A reading that went back to blank, as after a crash, teaches nothing.
			if records := answers[n].Records; !slices.Equal(records, c.stranger.before[i]) {
				end.after[i] = records
			}
		}
	}
	return nil
}

// revisit judges calibration's own events once they have settled. It first learns again, since
// a state read early may have been a passing one, such as "processing".
func (c *calibration) revisit(ctx context.Context, crashed bool) {
	if c.Confirmed() || simulator.Sleep(ctx, time.Until(lastAttempt(c.Rounds).Add(c.r.watch))) != nil {
		return
	}
	if c.readEnds(ctx) == nil {
		c.relearn()
	}
	if crashed { // what a crash wiped is for its own scenario to report
		return
	}
	c.fail(c.r.settle(ctx, c.playing))
}

func (c *calibration) medianLatency() time.Duration {
	var took []time.Duration
	for _, s := range c.samples() {
		if s.acknowledged() {
			took = append(took, s.delivery.Attempts[len(s.delivery.Attempts)-1].Took)
		}
	}
	slices.Sort(took)
	return took[len(took)/2]
}
