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

	Signature   Signature            `yaml:"signature"`
	ContentType string               `yaml:"content_type"`
	Headers     yamlfile.Map[string] `yaml:"headers"`
	LargestBody int                  `yaml:"largest_body"`

	IDs    yamlfile.Map[IDFormat]   `yaml:"ids"`
	Values yamlfile.Map[string]     `yaml:"values"`
	Amount AmountFormat             `yaml:"amount"`
	Events yamlfile.Map[*EventKind] `yaml:"events"`
	Roles  Roles                    `yaml:"roles"`

	Sources yamlfile.Map[string] `yaml:"sources"`
	Facts   yamlfile.Map[Fact]   `yaml:"facts"`
	// CrashAdvice is shown with an event that was acknowledged and then lost in a crash.
	CrashAdvice string `yaml:"crash_advice"`

	headers []headerTemplate
	unknown *EventKind
}

// DisableRule says when the vendor gives up on an endpoint. A zero field never triggers.
type DisableRule struct {
	Failures int               `yaml:"failures"` // failed deliveries in a row
	After    yamlfile.Duration `yaml:"after"`    // time since the first of them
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
