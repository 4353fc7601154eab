package probe

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/simulator"
)

const maxAnswer = 8 << 20

// Call is an HTTP request in whose URL, headers and body {{name}} stands for each variable.
type Call struct {
	Method, URL, Body string
	Headers           []simulator.Header
	RootCAs           *x509.CertPool
}

var placeholder = regexp.MustCompile(`\{\{ *(\w+) *\}\}`)

// Variables returns the variables that the call uses, or an error if one is not known.
func (c Call) Variables(known []string) ([]string, error) {
	if _, err := simulator.ParseURL(placeholder.ReplaceAllString(c.URL, "x")); err != nil {
		return nil, err
	}
	text := c.URL + c.Body
	for _, h := range c.Headers {
		if err := h.Check(); err != nil {
			return nil, err
		}
		text += h.Value
	}
	names := []string{}
	for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
		if err := suggest.Check("variable", m[1], known); err != nil {
			return nil, err
		}
		names = append(names, m[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func fill(text string, vars simulator.Vars, escape func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(m string) string { return escape(vars[strings.Trim(m, "{ }")]) })
}

func escapeURL(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func escapeJSON(value string) string {
	quoted, _ := json.Marshal(value) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}

// StatusError is an answer outside 2xx.
type StatusError struct {
	Status int
	Body   []byte
}

func (e *StatusError) Error() string { return fmt.Sprintf("the answer is %d %s", e.Status, e.Body) }

// Do makes the call and returns the answer's body. A body that starts with { or [ is sent as JSON,
// and any other as a form.
func (c Call) Do(ctx context.Context, vars simulator.Vars) ([]byte, error) {
	contentType, escape := "application/x-www-form-urlencoded", escapeURL
	if body := strings.TrimSpace(c.Body); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		contentType, escape = "application/json", escapeJSON
	}
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(cmp.Or(c.Method, http.MethodGet)), fill(c.URL, vars, escapeURL), strings.NewReader(fill(c.Body, vars, escape)))
	if err != nil {
		return nil, withoutURL(err)
	}
	if c.Body != "" {
		request.Header.Set("Content-Type", contentType)
	}
	for _, h := range c.Headers {
		request.Header.Set(h.Name, fill(h.Value, vars, func(value string) string { return value }))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	// An idle connection would block a receiver that serves one at a time. A redirect is not
	// followed, since it usually ends at a login page that reads as records.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: c.RootCAs}}
	response, err := transport.RoundTrip(withBasicAuth(request))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxAnswer:
		return nil, errTooLarge
	case response.StatusCode/100 != 2:
		return nil, &StatusError{response.StatusCode, bytes.TrimSpace(body)}
	}
	return body, nil
}

func withBasicAuth(request *http.Request) *http.Request {
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return request
}

// withoutURL drops the URL from an error, since it can hold a token.
func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}

// HTTP is a probe whose records are in the answer to a request.
type HTTP struct {
	call Call
	key  []string
	pick Pick
}

// NewHTTP returns a probe that makes call for each event.
func NewHTTP(call Call, variables []string, pick Pick) (*HTTP, error) {
	key, err := call.Variables(variables)
	return &HTTP{call, key, pick}, err
}

// Key implements conformance.Probe.
func (h *HTTP) Key() []string { return h.key }

// Read implements conformance.Probe.
func (h *HTTP) Read(ctx context.Context, key simulator.Vars) (conformance.Answer, error) {
	body, err := h.call.Do(ctx, key)
	if status, ok := errors.AsType[*StatusError](err); ok && status.Status == http.StatusNotFound {
		return conformance.Answer{Absent: "its URL answers 404"}, nil
	} else if err != nil {
		return conformance.Answer{}, err
	}
	return h.pick.From(body)
}
