package conformance

import (
	"context"
	"math"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// alone asks the gate for all its places.
const alone = math.MaxInt32

// gate bounds what is asked of the receiver at once: deliveries, probes and setup alike.
type gate struct {
	places *semaphore.Weighted
	size   int64
	// cost is how many places one request takes. It rises when the receiver cannot keep up.
	cost atomic.Int64
}

func newGate(size int) *gate {
	g := &gate{places: semaphore.NewWeighted(int64(size)), size: int64(size)}
	g.cost.Store(1)
	return g
}

// hold runs do once there is room for that many requests. Callers are served in order.
func (g *gate) hold(ctx context.Context, requests int, do func() error) error {
	n := min(int64(requests)*g.cost.Load(), g.size)
	if err := g.places.Acquire(ctx, n); err != nil {
		return err
	}
	defer g.places.Release(n)
	return do()
}

// narrow halves the number of requests in flight.
func (g *gate) narrow() { g.cost.Store(min(2*g.cost.Load(), g.size)) }
