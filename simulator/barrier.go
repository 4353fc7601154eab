package simulator

import (
	"sync"
	"time"
)

const (
	// barrierPause lets the receiver accept every connection and read up to the last byte.
	barrierPause = 2 * time.Millisecond
	// barrierPatience ends the wait for a connection that a receiver serving one at a time will not open.
	barrierPatience = 100 * time.Millisecond
)

// Barrier starts attempts together. Each sends all but its last byte; one goroutine then sends
// the last bytes back to back, so the handlers start microseconds apart.
type Barrier struct {
	mu       sync.Mutex
	missing  int
	waiting  []func()
	timer    *time.Timer
	released chan struct{}
	open     bool
}

// NewBarrier returns a barrier for n attempts.
func NewBarrier(n int) *Barrier {
	b := &Barrier{missing: n, released: make(chan struct{})}
	b.timer = time.AfterFunc(barrierPatience, b.release)
	return b
}

// arrive returns once finish has run. A nil or open barrier runs it at once.
func (b *Barrier) arrive(finish func()) {
	if b == nil || !b.join(finish) {
		finish()
		return
	}
	<-b.released
}

func (b *Barrier) join(finish func()) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open {
		return false
	}
	b.waiting = append(b.waiting, finish)
	if b.missing--; b.missing == 0 {
		b.timer.Reset(barrierPause)
	}
	return true
}

func (b *Barrier) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open {
		return
	}
	b.open = true
	for _, finish := range b.waiting {
		finish()
	}
	close(b.released)
}
