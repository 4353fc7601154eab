package simulator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dejahook/dejahook/internal/yamlfile"
)

// ShortestWait is just over a second, so that a retry still carries a new timestamp.
const ShortestWait = 1050 * time.Millisecond

// Pace bends the vendor's schedule for a test. The zero Pace is the schedule as it is.
type Pace struct {
	// MaxWait cuts longer waits.
	MaxWait time.Duration
	// MaxAttempts ends a longer schedule early.
	MaxAttempts int
	// Operator redelivers by hand where the vendor never retries, and adds an attempt for each
	// one that was sabotaged.
	Operator bool
}

const operatorAttempts = 3

// LeavesFailures reports whether the vendor leaves a failed answer for its operator to redeliver.
func (p *Profile) LeavesFailures() bool { return p.Attempts == 1 || p.Retry.On != nil }

// Attempts returns how many attempts a failing delivery gets.
func (pace Pace) Attempts(p *Profile) int {
	n := p.Attempts
	if pace.Operator && p.LeavesFailures() {
		n = max(n, operatorAttempts)
	}
	if pace.MaxAttempts > 0 {
		n = min(n, pace.MaxAttempts)
	}
	return n
}

// Wait returns the pause after the n-th failed attempt.
func (pace Pace) Wait(p *Profile, n int) time.Duration {
	wait := p.Wait(n)
	if pace.Operator {
		wait = max(wait, ShortestWait)
	}
	return pace.cut(wait)
}

func (pace Pace) cut(wait time.Duration) time.Duration {
	if pace.MaxWait > 0 {
		return min(wait, pace.MaxWait)
	}
	return wait
}

// ErrDisabled means that nothing was sent, because the endpoint is or has been disabled.
var ErrDisabled = errors.New("the endpoint is disabled")

// Delivery is the effort to get one event acknowledged. Call Try, then Due, until Due says no more;
// or call Run. It is not safe for concurrent use.
type Delivery struct {
	Attempts []Attempt

	endpoint *Endpoint
	message  Message
	first    *Sender // as it was when the delivery began
	term     int
	ended    time.Time // of the last attempt, on the vendor's clock
	over     bool
	// stopped and notBefore are what the last answer asked of the retries.
	stopped   bool
	notBefore time.Duration
}

// Begin starts a delivery. One begun while the endpoint is disabled is never sent.
func (e *Endpoint) Begin(m Message) *Delivery {
	term, enabled := e.term()
	if !enabled {
		term = -1
	}
	return &Delivery{endpoint: e, message: m, term: term, first: e.sender()}
}

// Try makes the next attempt, freshly signed, to the next replica.
func (d *Delivery) Try(ctx context.Context) (Attempt, error) {
	e, m := d.endpoint, d.message
	if term, enabled := e.term(); (!enabled || term != d.term) && !m.Fault.Forged() {
		m.Start.arrive(func() {})
		d.over = true
		return Attempt{}, ErrDisabled
	}
	sender := e.sender()
	p := sender.profile
	if p.Signature.OldOnRetry {
		kept := *sender
		kept.key, sender = d.first.key, &kept
	}
	a := sender.Attempt(ctx, m)
	a.Number = len(d.Attempts) + 1
	d.Attempts = append(d.Attempts, a)
	d.ended = e.Clock.Now().Add(-max(a.Took-p.Timeout.Std(), 0))
	d.message = Message{Event: m.Event, More: m.More, Replica: m.Replica + 1, Grace: m.Grace, retry: a.Number, reason: p.Retry.reason(a)}
	if m.Fault.rotates() || m.Fault == Outage {
		d.message.Fault = m.Fault
	}
	if d.over = m.Fault.Forged() || a.Outcome == Cancelled; d.over || a.Outcome == Sabotaged {
		return a, nil
	}
	if a.Status != 0 && (a.Status == p.Disable.Status || holdsAny(a.Header, p.Disable.Header)) {
		e.Disable("the receiver asked for it in an answer")
	}
	d.stopped = holdsAny(a.Header, p.Retry.StopHeader)
	if d.notBefore = 0; p.Retry.After {
		d.notBefore = RetryAfter(a.Header)
	}
	return a, nil
}

func holdsAny(answer http.Header, headers yamlfile.Map[string]) bool {
	return slices.ContainsFunc(headers, func(h yamlfile.Entry[string]) bool { return strings.EqualFold(answer.Get(h.Key), h.Value) })
}

// RetryAfter returns the wait that an answer asks for, or 0.
func RetryAfter(answer http.Header) time.Duration {
	if date, err := http.ParseTime(answer.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(answer.Get("Retry-After"), 10, 24) // a bad value asks for no wait
	return time.Duration(seconds) * time.Second
}

// reason returns the vendor's word for how an attempt failed.
func (r RetryRule) reason(a Attempt) string {
	cause := string(a.Outcome)
	switch {
	case a.Outcome == Sabotaged: // to the vendor, the answer never came
		cause = string(TimedOut)
	case errors.Is(a.Err, ErrTLS):
		cause = "tls"
	case a.Hops > 0 && a.Status/100 == 3:
		cause = "redirects"
	}
	word, _ := r.Reasons.Get(cause)
	return word
}

// Excuse marks the last attempt as spoiled by the caller, who killed the receiver under it, say.
func (d *Delivery) Excuse(why string) {
	if last := &d.Attempts[len(d.Attempts)-1]; last.Outcome != Acknowledged && last.Outcome != Cancelled {
		last.Err, last.Outcome, last.Status = fmt.Errorf("%s, %s", last, why), Sabotaged, 0
	}
}

// Delivered reports whether the last attempt was acknowledged.
func (d *Delivery) Delivered() bool {
	return len(d.Attempts) > 0 && d.Attempts[len(d.Attempts)-1].Outcome == Acknowledged
}

// Spent reports whether the delivery has had all its attempts.
func (d *Delivery) Spent() bool {
	spent, pace := 0, d.endpoint.Pace
	for _, a := range d.Attempts {
		if a.Outcome != Sabotaged || !pace.Operator {
			spent++
		}
	}
	return spent >= pace.Attempts(d.first.profile)
}

// Due returns when the next attempt is to start, on the vendor's clock. When there is none, it
// counts the delivery for or against the endpoint.
func (d *Delivery) Due() (at time.Time, again bool) {
	if d.over {
		return at, false
	}
	p, pace := d.first.profile, d.endpoint.Pace
	unretried := p.Retry.On != nil && !pace.Operator && !slices.Contains(p.Retry.On, d.Attempts[len(d.Attempts)-1].Outcome)
	if d.Delivered() || d.stopped || unretried || d.Spent() {
		d.over = true
		d.endpoint.record(d.Delivered())
		return at, false
	}
	return d.ended.Add(max(pace.Wait(p, len(d.Attempts)), pace.cut(d.notBefore))), true
}

// Run makes attempts on the vendor's schedule, and calls each after every one, with the wait until the next.
// The error is ErrDisabled or the context's; a delivery that merely failed gives none.
func (d *Delivery) Run(ctx context.Context, each func(a Attempt, wait time.Duration)) error {
	for {
		a, err := d.Try(ctx)
		if err != nil {
			return err
		}
		at, again := d.Due()
		if !again {
			each(a, 0)
			return ctx.Err()
		}
		each(a, at.Sub(d.endpoint.Clock.Now()))
		if err := d.endpoint.Clock.SleepUntil(ctx, at); err != nil {
			return err
		}
	}
}
