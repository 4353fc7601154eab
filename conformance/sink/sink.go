// Package sink stands in for the services that a receiver calls. What a sink receives is an effect.
package sink

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/simulator"
	"github.com/dejahook/dejahook/simulator/server"
)

// Limits on one call, and on all that a sink keeps.
const (
	maxCall = 10 << 20
	maxKept = 512 << 20
)

// Sink is a service, with the calls that it has taken.
type Sink struct {
	address  string
	listener net.Listener
	server   interface {
		Serve(net.Listener) error
		Close() error
	}

	mu    sync.Mutex
	calls []*call
	bytes int
	// byKey holds the first call under each Idempotency-Key.
	byKey map[string]*call
	traps []*trap
}

// call is an HTTP request or a mail.
type call struct {
	number       int
	method, path string
	// text is all of it, decoded, for finding ids in.
	text string
	body []byte
	form url.Values
	// idempotencyKey is empty where the call has none.
	idempotencyKey string
}

// trap fails or stalls the next call that an effect would count for an id.
type trap struct {
	effect  Effect
	id      string
	stall   time.Duration
	tripped bool
}

// Listen starts the sink, on loopback unless its address names a host.
func (s *Sink) Listen() (err error) {
	if s.listener, err = net.Listen("tcp", server.WithHost(s.address)); err == nil {
		go func() { _ = s.server.Serve(s.listener) }() // it ends with Close
	}
	return err
}

// Address returns the host and port that the sink listens on.
func (s *Sink) Address() string { return s.listener.Addr().String() }

// Close stops a sink that listens.
func (s *Sink) Close() error {
	err := s.listener.Close()
	_ = s.server.Close() // it ends the connections, and finds the listener closed
	return err
}

// take records a call, unless a trap fails it. It returns the call whose answer is due: the same
// one, or the first under its Idempotency-Key.
func (s *Sink) take(c *call) (first *call, ok bool) {
	first, stall := s.record(c)
	time.Sleep(stall) // a slow service has done the work, and is late to say so
	return first, first != nil
}

func (s *Sink) record(c *call) (first *call, stall time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.traps {
		if !t.tripped && t.effect.counts(c, t.id) {
			if t.tripped, stall = true, t.stall; stall == 0 {
				return nil, 0
			}
			break
		}
	}
	key := c.method + " " + c.path + " " + c.idempotencyKey
	if earlier := s.byKey[key]; earlier != nil {
		return earlier, stall
	}
	if s.bytes += len(c.text) + len(c.body); s.bytes > maxKept {
		return c, stall // Read reports it
	}
	if c.idempotencyKey != "" {
		s.byKey[key] = c
	}
	s.calls = append(s.calls, c)
	c.number = len(s.calls)
	return c, stall
}

// Effect is a probe whose records are the calls to a sink that hold an id as a whole word.
type Effect struct {
	Sink *Sink
	// ID names the variable to look for.
	ID string
	// Route, such as "POST /charges" or "/orders/{id}/refunds", and Contains narrow the calls.
	Route    Route
	Contains string
	Pick     probe.Pick
}

func (e Effect) counts(c *call, id string) bool {
	return probe.HoldsWord(c.text, id) && strings.Contains(c.text, e.Contains) &&
		e.Route.matches(&http.Request{Method: c.method, URL: &url.URL{Path: c.path}})
}

// Key implements conformance.Probe.
func (e Effect) Key() []string { return []string{e.ID} }

// Read implements conformance.Probe.
func (e Effect) Read(_ context.Context, key simulator.Vars) (conformance.Answer, error) {
	e.Sink.mu.Lock()
	calls, full := e.Sink.calls, e.Sink.bytes > maxKept
	e.Sink.mu.Unlock()
	var answer conformance.Answer
	if full {
		return answer, fmt.Errorf("the sink has received more than its limit of %d MiB", maxKept>>20)
	}
	for _, c := range calls {
		switch field := e.Pick.Path; {
		case !e.counts(c, key[e.ID]):
		case e.Pick == (probe.Pick{}):
			answer.Records = append(answer.Records, fmt.Sprint("call ", c.number))
		case c.form != nil:
			if field == "" {
				field = "amount"
			}
			answer.Records = append(answer.Records, c.form[field]...)
		default:
			picked, err := e.Pick.From(c.body)
			if err != nil {
				return answer, err
			}
			answer.Records = append(answer.Records, picked.Records...)
		}
	}
	return answer, nil
}

// Disturb implements conformance.Sink.
func (e Effect) Disturb(key simulator.Vars, stall time.Duration) (tripped func() bool) {
	t := &trap{effect: e, id: key[e.ID], stall: stall}
	e.Sink.mu.Lock()
	defer e.Sink.mu.Unlock()
	e.Sink.traps = append(e.Sink.traps, t)
	return func() bool {
		e.Sink.mu.Lock()
		defer e.Sink.mu.Unlock()
		return t.tripped
	}
}
