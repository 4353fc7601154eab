// Package scenarios is the format that says what to send, and the built-in suite written in it.
// A scenario holds no assertion: the same rules judge every one.
package scenarios

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

// Scenario is a list of steps, played for a number of rounds with fresh ids in each.
type Scenario struct {
	Name  string `yaml:"name"`
	About string `yaml:"about,omitempty"`
	// Rounds is how often each variant is played. The default is 1.
	Rounds int `yaml:"rounds,omitempty"`
	// MostRounds lets a race go on past Rounds while that costs no time, since a narrow one is rarely hit.
	MostRounds int                     `yaml:"most_rounds,omitempty"`
	Events     yamlfile.Map[EventSpec] `yaml:"events"`
	Steps      []Step                  `yaml:"steps"`
	// Hints explain a broken rule, by the rule's name.
	Hints yamlfile.Map[Hint] `yaml:"hints,omitempty"`

	// Path is the file that Load read it from.
	Path string `yaml:"-"`

	source *yamlfile.Doc
}

// Hint is the usual cause of a failure, and its cure.
type Hint struct {
	Cause string `yaml:"cause"`
	Fix   string `yaml:"fix"`
}

// Role asks for an event by what it means, whatever the vendor calls it.
type Role string

// The roles.
const (
	Money     Role = "money"
	Inbound   Role = "inbound"
	Refund    Role = "refund"
	Repeating Role = "repeating"
	Lifecycle Role = "lifecycle" // all its states, oldest first
	Watched   Role = "watched"   // a variant for each type that has an effect
	Handshake Role = "handshake"
	Unknown   Role = "unknown" // a type that the vendor might add tomorrow
)

// EventSpec describes an event. Events that give Object, Account or Second one label share it.
type EventSpec struct {
	Role    Role   `yaml:"role,omitempty"`
	Type    string `yaml:"type,omitempty"`
	Object  string `yaml:"object,omitempty"`
	Account string `yaml:"account,omitempty"`
	Second  string `yaml:"second,omitempty"`
	// Count makes the name stand for that many separate events.
	Count int `yaml:"count,omitempty"`
	// Amount is in whole currency units.
	Amount string `yaml:"amount,omitempty"`
	// Of names the event that a refund corrects.
	Of string `yaml:"of,omitempty"`
	// Repeats names the event whose fact this one tells again.
	Repeats string `yaml:"repeats,omitempty"`
	// Shape makes a variant for each entry.
	Shape []simulator.Shape `yaml:"shape,omitempty"`
	// Age dates the event that far back.
	Age string `yaml:"age,omitempty"`
	// BigID gives the events consecutive numeric ids just past 2^53, where floats cannot tell them apart.
	BigID bool `yaml:"big_id,omitempty"`
	// Body replaces the profile's body, and gives the amount and time. It needs Type.
	Body string `yaml:"body,omitempty"`
	// IDs fixes ids, which are otherwise fresh in every round.
	IDs yamlfile.Map[string] `yaml:"ids,omitempty"`
	// Stranger skips the config's setup, so that the receiver has never heard of the object.
	Stranger bool `yaml:"stranger,omitempty"`
}

// Order is how a step's events go out.
type Order string

// The orders.
const (
	InTurn       Order = "in-turn" // the default: each after the answer to the one before
	Reversed     Order = "reversed"
	Every        Order = "every" // a variant for each permutation
	Together     Order = "together"
	Batch        Order = "batch"         // in one request
	EveryReplica Order = "every-replica" // in turn, a copy of each event to each replica
)

// Faults that act on the receiver's surroundings. The others are the simulator's.
const (
	Crash           simulator.Fault = "crash"            // kill it while requests are in flight
	CrashAfterAck   simulator.Fault = "crash-after-ack"  // kill it just after it has answered
	DownstreamError simulator.Fault = "downstream-error" // its first call to each sink fails
	DownstreamStall simulator.Fault = "downstream-stall" // its first call to each sink is slow
	DuringSync      simulator.Fault = "during-sync"      // it is pulling the same events
)

// The ways to have the receiver reconcile.
const (
	Sync          = "now"
	ThrottledSync = "throttled" // its first request gets a 429
)

// What a step can wait for, beside a duration.
const (
	ForSchedule = "schedule" // the sum of the vendor's waits
	ForEffects  = "effects"  // the effects of all that was acknowledged so far
)

// Step does one thing: it has exactly one of Send, Wait, Restart, Emit, Void, Reconcile and Enable.
type Step struct {
	Send  []string `yaml:"send,omitempty"`
	Order Order    `yaml:"order,omitempty"`
	// Fault makes a variant for each entry.
	Fault   []simulator.Fault `yaml:"fault,omitempty"`
	Wait    string            `yaml:"wait,omitempty"`
	Restart bool              `yaml:"restart,omitempty"`
	// Emit makes events happen at the vendor, with no webhook.
	Emit []string `yaml:"emit,omitempty"`
	// Void makes transactions vanish from the pull API, has the receiver reconcile, and sees whether it noticed.
	Void      []string `yaml:"void,omitempty"`
	Reconcile string   `yaml:"reconcile,omitempty"`
	// Enable turns the endpoint on again after an outage.
	Enable bool `yaml:"enable,omitempty"`
}

func (s Step) events() []string { return slices.Concat(s.Send, s.Emit, s.Void) }

func (s Step) pulls() bool {
	return len(s.Emit)+len(s.Void) > 0 || s.Reconcile != "" || s.Enable || slices.Contains(s.Fault, DuringSync) || slices.Contains(s.Fault, simulator.Outage)
}

// The values that the format takes.
var (
	Roles  = []Role{Money, Inbound, Refund, Repeating, Lifecycle, Watched, Handshake, Unknown}
	Orders = []Order{InTurn, Reversed, Every, Together, Batch, EveryReplica}
	Faults = slices.Concat(simulator.Faults, []simulator.Fault{Crash, CrashAfterAck, DownstreamError, DownstreamStall, DuringSync, simulator.Outage})
)

// YAML returns the scenario as a file that Load reads back.
func (s *Scenario) YAML() ([]byte, error) {
	var root yaml.Node
	if err := root.Encode(s); err != nil {
		return nil, err
	}
	for i := 0; i < len(root.Content); i += 2 {
		if key := root.Content[i].Value; key == "events" || key == "steps" {
			for _, item := range root.Content[i+1].Content {
				if !slices.ContainsFunc(item.Content, func(n *yaml.Node) bool { return n.Value == "body" }) {
					item.Style |= yaml.FlowStyle
				}
			}
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&root)
	return out.Bytes(), err
}
