// Package simulator is a fake webhook provider. A Profile says what a vendor sends and when,
// a Sender signs and makes single attempts, and an Endpoint retries and disables as the vendor does.
package simulator

import (
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/internal/yamlfile"
)

// Profile is one vendor, as data. Get one from Load; docs/providers.md describes the format.
type Profile struct {
	Name    string `yaml:"name"`
	Title   string `yaml:"title"`
	Extends string `yaml:"extends"`

	Attempts int                 `yaml:"attempts"`
	Timeout  yamlfile.Duration   `yaml:"timeout"`
	Waits    []yamlfile.Duration `yaml:"waits"`
	Success  []string            `yaml:"success"`
	Disable  DisableRule         `yaml:"disable"`
	SameAck  bool                `yaml:"same_ack"`
	// Redirects is how many 301s and 302s an attempt follows.
	Redirects int       `yaml:"redirects"`
	Retry     RetryRule `yaml:"retry"`

	Signature   Signature            `yaml:"signature"`
	ContentType string               `yaml:"content_type"`
	Headers     yamlfile.Map[string] `yaml:"headers"`
	LargestBody int                  `yaml:"largest_body"`
	Batch       *BatchFormat         `yaml:"batch"`
	// Canonical promises bodies that survive being parsed and written again.
	Canonical bool `yaml:"canonical"`
	// Twins says that one fact can come under two event ids.
	Twins bool `yaml:"twins"`
	// IDPerEndpoint says that two endpoints get different ids for one event.
	IDPerEndpoint bool `yaml:"id_per_endpoint"`
	API           API  `yaml:"api"`

	IDs    yamlfile.Map[IDFormat]   `yaml:"ids"`
	Values yamlfile.Map[string]     `yaml:"values"`
	Amount AmountFormat             `yaml:"amount"`
	Events yamlfile.Map[*EventKind] `yaml:"events"`
	Roles  Roles                    `yaml:"roles"`

	Sources yamlfile.Map[string] `yaml:"sources"`
	Facts   yamlfile.Map[Fact]   `yaml:"facts"`
	// CrashAdvice is shown with an event that was acknowledged and then lost in a crash.
	CrashAdvice string `yaml:"crash_advice"`

	headers, retryHeaders []headerTemplate
	unknown               *EventKind
}

// DisableRule says when the vendor gives up on an endpoint. A zero field never triggers.
type DisableRule struct {
	Failures int               `yaml:"failures"` // failed deliveries in a row
	After    yamlfile.Duration `yaml:"after"`    // time since the first of them
	// Status and Header are answers by which the receiver disables the endpoint at once.
	Status int                  `yaml:"status"`
	Header yamlfile.Map[string] `yaml:"header"`
	// ResetOnSave says that saving an enabled endpoint resets its counter.
	ResetOnSave bool `yaml:"reset_on_save"`
}

// RetryRule holds what a vendor's retries do beyond waiting.
type RetryRule struct {
	// On, if set, lists the only outcomes that are retried.
	On []Outcome `yaml:"on"`
	// Headers are added to retries. They can hold {{retry}}, counted from 1, and {{reason}}.
	Headers yamlfile.Map[string] `yaml:"headers"`
	// Reasons gives the vendor's word for each outcome, and for "tls" and "redirects".
	Reasons yamlfile.Map[string] `yaml:"reasons"`
	// StopHeader is a header by which a failing answer ends the retries of its event.
	StopHeader yamlfile.Map[string] `yaml:"stop_header"`
	// After says that a Retry-After header can lengthen a wait.
	After bool `yaml:"after"`
	// Blocks says that other deliveries queue behind one that awaits its retry.
	Blocks bool `yaml:"blocks"`
}

// BatchFormat says how the bodies of several events make one.
type BatchFormat struct {
	Open      string `yaml:"open"`
	Separator string `yaml:"separator"`
	Close     string `yaml:"close"`
}

// API describes what a receiver can ask the vendor.
type API struct {
	// Record is where in an event's body the object stands.
	Record string `yaml:"record"`
	// List is the path that pages through the money events and their refunds.
	List string `yaml:"list"`
	// Routes maps a path that ends in {id} to the events whose object it returns.
	Routes yamlfile.Map[[]string] `yaml:"routes"`
	// NotFound is the body of a 404.
	NotFound string `yaml:"not_found"`
	// LinkLife and PulledLinkLife are how long a {{link}} works, in a webhook and in the API.
	LinkLife       yamlfile.Duration `yaml:"link_life"`
	PulledLinkLife yamlfile.Duration `yaml:"pulled_link_life"`
}

// AmountFormat says how the vendor writes money.
type AmountFormat struct {
	Decimals int `yaml:"decimals"`
	PerUnit  int `yaml:"per_unit"` // 100 where amounts are in cents
}

// Roles names the events that scenarios ask for, so that one scenario runs on every vendor.
type Roles struct {
	Money     string   `yaml:"money"`
	Inbound   string   `yaml:"inbound"`
	Refund    string   `yaml:"refund"`
	Repeating string   `yaml:"repeating"`
	Handshake string   `yaml:"handshake"`
	Lifecycle []string `yaml:"lifecycle"`
	// LifecycleOf is "account" where the lifecycle is several objects of one account.
	LifecycleOf string `yaml:"lifecycle_of"`
}

// Fact says where a part of the profile comes from. Exactly one field is set.
type Fact struct {
	Documented string `yaml:"documented"` // a key of Profile.Sources, or the source itself
	Assumed    string `yaml:"assumed"`    // what was assumed
}

// Wait returns the pause after the n-th failed attempt, counted from 1. The last wait repeats.
func (p *Profile) Wait(n int) time.Duration {
	if len(p.Waits) == 0 {
		return 0
	}
	return p.Waits[min(n, len(p.Waits))-1].Std()
}

// Accepts reports whether the vendor takes status as an acknowledgement.
func (p *Profile) Accepts(status int) bool {
	return slices.ContainsFunc(p.Success, func(pattern string) bool {
		if pattern == "2xx" {
			return status/100 == 2
		}
		return pattern == strconv.Itoa(status)
	})
}

// Kind returns the event of that name, or nil.
func (p *Profile) Kind(name string) *EventKind {
	kind, _ := p.Events.Get(name)
	return kind
}

// Select returns the events that a user means by name: the one so named, and all of that type.
func (p *Profile) Select(name string) ([]*EventKind, error) {
	var kinds []*EventKind
	for _, entry := range p.Events {
		if entry.Key == name || entry.Value.Type == name {
			kinds = append(kinds, entry.Value)
		}
	}
	if kinds == nil {
		return nil, suggest.Check(p.Name+" event type", name, p.Events.Keys())
	}
	return kinds, nil
}

// Lifecycle returns the events of one object's life, oldest first.
func (p *Profile) Lifecycle() []*EventKind {
	kinds := make([]*EventKind, len(p.Roles.Lifecycle))
	for i, name := range p.Roles.Lifecycle {
		kinds[i] = p.Kind(name)
	}
	return kinds
}

// UnknownKind returns an event shaped like the money event, of a type that no receiver knows.
func (p *Profile) UnknownKind() *EventKind { return p.unknown }

// Money turns an amount in whole currency units into the number that the vendor would write.
func (p *Profile) Money(units decimal.Decimal) decimal.Decimal {
	return units.Mul(decimal.NewFromInt(int64(p.Amount.PerUnit))).Truncate(int32(p.Amount.Decimals))
}

// Assumptions lists the facts that the vendor does not document.
func (p *Profile) Assumptions() []string {
	var assumed []string
	for _, fact := range p.Facts {
		if fact.Value.Assumed != "" {
			assumed = append(assumed, fact.Key+": "+fact.Value.Assumed)
		}
	}
	return assumed
}

// SetValue changes one of the profile's values. Call it before any event is sent.
func (p *Profile) SetValue(name, value string) error {
	if i := slices.Index(p.Values.Keys(), name); i >= 0 {
		p.Values[i].Value = value
	}
	return suggest.Check(p.Name+" value", name, p.Values.Keys())
}

// Lists reports whether events of that kind are in the vendor's pull API.
func (p *Profile) Lists(kind *EventKind) bool {
	return p.API.List != "" && (kind.Name == p.Roles.Money || kind.Name == p.Roles.Refund)
}

// TimesTie reports whether two states of one object can carry the same time.
func (p *Profile) TimesTie() bool {
	life := p.Lifecycle()
	return len(life) > 1 && p.Roles.LifecycleOf == "object" && life[0].body.uses("time") &&
		!slices.ContainsFunc(life[0].body, func(s segment) bool { return s.name == "time" && s.filter != "" && s.filter != "unix" })
}

// SelectAll returns the events that Select gives for any of the names.
func (p *Profile) SelectAll(names []string) ([]*EventKind, error) {
	var kinds []*EventKind
	for _, name := range names {
		selected, err := p.Select(name)
		if err != nil {
			return nil, err
		}
		for _, kind := range selected {
			if !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds, nil
}
