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
	routePattern   = regexp.MustCompile(`^/[^{}]*\{id\}[^{}]*$`)
	variableName   = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// compile fills in defaults, checks that the parts agree, and prepares the templates.
func (p *Profile) compile(src layers) error {
	p.Name = cmp.Or(p.Name, strings.TrimSuffix(filepath.Base(src[0].Name), filepath.Ext(src[0].Name)))
	for _, step := range []func(layers) error{p.checkPolicy, p.compileIDs, p.compileSigning, p.compileEvents, p.checkRoles, p.checkAPI} {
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
	for _, outcome := range p.Retry.On {
		if err := suggest.Check("outcome", outcome, []Outcome{Refused, TimedOut, Unreachable, Broken}); err != nil {
			return src.at(err, "retry", "on")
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
	for _, header := range p.Retry.Headers {
		compiled, err := p.compileHeader(header)
		if err != nil {
			return src.at(err, "retry", "headers", header.Key)
		}
		p.retryHeaders = append(p.retryHeaders, compiled)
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
		err := entry.Value.compile(p, entry.Key)
		if err == nil && !entry.Value.Carries("signature") {
			err = errors.New("neither its body nor a header carries {{signature}}")
		}
		if err != nil {
			return src.at(fmt.Errorf("event %s: %w", entry.Key, err), "events", entry.Key)
		}
	}
	return nil
}

func (p *Profile) checkRoles(src layers) error {
	roles := &p.Roles
	roles.Money = cmp.Or(roles.Money, p.Events[0].Key)
	for _, name := range append([]string{roles.Money, roles.Inbound, roles.Refund, roles.Repeating, roles.Handshake}, roles.Lifecycle...) {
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

func (p *Profile) checkAPI(src layers) error {
	if p.API.List != "" && !strings.HasPrefix(p.API.List, "/") {
		return src.at(errors.New("list is a path, such as /v1/transactions"), "api", "list")
	}
	for _, route := range p.API.Routes {
		if !routePattern.MatchString(route.Key) {
			return src.at(errors.New("a route is a path with one {id}, such as /v1/orders/{id}"), "api", "routes", route.Key)
		}
		for _, name := range route.Value {
			if err := suggest.Check("event", name, p.Events.Keys()); err != nil {
				return src.at(err, "api", "routes", route.Key)
			}
		}
	}
	return nil
}
