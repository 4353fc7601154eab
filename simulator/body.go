package simulator

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/internal/suggest"
)

// Hidden variables that mark where a Shape adds fields: in the envelope, and beside the object's id.
const (
	extraFields = "+envelope"
	extraNested = "+object"
)

const unicodeText = "Zoë مرحبا 你好 🎉 \x1b[0m \u2028 <b>&</b> a/b"

func (k *EventKind) compile(p *Profile, name string) error {
	k.profile, k.Name, k.Type = p, name, cmp.Or(k.Type, name)
	for i := range k.IDs {
		if err := cmp.Or(suggest.Check("id", k.IDs[i].Key, p.IDs.Keys()), k.IDs[i].Value.compile()); err != nil {
			return err
		}
	}
	if k.Body+k.JSON == "" {
		return errors.New("it needs a body")
	}
	if err := k.compileBody(len(k.Paths) > 0); err != nil {
		return err
	}
	var value json.RawMessage
	if err := json.Unmarshal(k.New().Body(), &value); err != nil && p.sendsJSON() {
		return fmt.Errorf("the body is not JSON: %w", err)
	}
	if !slices.ContainsFunc(p.IDs.Keys(), k.Carries) {
		return errors.New("it carries no id; put {{object}} in the body, or say under paths where it goes")
	}
	return suggest.Check("id to echo", cmp.Or(k.Echo, "object"), p.IDs.Keys())
}

func (k *EventKind) compileBody(pasted bool) error {
	known := slices.Concat(k.profile.variableNames(), k.Values.Keys())
	text, err := k.placeVariables(cmp.Or(k.Body, k.JSON), known)
	if err != nil {
		return err
	}
	if k.body, err = parseTemplate(text, known, pasted); err != nil {
		return err
	}
	if k.profile.sendsJSON() {
		k.body = jsonTemplate(k.body, k.Body == "")
	} else {
		k.body = formTemplate(k.body)
	}
	return nil
}

func (p *Profile) variableNames() []string {
	return slices.Concat(builtInVariables, p.IDs.Keys(), p.Values.Keys())
}

func (p *Profile) sendsJSON() bool { return !strings.Contains(p.ContentType, "form-urlencoded") }

// placeVariables turns a pasted sample into a template by putting a placeholder at each of Paths.
func (k *EventKind) placeVariables(sample string, known []string) (string, error) {
	type edit struct {
		at   gjson.Result
		text string
	}
	var edits []edit
	for _, entry := range k.Paths {
		name, _, _ := strings.Cut(entry.Key, ":")
		if err := suggest.Check("variable", name, known); err != nil {
			return "", fmt.Errorf("paths: %w; declare an id of your own under ids", err)
		}
		for _, path := range entry.Value {
			at := k.profile.find(sample, path)
			if at.Index == 0 || at.Type == gjson.JSON {
				return "", fmt.Errorf("paths: the body has no single value at %q; write keys and list indexes with dots, as in data.items.0.id", path)
			}
			if format, isID := k.IDFormat(name); isID && at.Type == gjson.Number && !format.Numeric() {
				return "", fmt.Errorf("paths: %s is a number in the body; add 'ids: {%s: integer}'", path, name)
			}
			text := "{{" + entry.Key + "}}"
			if entry.Key == "time" {
				text = "{{time" + timeFilterOf(at) + "}}"
			}
			if at.Type != gjson.Number && k.profile.sendsJSON() {
				text = `"` + text + `"`
			}
			edits = append(edits, edit{at, text})
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return b.at.Index - a.at.Index })
	for i, e := range edits {
		if i > 0 && edits[i-1].at.Index == e.at.Index {
			return "", errors.New("paths: two variables go to one place")
		}
		sample = sample[:e.at.Index] + e.text + sample[e.at.Index+len(e.at.Raw):]
	}
	return sample, nil
}

// timeFilterOf picks the filter that writes a time as the sample does.
func timeFilterOf(sample gjson.Result) string {
	text := sample.String()
	_, fraction, _ := strings.Cut(text, ".")
	digits := len(fraction) - len(strings.TrimLeft(fraction, "0123456789"))
	switch isDate := strings.Contains(text, "-"); {
	case !isDate && sample.Int() > 1e11:
		return ":unix_ms"
	case !isDate:
		return ":unix"
	case digits > 3:
		return ":us"
	case digits > 0:
		return ":ms"
	}
	return ""
}

func formTemplate(t template) template {
	for i := range t {
		t[i].escaping = inForm
	}
	t[len(t)-1].name = extraFields
	return t
}

// jsonTemplate notes which variables stand inside strings and where fields can be added.
// With compact set it drops the spacing between values.
func jsonTemplate(t template, compact bool) template {
	var (
		out             template
		open            []int // for each open object, the segment that ends at its brace
		quoted, escaped bool
		sawRoot, sawID  bool
	)
	for _, s := range t {
		var literal []byte
		for i, c := range []byte(s.literal) {
			if compact && !quoted && c <= ' ' {
				continue
			}
			literal = append(literal, c)
			switch {
			case escaped:
				escaped = false
			case c == '\\':
				escaped = true
			case c == '"':
				quoted = !quoted
			case c == '{' && !quoted:
				open, out, literal = append(open, len(out)), append(out, segment{literal: string(literal)}), nil
				if !sawRoot && !strings.HasPrefix(strings.TrimSpace(s.literal[i+1:]), "}") {
					out[len(out)-1].name, sawRoot = extraFields, true
				}
			case c == '}' && !quoted && len(open) > 0:
				open = open[:len(open)-1]
			}
		}
		s.literal, s.escaping = string(literal), bare
		if quoted {
			s.escaping = inString
		}
		if s.name == "object" && !sawID && len(open) > 1 {
			out[open[len(open)-1]].name, sawID = extraNested, true
		}
		out = append(out, s)
	}
	return out
}

// Body returns the bytes of e as an attempt made now would carry them.
func (e *Event) Body() []byte {
	return (&frame{event: e, signedAt: time.Now(), nonce: newNonce()}).renderBody()
}

// renderBody writes the frame's event and, in a batch, the others.
func (f *frame) renderBody() []byte {
	batch := f.event.Kind.profile.Batch
	if batch == nil || (f.event.own != nil && f.event.own.whole) {
		return f.renderEvent()
	}
	body := append([]byte(batch.Open), f.renderEvent()...)
	for _, e := range f.more {
		next := *f
		next.event = e
		body = append(append(body, batch.Separator...), next.renderEvent()...)
	}
	return append(body, batch.Close...)
}

func (f *frame) renderEvent() []byte {
	own, p := f.event.template(), f.event.Kind.profile
	field := func(name, value string) string {
		if p.sendsJSON() {
			return `"` + name + `":"` + string(inString.append(nil, value)) + `",`
		}
		return "&" + name + "=" + string(inForm.append(nil, value))
	}
	switch f.extra = ""; f.event.Shape {
	case NewField:
		f.extra = field("added_next_year", "yes")
	case Unicode:
		if !own.uses("text") {
			f.extra = field("note", unicodeText)
		}
	case Large:
		room := p.LargestBody - len(own.render(f)) - len(field("note", ""))
		f.extra = field("note", strings.Repeat("x", max(room, 0)))
	}
	body := own.render(f)
	if f.event.Shape == Spaced {
		var spaced bytes.Buffer
		if json.Indent(&spaced, body, "", "   ") == nil {
			return append(spaced.Bytes(), '\n')
		}
	}
	return body
}

// Sends reports whether the vendor can send a body of that shape.
func (p *Profile) Sends(shape Shape) bool {
	switch shape {
	case Spaced:
		return p.sendsJSON() && !p.Canonical
	case Unicode:
		return !p.Canonical
	case Large:
		return p.LargestBody > 0
	default:
		return true
	}
}

var nonceFormat = IDFormat{parts: []part{{alphabet: alphabets["hex"], length: 16}}}

func newNonce() string { return nonceFormat.New() }
