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
	// Emitted lists the events that the pull API has, and Pulled those that it had at a reconcile.
	Emitted, Pulled []*simulator.Event
	Voids           []Void
	Throttles       []Throttle
	Marks           []Mark
	Readings        []Reading
	// Reused is set where the ids are not fresh, so that events may have been applied before the round.
	Reused bool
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
	// Rider is set where the event went in a batch whose attempts another record counts.
	Rider bool
	// Exhausted is set where the vendor gave up.
	Exhausted bool
	// Fatal is set where the receiver stopped listening after this delivery.
	Fatal bool
}

// Forged reports whether the delivery was not the vendor's.
func (d *Delivery) Forged() bool { return len(d.Attempts) > 0 && d.Attempts[0].Fault.Forged() }

// Void is what the voided probe read for one transaction, before and after a reconcile.
type Void struct {
	Event *simulator.Event
	// Voided is clear for a transaction that stayed, and must not be taken for void.
	Voided        bool
	Before, After []string
}

// Throttle is a 429 from the pull API.
type Throttle struct {
	At         time.Time
	RetryAfter time.Duration
	// Early is the first request that came too soon, if one did.
	Early time.Time
}

func (r *Round) voided(event *simulator.Event) bool {
	return slices.ContainsFunc(r.Voids, func(v Void) bool { return v.Voided && v.Event == event })
}

// MarkKind is something that happened beside the deliveries.
type MarkKind string

// The marks.
const (
	Killed     MarkKind = "receiver killed"
	Restarted  MarkKind = "receiver restarted"
	Reconciled MarkKind = "receiver told to reconcile"
	Disabled   MarkKind = "outage: the endpoint is disabled"
	Enabled    MarkKind = "endpoint enabled again"
	Voided     MarkKind = "transaction voided"
	Throttled  MarkKind = "pull API answered 429"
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

// Marked reports whether the round has a mark of that kind.
func (r *Round) Marked(kind MarkKind) bool {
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
	for _, event := range r.Emitted {
		f := fates[event]
		f.seen = true // a sync of the receiver's own may have fetched it
		fates[event] = f
	}
	for _, event := range r.Pulled {
		f := fates[event]
		f.owed, f.copies = !slices.Contains(r.Excused, event), f.copies+1
		fates[event] = f
	}
	return fates
}
