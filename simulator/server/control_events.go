package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/mux"
	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/simulator"
)

type eventsRequest struct {
	Type  string `json:"type"`
	Count *int   `json:"count"`
	// Set holds strings or numbers, and Body is a string or any other JSON.
	Set  map[string]json.RawMessage `json:"set"`
	Body json.RawMessage            `json:"body"`
}

type eventView struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Object  string `json:"object"`
	Account string `json:"account"`
}

const mostEventsShown = 1000

type emitted struct {
	Count      int         `json:"count"`
	Events     []eventView `json:"events"`
	Deliveries tally       `json:"deliveries"`
}

func (out *emitted) add(r *http.Request, v *Vendor, e *simulator.Event) {
	v.emit(r.Context(), e, &out.Deliveries)
	if out.Count++; out.Count <= mostEventsShown {
		out.Events = append(out.Events, eventView{e.ID, e.Kind.Type, e.Object, e.Account})
	}
}

// isFullBody tells a vendor's body from a request for events. One that is mistyped, such as
// {"cuont": 3}, has too few keys to be a body, and so gets its error.
func isFullBody(text []byte) bool {
	parsed := gjson.ParseBytes(text)
	others, nested := 0, false
	parsed.ForEach(func(key, value gjson.Result) bool {
		if !slices.Contains([]string{"type", "count", "set", "body"}, key.Str) {
			others, nested = others+1, nested || value.Type == gjson.JSON
		}
		return true
	})
	return json.Valid(text) && (parsed.IsArray() || (parsed.IsObject() && (others > 1 || nested || parsed.Get("id").Exists())))
}

func rawText(raw json.RawMessage) string {
	if value := gjson.ParseBytes(raw); value.Type == gjson.String || value.Type == gjson.Null {
		return value.Str
	}
	return string(raw)
}

func (v *Vendor) postEvents(r *http.Request) (out emitted, err error) {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return out, err
	}
	order, count := simulator.Order{Type: r.URL.Query().Get("type"), Body: string(text)}, 1
	if !isFullBody(text) {
		request := eventsRequest{Count: &count}
		if err := decode(text, &request); err != nil {
			return out, err
		}
		order = simulator.Order{Type: cmp.Or(request.Type, order.Type), Body: rawText(request.Body), Set: simulator.Vars{}}
		for name, value := range request.Set {
			order.Set[name] = rawText(value)
		}
	}
	if count < 1 || count > MaxCount {
		return out, fmt.Errorf("count is from 1 to %d", MaxCount)
	}
	composer, err := v.options.Profile.Compose(order)
	for ; err == nil && out.Count < count; err = r.Context().Err() {
		out.add(r, v, composer.New(v.now()))
	}
	return out, err
}

func (v *Vendor) getDeliveries(r *http.Request) (logView, error) {
	query := r.URL.Query()
	fits := func(name, value string) bool { return !query.Has(name) || query.Get(name) == value }
	return v.view(func(d *deliveryRecord) bool {
		return fits("event", d.Event) && fits("object", d.Object) && fits("endpoint", d.Endpoint) && fits("status", string(d.Status))
	}), nil
}

// redeliver takes the id of a delivery or of its event.
func (v *Vendor) redeliver(r *http.Request) (deliveryRecord, error) {
	id := mux.Vars(r)["id"]
	found := v.view(func(d *deliveryRecord) bool { return d.ID == id || d.Event == id }).Deliveries
	if len(found) == 0 {
		return deliveryRecord{}, refusal{http.StatusNotFound, fmt.Sprintf("the log, which keeps the last %d deliveries, has none with that id", MaxDeliveries)}
	}
	e, err := v.endpoint(found[0].Endpoint)
	if err != nil {
		return deliveryRecord{}, err
	}
	var t tally
	record := e.enqueue(r.Context(), simulator.Message{Event: found[0].event}, 0, &t)
	if t.Queued == 0 {
		return deliveryRecord{}, refusal{http.StatusConflict, "nothing was sent: the endpoint is disabled, access has expired, or the queue is full"}
	}
	v.log.mu.Lock()
	defer v.log.mu.Unlock()
	return *record, nil
}

var errNoTransaction = refusal{http.StatusNotFound, "no such transaction; it may be void, or among those dropped"}

func (v *Vendor) void(r *http.Request) (eventView, error) {
	e := v.api.get(mux.Vars(r)["id"])
	if e == nil || !v.api.Void(e.Object) {
		return eventView{}, errNoTransaction
	}
	return eventView{e.ID, e.Kind.Type, e.Object, e.Account}, nil
}

func (v *Vendor) refund(r *http.Request) (out emitted, err error) {
	p, original := v.options.Profile, v.api.get(mux.Vars(r)["id"])
	if p.Roles.Refund == "" {
		return out, errors.New(p.Name + " has no refund event")
	}
	if original == nil || original.Kind.Name != p.Roles.Money {
		return out, errNoTransaction
	}
	var request struct {
		Amount json.RawMessage `json:"amount"`
	}
	if err := read(r, &request); err != nil {
		return out, err
	}
	amount := "-" + strings.TrimPrefix(cmp.Or(rawText(request.Amount), original.Amount.String()), "-")
	composer, err := p.Compose(simulator.Order{Type: p.Roles.Refund, Set: simulator.Vars{"amount": amount}})
	if err != nil {
		return out, err
	}
	refund := composer.New(v.now())
	refund.Parent = original
	refund.Share("account", original)
	out.add(r, v, refund)
	return out, nil
}
