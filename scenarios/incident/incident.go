package incident

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dejahook/dejahook/simulator"
)

// Limits on what is replayed. A longer log is still read, counted and searched.
const (
	MaxReplayed = 10_000
	maxKept     = 256 << 20
)

// DefaultOverlap is how long a delivery is taken to have run where the log does not say.
const DefaultOverlap = 100 * time.Millisecond

// Options says how to read a log.
type Options struct {
	Profile *simulator.Profile
	// Object, if set, keeps only the deliveries with that object, account or event id, and its refunds.
	Object  string
	Overlap time.Duration
	// KeepIDs sends the captured ids, where the default is fresh ones.
	KeepIDs bool
}

// Summary is what a log shows, before anything is sent.
type Summary struct {
	Deliveries, Events, Duplicates, Overlaps, OutOfOrder int
	// Refused counts the entries answered 401 or 403. They are left out, since they may be forgeries.
	Refused int
	// Suspects names the first few objects that had a duplicate.
	Suspects []string
}

func (s Summary) String() string {
	text := fmt.Sprintf("The log holds %d deliveries of %d events. Duplicates: %d. Overlaps: %d. Out of order: %d.",
		s.Deliveries, s.Events, s.Duplicates, s.Overlaps, s.OutOfOrder)
	if len(s.Suspects) > 0 {
		text += " Duplicated first: " + strings.Join(s.Suspects, ", ") + "."
	}
	if s.Refused > 0 {
		text += fmt.Sprintf(" Left out as possible forgeries, since they were answered 401 or 403: %d.", s.Refused)
	}
	return text
}

// Incident is a log that has been read.
type Incident struct {
	Summary
	options    Options
	reader     *simulator.Reader
	deliveries []delivery
	tooLarge   bool
}

type delivery struct {
	start, end time.Time
	events     []simulator.Captured
}

// trace is an event's delivery in a few bytes, so that a million can be sorted and counted.
type trace struct {
	start, end, happened   int64
	event, object, account uint64
}

// key tells one event from another, also where the vendor sends no id.
func key(c simulator.Captured) string {
	return cmp.Or(c.ID, c.Type+" "+c.Object+" "+c.State)
}

func (in *Incident) rank(c simulator.Captured) int {
	return slices.Index(in.options.Profile.Lifecycle(), c.Kind)
}

// Read goes through a log once.
func Read(entries iter.Seq2[Entry, error], o Options) (*Incident, error) {
	in := &Incident{options: o, reader: o.Profile.NewReader()}
	var traces []trace
	seed, kept := maphash.MakeSeed(), 0
	seen := map[uint64]bool{}
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		if entry.Status == http.StatusUnauthorized || entry.Status == http.StatusForbidden {
			in.Refused++
			continue
		}
		events, err := in.reader.Read(entry.Header, entry.Body)
		if err != nil {
			return nil, &LineError{entry.Line, err}
		}
		events = slices.DeleteFunc(events, func(c simulator.Captured) bool {
			return o.Object != "" && !slices.Contains([]string{c.Object, c.Account, c.ID, c.Parent}, o.Object)
		})
		if len(events) == 0 {
			continue
		}
		d := delivery{entry.Time, entry.Time.Add(cmp.Or(entry.Took, o.Overlap, DefaultOverlap)), events}
		for _, c := range events {
			t := trace{d.start.UnixNano(), d.end.UnixNano(), int64(in.rank(c)), maphash.String(seed, key(c)), maphash.String(seed, c.Object), maphash.String(seed, subject(c))}
			if !c.Time.IsZero() {
				t.happened += c.Time.UnixNano()
			}
			if o.Profile.Roles.LifecycleOf == "account" {
				t.object = t.account
			}
			if seen[t.event] && len(in.Suspects) < 3 && !slices.Contains(in.Suspects, c.Object) {
				in.Suspects = append(in.Suspects, strings.Clone(c.Object))
			}
			traces, seen[t.event] = append(traces, t), true
		}
		in.Deliveries++
		if kept += len(entry.Body); in.Deliveries > MaxReplayed || kept > maxKept {
			in.deliveries, in.tooLarge = nil, true
		} else {
			in.deliveries = append(in.deliveries, d)
		}
	}
	in.Events, in.Duplicates = len(seen), len(traces)-len(seen)
	in.count(traces)
	slices.SortStableFunc(in.deliveries, func(a, b delivery) int { return a.start.Compare(b.start) })
	return in, nil
}

// subject is what a delivery can race on: its account, or else its object.
func subject(c simulator.Captured) string { return cmp.Or(c.Account, c.Object, key(c)) }

func (in *Incident) count(traces []trace) {
	slices.SortStableFunc(traces, func(a, b trace) int { return cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.start, b.start)) })
	var busyUntil int64
	var newest map[uint64]int64
	for i, t := range traces {
		if i == 0 || traces[i-1].account != t.account {
			busyUntil, newest = 0, map[uint64]int64{}
		}
		if t.start < busyUntil {
			in.Overlaps++
		}
		if latest, known := newest[t.object]; known && t.happened < latest {
			in.OutOfOrder++
		} else {
			newest[t.object] = t.happened
		}
		busyUntil = max(busyUntil, t.end)
	}
}
