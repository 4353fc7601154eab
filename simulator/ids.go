package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/google/uuid"
	"go.yaml.in/yaml/v3"

	"github.com/dejahook/dejahook/internal/suggest"
)

// scopes are the ids that every event has. Other ids belong to one of them.
var scopes = []string{"event", "object", "account"}

// IDFormat says what an id looks like: uuid, integer, long, a prefix, or a pattern such as SM<hex:32>.
type IDFormat struct {
	Format string `yaml:"format"`
	// Per is the event, object or account that an id of the user's naming belongs to.
	Per string `yaml:"per"`

	parts []part
}

// part is literal text, then random characters.
type part struct {
	literal, alphabet string
	length            int
}

// UnmarshalYAML accepts the format alone in place of the mapping.
func (f *IDFormat) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return n.Decode(&f.Format)
	}
	type mapping IDFormat
	return n.Decode((*mapping)(f))
}

var (
	idPart    = regexp.MustCompile(`^([^<>]*)<(hex|digits|upper|mixed):(\d{1,2})>`)
	alphabets = map[string]string{
		"hex":    "0123456789abcdef",
		"digits": "0123456789",
		"upper":  "0123456789ABCDEFGHJKMNPQRSTVWXYZ",
		"mixed":  "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
	}
)

func (f *IDFormat) compile() error {
	f.Per = cmp.Or(f.Per, "object")
	if lower := strings.ToLower(f.Format); lower == "uuid" || lower == "integer" || lower == "long" {
		f.Format = lower
	}
	pattern, random := f.Format, 0
	if !strings.Contains(pattern, "<") {
		pattern += "<hex:16>"
	}
	f.parts = nil
	for m := idPart.FindStringSubmatch(pattern); m != nil; m = idPart.FindStringSubmatch(pattern) {
		length, _ := strconv.Atoi(m[3]) // it is digits
		f.parts, pattern, random = append(f.parts, part{m[1], alphabets[m[2]], length}), pattern[len(m[0]):], random+length
	}
	if f.parts = append(f.parts, part{literal: pattern}); strings.ContainsAny(pattern, "<>") || strings.ContainsAny(f.Format, "{}") {
		return fmt.Errorf("%q is no id format; use uuid, integer, long, a prefix, or a pattern such as ord_<hex:24>", f.Format)
	}
	if random < 10 {
		return errors.New("an id needs 10 random characters or more, so that no run meets the ids of another")
	}
	return suggest.Check("per", f.Per, scopes)
}

// Numeric reports whether ids of this format are whole numbers.
func (f IDFormat) Numeric() bool { return f.Format == "integer" || f.Format == "long" }

// Numbers count up from a random start: two runs then collide far less often than with a draw for each id.
var (
	serial       atomic.Int64
	integerStart = 1e8 + rand.Int64N(19e8) // fits a signed 32-bit column
	longStart    = 1e10 + rand.Int64N(1e12)
)

// New draws a fresh id.
func (f IDFormat) New() string {
	switch f.Format {
	case "uuid":
		return uuid.NewString()
	case "integer":
		return strconv.FormatInt(integerStart+serial.Add(1), 10)
	case "long":
		return strconv.FormatInt(longStart+serial.Add(1), 10)
	}
	id := make([]byte, 0, 48)
	for _, p := range f.parts {
		id = append(id, p.literal...)
		for range p.length {
			id = append(id, p.alphabet[rand.IntN(len(p.alphabet))])
		}
	}
	return string(id)
}
