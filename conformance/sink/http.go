package sink

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/mux"
)

// Reply is what an HTTP sink answers. In Body, {{id}} stands for an id of the call's own.
type Reply struct {
	Status int
	Body   string
}

// NewHTTP returns a sink that takes any request. A GET or a HEAD changes nothing, so it is
// answered and not counted.
func NewHTTP(address string, reply Reply) *Sink {
	s := &Sink{address: address, byKey: map[string]*call{}}
	answer := func(w http.ResponseWriter, number int) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		fmt.Fprint(w, strings.ReplaceAll(cmp.Or(reply.Body, `{"id":"{{id}}","ok":true}`), "{{id}}", fmt.Sprint("sink_", number)))
	}
	router := mux.NewRouter().SkipClean(true)
	router.Methods(http.MethodGet, http.MethodHead).HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { answer(w, 0) })
	router.NewRoute().HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxCall))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if first, ok := s.take(httpCall(r, body)); ok {
			answer(w, first.number)
		} else {
			http.Error(w, `{"error":"dejahook failed this call on purpose"}`, http.StatusServiceUnavailable)
		}
	})
	s.server = &http.Server{Handler: router, ReadHeaderTimeout: 10 * time.Second}
	return s
}

func httpCall(r *http.Request, body []byte) *call {
	c := &call{method: r.Method, path: r.URL.Path, body: body, idempotencyKey: r.Header.Get("Idempotency-Key")}
	c.text = fmt.Sprintln(r.URL.Path, r.URL.Query(), r.Header, string(body))
	if strings.Contains(r.Header.Get("Content-Type"), "form-urlencoded") && !strings.HasPrefix(string(body), "{") {
		c.form, _ = url.ParseQuery(string(body)) // the fields that do parse are still searched
		c.text += fmt.Sprint(c.form)
	}
	return c
}

// Route selects calls by method and path. The zero Route selects all.
type Route struct{ route *mux.Route }

// ParseRoute reads a route such as "POST /charges" or "/orders/{id}/refunds".
func ParseRoute(text string) (Route, error) {
	parts := strings.Fields(text)
	if len(parts) == 0 {
		return Route{}, nil
	}
	route := mux.NewRouter().Path(parts[len(parts)-1])
	if len(parts) > 1 {
		route.Methods(parts[:len(parts)-1]...)
	}
	return Route{route}, route.GetError()
}

func (r Route) matches(request *http.Request) bool {
	return r.route == nil || r.route.Match(request, &mux.RouteMatch{})
}
