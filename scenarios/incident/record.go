package incident

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync"
	"time"
)

var (
	privateHeader = regexp.MustCompile(`(?i)signature|hmac|auth|cookie|secret|api-?key|password|credential|(^|-)token$`)
	// An idempotency token is an event's id, and no credential.
	eventHeader   = regexp.MustCompile(`(?i)idempotency`)
	bodySignature = regexp.MustCompile(`(?i)("(?:hmacSignature|signature)"\s*:\s*")[^"]*`)
)

type line struct {
	Time       time.Time         `json:"time"`
	Headers    map[string]string `json:"headers"`
	Body       string            `json:"body"`
	Status     int               `json:"status"`
	DurationMS float64           `json:"duration_ms"`
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Recorder returns a proxy that passes each request to the receiver unchanged, and writes each
// POST to out as JSON Lines, without signatures or credentials. A path in receiver replaces the
// path of a request to /. done is told of each entry, with any error in writing it.
func Recorder(receiver *url.URL, out io.Writer, done func(status int, err error)) http.Handler {
	proxy := &httputil.ReverseProxy{
		// A connection for each request, as a pooled one can block a receiver or hide a retry.
		Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = receiver.Scheme, receiver.Host
			if r.In.URL.Path == "/" {
				r.Out.URL.Path, r.Out.URL.RawPath = receiver.Path, receiver.RawPath
			}
			if r.In.URL.RawQuery == "" {
				r.Out.URL.RawQuery = receiver.RawQuery
			}
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				r.Out.Header[name] = r.In.Header[name]
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	var writing sync.Mutex
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		entry, answer := line{Time: time.Now().UTC(), Headers: map[string]string{}}, &statusWriter{ResponseWriter: w}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxEntry/2))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		for name := range r.Header {
			if !privateHeader.MatchString(name) || eventHeader.MatchString(name) {
				entry.Headers[name] = r.Header.Get(name)
			}
		}
		// Deferred, as the proxy panics to abort an answer that breaks off.
		defer func() {
			if r.Method != http.MethodPost || len(body) == 0 {
				return
			}
			entry.Body, entry.Status = bodySignature.ReplaceAllString(string(body), "${1}removed"), answer.status
			entry.DurationMS = float64(time.Since(entry.Time).Microseconds()) / 1000
			writing.Lock()
			defer writing.Unlock()
			done(entry.Status, json.NewEncoder(out).Encode(entry))
		}()
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(answer, r)
	})
}
