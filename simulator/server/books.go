// Package server is the vendor's HTTP side: the API that a receiver reads from, and a long-running
// fake vendor with a control API for test suites.
package server

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/dejahook/dejahook/simulator"
)

// Limits on what the books keep. Past either, the objects first entered are dropped.
const (
	MaxObjects = 100_000
	maxBytes   = 64 << 20
)

// entry is one object, as its newest event left it.
type entry struct {
	event  *simulator.Event
	place  place
	size   int
	hidden bool // voided or dropped
}

// place orders the list: by time, then by arrival.
type place struct{ at, serial int64 }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.at, other.at), cmp.Compare(p.serial, other.serial))
}

// books holds the vendor's objects.
type books struct {
	profile *simulator.Profile

	mu       sync.Mutex
	byObject map[string]*entry
	arrived  []*entry
	// listed is sorted by place. It holds hidden entries until there are many.
	listed          []*entry
	serial, dropped int64
	bytes           int
}

func (b *books) add(e *simulator.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if known := b.byObject[e.Object]; known != nil {
		life := b.profile.Roles.Lifecycle
		if cmp.Or(e.Time.Compare(known.event.Time), slices.Index(life, e.Kind.Name)-slices.Index(life, known.event.Kind.Name)) > 0 {
			b.bytes += size(e) - known.size
			known.event, known.size = e, size(e)
		}
	} else {
		b.serial++
		fresh := &entry{event: e, place: place{e.Time.UnixMicro(), b.serial}, size: size(e)}
		b.byObject[e.Object], b.arrived, b.bytes = fresh, append(b.arrived, fresh), b.bytes+fresh.size
		if b.profile.Lists(e.Kind) {
			b.listed = slices.Insert(b.listed, b.search(fresh.place), fresh)
		}
	}
	for len(b.arrived) > MaxObjects || b.bytes > maxBytes {
		oldest := b.arrived[0]
		delete(b.byObject, oldest.event.Object)
		b.arrived, b.bytes, b.dropped = b.arrived[1:], b.bytes-oldest.size, b.dropped+1
		oldest.event, oldest.hidden = nil, true
	}
	if len(b.listed) > 2*MaxObjects {
		b.listed = slices.DeleteFunc(b.listed, func(e *entry) bool { return e.hidden })
	}
}

// size estimates what an event holds beyond the usual: a body or ids of the user's own.
func size(e *simulator.Event) int {
	// A user's body is held twice, as given and as a template.
	return 2*e.OwnSize() + len(e.ID) + len(e.Object) + len(e.Account)
}

func (b *books) search(p place) int {
	i, _ := slices.BinarySearchFunc(b.listed, p, func(e *entry, p place) int { return e.place.compare(p) })
	return i
}

// get returns an object's newest event, or nil.
func (b *books) get(object string) *simulator.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.byObject[object]; e != nil && !e.hidden {
		return e.event
	}
	return nil
}

func (b *books) void(object string) (found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.byObject[object]
	if e != nil {
		e.hidden = true
	}
	return e != nil
}

// page returns the events from a place up to a time, and the place of the next page if there is one.
func (b *books) page(from place, to time.Time, limit int) (events []*simulator.Event, next *place) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.listed[b.search(from):] {
		switch {
		case !to.IsZero() && e.place.at > to.UnixMicro():
			return events, nil
		case e.hidden:
		case len(events) == limit:
			return events, &e.place
		default:
			events = append(events, e.event)
		}
	}
	return events, nil
}

func (b *books) droppedObjects() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.dropped
}
