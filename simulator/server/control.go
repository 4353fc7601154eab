package server

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"github.com/dejahook/dejahook/internal/yamlfile"
)

// ControlPrefix is the path of the control API. Every other path is the vendor's own.
const ControlPrefix = "/_dejahook"

// MaxRequest is the limit on the body of a control request.
const MaxRequest = 4 << 20

//go:embed openapi.yaml
var openAPI []byte

// Handler serves the control API and the vendor's API.
func (v *Vendor) Handler() http.Handler {
	control := v.guard(v.controlRouter())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, ControlPrefix) {
			control.ServeHTTP(w, r)
		} else {
			v.api.ServeHTTP(w, r)
		}
	})
}

func (v *Vendor) controlRouter() *mux.Router {
	router := mux.NewRouter()
	route := func(method, path string, h http.Handler) {
		router.Methods(method).Path(ControlPrefix + path).Handler(h)
	}
	route("POST", "/events", answer(http.StatusAccepted, v.postEvents))
	route("GET", "/endpoints", answer(http.StatusOK, v.getEndpoints))
	route("POST", "/endpoints", answer(http.StatusCreated, v.postEndpoint))
	route("PATCH", "/endpoints/{id}", answer(http.StatusOK, v.patchEndpoint))
	route("POST", "/endpoints/{id}/enable", answer(http.StatusOK, v.enableEndpoint))
	route("GET", "/deliveries", answer(http.StatusOK, v.getDeliveries))
	route("POST", "/deliveries/{id}/redeliver", answer(http.StatusAccepted, v.redeliver))
	route("POST", "/transactions/{id}/void", answer(http.StatusOK, v.void))
	route("POST", "/transactions/{id}/refund", answer(http.StatusAccepted, v.refund))
	route("PUT", "/faults", answer(http.StatusOK, v.putFaults))
	route("PATCH", "/access", answer(http.StatusOK, v.patchAccess))
	route("POST", "/clock", answer(http.StatusOK, v.postClock))
	route("GET", "/status", answer(http.StatusOK, v.getStatus))
	route("GET", "/openapi.yaml", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI) // only the caller can have gone
	}))
	router.NotFoundHandler = refusal{http.StatusNotFound, "no such route; see " + ControlPrefix + "/openapi.yaml"}
	router.MethodNotAllowedHandler = refusal{http.StatusMethodNotAllowed, "the route takes another method; see " + ControlPrefix + "/openapi.yaml"}
	return router
}

// guard keeps out web pages and, where there is a token, callers without it.
func (v *Vendor) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, site := v.options.Token, r.Header.Get("Sec-Fetch-Site")
		switch {
		case r.Header.Get("Origin") != "" || (site != "" && site != "none"):
			refusal{http.StatusForbidden, "the control API takes no request from a web page"}.ServeHTTP(w, r)
		case token != "" && !equal(credential(r), token):
			refusal{http.StatusUnauthorized, "send the token as 'Authorization: Bearer TOKEN'"}.ServeHTTP(w, r)
		case token == "" && !IsLoopback(r.Host): // a page whose name was made to resolve to this machine
			refusal{http.StatusForbidden, "with no token, the control API answers only to localhost or a loopback address"}.ServeHTTP(w, r)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, MaxRequest)
			next.ServeHTTP(w, r)
		}
	})
}

// IsLoopback reports whether a host, with or without a port, is localhost or a loopback address.
func IsLoopback(address string) bool {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	ip, _ := netip.ParseAddr(strings.Trim(address, "[]")) // a name is no loopback address
	return strings.EqualFold(address, "localhost") || ip.IsLoopback()
}

// refusal is an error with its status. Any other error of a handler is a 400.
type refusal struct {
	status  int
	Message string `json:"error"`
}

func (r refusal) Error() string { return r.Message }

func (r refusal) ServeHTTP(w http.ResponseWriter, _ *http.Request) { writeJSON(w, r.status, r) }

func answer[T any](status int, handle func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := handle(r)
		if err == nil {
			writeJSON(w, status, body)
			return
		}
		known, _ := errors.AsType[refusal](err)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			known.status, err = http.StatusRequestEntityTooLarge, fmt.Errorf("the body is past the limit of %d MiB", MaxRequest>>20)
		}
		refusal{cmp.Or(known.status, http.StatusBadRequest), err.Error()}.ServeHTTP(w, r)
	})
}

// read fills out from a request's JSON. An empty body leaves it as it is.
func read[T any](r *http.Request, out *T) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	return decode(body, out)
}

func decode[T any](body []byte, out *T) error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(out)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("the body: %w; see %s/openapi.yaml", err, ControlPrefix)
	}
	return nil
}

func (v *Vendor) putFaults(r *http.Request) (faults Faults, err error) {
	if err := read(r, &faults); err != nil {
		return faults, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.faults = faults
	return faults, nil
}

func (v *Vendor) patchAccess(r *http.Request) (Access, error) {
	access := v.api.Access()
	access.Allow = append([]netip.Prefix{}, access.Allow...) // decoding writes into it
	if err := read(r, &access); err != nil {
		return access, err
	}
	if access.Rate < 0 || access.Rate > MaxCount {
		return access, fmt.Errorf("rate is from 0, for no limit, to %d", MaxCount)
	}
	v.api.SetAccess(access)
	return v.api.Access(), nil
}

func (v *Vendor) postClock(r *http.Request) (statusView, error) {
	const furthest = 100 * 365 * 24 * time.Hour
	var request struct {
		Advance string `json:"advance"`
	}
	if err := read(r, &request); err != nil {
		return statusView{}, err
	}
	d, err := yamlfile.ParseDuration(request.Advance)
	if err != nil {
		return statusView{}, fmt.Errorf("advance: %w", err)
	}
	if d > furthest-time.Until(v.clock.Now()) {
		return statusView{}, errors.New("advance: the clock goes at most 100 years ahead")
	}
	v.clock.Advance(d)
	for _, e := range v.allEndpoints() {
		e.Health() // failures may now be old enough to disable it
		nudge(e.changed)
	}
	return v.getStatus(r)
}

type statusView struct {
	Provider   string        `json:"provider"`
	Now        time.Time     `json:"now"`
	Events     int64         `json:"events"`
	Deliveries totals        `json:"deliveries"`
	Dropped    droppedCounts `json:"dropped"`
	Faults     Faults        `json:"faults"`
}

func (v *Vendor) getStatus(*http.Request) (statusView, error) {
	log := v.view(func(*deliveryRecord) bool { return false })
	v.mu.Lock()
	defer v.mu.Unlock()
	return statusView{v.options.Profile.Name, v.clock.Now().UTC(), v.events, log.totals, log.Dropped, v.faults}, nil
}
