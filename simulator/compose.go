package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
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
	own.Body, own.Paths, own.whole = o.Body, nil, true
	for _, name := range append(p.IDs.Keys(), "amount", "time", "signature") {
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
	c.kind = &own
	return nil
}

// New returns an event that happened at the time given, unless the order's body says when.
func (c *Composer) New(at time.Time) *Event {
	e := c.kind.New()
	if e.Time = at; c.kind.Name == c.kind.profile.Roles.Refund {
		e.Parent, e.Amount = c.kind.profile.Kind(c.kind.profile.Roles.Money).New(), e.Amount.Neg()
	}
	for _, name := range slices.Sorted(maps.Keys(c.vars)) {
		switch value := c.vars[name]; {
		case name == "amount" && amountText.MatchString(value):
			e.Amount = decimal.RequireFromString(value)
		case name == "time":
			if stated, err := time.Parse(time.RFC3339, value); err == nil {
				e.Time = stated
			}
		case name != "amount":
			e.Set(name, value)
		}
	}
	return e
}

// pathsOf returns the places where the kind's body has a variable and sample has a value.
func (k *EventKind) pathsOf(variable, sample string) []string {
	const marker = "dejahook-marker"
	marked := *k
	marked.body = slices.Clone(k.body)
	for i, s := range marked.body {
		if s.name == variable {
			if marked.body[i] = (segment{literal: s.literal + marker}); s.escaping == bare {
				marked.body[i].literal = s.literal + `"` + marker + `"`
			}
		}
	}
	var paths []string
	var walk func(prefix string, value gjson.Result)
	walk = func(prefix string, value gjson.Result) {
		value.ForEach(func(key, child gjson.Result) bool {
			if path := prefix + gjson.Escape(key.String()); child.Type == gjson.JSON {
				walk(path+".", child)
			} else if child.Str == marker {
				paths = append(paths, path)
			}
			return true
		})
	}
	if body := string(marked.New().Body()); k.profile.sendsJSON() {
		walk("", gjson.Parse(body))
	} else {
		for field := range strings.SplitSeq(body, "&") {
			if name, isMarked := strings.CutSuffix(field, "="+marker); isMarked {
				paths = append(paths, name)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !k.profile.find(sample, path).Exists() })
}

// find locates a value in a body: by its path in JSON, or by its name in a form.
func (p *Profile) find(body, path string) gjson.Result {
	if p.sendsJSON() {
		return gjson.Get(body, path)
	}
	start := strings.Index("&"+body, "&"+path+"=")
	if start < 0 {
		return gjson.Result{}
	}
	start += len(path) + 1
	raw, _, _ := strings.Cut(body[start:], "&")
	value, _ := url.QueryUnescape(raw) // a bad escape reads as empty
	return gjson.Result{Type: gjson.String, Raw: raw, Str: value, Index: start}
}
