package simulator

import (
	"bytes"
	"fmt"
	"sync"
	"time"
)

// Endpoint is one registered receiver, with the failure counter that can disable it.
// Set the fields before first use; the methods are safe for concurrent use.
type Endpoint struct {
	// Sender changes only through Save.
	Sender *Sender
	Pace   Pace
	Clock  *Clock
	// OnDisable receives the vendor's notice. It must not call the endpoint.
	OnDisable func(reason string)

	mu           sync.Mutex
	disabled     bool
	disables     int
	failures     int
	failingSince time.Time
}

// Health is an endpoint's standing with the vendor.
type Health struct {
	Enabled bool
	// Failures counts the deliveries that failed since the last success.
	Failures int
}

// Health returns the endpoint's standing now.
func (e *Endpoint) Health() Health {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.applyDisableRule()
	return Health{Enabled: !e.disabled, Failures: e.failures}
}

// Enable turns the endpoint on and resets its counter. Nothing that it missed is sent.
func (e *Endpoint) Enable() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.applyDisableRule()
	e.disabled, e.failures = false, 0
}

// Disable turns the endpoint off, which also ends its pending retries.
func (e *Endpoint) Disable(reason string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.disable(reason)
}

// Save points the endpoint at another URL or secret, with the vendor's rules for a rotation.
// The sender must be new, and of the same profile.
func (e *Endpoint) Save(sender *Sender) {
	e.mu.Lock()
	defer e.mu.Unlock()
	p, old := sender.profile, e.Sender
	sender.oldKey, sender.oldKeyUntil = old.oldKey, old.oldKeyUntil
	if p.Signature.Separator != "" && !bytes.Equal(sender.key.shared, old.key.shared) {
		sender.oldKey, sender.oldKeyUntil = old.key, time.Now().Add(p.Signature.Overlap.Std())
	}
	if e.applyDisableRule(); p.Disable.ResetOnSave && !e.disabled {
		e.failures = 0
	}
	e.Sender = sender
}

func (e *Endpoint) sender() *Sender {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.Sender
}

// term numbers the spells in which the endpoint is enabled. A delivery lives within one.
func (e *Endpoint) term() (n int, enabled bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.applyDisableRule()
	return e.disables, !e.disabled
}

func (e *Endpoint) record(delivered bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.disabled:
	case delivered:
		e.failures = 0
	default:
		if e.failures++; e.failures == 1 {
			e.failingSince = e.Clock.Now()
		}
		e.applyDisableRule()
	}
}

func (e *Endpoint) applyDisableRule() {
	switch rule := e.Sender.profile.Disable; {
	case e.failures == 0:
	case rule.Failures > 0 && e.failures >= rule.Failures:
		e.disable(fmt.Sprintf("%d deliveries failed in a row", e.failures))
	case rule.After > 0 && e.Clock.Now().Sub(e.failingSince) >= rule.After.Std():
		e.disable(fmt.Sprintf("no delivery succeeded for %s", rule.After))
	}
}

func (e *Endpoint) disable(reason string) {
	if e.disabled {
		return
	}
	e.disabled = true
	e.disables++
	if e.OnDisable != nil {
		e.OnDisable(reason)
	}
}
