package server

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// PageSize is the default and the largest number of records on a page.
const PageSize = 100

// RetryAfter is what a 429 asks a caller to wait.
const RetryAfter = time.Second

// Pulls says how the list has been used.
type Pulls struct {
	// Requests counts all of them, and Ends those that got a last page.
	Requests, Ends int
	Last           time.Time
	// ThrottledAt is when the 429 that Throttle asked for was sent, and EarlyAt is the first
	// request that came before its Retry-After had passed.
	ThrottledAt, EarlyAt time.Time
}

type watch struct {
	Pulls
	throttleNext bool
	next         chan struct{}
}

// Pulls returns how the list has been used, and a channel that closes at its next request.
func (a *API) Pulls() (Pulls, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watch.next == nil {
		a.watch.next = make(chan struct{})
	}
	return a.watch.Pulls, a.watch.next
}

// Throttle answers the next request of the list with a 429, and all others until its Retry-After has passed.
func (a *API) Throttle() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watch.throttleNext, a.watch.ThrottledAt, a.watch.EarlyAt = true, time.Time{}, time.Time{}
}

// admit notes a request of the list, and reports whether it is within the rate.
func (a *API) admit(lastPage bool) bool {
	const tolerance = 50 * time.Millisecond // timers may fire a little early
	a.mu.Lock()
	defer a.mu.Unlock()
	w, now := &a.watch, time.Now()
	if w.Requests, w.Last = w.Requests+1, now; w.next != nil {
		close(w.next)
		w.next = nil
	}
	switch {
	case w.throttleNext:
		w.throttleNext, w.ThrottledAt = false, now
	case now.Sub(w.ThrottledAt) < RetryAfter-tolerance:
		w.EarlyAt = cmp.Or(w.EarlyAt, now)
	case a.limiter.AllowN(a.clock.Now(), 1):
		if lastPage {
			w.Ends++
		}
		return true
	}
	return false
}

func (a *API) list(w http.ResponseWriter, r *http.Request) {
	from, to, limit, err := parseRange(r.URL.Query())
	if err != nil {
		vendorError(w, http.StatusBadRequest, "INVALID_PARAMETER", err.Error())
		return
	}
	events, next := a.page(from, to, limit)
	if !a.admit(next == nil) {
		w.Header().Set("Retry-After", strconv.Itoa(int(RetryAfter.Seconds())))
		vendorError(w, http.StatusTooManyRequests, "RATE_LIMITED", "too many requests; use one sync worker for each key")
		return
	}
	page := struct {
		Data       []json.RawMessage `json:"data"`
		NextCursor *string           `json:"next_cursor"`
	}{Data: make([]json.RawMessage, len(events))}
	for i, e := range events {
		page.Data[i] = a.record(e)
	}
	if next != nil {
		page.NextCursor = new(base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %d", next.at, next.serial)))
	}
	writeJSON(w, http.StatusOK, page)
}

func parseRange(query url.Values) (from place, to time.Time, limit int, err error) {
	start, err := parseTime(query, "from", 0)
	if err != nil {
		return from, to, 0, err
	}
	if from = (place{at: math.MinInt64}); !start.IsZero() {
		from.at = start.UnixMicro()
	}
	if to, err = parseTime(query, "to", 24*time.Hour-time.Microsecond); err != nil {
		return from, to, 0, err
	}
	if limit, err = strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(PageSize))); err != nil || limit < 1 {
		return from, to, 0, errors.New("limit is a whole number from 1")
	}
	if cursor := query.Get("cursor"); cursor != "" {
		text, _ := base64.RawURLEncoding.DecodeString(cursor) // what is not base64 fails to scan
		if _, err := fmt.Sscanf(string(text), "%d %d", &from.at, &from.serial); err != nil {
			return from, to, 0, errors.New("cursor is not one that a page gave")
		}
	}
	return from, to, min(limit, PageSize), nil
}

// parseTime reads a time, or a date with intoDay added.
func parseTime(query url.Values, name string, intoDay time.Duration) (t time.Time, err error) {
	text := strings.ReplaceAll(query.Get(name), " ", "+") // an offset's plus is often left unescaped
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.Add(intoDay), nil
	}
	if t, err = time.Parse(time.RFC3339, text); err != nil && text != "" {
		return t, fmt.Errorf("%s is a date or an RFC 3339 time, such as 2027-01-02T09:00:00Z", name)
	}
	return t, nil
}
