package server

import (
	"container/heap"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/dejahook/dejahook/simulator"
)

// Limits on one endpoint.
const (
	MaxPending = 20_000
	inFlight   = 8
	// stuckAfter is how long a full queue may stand still before new deliveries are dropped.
	stuckAfter = 2 * time.Second
)

// settings is what the control API can change of an endpoint.
type settings struct {
	target     simulator.Target
	subscribed []*simulator.EventKind
	where      string
}

// endpoint is a receiver with its queue. A few workers serve all its deliveries, so one that
// awaits a retry costs no goroutine.
type endpoint struct {
	*simulator.Endpoint
	id     string
	vendor *Vendor
	// changed wakes a worker, and room wakes a caller that waits for a full queue.
	changed, room chan struct{}

	mu sync.Mutex
	settings
	due            jobs
	pending, bytes int
	moved          time.Time
	// blocker is the failed delivery that the others wait behind, where the vendor does that.
	blocker *job
	held    []*job
}

type job struct {
	*simulator.Delivery
	record *deliveryRecord
	at     time.Time
}

// jobs is a heap, with the job that is due first on top.
type jobs []*job

func (j jobs) Len() int { return len(j) }
func (j jobs) Less(a, b int) bool {
	return j[a].at.Before(j[b].at) || (j[a].at.Equal(j[b].at) && j[a].record.number < j[b].record.number)
}
func (j jobs) Swap(a, b int)  { j[a], j[b] = j[b], j[a] }
func (j *jobs) Push(item any) { *j = append(*j, item.(*job)) }
func (j *jobs) Pop() any {
	last := (*j)[len(*j)-1]
	*j = slices.Delete(*j, len(*j)-1, len(*j))
	return last
}

func newEndpoint(v *Vendor, id string, sender *simulator.Sender, s settings) *endpoint {
	ctx := v.ctx
	e := &endpoint{id: id, vendor: v, settings: s, changed: make(chan struct{}, 1), room: make(chan struct{}, 1)}
	e.Endpoint = &simulator.Endpoint{Sender: sender, Clock: &v.clock, Pace: simulator.Pace{MaxWait: v.options.MaxWait}}
	e.OnDisable = func(reason string) {
		v.log.notice(notice{Endpoint: id, At: v.clock.Now().UTC(), Reason: reason})
		v.say(fmt.Sprintf("%s is disabled: %s", id, reason))
	}
	for range inFlight {
		v.running.Go(func() {
			for j := e.next(ctx); j != nil; j = e.next(ctx) {
				e.attempt(ctx, j)
			}
		})
	}
	return e
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (e *endpoint) current() settings {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.settings
}

func (e *endpoint) subscribes(kind *simulator.EventKind) bool {
	subscribed := e.current().subscribed
	return subscribed == nil || slices.ContainsFunc(subscribed, func(k *simulator.EventKind) bool { return k.Name == kind.Name })
}

// enqueue logs a delivery and, unless the endpoint is off or stuck, queues it.
func (e *endpoint) enqueue(ctx context.Context, m simulator.Message, delay time.Duration, t *tally) *deliveryRecord {
	v := e.vendor
	switch {
	case !e.Health().Enabled || v.api.expired():
		t.NotSent++
		return v.log.begin(e.id, m.Event, notSent)
	case !e.reserve(ctx, size(m.Event)):
		t.Dropped++
		return v.log.begin(e.id, m.Event, dropped)
	}
	t.Queued++
	j := &job{Delivery: e.Begin(m), record: v.log.begin(e.id, m.Event, pending), at: v.clock.Now().Add(delay)}
	e.mu.Lock()
	defer e.mu.Unlock()
	heap.Push(&e.due, j)
	nudge(e.changed)
	return j.record
}

// reserve takes a place in the queue. While a full queue is moving, it waits for one.
func (e *endpoint) reserve(ctx context.Context, bytes int) bool {
	for {
		e.mu.Lock()
		if e.pending < MaxPending && e.bytes < maxBytes {
			e.pending, e.bytes, e.moved = e.pending+1, e.bytes+bytes, time.Now()
			e.mu.Unlock()
			return true
		}
		patience := stuckAfter - time.Since(e.moved)
		if e.mu.Unlock(); patience <= 0 || ctx.Err() != nil {
			return false
		}
		select {
		case <-e.room:
		case <-time.After(patience):
		}
	}
}

// next waits for a job to fall due. It returns nil when ctx ends.
func (e *endpoint) next(ctx context.Context) *job {
	for ctx.Err() == nil {
		j, wait := e.take()
		if j != nil {
			nudge(e.changed) // another may be due too
			return j
		}
		select {
		case <-e.changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return nil
}

func (e *endpoint) take() (due *job, wait time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.due) > 0 {
		if wait := e.due[0].at.Sub(e.vendor.clock.Now()); wait > 0 {
			return nil, wait
		}
		j := heap.Pop(&e.due).(*job)
		if e.blocker == nil || e.blocker == j {
			return j, 0
		}
		e.held = append(e.held, j)
	}
	return nil, time.Hour
}

func (e *endpoint) attempt(ctx context.Context, j *job) {
	v, again, status := e.vendor, false, notSent
	if len(j.Attempts) > 0 {
		status = failed
	}
	if !v.api.expired() {
		if a, err := j.Try(ctx); err == nil && ctx.Err() == nil {
			v.say(fmt.Sprintf("%s %s %s attempt %d -> %s", e.id, j.record.event.ID, j.record.event.Kind.Type, a.Number, a))
			v.log.attempted(j.record, v.describe(a))
			j.at, again = j.Due()
			if status = failed; j.Delivered() {
				status = delivered
			}
			last := &j.Attempts[len(j.Attempts)-1]
			last.Header, last.Answer = nil, nil // the log has what is worth keeping
		}
	}
	if !again {
		v.log.end(j.record, status)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	defer nudge(e.changed)
	if again {
		if heap.Push(&e.due, j); v.options.Profile.Retry.Blocks && e.blocker == nil {
			e.blocker = j
		}
		return
	}
	e.pending, e.bytes, e.moved = e.pending-1, e.bytes-size(j.record.event), time.Now()
	if nudge(e.room); e.blocker == j {
		for _, held := range e.held {
			heap.Push(&e.due, held)
		}
		e.blocker, e.held = nil, nil
	}
}
