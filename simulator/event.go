package simulator

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/internal/yamlfile"
)

// EventKind is one entry of a profile's events.
type EventKind struct {
	Name string `yaml:"-"`
	// Type is what the vendor calls the event. It defaults to Name; several kinds can share it.
	Type string `yaml:"type"`
	// State is the object's state after the event. Without one, the state is the object's id.
	State string `yaml:"state"`
	// Echo names an id that a successful answer must hold, as in a handshake.
	Echo string `yaml:"echo"`
	// JSON is a template that is sent with its spacing removed.
	JSON string `yaml:"json"`
	// Body is a template or a pasted sample, sent byte for byte. It overrides JSON.
	Body string `yaml:"body"`
	// Paths says where in a pasted sample each variable goes.
	Paths  yamlfile.Map[[]string] `yaml:"paths"`
	Values yamlfile.Map[string]   `yaml:"values"`
	IDs    yamlfile.Map[IDFormat] `yaml:"ids"`

	profile *Profile
	body    template
}

// Carries reports whether a variable reaches the receiver, in the body or in a header.
func (k *EventKind) Carries(variable string) bool {
	return k.body.uses(variable) ||
		slices.ContainsFunc(k.profile.headers, func(h headerTemplate) bool { return h.value.uses(variable) })
}

// IDFormat returns the format of the named id in events of this kind.
func (k *EventKind) IDFormat(name string) (IDFormat, bool) {
	if format, ok := k.IDs.Get(name); ok {
		return format, true
	}
	return k.profile.IDs.Get(name)
}

// NewID draws a fresh value for the named id.
func (k *EventKind) NewID(name string) string {
	format, _ := k.IDFormat(name)
	return format.New()
}

// New returns an event of this kind that happened now, with fresh ids and an amount of 1.
func (k *EventKind) New() *Event {
	e := &Event{Kind: k, Time: time.Now().UTC()}
	for _, id := range k.profile.IDs {
		e.Set(id.Key, k.NewID(id.Key))
	}
	if !k.Carries("object") && k.Carries("account") {
		e.Object = e.Account
	}
	e.SetAmount(decimal.NewFromInt(1))
	return e
}

// Shape is a way to write a body that leaves its meaning alone.
type Shape string

// The shapes. The zero Shape is the body as the profile has it.
const (
	Unicode  Shape = "unicode"   // text with 4-byte characters and escapes
	Spaced   Shape = "spaced"    // indented JSON
	NewField Shape = "new-field" // a field that no schema lists
	Large    Shape = "large"     // as large as the vendor sends
)

// Shapes lists every Shape.
var Shapes = []Shape{Unicode, Spaced, NewField, Large}

// Event is one fact at the provider.
type Event struct {
	Kind                *EventKind
	ID, Object, Account string
	// Amount is in the unit of the body, and negative for a refund.
	Amount decimal.Decimal
	Time   time.Time
	// Parent is the event that a refund corrects.
	Parent *Event
	// Repeats is the earlier event that told the same fact, and Count is how many did.
	Repeats *Event
	Count   int
	Shape   Shape
	// Link, if set, makes the URL that {{link}} stands for.
	Link func(*Event) string

	named map[string]string
	// own is set where the event has a body of the user's.
	own *ownBody
}

type ownBody struct {
	template
	size int
	// whole says that the body is a whole batch, where the vendor sends batches.
	whole bool
	// state is what the body says, which need not be its kind's.
	state string
}

func (e *Event) template() template {
	if e.own != nil {
		return e.own.template
	}
	return e.Kind.body
}

// OwnSize returns the size of the user's body that e has, or 0.
func (e *Event) OwnSize() int {
	if e.own == nil {
		return 0
	}
	return e.own.size
}

// OffScript reports whether e's own body gives a state other than its kind's.
func (e *Event) OffScript() bool {
	return e.own != nil && e.own.state != "" && e.own.state != e.Kind.State
}

// Fact returns the event that first told what e tells.
func (e *Event) Fact() *Event { return cmp.Or(e.Repeats, e) }

// State returns the state that e leaves its object in.
func (e *Event) State() string { return cmp.Or(e.Kind.State, e.Object) }

// SetAmount sets the amount from whole currency units, if the event carries one.
func (e *Event) SetAmount(units decimal.Decimal) {
	if e.Kind.Carries("amount") {
		e.Amount = e.Kind.profile.Money(units)
	}
}

// Set gives an id a value.
func (e *Event) Set(name, value string) {
	switch name {
	case "event":
		e.ID = value
	case "object":
		e.Object = value
	case "account":
		if e.Object == e.Account {
			e.Object = value
		}
		e.Account = value
	default:
		if e.named == nil {
			e.named = map[string]string{}
		}
		e.named[name] = value
	}
}

// Share gives e the event, object or account of other, with the ids that belong to it.
func (e *Event) Share(scope string, other *Event) {
	for _, id := range e.Kind.profile.IDs {
		if id.Key == scope || (id.Value.Per == scope && !slices.Contains(scopes, id.Key)) {
			e.Set(id.Key, other.Var(id.Key))
		}
	}
}

// Clone returns a copy whose ids can be set without touching e.
func (e *Event) Clone() *Event {
	clone := *e
	clone.named = maps.Clone(e.named)
	return &clone
}

// Variables lists the names that Event.Var answers to.
func (p *Profile) Variables() []string {
	return append(p.IDs.Keys(), "type", "state", "amount", "time", "parent")
}

// Var returns a variable as text, or "" if there is none of that name.
func (e *Event) Var(name string) string {
	switch name {
	case "event":
		return e.ID
	case "object":
		return e.Object
	case "account":
		return e.Account
	case "type":
		return e.Kind.Type
	case "state":
		return e.State()
	case "amount":
		return e.Amount.StringFixed(int32(e.Kind.profile.Amount.Decimals))
	case "time":
		return e.Time.Format(time.RFC3339)
	case "parent":
		if e.Parent == nil {
			return ""
		}
		return e.Parent.Object
	}
	if value, ok := e.named[name]; ok {
		return value
	}
	if value, ok := e.Kind.Values.Get(name); ok {
		return value
	}
	value, _ := e.Kind.profile.Values.Get(name)
	return value
}

// Vars returns every variable of e.
func (e *Event) Vars() Vars {
	vars := Vars{}
	maps.Copy(vars, e.named)
	for _, name := range e.Kind.profile.Variables() {
		vars[name] = e.Var(name)
	}
	return vars
}

// Vars holds variables by name.
type Vars map[string]string
