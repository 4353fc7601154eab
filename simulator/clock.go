package simulator

import (
	"context"
	"sync"
	"time"
)

// Clock is the vendor's calendar: real time plus whatever was skipped. It governs waits and the
// age of failures, never timeouts or signatures. The zero Clock is ready, and a nil one is real time.
type Clock struct {
	mu      sync.Mutex
	skipped time.Duration
	moved   chan struct{}
}

// Now returns the vendor's time.
func (c *Clock) Now() time.Time {
	now, _ := c.read()
	return now
}

func (c *Clock) read() (now time.Time, moved <-chan struct{}) {
	if c == nil {
		return time.Now(), nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.moved == nil {
		c.moved = make(chan struct{})
	}
	return time.Now().Add(c.skipped), c.moved
}

// Advance skips d, waking every sleeper whose time has come.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped += d
	if c.moved != nil {
		close(c.moved)
		c.moved = nil
	}
}

// SleepUntil returns nil at t, or the context's error before.
func (c *Clock) SleepUntil(ctx context.Context, t time.Time) error {
	for ctx.Err() == nil {
		now, moved := c.read()
		if !now.Before(t) {
			break
		}
		select {
		case <-time.After(t.Sub(now)):
		case <-moved:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Sleep waits for d of real time, or returns the context's error before.
func Sleep(ctx context.Context, d time.Duration) error {
	return (*Clock)(nil).SleepUntil(ctx, time.Now().Add(d))
}
