package simulator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/internal/suggest"
)

// builtInVariables can stand in any template, beside the profile's ids and values.
var builtInVariables = []string{
	"event", "object", "account", "type", "state", "amount", "time",
	"parent", "count", "text", "ts", "nonce", "signature", "body", "url",
	"link", "retry", "reason", "form", "field", "braces",
}

// timeLayouts are the filters of {{time:FILTER}}. Fractions have a fixed width, so times sort as text.
var timeLayouts = map[string]func(time.Time) string{
	"":        func(t time.Time) string { return t.Format(time.RFC3339) },
	"ms":      func(t time.Time) string { return t.Format("2006-01-02T15:04:05.000Z07:00") },
	"us":      func(t time.Time) string { return t.Format("2006-01-02T15:04:05.000000Z07:00") },
	"unix":    func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) },
	"unix_ms": func(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) },
}

// escaping is how a value is kept from changing the text around it.
type escaping int

const (
	verbatim escaping = iota
	inString          // inside a JSON string
	bare              // a whole JSON value
	inForm
)

// segment is literal text, then a variable if name is set.
type segment struct {
	literal      string
	name, filter string
	escaping     escaping
}

type template []segment

var placeholder = regexp.MustCompile(`\{\{ *([A-Za-z_]\w*)(?::([\w.#-]+))? *\}\}`)

// parseTemplate splits text at its placeholders. With pasted set, unknown ones are the user's own text.
func parseTemplate(text string, known []string, pasted bool) (template, error) {
	var t template
	from := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		s := segment{literal: text[from:m[0]], name: text[m[2]:m[3]]}
		if m[4] >= 0 {
			s.filter = text[m[4]:m[5]]
		}
		if err := suggest.Check("variable", s.name, known); err != nil {
			if pasted {
				continue
			}
			return nil, err
		}
		if err := s.checkFilter(); err != nil {
			return nil, err
		}
		t, from = append(t, s), m[1]
	}
	return append(t, segment{literal: text[from:]}), nil
}

func (s segment) checkFilter() error {
	var filters []string
	switch {
	case s.filter == "":
		return nil
	case s.name == "time":
		filters = slices.Sorted(maps.Keys(timeLayouts))[1:]
	case s.name == "amount":
		filters = []string{"abs"}
	case s.name == "signature":
		filters = slices.Sorted(maps.Keys(hashes))
	case s.name == "field":
		return nil
	}
	return suggest.Check(fmt.Sprintf("filter of {{%s}}", s.name), s.filter, filters)
}

func (t template) uses(name string) bool {
	return slices.ContainsFunc(t, func(s segment) bool { return s.name == name })
}

// frame holds what a template can draw on during one attempt.
type frame struct {
	event     *Event
	more      []*Event // the rest of a batch
	signedAt  time.Time
	nonce     string
	url       string
	body      []byte
	signature func(scheme string) string
	retry     int
	reason    string
	extra     string // the fields that the event's Shape adds
}

func (t template) render(f *frame) (out []byte) {
	for _, s := range t {
		out = append(out, s.literal...)
		switch s.name {
		case "":
		case "body":
			out = append(out, f.body...)
		case extraFields, extraNested:
			if s.name == extraFields || f.event.Shape == NewField {
				out = append(out, f.extra...)
			}
		default:
			out = s.escaping.append(out, f.value(s))
		}
	}
	return out
}

func (f *frame) value(s segment) string {
	e := f.event
	switch s.name {
	case "time":
		return timeLayouts[s.filter](e.Time)
	case "amount":
		return s.amount(e)
	case "link":
		if e.Link != nil {
			return e.Link(e)
		}
		expires := f.signedAt.Add(e.Kind.profile.API.LinkLife.Std())
		return fmt.Sprintf("https://files.example/%s?expires=%d&signature=%s", url.PathEscape(e.Object), expires.Unix(), f.nonce)
	case "braces":
		return "{{"
	case "retry":
		return strconv.Itoa(f.retry)
	case "reason":
		return f.reason
	case "field":
		return gjson.GetBytes(f.body, s.filter).String()
	case "form":
		return sortedFields(f.body)
	case "count":
		return strconv.Itoa(e.Count)
	case "text":
		if e.Shape == Unicode {
			return unicodeText
		}
		return "Hello from dejahook"
	case "ts":
		return strconv.FormatInt(f.signedAt.Unix(), 10)
	case "nonce":
		return f.nonce
	case "url":
		return f.url
	case "signature":
		if f.signature == nil { // the body that is signed holds no signature yet
			return ""
		}
		return f.signature(s.filter)
	}
	return e.Var(s.name)
}

// amount writes a JSON number as encoders do, with no trailing zeros, and text with all its decimals.
func (s segment) amount(e *Event) string {
	text := e.Var("amount")
	if s.escaping == bare {
		text = e.Amount.String()
	}
	if s.filter == "abs" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

func (how escaping) append(out []byte, value string) []byte {
	switch {
	case how == inForm:
		return append(out, url.QueryEscape(value)...)
	case how == bare && value == "":
		return append(out, "null"...)
	case how == bare && !isLiteral(value):
		return append(inString.append(append(out, '"'), value), '"')
	case how == inString && strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }):
		quoted, _ := json.Marshal(value) // a string always encodes
		// Upper-case hex is valid JSON that few encoders write, so re-encoding changes it.
		return append(out, bytes.ReplaceAll(quoted[1:len(quoted)-1], []byte(`\u001b`), []byte(`\u001B`))...)
	}
	return append(out, value...)
}

// sortedFields joins a form's names and decoded values in the order of the names.
func sortedFields(form []byte) string {
	fields, _ := url.ParseQuery(string(form)) // a receiver would sign the fields that parse, too
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		for _, value := range slices.Sorted(slices.Values(fields[name])) {
			text.WriteString(name + value)
		}
	}
	return text.String()
}

// isLiteral reports whether a value can stand in JSON as it is: a number, true or false.
func isLiteral(value string) bool {
	return json.Valid([]byte(value)) && !strings.ContainsAny(value, "\"[{ \t\r\n")
}
