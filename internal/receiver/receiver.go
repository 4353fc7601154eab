package receiver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dejahook/dejahook/conformance/database"
)

// Options describes a receiver.
type Options struct {
	// Vendor is octane, echonova-v1 or iosor.
	Vendor   string
	Database string
	Traits   []Trait
	// Downstream is a URL to call for each debit, and Mail an SMTP address to send a receipt to.
	Downstream, Mail string
	// API is the URL of Octane's pull API, which a request to /sync reconciles with.
	API string
}

// Config returns a dejahook.yaml for the receiver at urls, which ends inside its effects.
func (o Options) Config(urls ...string) string {
	inbox, subject := "", ":account"
	switch o.Vendor {
	case "iosor":
		inbox, subject = "[message.delivered, message.received]", ":object"
	case "echonova-v1":
		inbox = "[spending.exhausted]"
	}
	config := fmt.Sprintf(`provider: %s
receiver:
  url: [%s]
  secret: %s
database: %s
effects:
  debit: {sql: "select amount from ledger where object = :object", amount: true}
  wallet: {expect: balance, sql: "select balance from wallets where account = :account"}
  status: {expect: newest, sql: "select state from states where subject = %s and deleted = 0"}
`, o.Vendor, strings.Join(urls, ", "), Secret, o.Database, subject)
	if inbox != "" {
		config += `  inbox: {sql: "select count(*) from inbox where object = :object", on: ` + inbox + "}\n"
	}
	return config
}

// Receiver is an http.Handler that takes webhooks on any path.
type Receiver struct {
	Options
	db *database.DB

	serial  sync.Mutex
	memory  sync.Map
	answers atomic.Int64
	workers sync.WaitGroup
	closing context.Context
	stop    context.CancelFunc
}

// New opens the database and makes the tables.
func New(o Options) (*Receiver, error) {
	r := &Receiver{Options: o}
	r.closing, r.stop = context.WithCancel(context.Background())
	return r, r.open()
}

// Close stops the background work and closes the database.
func (r *Receiver) Close() error {
	r.stop()
	r.workers.Wait()
	return r.db.Close()
}

func (r *Receiver) has(t Trait) bool { return slices.Contains(r.Traits, t) }

// refusal is an error with the status that it is answered with.
type refusal int

func (s refusal) Error() string { return http.StatusText(int(s)) }

func (r *Receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch {
	case r.has(NoKeepAlive):
		w.Header().Set("Connection", "close")
	case r.has(OneAtATime):
		r.serial.Lock()
		defer r.serial.Unlock()
		time.Sleep(3 * time.Millisecond)
	case r.has(BusyConflict):
		if !r.serial.TryLock() {
			http.Error(w, "busy", http.StatusConflict)
			return
		}
		defer r.serial.Unlock()
	}
	if err := r.receive(req); err != nil {
		status, _ := errors.AsType[refusal](err)
		http.Error(w, err.Error(), cmp.Or(int(status), http.StatusInternalServerError))
	} else if r.has(NewAckEachTime) {
		fmt.Fprint(w, "receipt ", r.answers.Add(1))
	}
}

func (r *Receiver) receive(req *http.Request) error {
	if req.URL.Path == "/sync" {
		return r.sync()
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return refusal(http.StatusBadRequest)
	}
	e := r.parse(req.Header, body)
	if !r.verify(req.Header, body) {
		if r.has(KeyBeforeVerify) {
			_, err = r.claim(r.db.Writer, e)
		}
		return cmp.Or(err, error(refusal(http.StatusUnauthorized)))
	}
	if _, err := r.exec(r.db.Writer, "insert into deliveries (event, object, received) values (?, ?, ?)", e.Key, e.Object, time.Now().Unix()); err != nil {
		return err
	}
	switch {
	case r.has(SmallBodyLimit) && len(body) > 16<<10:
		return refusal(http.StatusRequestEntityTooLarge)
	case r.has(RefusesNewFields) && bytes.Contains(body, []byte("added_next_year")), r.has(RefusesUnknownType) && !e.known:
		return refusal(http.StatusUnprocessableEntity)
	case !e.known:
		return nil
	case r.has(TooSlow):
		time.Sleep(600 * time.Millisecond)
	case r.has(LaggingQueue), r.has(QueueInMemory):
		r.later(700*time.Millisecond, func() error { return r.handle(r.closing, e) })
		return nil
	}
	return r.handle(req.Context(), e)
}

func (r *Receiver) later(delay time.Duration, work func() error) {
	r.workers.Go(func() {
		select {
		case <-time.After(delay):
			_ = work() // nobody is left to tell; the suite sees the loss
		case <-r.closing.Done():
		}
	})
}

// handle dedupes and applies an event, in one transaction unless a trait splits them.
func (r *Receiver) handle(ctx context.Context, e event) error {
	apply := func() error { return r.inTransaction(func(tx executor) error { return r.apply(tx, e) }) }
	switch {
	case r.has(NoDedupe):
		return apply()
	case r.has(KeyInMemory):
		if _, seen := r.memory.LoadOrStore(e.Key, true); seen {
			return nil
		}
		return apply()
	case r.has(ForgetsOlderKeys) && e.Debit:
		if latest, _ := r.memory.Swap(e.Account, e.Key); latest == e.Key {
			return nil
		}
		return apply()
	case r.has(CheckThenInsert), r.has(MarksAfter):
		return r.lookThenMark(e, apply)
	case r.has(StopsOnHangUp), r.has(WorksLater), r.has(SwallowsErrors):
		if fresh, err := r.claim(r.db.Writer, e); !fresh {
			return err
		}
		if time.Sleep(5 * time.Millisecond); r.has(StopsOnHangUp) && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := apply(); !r.has(SwallowsErrors) {
			return err
		}
		return nil
	}
	fresh := false
	err := r.inTransaction(func(tx executor) (err error) {
		if fresh, err = r.claim(tx, e); !fresh {
			return err
		}
		return r.apply(tx, e)
	})
	switch {
	case err != nil:
		return err
	case fresh:
		return r.applyRacily(e)
	}
	return r.onDuplicate(e)
}

func (r *Receiver) lookThenMark(e event, apply func() error) error {
	if seen, err := r.number(r.db.Writer, "select count(*) from seen where event = ?", e.Key); seen > 0 || err != nil {
		return err
	}
	mark := func() error { _, err := r.claim(r.db.Writer, e); return err }
	if r.has(MarksAfter) {
		time.Sleep(20 * time.Millisecond)
		if err := r.callOut(e); err != nil {
			return err
		}
		return cmp.Or(apply(), mark())
	}
	time.Sleep(roundTrip)
	return cmp.Or(mark(), apply())
}

func (r *Receiver) onDuplicate(e event) error {
	switch {
	case r.has(RefusesDuplicates):
		return refusal(http.StatusConflict)
	case r.has(SlowOnDuplicates):
		time.Sleep(600 * time.Millisecond)
	case r.has(InboxNotDeduped) && e.Inbox:
		return r.addToInbox(r.db.Writer, e)
	case r.has(BalanceNotDeduped) && e.Debit:
		return r.charge(r.db.Writer, e)
	case r.has(DoublesLate) && e.Debit:
		r.later(1500*time.Millisecond, func() error { return r.addToLedger(r.db.Writer, e) })
	}
	return nil
}
