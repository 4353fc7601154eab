// Package verdict turns the record of a run into its result. It does no I/O: the same History
// always gives the same Result, whoever wrote the scenario.
package verdict

import (
	"slices"
	"time"

	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// History is everything that a run sent and saw.
type History struct {
	Profile *simulator.Profile
	Seed    uint64
	Effects []Effect
	// Asked lists the events that the receiver is known to want. Refusing another is a warning.
	Asked     []*simulator.EventKind
	Scenarios []*Playing
	// Required lists the rules that must have been observed.
	Required []Rule
	// Err is why the run stopped short.
	Err error
	// Redact removes secrets from text that came from the receiver or a probe. It may be nil.
	Redact func(string) string
}

// Calibration is the name of the playing that holds the calibration's deliveries.
const Calibration = "calibration"

// Playing is the record of one scenario.
type Playing struct {
	Scenario *scenarios.Scenario
	// Calibrating marks calibration's playing, which a result lists only if it found something.
	Calibrating bool
	// Skipped says what the scenario lacked.
	Skipped string
	Err     error
	Rounds  []*Round
	Took    time.Duration
}

// Round is the record of one round.
type Round struct {
	// Events of one object are oldest first.
	Events []*simulator.Event
	// Excused lists the events that the receiver may refuse or ignore.
	Excused    []*simulator.Event
	Deliveries []*Delivery
	Marks      []Mark
	Readings   []Reading
	// Settled is set once late effects have had their time. Until then, nothing counts as missing.
	Settled bool
	// Solo is set where the round ran with nothing else going on, to time the receiver.
	// Its effects are not judged.
	Solo bool
}

// Delivery is the record of the attempts to deliver one copy of an event.
type Delivery struct {
	Event    *simulator.Event
	Attempts []simulator.Attempt
	// Exhausted is set where the vendor gave up.
	Exhausted bool
	// Fatal is set where the receiver stopped listening after this delivery.
	Fatal bool
}

// Forged reports whether the delivery was not the vendor's.
func (d *Delivery) Forged() bool { return len(d.Attempts) > 0 && d.Attempts[0].Fault.Forged() }

// MarkKind is something that happened beside the deliveries.
type MarkKind string

// The marks.
const (
	Killed     MarkKind = "receiver killed"
	Restarted  MarkKind = "receiver restarted"
	SinkFailed MarkKind = "the next downstream call will fail"
	SinkStalls MarkKind = "the next downstream call will stall"
)

// Mark is a MarkKind at a time.
type Mark struct {
	Kind MarkKind
	At   time.Time
}

// Reading is the latest answer of one probe for one group of events.
type Reading struct {
	Effect string
	Key    string
	// Before is the answer before anything was sent, where that was read.
	Before, Records []string
	HasBefore       bool
	// At is when Records was first seen. It is zero until the probe is read.
	At time.Time
}

// Reading returns the round's reading of an effect for a key, or nil.
func (r *Round) Reading(effect, key string) *Reading {
	for i := range r.Readings {
		if reading := &r.Readings[i]; reading.Effect == effect && reading.Key == key {
			return reading
		}
	}
	return nil
}

// Timeouts counts the attempts that the receiver did not answer in time.
func (r *Round) Timeouts() (n int) {
	for _, d := range r.Deliveries {
		for _, a := range d.Attempts {
			if a.Outcome == simulator.TimedOut && !d.Forged() {
				n++
			}
		}
	}
	return n
}

func (r *Round) marked(kind MarkKind) bool {
	return slices.ContainsFunc(r.Marks, func(m Mark) bool { return m.Kind == kind })
}

// fate is what a round did with one event.
type fate struct {
	// owed events must have their effects; seen ones may.
	owed, seen bool
	copies     int
	forgery    simulator.Fault
}

func (r *Round) fates() map[*simulator.Event]fate {
	fates := make(map[*simulator.Event]fate, len(r.Events))
	for _, d := range r.Deliveries {
		f := fates[d.Event]
		for _, a := range d.Attempts {
			switch {
			case d.Forged():
				f.forgery = a.Fault
			case a.Outcome != simulator.Unreachable:
				f.seen = true
				f.copies++
				f.owed = f.owed || (a.Outcome == simulator.Acknowledged && !slices.Contains(r.Excused, d.Event))
			}
		}
		fates[d.Event] = f
	}
	return fates
}
