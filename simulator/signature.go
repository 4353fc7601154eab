package simulator

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"maps"
	"slices"

	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/internal/yamlfile"
)

// Signature says how the vendor signs an attempt.
type Signature struct {
	Scheme string `yaml:"scheme"`
	// Key is how the secret's text gives the key: raw, base64 or hex.
	Key string `yaml:"key"`
	// Signs is the template of the signed text.
	Signs    string `yaml:"signs"`
	Encoding string `yaml:"encoding"`
	// Prefix stands before each signature.
	Prefix string `yaml:"prefix"`
	// Window is the age past which a receiver should refuse a signed timestamp.
	Window yamlfile.Duration `yaml:"window"`
	// Separator stands between signatures, where the vendor signs with two secrets during a rotation.
	Separator string `yaml:"separator"`
	// Overlap is how long after a rotation the old secret still signs.
	Overlap yamlfile.Duration `yaml:"overlap"`
	// OldOnRetry says that retries keep the secret that the event was first signed with.
	OldOnRetry bool `yaml:"old_on_retry"`

	signs template
}

// compile returns, with an error, the key that is at fault.
func (s *Signature) compile(p *Profile) (key string, err error) {
	s.Scheme, s.Key, s.Encoding = cmp.Or(s.Scheme, "hmac-sha256"), cmp.Or(s.Key, "raw"), cmp.Or(s.Encoding, "hex")
	if err := suggest.Check("scheme", s.Scheme, append(slices.Sorted(maps.Keys(hashes)), ecdsaScheme)); err != nil {
		return "scheme", err
	}
	if err := suggest.Check("key", s.Key, []string{"raw", "base64", "hex"}); err != nil {
		return "key", err
	}
	if err := suggest.Check("encoding", s.Encoding, []string{"hex", "base64"}); err != nil {
		return "encoding", err
	}
	s.signs, err = parseTemplate(cmp.Or(s.Signs, "{{body}}"), p.variableNames(), false)
	if s.signs.uses("signature") {
		err = errors.New("the signed text cannot hold {{signature}}")
	}
	return "signs", err
}

// SignsTime reports whether a receiver can tell, and is asked to refuse, an old request.
func (s *Signature) SignsTime() bool { return s.Window > 0 && s.signs.uses("ts") }

// digest signs the frame. A scheme other than the profile's own serves a legacy header.
func (s *Signature) digest(f *frame, k key, scheme string) string {
	sum := k.sign(cmp.Or(scheme, s.Scheme), s.signs.render(f))
	if s.Encoding == "base64" {
		return base64.StdEncoding.EncodeToString(sum)
	}
	return hex.EncodeToString(sum)
}
