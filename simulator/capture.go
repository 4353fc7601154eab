package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"
)

// Captured is what a request from the vendor says of one event.
type Captured struct {
	// Kind is nil for a type that the profile does not know.
	Kind                                             *EventKind
	Type, ID, Object, Account, Parent, State, Amount string
	// Time is zero where the event carries none.
	Time time.Time
	Body string
}

// Reader reads events out of captured requests.
type Reader struct {
	profile *Profile
	places  map[*EventKind]map[string][]string
	// headers names the header that holds a variable by itself.
	headers map[string]string
}

var readVariables = []string{"type", "event", "object", "account", "parent", "state", "amount", "time", "signature"}

// NewReader returns a Reader for the vendor's requests.
func (p *Profile) NewReader() *Reader {
	r := &Reader{profile: p, places: map[*EventKind]map[string][]string{}, headers: map[string]string{}}
	for _, entry := range p.Events {
		r.places[entry.Value] = map[string][]string{}
		for _, name := range readVariables {
			r.places[entry.Value][name] = entry.Value.places(name)
		}
	}
	for _, h := range p.headers {
		if len(h.value) == 2 && h.value[0].literal+h.value[1].literal == "" {
			r.headers[h.value[0].name] = h.name
		}
	}
	return r
}

// Read returns the events of one request: one, or those of a batch.
func (r *Reader) Read(header http.Header, body string) ([]Captured, error) {
	bodies := []string{body}
	if r.profile.sendsJSON() && !gjson.Valid(body) {
		return nil, errors.New("the body is not JSON")
	}
	if r.profile.Batch != nil {
		bodies = nil
		for _, element := range gjson.Parse(body).Array() {
			bodies = append(bodies, element.Raw)
		}
	}
	events := make([]Captured, len(bodies))
	for i, body := range bodies {
		events[i] = r.readOne(header, body)
		if e := events[i]; e.Type == "" || (e.Kind != nil && e.Object == "") {
			return nil, fmt.Errorf("it has no type or no object's id where %s puts them; check the provider, and that the log keeps the headers", r.profile.Name)
		}
	}
	return events, nil
}

func (r *Reader) value(kind *EventKind, name string, header http.Header, body string) string {
	if paths := r.places[kind][name]; len(paths) > 0 {
		if found := r.profile.find(body, paths[0]); found.Type == gjson.Number {
			return found.Raw
		} else if found.Str != "" {
			return found.Str
		}
	}
	if r.headers[name] == "" {
		return ""
	}
	return header.Get(r.headers[name])
}

func (r *Reader) readOne(header http.Header, body string) Captured {
	p := r.profile
	like := p.Kind(p.Roles.Money)
	c := Captured{Body: body, Type: r.value(like, "type", header, body)}
	// Of the kinds that share a type, the state or a parent's id says which this is.
	best := 0
	for _, entry := range p.Events {
		kind, score := entry.Value, 1
		if kind.Type != c.Type && like.Carries("type") {
			continue
		}
		if kind.State != "" && kind.State == r.value(kind, "state", header, body) {
			score++
		}
		if kind.Name == p.Roles.Refund && r.value(kind, "parent", header, body) != "" {
			score++
		}
		if score > best {
			best, c.Kind, like = score, kind, kind
		}
	}
	if c.Type == "" && best > 0 {
		c.Type = like.Type
	}
	get := func(name string) string { return r.value(like, name, header, body) }
	c.ID, c.Account, c.Parent, c.State, c.Amount = get("event"), get("account"), get("parent"), get("state"), get("amount")
	if c.Object = get("object"); !like.Carries("object") {
		c.Object = c.Account
	}
	c.Time, _ = ParseTime(get("time")) // with none, it stays zero
	return c
}

// Template returns c's body with a placeholder for its signature and for each id named. An id is
// replaced where the profile has it and, unless it is short, wherever else it stands as a word.
func (r *Reader) Template(c Captured, ids ...string) string {
	const shortestSearched = 8
	type span struct {
		from, to int
		name     string
	}
	var spans []span
	like := cmp.Or(c.Kind, r.profile.Kind(r.profile.Roles.Money))
	values := map[string]string{"event": c.ID, "object": c.Object, "account": c.Account, "parent": c.Parent}
	for _, name := range append(slices.Clip(ids), "signature") {
		for _, path := range r.places[like][name] {
			if at := r.profile.find(c.Body, path); at.Index > 0 && at.String() != "" {
				quote := len(at.Raw) - len(strings.TrimPrefix(at.Raw, `"`))
				spans = append(spans, span{at.Index + quote, at.Index + len(at.Raw) - quote, name})
			}
		}
		if id := values[name]; len(id) >= shortestSearched {
			// The whole run of letters and digits is matched, so that an id inside a longer one is told apart.
			for _, at := range regexp.MustCompile(`[[:alnum:]]*`+regexp.QuoteMeta(strings.ToValidUTF8(id, ""))+`[[:alnum:]]*`).FindAllStringIndex(c.Body, -1) {
				if c.Body[at[0]:at[1]] == id {
					spans = append(spans, span{at[0], at[1], name})
				}
			}
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, s := range append(spans, span{len(c.Body), len(c.Body), ""}) {
		if s.from >= done {
			out.WriteString(strings.ReplaceAll(c.Body[done:s.from], "{{", "{{braces}}"))
			if done = s.to; s.name != "" {
				out.WriteString("{{" + s.name + "}}")
			}
		}
	}
	return out.String()
}

var (
	unixTime  = regexp.MustCompile(`^\d{9,19}(\.\d+)?$`)
	timeForms = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05"}
)

// ParseTime reads RFC 3339, also with a space for the T or with no zone, or a Unix time in any unit.
func ParseTime(text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	if unixTime.MatchString(text) {
		whole, _, _ := strings.Cut(text, ".")
		toNanoseconds := int32(9 - (len(whole)-9)/3*3)
		return time.Unix(0, decimal.RequireFromString(text).Shift(toNanoseconds).IntPart()).UTC(), nil
	}
	plain := strings.ReplaceAll(strings.Replace(strings.ToUpper(strings.TrimSuffix(text, " UTC")), " ", "T", 1), " ", "")
	for _, form := range timeForms {
		if t, err := time.Parse(form, plain); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time; write it as RFC 3339, such as 2027-01-02T09:00:00Z, or as a Unix time", text)
}
