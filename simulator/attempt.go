package simulator

import (
	"fmt"
	"net/http"
	"time"
)

// Outcome is how an attempt ended, as the vendor sees it.
type Outcome string

// The outcomes. Only Acknowledged is a success.
const (
	Acknowledged Outcome = "acknowledged"
	Refused      Outcome = "refused"     // an answer that the vendor does not accept
	TimedOut     Outcome = "timed-out"   // no whole answer inside the timeout
	Unreachable  Outcome = "unreachable" // no connection, so nothing was sent
	Broken       Outcome = "broken"      // the connection ended, or the answer was not HTTP
	Sabotaged    Outcome = "sabotaged"   // spoiled by the sender on purpose
	Cancelled    Outcome = "cancelled"
)

// Attempt is one request and what became of it.
type Attempt struct {
	// Number counts from 1 within a delivery.
	Number  int
	Replica int
	Fault   Fault
	Start   time.Time
	Took    time.Duration
	Outcome Outcome
	// Hops counts the redirects that were followed.
	Hops int
	// Status, Header and Answer are kept also for an answer that was late or dropped.
	Status int
	Header http.Header
	Answer []byte
	Err    error
}

// String says how the attempt ended, such as "200 in 7 ms".
func (a Attempt) String() string {
	ms := a.Took.Milliseconds()
	switch {
	case a.Outcome == TimedOut && a.Status != 0:
		return fmt.Sprintf("timed out (%d came after %d ms)", a.Status, ms)
	case a.Outcome == TimedOut:
		return fmt.Sprintf("timed out (no answer in %d ms)", ms)
	case a.Outcome == Sabotaged && a.Status != 0:
		return fmt.Sprintf("%d in %d ms, answer dropped", a.Status, ms)
	case a.Outcome == Sabotaged && a.Err == nil:
		return fmt.Sprintf("connection cut after %d ms", ms)
	case a.Err != nil:
		return a.Err.Error()
	}
	if a.Hops > 0 {
		return fmt.Sprintf("%d in %d ms, redirected %d time(s)", a.Status, ms, a.Hops)
	}
	return fmt.Sprintf("%d in %d ms", a.Status, ms)
}
