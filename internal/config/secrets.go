package config

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
)

// Secrets is the set of values that must not reach a report.
type Secrets struct{ values []string }

// shortestSecret keeps a value such as "1" from blanking half of every message.
const shortestSecret = 4

// Add notes a secret, in the forms that a receiver is likely to echo it.
func (s *Secrets) Add(secret string) {
	quoted, _ := json.Marshal(secret) // a string always encodes
	forms := []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret)}
	for _, prefix := range []string{"whsec_", "Bearer ", "Basic ", "Token "} {
		forms = append(forms, strings.TrimPrefix(secret, prefix))
	}
	for _, form := range forms {
		if len(form) >= shortestSecret && !slices.Contains(s.values, form) {
			s.values = append(s.values, form)
		}
	}
	slices.SortStableFunc(s.values, func(a, b string) int { return len(b) - len(a) })
}

// AddURL notes the password in a URL, and the query values that look like credentials.
func (s *Secrets) AddURL(text string) {
	u, err := url.Parse(text)
	if err != nil {
		s.Add(text)
		return
	}
	password, _ := u.User.Password()
	s.Add(password)
	for name, values := range u.Query() {
		if secretName.MatchString(name) || name == "code" {
			s.Add(values[0])
		}
	}
}

// Redact blanks every secret in text.
func (s *Secrets) Redact(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, "[secret]")
	}
	return text
}

// Printable returns text with no secret and no control character.
func (s *Secrets) Printable(text string) string { return verdict.Printable(s.Redact(text)) }
