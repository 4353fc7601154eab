package main

import (
	"context"
	"log"
	"time"
)

// worker applies stored rows. It also looks by itself, for rows left by a crash or another replica.
type worker struct {
	store *store
	woken chan struct{}
}

func newWorker(s *store) *worker { return &worker{store: s, woken: make(chan struct{}, 1)} }

func (w *worker) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

func (w *worker) run(ctx context.Context) {
	for ctx.Err() == nil {
		found, err := w.store.applyNext(ctx)
		if err != nil {
			log.Print("applying an event: ", err)
		}
		if !found || err != nil {
			select {
			case <-w.woken:
			case <-time.After(250 * time.Millisecond):
			}
		}
	}
}
