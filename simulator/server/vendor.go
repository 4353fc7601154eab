package server

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/dejahook/dejahook/simulator"
)

// Limits on a Vendor.
const (
	MaxEndpoints = 16
	MaxCount     = 1_000_000
	// DefaultRate is the requests a second that the pull API takes.
	DefaultRate = 10
)

// Options configures a Vendor.
type Options struct {
	Profile *simulator.Profile
	// Target is the first endpoint, and gives added ones their defaults. It may have no URL.
	Target     simulator.Target
	Subscribed []*simulator.EventKind
	MaxWait    time.Duration
	// Token guards the control API, and APIKey the vendor's. With none, any caller on this machine is let in.
	Token, APIKey string
	// Log receives a line for each attempt and notice, from several goroutines. It may be nil.
	Log func(string)
	// Redact removes secrets from the receiver's answers. It may be nil.
	Redact func(string) string
}

// Faults holds, for each fault, the share of deliveries that get it, from 0 to 1.
type Faults struct {
	Duplicates  Share `json:"duplicates"`
	Reordering  Share `json:"reordering"`
	LostAnswers Share `json:"lost_answers"`
}

// Vendor is a long-running fake provider. Serve Handler, and call Close at the end.
type Vendor struct {
	options Options
	api     *API
	clock   simulator.Clock
	log     deliveryLog
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	endpoints []*endpoint
	made      int
	faults    Faults
	events    int64
	latest    time.Time
}

// New starts a vendor.
func New(o Options) (*Vendor, error) {
	v := &Vendor{options: o}
	v.ctx, v.stop = context.WithCancel(context.Background())
	v.api = NewAPI(o.Profile, &v.clock, o.APIKey)
	access := v.api.Access()
	access.Rate = DefaultRate
	v.api.SetAccess(access)
	for _, url := range o.Target.URLs {
		target := o.Target
		target.URLs = []string{url}
		if _, err := v.addEndpoint(target, o.Subscribed); err != nil {
			v.Close()
			return nil, err
		}
	}
	return v, nil
}

// API returns the part that receivers read from.
func (v *Vendor) API() *API { return v.api }

// Close abandons what is pending.
func (v *Vendor) Close() {
	v.stop()
	v.running.Wait()
}

func (v *Vendor) say(line string) {
	if v.options.Log != nil {
		v.options.Log(line)
	}
}

func (v *Vendor) addEndpoint(target simulator.Target, subscribed []*simulator.EventKind) (*endpoint, error) {
	sender, err := simulator.NewSender(v.options.Profile, target)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.endpoints) == MaxEndpoints {
		return nil, fmt.Errorf("past the limit of %d endpoints", MaxEndpoints)
	}
	v.made++
	e := newEndpoint(v, fmt.Sprint("ep_", v.made), sender, settings{target, subscribed, sender.Where(0)})
	v.endpoints = append(v.endpoints, e)
	return e, nil
}

func (v *Vendor) allEndpoints() []*endpoint {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.endpoints)
}

// now returns the time of a new event. No two are within a millisecond, so they never tie.
func (v *Vendor) now() time.Time {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.events++
	if v.latest = v.latest.Add(time.Millisecond); v.latest.Before(v.clock.Now()) {
		v.latest = v.clock.Now().UTC().Truncate(time.Millisecond)
	}
	return v.latest
}

// tally counts what became of the deliveries of some events.
type tally struct {
	Queued int `json:"queued"`
	// NotSent counts those for a disabled endpoint or expired access, and Dropped those for a full queue.
	NotSent int `json:"not_sent"`
	Dropped int `json:"dropped"`
}

// emit makes an event happen, and queues a delivery for each endpoint that subscribes to it.
func (v *Vendor) emit(ctx context.Context, event *simulator.Event, t *tally) {
	v.api.Add(event)
	v.mu.Lock()
	faults := v.faults
	v.mu.Unlock()
	for i, e := range v.allEndpoints() {
		if !e.subscribes(event.Kind) {
			continue
		}
		m := simulator.Message{Event: event}
		if i > 0 && v.options.Profile.IDPerEndpoint {
			m.Event = event.Clone()
			m.Event.ID = event.Kind.NewID("event")
		}
		copies := 1
		if faults.Duplicates.strikes() {
			copies++
		}
		for range copies {
			var delay time.Duration
			if m.Fault = ""; faults.LostAnswers.strikes() {
				m.Fault = simulator.DropAnswer
			}
			if faults.Reordering.strikes() {
				delay = rand.N(time.Second)
			}
			e.enqueue(ctx, m, delay, t)
		}
	}
}

// Share is a probability. In JSON it is a number from 0 to 1, or true or false.
type Share float64

func (s Share) strikes() bool { return rand.Float64() < float64(s) }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Share) UnmarshalJSON(text []byte) error {
	switch _, err := fmt.Sscan(string(text), (*float64)(s)); {
	case string(text) == "true":
		*s = 1
	case string(text) == "false":
		*s = 0
	case err != nil || *s < 0 || *s > 1:
		return fmt.Errorf("%s is not true, false or a share from 0 to 1", text)
	}
	return nil
}
