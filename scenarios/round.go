package scenarios

import (
	"fmt"

	"github.com/dejahook/dejahook/simulator"
)

// Round is one playing of a scenario: real events, and the steps that send them.
type Round struct {
	// Events of one object are oldest first.
	Events []*simulator.Event
	// Strangers are the events that get no setup.
	Strangers []*simulator.Event
	Actions   []Action
	// Reused says that some ids are fixed, so that the receiver may know them already.
	Reused bool
}

// Action is a step with its choices made.
type Action struct {
	Send     []*simulator.Event
	Together bool
	Fault    simulator.Fault
	Wait     string
	Restart  bool
	// Batch puts all of Send in one request.
	Batch      bool
	Emit, Void []*simulator.Event
	Reconcile  string
	Enable     bool
}

// String says what the action does, without its events.
func (a Action) String() string {
	text := "send in turn"
	switch {
	case a.Wait != "":
		return "wait: " + a.Wait
	case a.Restart:
		return "restart the receiver"
	case a.Emit != nil:
		return fmt.Sprintf("emit %d with no webhook", len(a.Emit))
	case a.Void != nil:
		return fmt.Sprintf("void %d and reconcile", len(a.Void))
	case a.Reconcile != "":
		return "reconcile: " + a.Reconcile
	case a.Enable:
		return "enable the endpoint"
	case a.Batch:
		text = "send as one batch"
	case a.Together:
		text = "send together"
	case len(a.Send) == 1:
		text = "send"
	}
	if a.Fault != "" {
		text += " (" + string(a.Fault) + ")"
	}
	return text
}
