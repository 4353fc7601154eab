package simulator

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"maps"
	"slices"
	"strings"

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

	signs template
}

// scheme signs a message with a key.
type scheme func(key, message []byte) []byte

var schemes = map[string]scheme{
	"hmac-sha1":   hmacWith(sha1.New),
	"hmac-sha256": hmacWith(sha256.New),
	"hmac-sha512": hmacWith(sha512.New),
}

func hmacWith(h func() hash.Hash) scheme {
	return func(key, message []byte) []byte {
		mac := hmac.New(h, key)
		mac.Write(message)
		return mac.Sum(nil)
	}
}

// compile returns, with an error, the key that is at fault.
func (s *Signature) compile(p *Profile) (key string, err error) {
	s.Scheme, s.Key, s.Encoding = cmp.Or(s.Scheme, "hmac-sha256"), cmp.Or(s.Key, "raw"), cmp.Or(s.Encoding, "hex")
	if err := suggest.Check("scheme", s.Scheme, slices.Sorted(maps.Keys(schemes))); err != nil {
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

// key derives the signing key. Its errors never quote the secret.
func (s *Signature) key(secret string) ([]byte, error) {
	switch {
	case secret == "":
		return nil, errors.New("the secret is empty")
	case s.Key == "base64":
		text := strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(strings.TrimPrefix(secret, "whsec_"))
		key, err := base64.RawStdEncoding.DecodeString(text)
		if err != nil {
			return nil, errors.New("this provider's secrets are whsec_ followed by base64, and the one given is not base64")
		}
		return key, nil
	case s.Key == "hex":
		key, err := hex.DecodeString(secret)
		if err != nil {
			return nil, errors.New("this provider's secrets are hexadecimal, and the one given is not")
		}
		return key, nil
	}
	return []byte(secret), nil
}

// digest signs the frame. A scheme other than the profile's own serves a legacy header.
func (s *Signature) digest(f *frame, key []byte, schemeName string) string {
	sum := schemes[cmp.Or(schemeName, s.Scheme)](key, s.signs.render(nil, f))
	if s.Encoding == "base64" {
		return base64.StdEncoding.EncodeToString(sum)
	}
	return hex.EncodeToString(sum)
}
