// Package probe reads a receiver's effects: from its database, its API, a command or a file.
package probe

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/conformance"
)

// Pick says which part of an answer holds the records.
type Pick struct {
	// Path is a place in JSON, such as data.items, or the name of an SQL column.
	Path string
	// Number asks for each record's amount or balance, where it has several fields.
	Number bool
}

// numberFields are where Number looks when no path says.
var numberFields = []string{"amount", "balance"}

// From splits an answer into records: the items of a JSON list, one JSON value, or lines of text.
func (p Pick) From(answer []byte) (conformance.Answer, error) {
	answer = bytes.TrimSpace(answer)
	if len(answer) == 0 {
		return conformance.Answer{}, nil
	}
	if !gjson.ValidBytes(answer) {
		if p.Path != "" {
			return conformance.Answer{}, fmt.Errorf("path needs JSON, and the answer is %q", answer)
		}
		var records []string
		for line := range bytes.Lines(answer) {
			if line = bytes.TrimSpace(line); len(line) > 0 {
				records = append(records, string(line))
			}
		}
		return conformance.Answer{Records: records}, nil
	}
	value := gjson.ParseBytes(answer)
	if p.Path != "" {
		if value = value.Get(strings.TrimPrefix(p.Path, "$.")); !value.Exists() {
			return conformance.Answer{Absent: fmt.Sprintf("the answer has nothing at path %q", p.Path)}, nil
		}
	}
	var records []string
	for _, item := range value.Array() { // null gives none, and any other lone value gives one
		if record := p.record(item); record != "" && record != "{}" && item.Type != gjson.False {
			records = append(records, record)
		}
	}
	return conformance.Answer{Records: records}, nil
}

func (p Pick) record(item gjson.Result) string {
	for _, name := range numberFields {
		if field := item.Get(name); p.Number && item.IsObject() && field.Exists() {
			item = field
		}
	}
	if item.Type == gjson.String {
		return item.Str
	}
	return item.Raw // a number keeps its digits
}

// HoldsWord reports whether id stands in text with no letter, digit or underscore next to it.
func HoldsWord(text, id string) bool {
	for from := 0; id != ""; {
		i := strings.Index(text[from:], id)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(id)
		if (start == 0 || !inWord(rune(text[start-1]))) && (end == len(text) || !inWord(rune(text[end]))) {
			return true
		}
		from = start + 1
	}
	return false
}

func inWord(r rune) bool {
	return r == '_' || (r >= '0' && r <= '9') || (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z')
}

var errTooLarge = errors.New("the answer is larger than the limit of 8 MiB")
