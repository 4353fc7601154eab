package server

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/mux"
	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"github.com/dejahook/dejahook/simulator"
)

// Access is the terms on which the API can be used.
type Access struct {
	// ExpiresAt ends the API's answers and the webhooks.
	ExpiresAt time.Time `json:"expires_at"`
	// Allow, if not empty, lists the only networks that may call.
	Allow []netip.Prefix `json:"allow"`
	// Rate is the requests a second that the list takes, with bursts of twice as many. 0 is no limit.
	Rate int `json:"rate"`
}

// API is what a receiver can ask the vendor: a list of transactions, each object's present state,
// and the files that events link to. It is an http.Handler.
type API struct {
	books
	http.Handler
	clock *simulator.Clock
	// key is the one API key that is taken. If it is empty, any is.
	key     string
	linkKey []byte

	mu      sync.Mutex
	base    string
	access  Access
	limiter *rate.Limiter
	watch   watch
}

// NewAPI returns a vendor's API with no objects yet, and no limit on its rate.
func NewAPI(p *simulator.Profile, clock *simulator.Clock, key string) *API {
	a := &API{books: books{profile: p, byObject: map[string]*entry{}}, clock: clock, key: key, linkKey: []byte(rand.Text())}
	a.SetAccess(Access{ExpiresAt: clock.Now().UTC().AddDate(1, 0, 0).Truncate(time.Second)})
	router := mux.NewRouter()
	router.NotFoundHandler = http.HandlerFunc(a.notFound)
	router.Methods(http.MethodGet).Path("/files/{id}").HandlerFunc(a.file)
	if p.API.List != "" {
		router.Methods(http.MethodGet).Path(p.API.List).Handler(a.authorized(a.list))
	}
	for _, route := range p.API.Routes {
		router.Methods(http.MethodGet).Path(route.Key).Handler(a.authorized(func(w http.ResponseWriter, r *http.Request) {
			if e := a.get(mux.Vars(r)["id"]); e != nil && slices.Contains(route.Value, e.Kind.Name) {
				writeJSON(w, http.StatusOK, a.record(e))
			} else {
				a.notFound(w, r)
			}
		}))
	}
	a.Handler = router
	return a
}

// SetBase says at which URL the API is served, for the links in events.
func (a *API) SetBase(base string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.base = base
}

// Base returns what SetBase was given.
func (a *API) Base() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.base
}

// Access returns the present terms.
func (a *API) Access() Access {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.access
}

// SetAccess changes the terms.
func (a *API) SetAccess(access Access) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.access, a.limiter = access, rate.NewLimiter(rate.Inf, 0)
	if a.access.Allow = append([]netip.Prefix{}, access.Allow...); access.Rate > 0 {
		a.limiter = rate.NewLimiter(rate.Limit(access.Rate), 2*access.Rate)
	}
}

// expired reports whether access has ended. Only a vendor with a pull API has such a date.
func (a *API) expired() bool {
	return a.profile.API.List != "" && a.clock.Now().After(a.Access().ExpiresAt)
}

// Add enters an event that has happened. Call it before the event is first sent.
func (a *API) Add(e *simulator.Event) {
	if e.Link == nil {
		e.Link = a.webhookLink
	}
	if a.profile.API.List != "" || len(a.profile.API.Routes) > 0 || a.profile.Roles.Refund != "" {
		a.add(e)
	}
}

// Void makes an object vanish from the API, with no event. It reports whether the object is known.
func (a *API) Void(object string) bool { return a.void(object) }

// record returns an object as its event's body has it.
func (a *API) record(e *simulator.Event) json.RawMessage {
	pulled := e.Clone()
	pulled.Shape, pulled.Link = "", func(e *simulator.Event) string { return a.link(e, a.profile.API.PulledLinkLife.Std()) }
	return json.RawMessage(cmp.Or(gjson.GetBytes(pulled.Body(), cmp.Or(a.profile.API.Record, "@this")).Raw, "null"))
}

func (a *API) webhookLink(e *simulator.Event) string { return a.link(e, a.profile.API.LinkLife.Std()) }

func (a *API) link(e *simulator.Event, life time.Duration) string {
	expires := strconv.FormatInt(a.clock.Now().Add(life).UnixMicro(), 10)
	return fmt.Sprintf("%s/files/%s?expires=%s&signature=%s", a.Base(), url.PathEscape(e.Object), expires, a.signLink(e.Object, expires))
}

func (a *API) signLink(object, expires string) string {
	mac := hmac.New(sha256.New, a.linkKey)
	mac.Write([]byte(expires + " " + object))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (a *API) file(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	expires, _ := strconv.ParseInt(query.Get("expires"), 10, 64) // the signature covers it
	switch {
	case !equal(query.Get("signature"), a.signLink(mux.Vars(r)["id"], query.Get("expires"))):
		vendorError(w, http.StatusForbidden, "INVALID_SIGNATURE", "the link is not one that was issued")
	case a.clock.Now().UnixMicro() > expires:
		vendorError(w, http.StatusForbidden, "URL_EXPIRED", "the link has expired; fetch the transaction for a new one")
	default:
		w.Header().Set("Content-Type", "image/png")
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 1, 1))) // only the caller can have gone
	}
}

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// credential returns a request's bearer token, or the user name of its basic authentication.
func credential(r *http.Request) string {
	if user, _, ok := r.BasicAuth(); ok {
		return user
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

func (a *API) authorized(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		access, key := a.Access(), credential(r)
		caller, _ := netip.ParseAddrPort(r.RemoteAddr) // one that does not parse is on no list
		if a.profile.API.List != "" {
			w.Header().Set("X-Access-Expires-At", access.ExpiresAt.Format(time.RFC3339))
		}
		switch {
		case key == "" || (a.key != "" && !equal(key, a.key)):
			vendorError(w, http.StatusUnauthorized, "UNAUTHORIZED", "send the API key as 'Authorization: Bearer KEY'")
		case len(access.Allow) > 0 && !slices.ContainsFunc(access.Allow, func(p netip.Prefix) bool { return p.Contains(caller.Addr().Unmap()) }):
			vendorError(w, http.StatusForbidden, "IP_NOT_ALLOWED", "this address is not on the key's allow list")
		case a.expired():
			vendorError(w, http.StatusForbidden, "NO_ACTIVE_CHARGING_PROFILE", "access has expired")
		default:
			next(w, r)
		}
	})
}

func (a *API) notFound(w http.ResponseWriter, _ *http.Request) {
	if body := a.profile.API.NotFound; json.Valid([]byte(body)) {
		writeJSON(w, http.StatusNotFound, json.RawMessage(body))
	} else {
		vendorError(w, http.StatusNotFound, "NOT_FOUND", "there is nothing at this path")
	}
}

func vendorError(w http.ResponseWriter, status int, code, message string) {
	writeJSON(w, status, struct {
		Code      string `json:"code"`
		Message   string `json:"message"`
		RequestID string `json:"request_id"`
	}{code, message, "req_" + strings.ToLower(rand.Text())})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // only the caller can have gone
}
