// Package conformance plays scenarios against a receiver, watches what it does, and has the
// record judged. Fill in a Suite and call Run.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
	"github.com/dejahook/dejahook/simulator/server"
)

// Defaults for the zero fields of a Suite.
const (
	DefaultSettle      = 2 * time.Second
	DefaultMaxWait     = 10 * time.Second
	DefaultMaxAttempts = 3
	DefaultInFlight    = 8
)

// Suite is everything that a run needs.
type Suite struct {
	Sender    *simulator.Sender
	Scenarios []*scenarios.Scenario
	Effects   []Effect
	// Subscribed limits the events that are sent. Nil means all.
	Subscribed []*simulator.EventKind
	// Receiver, Setup and Drained are optional.
	Receiver Receiver
	Setup    Setup
	// Drained gives nothing, or 0, once the receiver's queue is empty.
	Drained Probe
	// API, if set, is told of each event as it happens. The caller serves it.
	API *server.API
	// Reconcile starts the receiver's sync with API. Voided reads differently once it has noticed a void.
	Reconcile func(context.Context) error
	Voided    Probe

	Seed uint64
	// Quick cuts the vendor's waits to just over a second.
	Quick bool
	// ResponsesOnly judges the answers alone.
	ResponsesOnly bool
	// Required lists rules without which there is no verdict.
	Required []verdict.Rule
	// Settle is the least time between a scenario's last attempt and the reading that judges it.
	Settle      time.Duration
	MaxWait     time.Duration
	MaxAttempts int
	InFlight    int

	// Redact removes secrets from the receiver's and the probes' text.
	Redact func(string) string
	// Progress is called from one goroutine at a time.
	Progress func(Progress)
}

// Effect is something that the receiver does, with the probe that sees it.
type Effect struct {
	verdict.Effect
	Probe Probe
	// Scale pins the receiver's unit: what it stores for an amount of 1. Zero leaves it to calibration.
	Scale decimal.Decimal
	// Maybe lists the events of On that are dropped from it if calibration sees no effect of theirs.
	Maybe []*simulator.EventKind
	// Place says where the effect was configured, such as "dejahook.yaml:7".
	Place string
}

// Probe reads an effect.
type Probe interface {
	// Read returns the records for one event. What cannot be read is an error, never an empty answer.
	Read(ctx context.Context, key simulator.Vars) (Answer, error)
	// Key names the variables that the answer depends on, or is nil if calibration must find out.
	Key() []string
}

// BulkProbe is a probe that answers for many events as cheaply as for one.
type BulkProbe interface {
	ReadAll(ctx context.Context, keys []simulator.Vars) ([]Answer, error)
}

// Answer is what a probe read.
type Answer struct {
	Records []string
	// Absent says that the place to look was not there, as with a 404. That counts as no record
	// only if a key that nothing was sent for reads the same way.
	Absent string
}

// Sink is a probe that stands in for a service that the receiver calls.
type Sink interface {
	// Disturb makes the next call about key fail or, if stall is above zero, take that long.
	// The function returned reports whether that call has come.
	Disturb(key simulator.Vars, stall time.Duration) (tripped func() bool)
}

// Receiver is a receiver that a run may crash. It is running when the run begins.
type Receiver interface {
	// Kill ends it at once, with no chance to clean up.
	Kill(ctx context.Context) error
	// Start returns once it answers requests.
	Start(ctx context.Context) error
	// Log returns the end of its output.
	Log() []string
}

// Setup makes what must exist before events arrive. It may change their ids.
type Setup interface {
	Prepare(ctx context.Context, events []*simulator.Event) error
}

// Progress says how far a run has come.
type Progress struct {
	// Doing is the present phase, in words.
	Doing string
	// Finished is a step that has just ended, in words, or "".
	Finished       string
	Rounds, Played int
}

// ErrNoEffect is the refusal to run with nothing to observe.
var ErrNoEffect = errors.New("no effect is configured, so a double debit would go unseen; " +
	"add one under effects, or pass --responses-only to judge the answers alone")

func (s Suite) withDefaults() Suite {
	s.Settle, s.MaxWait = cmp.Or(s.Settle, DefaultSettle), cmp.Or(s.MaxWait, DefaultMaxWait)
	s.InFlight = cmp.Or(s.InFlight, DefaultInFlight)
	// A receiver may refuse each state until it has the one before, which takes an attempt for each.
	s.MaxAttempts = cmp.Or(s.MaxAttempts, max(DefaultMaxAttempts, len(s.Sender.Profile().Roles.Lifecycle)))
	if s.Quick {
		s.MaxWait = min(s.MaxWait, simulator.ShortestWait)
	}
	if s.ResponsesOnly {
		s.Effects = nil
	}
	return s
}

// Stage returns what the suite makes possible, before calibration has taught anything.
func (s Suite) Stage() scenarios.Stage {
	s = s.withDefaults()
	effects := make([]verdict.Effect, len(s.Effects))
	for i, effect := range s.Effects {
		effects[i] = effect.Effect
	}
	return s.stageFor(effects)
}

func (s Suite) stageFor(effects []verdict.Effect) scenarios.Stage {
	p := s.Sender.Profile()
	stage := scenarios.Stage{
		Profile: p, Subscribed: s.Subscribed, Replicas: s.Sender.Replicas(), Quick: s.Quick,
		Managed: s.Receiver != nil, Setup: s.Setup != nil, OnlyResponses: len(effects) == 0,
		Pull: s.API != nil && s.Reconcile != nil, Voids: s.Voided != nil,
	}
	for i, effect := range effects {
		stage.Asked = union(stage.Asked, effect.On...)
		if effect.Expect != verdict.ExpectNewest {
			stage.Watched = union(stage.Watched, effect.On...)
		}
		if _, isSink := s.Effects[i].Probe.(Sink); isSink {
			stage.Sinks = true
		}
	}
	stage.Asked = union(stage.Asked, s.Subscribed...)
	if money := p.Kind(p.Roles.Money); len(stage.Asked) == 0 || (len(stage.Watched) == 0 && slices.Contains(stage.Asked, money)) {
		stage.Asked, stage.Watched = union(stage.Asked, money), []*simulator.EventKind{money}
	} else if len(stage.Watched) == 0 {
		stage.Watched = stage.Asked[:1]
	}
	return stage
}

func union[T comparable](set []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(slices.Clip(set), item)
		}
	}
	return set
}
