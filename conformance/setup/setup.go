// Package setup makes what a receiver needs before an event arrives, such as the order that a
// payment is for, and removes it afterwards.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/dejahook/dejahook/simulator"
)

// Scope is how often a step runs.
type Scope string

// The scopes, in the order that they are prepared.
const (
	PerRun     Scope = "run"
	PerAccount Scope = "account"
	PerObject  Scope = "object"
)

// StepTimeout is how long one step may take.
const StepTimeout = time.Minute

// Supply is a variable that a step's output sets.
type Supply struct {
	Variable string
	// From is a column or a JSON path. "." is the whole output, or the first column.
	From string
}

// Step is one action, run once for each run, account or object.
type Step struct {
	Per Scope
	// On, if set, limits the step to accounts or objects with one of these events.
	On       []*simulator.EventKind
	Action   Action
	Supplies []Supply
	// Place says where the step was configured.
	Place string
}

// Steps is a config's setup and teardown. It implements conformance.Setup.
type Steps struct {
	Setup, Teardown []Step

	runVars simulator.Vars
	mu      sync.Mutex
	made    []subject
}

// subject is a run, an account or an object that steps have run for.
type subject struct {
	scope  Scope
	events []*simulator.Event
	vars   simulator.Vars
}

// Begin runs the steps that are per run.
func (s *Steps) Begin(ctx context.Context) (err error) {
	s.runVars, err = s.prepare(ctx, subject{scope: PerRun, vars: simulator.Vars{}})
	return err
}

// Prepare runs the steps for each account and then each object, and gives the events what they supply.
func (s *Steps) Prepare(ctx context.Context, events []*simulator.Event) error {
	// A refund belongs to the order of the payment that it corrects.
	accounts := groupBy(events, func(e *simulator.Event) string { return e.Account })
	objects := groupBy(events, func(e *simulator.Event) string { return cmp.Or(e.Parent, e).Object })
	apply(events, s.runVars)
	for i, group := range slices.Concat(accounts, objects) {
		scope := PerObject
		if i < len(accounts) {
			scope = PerAccount
		}
		supplied, err := s.prepare(ctx, subject{scope, group, group[0].Vars()})
		if err != nil {
			return err
		}
		apply(group, supplied)
	}
	return nil
}

func groupBy(events []*simulator.Event, key func(*simulator.Event) string) [][]*simulator.Event {
	var groups [][]*simulator.Event
	index := map[string]int{}
	for _, e := range events {
		if _, known := index[key(e)]; !known {
			index[key(e)], groups = len(groups), append(groups, nil)
		}
		groups[index[key(e)]] = append(groups[index[key(e)]], e)
	}
	return groups
}

func apply(events []*simulator.Event, vars simulator.Vars) {
	for _, e := range events {
		for name, value := range vars {
			if name != "object" || e.Parent == nil {
				e.Set(name, value)
			}
		}
	}
}

func (s *Steps) prepare(ctx context.Context, sub subject) (supplied simulator.Vars, err error) {
	s.mu.Lock()
	s.made = append(s.made, sub) // before the steps, so that one that half worked is torn down too
	s.mu.Unlock()
	supplied = simulator.Vars{}
	for _, step := range s.Setup {
		vars, err := step.run(ctx, sub)
		if err != nil {
			return nil, fmt.Errorf("%s: setup: %w", step.Place, err)
		}
		maps.Copy(supplied, vars)
		maps.Copy(sub.vars, vars)
	}
	return supplied, nil
}

func (step Step) run(ctx context.Context, sub subject) (simulator.Vars, error) {
	concerns := func(e *simulator.Event) bool { return slices.Contains(step.On, e.Kind) }
	if step.Per != sub.scope || (step.On != nil && !slices.ContainsFunc(sub.events, concerns)) {
		return simulator.Vars{}, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, StepTimeout, fmt.Errorf("it did not end within %s", StepTimeout))
	defer cancel()
	output, err := step.Action(ctx, sub.vars)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	vars := simulator.Vars{}
	for _, supply := range step.Supplies {
		if vars[supply.Variable] = output(supply.From); vars[supply.Variable] == "" {
			return nil, fmt.Errorf("its output has nothing at %q to supply %s with", supply.From, supply.Variable)
		}
	}
	return vars, nil
}

// End tears down all that was prepared, newest first. A step that fails is not tried for the
// remaining subjects, but the other steps go on.
func (s *Steps) End(ctx context.Context) error {
	errs := make([]error, len(s.Teardown))
	for _, sub := range slices.Backward(s.made) {
		for i, step := range s.Teardown {
			if errs[i] != nil {
				continue
			}
			if _, err := step.run(ctx, sub); err != nil {
				errs[i] = fmt.Errorf("%s: teardown: %w", step.Place, err)
			}
		}
	}
	s.made = nil
	return errors.Join(errs...)
}
