package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/internal/yamlfile"
)

// Order asks for an event. Every field is optional.
type Order struct {
	// Type defaults to the type in Body, or else to the money event.
	Type string
	// Body is sent byte for byte, but for its placeholders and the variables in Set.
	Body string
	// Set holds ids, values and the amount, the last as the body writes it.
	Set Vars
}

// Composer makes events to one order. Each has fresh ids, but for those that the order fixes.
type Composer struct {
	kind *EventKind
	vars Vars
	own  *ownBody
}

var amountText = regexp.MustCompile(`^-?\d{1,18}(\.\d{1,18})?$`)

// Compose checks an order.
func (p *Profile) Compose(o Order) (*Composer, error) {
	kind, err := p.kindFor(o)
	if err != nil {
		return nil, err
	}
	settable := slices.Concat(p.IDs.Keys(), []string{"amount"}, p.Values.Keys(), kind.Values.Keys())
	for _, name := range slices.Sorted(maps.Keys(o.Set)) {
		if err := suggest.Check("variable", name, settable); err != nil {
			return nil, err
		}
	}
	if amount, set := o.Set["amount"]; set && (!amountText.MatchString(amount) || -decimal.RequireFromString(amount).Exponent() > int32(p.Amount.Decimals)) {
		return nil, fmt.Errorf("amount: %q is not a number with at most %d decimals, as %s writes amounts", amount, p.Amount.Decimals, p.Name)
	}
	c := &Composer{kind: kind, vars: Vars{}}
	if o.Body != "" {
		if err := c.adopt(o); err != nil {
			return nil, err
		}
	}
	maps.Copy(c.vars, o.Set)
	return c, nil
}

func (p *Profile) kindFor(o Order) (*EventKind, error) {
	money, name := p.Kind(p.Roles.Money), o.Type
	if paths := money.pathsOf("type", o.Body); name == "" && len(paths) > 0 {
		name = p.find(o.Body, paths[0]).String()
	}
	kinds, err := p.Select(cmp.Or(name, money.Name))
	switch {
	case err != nil && o.Body != "": // with a body of the user's own, any type will do
		own := *money
		own.Name, own.Type = name, name
		return &own, nil
	case err != nil:
		return nil, err
	case p.Kind(name) != nil:
		return p.Kind(name), nil
	case slices.Contains(kinds, money):
		return money, nil
	}
	return kinds[len(kinds)-1], nil
}

// adopt takes the user's body for the kind's own, and reads from it the ids that headers repeat.
func (c *Composer) adopt(o Order) error {
	own, p := *c.kind, c.kind.profile
	own.Body, own.Paths = o.Body, nil
	for _, name := range append(p.IDs.Keys(), "amount", "time", "state", "signature") {
		paths := c.kind.pathsOf(name, o.Body)
		_, set := o.Set[name]
		switch {
		case len(paths) > 0 && (set || name == "signature"):
			own.Paths = append(own.Paths, yamlfile.Entry[[]string]{Key: name, Value: paths})
		case len(paths) > 0 && !strings.Contains(p.find(o.Body, paths[0]).String(), "{{"):
			c.vars[name] = p.find(o.Body, paths[0]).String()
		}
	}
	if err := own.compileBody(true); err != nil {
		return err
	}
	for name := range o.Set {
		if !own.Carries(name) {
			return fmt.Errorf("the body has no place for %s where %s puts it; write {{%s}} there", name, p.Name, name)
		}
	}
	c.own = &ownBody{template: own.body, size: len(o.Body), whole: p.Batch != nil && gjson.Parse(o.Body).IsArray(), state: c.vars["state"]}
	delete(c.vars, "state")
	return nil
}

// New returns an event that happened at the time given, unless the order's body says when.
func (c *Composer) New(at time.Time) *Event {
	e := c.kind.New()
	if e.Time, e.own = at, c.own; c.own == nil && c.kind.Name == c.kind.profile.Roles.Refund {
		e.Parent, e.Amount = c.kind.profile.Kind(c.kind.profile.Roles.Money).New(), e.Amount.Neg()
	}
	for _, name := range slices.Sorted(maps.Keys(c.vars)) {
		switch value := c.vars[name]; {
		case name == "amount" && amountText.MatchString(value):
			if e.Amount = decimal.RequireFromString(value); c.kind.Name == c.kind.profile.Roles.Refund {
				e.Amount = e.Amount.Abs().Neg()
			}
		case name == "time":
			if stated, err := ParseTime(value); err == nil {
				e.Time = stated
			}
		case name != "amount":
			e.Set(name, value)
		}
	}
	return e
}
