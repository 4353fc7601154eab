package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/internal/yamlfile"
)

const maxBody = 32 << 20

var (
	successPattern = regexp.MustCompile(`^(2xx|[1-5]\d\d)$`)
	variableName   = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// compile fills in defaults, checks that the parts agree, and prepares the templates.
func (p *Profile) compile(src layers) error {
	p.Name = cmp.Or(p.Name, strings.TrimSuffix(filepath.Base(src[0].Name), filepath.Ext(src[0].Name)))
	for _, step := range []func(layers) error{p.checkPolicy, p.compileIDs, p.compileSigning, p.compileEvents, p.checkRoles} {
		if err := step(src); err != nil {
			return err
		}
	}
	return nil
}

func (p *Profile) checkPolicy(src layers) error {
	switch {
	case p.Timeout <= 0:
		return src.at(errors.New("the profile needs a timeout, such as 'timeout: 10s'"), "timeout")
	case p.Attempts < 1:
		return src.at(errors.New("attempts must be 1 or more"), "attempts")
	case p.Attempts > 1 && len(p.Waits) == 0:
		return src.at(errors.New("more than one attempt needs waits, such as 'waits: [5s, 10s]'"), "attempts")
	case p.LargestBody > maxBody:
		return src.at(fmt.Errorf("largest_body is past the limit of %d bytes", maxBody), "largest_body")
	case p.Amount.PerUnit < 1 || p.Amount.Decimals > 18:
		return src.at(errors.New("amount takes 0 to 18 decimals and a per_unit of 1 or more"), "amount")
	}
	for _, pattern := range p.Success {
		if !successPattern.MatchString(pattern) {
			return src.at(fmt.Errorf("success: %q is neither 2xx nor a status such as 200", pattern), "success")
		}
	}
	for _, fact := range p.Facts {
		if fact.Value == (Fact{}) {
			return src.at(errors.New("a fact is 'documented: SOURCE' or 'assumed: WHAT'"), "facts", fact.Key)
		}
	}
	return nil
}

func (p *Profile) compileIDs(src layers) error {
	for _, id := range []struct{ name, prefix string }{{"event", "evt_"}, {"object", "obj_"}, {"account", "acct_"}} {
		if _, ok := p.IDs.Get(id.name); !ok {
			p.IDs = append(p.IDs, yamlfile.Entry[IDFormat]{Key: id.name, Value: IDFormat{Format: id.prefix}})
		}
	}
	for i := range p.IDs {
		id := &p.IDs[i]
		if !variableName.MatchString(id.Key) || (slices.Contains(builtInVariables, id.Key) && !slices.Contains(scopes, id.Key)) {
			return src.at(fmt.Errorf("%q cannot name an id; use lower-case letters, digits and _, and no built-in variable", id.Key), "ids", id.Key)
		}
		if err := id.Value.compile(); err != nil {
			return src.at(err, "ids", id.Key)
		}
	}
	return nil
}

func (p *Profile) compileSigning(src layers) error {
	if key, err := p.Signature.compile(p); err != nil {
		return src.at(err, "signature", key)
	}
	for _, header := range p.Headers {
		compiled, err := p.compileHeader(header)
		if err != nil {
			return src.at(err, "headers", header.Key)
		}
		p.headers = append(p.headers, compiled)
	}
	if !slices.ContainsFunc(p.headers, func(h headerTemplate) bool { return h.value.uses("signature") }) {
		return src.at(errors.New("no header carries {{signature}}"), "headers")
	}
	return nil
}

func (p *Profile) compileEvents(src layers) error {
	if len(p.Events) == 0 {
		return src.at(errors.New("the profile needs at least one entry under events"), "events")
	}
	for _, entry := range p.Events {
		if entry.Value == nil {
			return src.at(errors.New("the event needs a body"), "events", entry.Key)
		}
		if err := entry.Value.compile(p, entry.Key); err != nil {
			return src.at(fmt.Errorf("event %s: %w", entry.Key, err), "events", entry.Key)
		}
	}
	return nil
}

func (p *Profile) checkRoles(src layers) error {
	roles := &p.Roles
	roles.Money = cmp.Or(roles.Money, p.Events[0].Key)
	for _, name := range append([]string{roles.Money, roles.Inbound, roles.Refund, roles.Repeating}, roles.Lifecycle...) {
		if err := suggest.Check("event", name, p.Events.Keys()); name != "" && err != nil {
			return src.at(err, "roles")
		}
	}
	if slices.Contains(roles.Lifecycle, "") {
		return src.at(errors.New("the lifecycle has an empty entry"), "roles", "lifecycle")
	}
	roles.LifecycleOf = cmp.Or(roles.LifecycleOf, "object")
	if err := suggest.Check("lifecycle_of", roles.LifecycleOf, []string{"object", "account"}); err != nil {
		return src.at(err, "roles", "lifecycle_of")
	}
	unknown := *p.Kind(roles.Money)
	unknown.Name, unknown.Type = "dejahook.unknown", "dejahook.unknown"
	p.unknown = &unknown
	return nil
}
