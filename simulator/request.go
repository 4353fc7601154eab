package simulator

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/internal/yamlfile"
)

// Header is one line of a request, in the vendor's letter case.
type Header struct{ Name, Value string }

var headerName = regexp.MustCompile("^[!#$%&'*+.^_`|~0-9A-Za-z-]+$")

// Check refuses a header that would change the request around it.
func (h Header) Check() error {
	switch name := strings.ToLower(h.Name); {
	case !headerName.MatchString(name):
		return fmt.Errorf("%q cannot name a header", h.Name)
	case name == "content-length" || name == "transfer-encoding":
		return fmt.Errorf("the header %s follows from the body and cannot be set", h.Name)
	case strings.ContainsAny(h.Value, "\r\n\x00"):
		return fmt.Errorf("the header %s holds a line break", h.Name)
	}
	return nil
}

type headerTemplate struct {
	name  string
	value template
}

func (p *Profile) compileHeader(h yamlfile.Entry[string]) (headerTemplate, error) {
	if err := (Header{h.Key, h.Value}).Check(); err != nil {
		return headerTemplate{}, err
	}
	value, err := parseTemplate(h.Value, p.variableNames(), false)
	return headerTemplate{h.Key, value}, err
}

// Request is a signed attempt, ready for the wire.
type Request struct {
	URL     *url.URL
	Headers []Header
	Body    []byte
}

// Sign renders and signs one attempt at the present time.
func (s *Sender) Sign(m Message) Request { return s.signAt(m, time.Now()) }

// unsigned stands in for a signature that a forgery leaves out of the body.
const unsigned = "dejahook-unsigned"

var unsignedField = regexp.MustCompile(`,\s*"[^"]*"\s*:\s*"` + unsigned + `"|"[^"]*"\s*:\s*"` + unsigned + `"\s*,?`)

func (s *Sender) signAt(m Message, now time.Time) Request {
	p, target := s.profile, s.urls[m.Replica%len(s.urls)]
	registered := *target
	registered.User, registered.Fragment = nil, ""
	f := &frame{event: m.Event, more: m.More, signedAt: now, nonce: newNonce(), url: registered.String(), retry: m.retry, reason: m.reason}
	if m.Fault == Stale {
		f.signedAt = f.signedAt.Add(-max(time.Hour, 2*p.Signature.Window.Std()))
	}
	f.body = f.renderBody()
	if f.signature = s.signer(*f, m.Fault); m.Event.template().uses("signature") {
		f.body = unsignedField.ReplaceAll(f.renderBody(), nil)
	}

	r := Request{URL: target, Body: f.body}
	r.set("Host", target.Host)
	r.set("User-Agent", "dejahook")
	r.set("Content-Type", p.ContentType)
	if password, _ := target.User.Password(); target.User != nil {
		r.set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(target.User.Username()+":"+password)))
	}
	templates := p.headers
	if m.retry > 0 {
		templates = slices.Concat(templates, p.retryHeaders)
	}
	for _, h := range templates {
		if m.Fault != NoSignature || !h.value.uses("signature") {
			r.set(h.name, string(h.value.render(f)))
		}
	}
	for _, h := range s.headers {
		r.set(h.Name, h.Value)
	}
	return r
}

// signer returns what fills {{signature}}: a true signature of the frame, or the forgery asked for.
func (s *Sender) signer(signed frame, fault Fault) func(scheme string) string {
	keys, signature := []key{s.key}, &s.profile.Signature
	if signed.signedAt.Before(s.oldKeyUntil) {
		keys = append(keys, s.oldKey)
	}
	switch fault {
	case NoSignature:
		return func(string) string { return unsigned }
	case WrongKey:
		keys = []key{signature.otherKey()}
	case RotationFirst:
		keys = []key{s.key, signature.otherKey()}
	case RotationLast:
		keys = []key{signature.otherKey(), s.key}
	case AlteredBody:
		original := signed.event.Clone()
		original.Set("account", original.Kind.NewID("account"))
		original.Object = original.Kind.NewID("object")
		original.Amount = original.Amount.Add(decimal.NewFromInt(1))
		if signed.event = original; !original.Kind.body.uses("object") && !original.Kind.body.uses("account") {
			original.Shape = NewField
		}
		signed.body = signed.renderBody()
	}
	return func(scheme string) string {
		entries := make([]string, len(keys))
		for i, k := range keys {
			digest := signature.digest(&signed, k, scheme)
			switch fault {
			case EmptySignature:
				digest = ""
			case ShortSignature:
				digest = digest[:16] // whole bytes in both hex and base64
			}
			if scheme != "" {
				return digest
			}
			entries[i] = signature.Prefix + digest
		}
		return strings.Join(entries, signature.Separator)
	}
}

// redirected returns the request as it goes on to another URL. Credentials stay with their host.
func (s *Sender) redirected(r Request, to *url.URL) Request {
	next := Request{URL: to, Body: r.Body}
	for _, h := range r.Headers {
		private := h.Name == "Authorization" || slices.ContainsFunc(s.headers, func(own Header) bool { return own.Name == h.Name })
		if !private || (to.Host == r.URL.Host && to.Scheme == r.URL.Scheme) {
			next.Headers = append(next.Headers, h)
		}
	}
	next.set("Host", to.Host)
	return next
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

func (r *Request) set(name, value string) {
	header := Header{name, lineBreaks.Replace(value)}
	if i := slices.IndexFunc(r.Headers, func(h Header) bool { return strings.EqualFold(h.Name, name) }); i >= 0 {
		r.Headers[i] = header
		return
	}
	r.Headers = append(r.Headers, header)
}

// wire returns the request as HTTP/1.1.
func (r *Request) wire() []byte {
	out := make([]byte, 0, 512+len(r.Body))
	out = fmt.Appendf(out, "POST %s HTTP/1.1\r\n", strings.ReplaceAll(r.URL.RequestURI(), " ", "%20"))
	for _, h := range r.Headers {
		out = fmt.Appendf(out, "%s: %s\r\n", h.Name, h.Value)
	}
	return append(fmt.Appendf(out, "Content-Length: %d\r\n\r\n", len(r.Body)), r.Body...)
}

// Public reports whether a header is the vendor's own and holds no signature, so that it can be shown.
func (p *Profile) Public(header string) bool {
	if i := slices.IndexFunc(p.headers, func(h headerTemplate) bool { return h.name == header }); i >= 0 {
		return !p.headers[i].value.uses("signature")
	}
	return slices.Contains([]string{"Host", "User-Agent", "Content-Type"}, header)
}
