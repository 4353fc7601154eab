package verdict

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/simulator"
)

// Expect is how an effect follows from events.
type Expect string

// The expectations.
const (
	ExpectOnce    Expect = "once"    // records for each event
	ExpectNewest  Expect = "newest"  // the state of the newest event
	ExpectBalance Expect = "balance" // the signed sum of the amounts
)

// Effect is something that the receiver does: what the user said of it, and what calibration taught.
type Effect struct {
	Name   string
	Expect Expect
	// On lists the events that cause it.
	On []*simulator.EventKind
	// Records is how many records one event makes.
	Records int
	// Amount says that each record is the event's amount.
	Amount bool
	// MaxPerAccount, if set, is how many events of one account have the effect at most.
	MaxPerAccount int
	// Unfenced marks an effect that nothing can undo or deduplicate, such as mail: a crash between
	// doing it and noting it must repeat it or lose it.
	Unfenced bool

	Taught
}

// Taught is what calibration learned about an effect.
type Taught struct {
	// Key lists the variables that the probe's answer depends on.
	Key []string
	// Blank is the probe's answer for a key that nothing was sent for.
	Blank []string
	// Counts says that the probe answers with a count, not with records.
	Counts bool
	// Also lists events outside On that were seen to move the probe.
	Also []*simulator.EventKind
	// Factor turns an event's amount into the receiver's unit and sign, by the event's type.
	Factor map[string]decimal.Decimal
	// Opening is the balance of an account that the receiver has yet to create.
	Opening decimal.Decimal
	// Labels holds what the receiver calls the state after each event. See Label.
	Labels map[*simulator.EventKind][]string
}

// Group is the events of one round that share an answer of a probe.
type Group struct {
	Key    string
	Events []*simulator.Event
}

// KeyOf returns the values of the variables that the probe depends on.
func (e *Effect) KeyOf(event *simulator.Event) string {
	values := make([]string, len(e.Key))
	for i, name := range e.Key {
		values[i] = event.Var(name)
	}
	return strings.Join(values, " ")
}

// Groups returns what has to be read for a round: one group for each key that an event of On has.
func (e *Effect) Groups(r *Round) []Group {
	if r.Solo {
		return nil
	}
	var groups []Group
	index := map[string]int{}
	for _, event := range r.Events {
		if !e.causedBy(event) && !slices.Contains(e.Also, event.Kind) {
			continue
		}
		key := e.KeyOf(event)
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, Group{Key: key})
		}
		groups[index[key]].Events = append(groups[index[key]].Events, event)
	}
	return slices.DeleteFunc(groups, func(g Group) bool {
		// A receiver may delete, flag or reverse what a void had caused.
		return !slices.ContainsFunc(g.Events, e.causedBy) || slices.ContainsFunc(g.Events, r.voided)
	})
}

func (e *Effect) causedBy(event *simulator.Event) bool { return slices.Contains(e.On, event.Kind) }

// Count returns how many records an answer stands for.
func (e *Effect) Count(records []string) (int, error) {
	if e.Amount && slices.Equal(records, e.Blank) {
		return 0, nil
	}
	if !e.Counts {
		return len(records), nil
	}
	total := 0
	for _, record := range records {
		n, err := strconv.Atoi(record)
		if err != nil {
			return 0, fmt.Errorf("it gave a count during calibration, and now %q", record)
		}
		total += n
	}
	return total, nil
}

// The exponent is bounded, since 1e999999999 would take a decimal gigabytes to compare.
var number = regexp.MustCompile(`^[-+]?(\d{1,60}\.?\d{0,60}|\.\d{1,60})([eE][-+]?\d{1,2})?$`)

// Sum adds up records that are amounts.
func Sum(records []string) (decimal.Decimal, error) {
	var sum decimal.Decimal
	for _, record := range records {
		value, err := decimal.NewFromString(record)
		if !number.MatchString(record) || err != nil {
			return decimal.Zero, fmt.Errorf("it gave %q, which is not a number; have it give the amount alone", record)
		}
		sum = sum.Add(value)
	}
	return sum, nil
}

// stored returns an event's amount as the receiver should hold it.
func (e *Effect) stored(event *simulator.Event) decimal.Decimal {
	return event.Amount.Mul(e.Factor[event.Kind.Type])
}

// NoRow is the state of a probe that gives no record.
const NoRow = "no row"

// State returns the state that an answer stands for.
func State(records []string) string {
	if len(records) == 0 {
		return NoRow
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(records))), ", ")
}

// Label returns a state with the event's own ids replaced by their names, so that what was read
// for one event predicts the reading for another.
func Label(state string, event *simulator.Event) string {
	return strings.NewReplacer(event.Object, "{{object}}", event.ID, "{{event}}", event.Account, "{{account}}").Replace(state)
}

// states returns what the probe may read when event is the newest.
func (e *Effect) states(event *simulator.Event) []string {
	if event.OffScript() {
		return nil
	}
	fill := strings.NewReplacer("{{object}}", event.Object, "{{event}}", event.ID, "{{account}}", event.Account)
	states := slices.Clone(e.Labels[event.Kind])
	for i := range states {
		states[i] = fill.Replace(states[i])
	}
	return states
}
