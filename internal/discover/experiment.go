// Package discover finds a receiver's effects in its database, by sending it events and looking
// at the rows that hold their ids.
package discover

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/simulator"
)

// experiment is the events that are sent. Each question gets objects of its own, so that one
// reading of the database at the end answers them all.
type experiment struct {
	profile *simulator.Profile
	// lone holds two unrelated events of each kind.
	lone map[*simulator.EventKind][2]*simulator.Event
	// kinds lists lone's keys, the money event first.
	kinds []*simulator.EventKind
	// pair is two money events of one account.
	pair [2]*simulator.Event
	// lives holds, for each length, two objects that went through that much of the lifecycle.
	lives [][2][]*simulator.Event
	// twice holds an event of each kind that is delivered two times.
	twice           map[*simulator.EventKind]*simulator.Event
	forged, unknown *simulator.Event
}

func newExperiment(p *simulator.Profile) *experiment {
	x := &experiment{profile: p, lone: map[*simulator.EventKind][2]*simulator.Event{}, twice: map[*simulator.EventKind]*simulator.Event{}}
	start := time.Now().UTC().Truncate(time.Second).Add(-time.Minute)
	// The amounts are round, so that no rounding hides them, and no power of ten apart.
	draw := func(kind *simulator.EventKind, amount, second int64) *simulator.Event {
		e := kind.New()
		e.SetAmount(decimal.NewFromInt(amount))
		e.Time = start.Add(time.Duration(second) * time.Second)
		return e
	}
	money := p.Kind(p.Roles.Money)
	x.kinds = []*simulator.EventKind{money}
	for _, entry := range p.Events {
		if entry.Value != money && entry.Key != p.Roles.Refund && entry.Key != p.Roles.Handshake {
			x.kinds = append(x.kinds, entry.Value)
		}
	}
	for _, kind := range x.kinds {
		x.lone[kind], x.twice[kind] = [2]*simulator.Event{draw(kind, 13, 0), draw(kind, 29, 1)}, draw(kind, 17, 0)
	}
	x.pair = [2]*simulator.Event{draw(money, 7, 0), draw(money, 41, 1)}
	x.pair[1].Share("account", x.pair[0])
	life := p.Lifecycle()
	for length := range life {
		var objects [2][]*simulator.Event
		for n := range objects {
			for i, kind := range life[:length+1] {
				e := draw(kind, int64(19+4*n), int64(10*n+i))
				if i > 0 {
					e.Share("account", objects[n][0])
					e.Share(p.Roles.LifecycleOf, objects[n][0])
				}
				objects[n] = append(objects[n], e)
			}
		}
		x.lives = append(x.lives, objects)
	}
	x.forged, x.unknown = draw(money, 31, 0), draw(p.UnknownKind(), 37, 0)
	return x
}

// waves returns the messages in groups. Each group must be applied before the next is sent.
func (x *experiment) waves() [][]simulator.Message {
	waves := make([][]simulator.Message, max(len(x.lives), 2))
	add := func(wave int, events ...*simulator.Event) {
		for _, e := range events {
			waves[wave] = append(waves[wave], simulator.Message{Event: e})
		}
	}
	for _, kind := range x.kinds {
		add(0, x.lone[kind][0], x.lone[kind][1], x.twice[kind])
		add(1, x.twice[kind])
	}
	add(0, x.pair[0], x.unknown)
	add(1, x.pair[1])
	for _, objects := range x.lives {
		for i := range objects[0] {
			add(i, objects[0][i], objects[1][i])
		}
	}
	waves[0] = append(waves[0], simulator.Message{Event: x.forged, Fault: simulator.WrongKey})
	return waves
}

func (x *experiment) ids() []string {
	var ids []string
	for _, m := range slices.Concat(x.waves()...) {
		ids = append(ids, m.Event.ID, m.Event.Object, m.Event.Account)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

func (x *experiment) send(ctx context.Context, sender *simulator.Sender) error {
	const betweenWaves, grace = 200 * time.Millisecond, 3 * time.Second
	for _, wave := range x.waves() {
		for _, m := range wave {
			m.Grace = grace
			if a := sender.Attempt(ctx, m); a.Outcome == simulator.Unreachable || a.Outcome == simulator.Cancelled {
				return errors.Join(errors.New("the receiver stopped taking connections"), a.Err)
			}
		}
		if err := simulator.Sleep(ctx, betweenWaves); err != nil {
			return err
		}
	}
	return nil
}
