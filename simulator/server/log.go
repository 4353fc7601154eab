package server

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dejahook/dejahook/simulator"
)

// Limits on the log. The oldest entries are dropped, and counted.
const (
	MaxDeliveries = 10_000
	maxNotices    = 1000
	maxAnswer     = 200
)

type status string

const (
	pending   status = "pending"
	delivered status = "delivered"
	failed    status = "failed"
	notSent   status = "not-sent"
	dropped   status = "dropped"
)

type deliveryRecord struct {
	ID       string `json:"id"`
	Endpoint string `json:"endpoint"`
	// Event is the event's id at this endpoint.
	Event    string          `json:"event"`
	Type     string          `json:"type"`
	Object   string          `json:"object"`
	Status   status          `json:"status"`
	Attempts []attemptRecord `json:"attempts"`

	number int64
	event  *simulator.Event
}

type attemptRecord struct {
	Number  int               `json:"number"`
	At      time.Time         `json:"at"`
	MS      int64             `json:"ms"`
	Outcome simulator.Outcome `json:"outcome"`
	Status  int               `json:"status,omitempty"`
	Answer  string            `json:"answer,omitempty"`
	Error   string            `json:"error,omitempty"`
}

type notice struct {
	Endpoint string    `json:"endpoint"`
	At       time.Time `json:"at"`
	Reason   string    `json:"reason"`
}

func (v *Vendor) describe(a simulator.Attempt) attemptRecord {
	short := func(text string) string {
		if v.options.Redact != nil {
			text = v.options.Redact(text)
		}
		return strings.Clone(text[:min(len(text), maxAnswer)])
	}
	record := attemptRecord{Number: a.Number, At: a.Start.UTC(), MS: a.Took.Milliseconds(), Outcome: a.Outcome, Status: a.Status, Answer: short(string(a.Answer))}
	if a.Err != nil {
		record.Error = short(a.Err.Error())
	}
	return record
}

// totals counts over the vendor's whole life.
type totals struct {
	Pending   int64 `json:"pending"`
	Delivered int64 `json:"delivered"`
	Failed    int64 `json:"failed"`
	NotSent   int64 `json:"not_sent"`
	Dropped   int64 `json:"dropped"`
}

func (t *totals) of(s status) *int64 {
	switch s {
	case pending:
		return &t.Pending
	case delivered:
		return &t.Delivered
	case failed:
		return &t.Failed
	case notSent:
		return &t.NotSent
	}
	return &t.Dropped
}

type deliveryLog struct {
	mu      sync.Mutex
	records []*deliveryRecord
	bytes   int
	notices []notice
	totals  totals
	// forgotten and forgottenNotices count what has been dropped from the front.
	forgotten, forgottenNotices int64
}

func (l *deliveryLog) begin(endpoint string, e *simulator.Event, s status) *deliveryRecord {
	l.mu.Lock()
	defer l.mu.Unlock()
	number := l.forgotten + int64(len(l.records)) + 1
	r := &deliveryRecord{
		ID: fmt.Sprint("dlv_", number), Endpoint: endpoint, Event: e.ID, Type: e.Kind.Type, Object: e.Object,
		Status: s, Attempts: []attemptRecord{}, number: number, event: e,
	}
	*l.totals.of(s)++
	l.records, l.bytes = append(l.records, r), l.bytes+size(e)
	for len(l.records) > MaxDeliveries || l.bytes > maxBytes {
		l.bytes -= size(l.records[0].event)
		l.records[0], l.records, l.forgotten = nil, l.records[1:], l.forgotten+1
	}
	return r
}

func (l *deliveryLog) attempted(r *deliveryRecord, a attemptRecord) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r.Attempts = append(r.Attempts, a)
}

func (l *deliveryLog) end(r *deliveryRecord, s status) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r.Status = s
	l.totals.Pending--
	*l.totals.of(s)++
}

func (l *deliveryLog) notice(n notice) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.notices = append(l.notices, n); len(l.notices) > maxNotices {
		l.notices, l.forgottenNotices = l.notices[1:], l.forgottenNotices+1
	}
}

// logView is a copy of part of the log.
type logView struct {
	Deliveries []deliveryRecord `json:"deliveries"`
	Notices    []notice         `json:"notices"`
	Dropped    droppedCounts    `json:"dropped"`

	totals totals
}

// droppedCounts says what memory's limits have cost.
type droppedCounts struct {
	LogEntries int64 `json:"log_entries"`
	Notices    int64 `json:"notices"`
	// Deliveries were never made, as their endpoint's queue was full.
	Deliveries int64 `json:"deliveries"`
	// Objects are gone from the vendor's API.
	Objects int64 `json:"objects"`
}

func (v *Vendor) view(keep func(*deliveryRecord) bool) logView {
	objects := v.api.droppedObjects()
	l := &v.log
	l.mu.Lock()
	defer l.mu.Unlock()
	view := logView{
		Deliveries: []deliveryRecord{}, Notices: append([]notice{}, l.notices...), totals: l.totals,
		Dropped: droppedCounts{LogEntries: l.forgotten, Notices: l.forgottenNotices, Deliveries: l.totals.Dropped, Objects: objects},
	}
	for _, r := range l.records {
		if keep(r) {
			copied := *r
			copied.Attempts = slices.Clone(r.Attempts)
			view.Deliveries = append(view.Deliveries, copied)
		}
	}
	return view
}
