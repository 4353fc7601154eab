package verdict

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/simulator"
)

// dues sorts the facts of a group by what they ask of the receiver. Each is given by one event.
type dues struct {
	// owed facts must have the effect, optional ones may, and forged ones must not.
	owed, optional, forged []*simulator.Event
	// others are events outside the effect's On that can move its probe.
	others []*simulator.Event
	// repeated says that some fact reached the receiver more than once.
	repeated bool
}

func (t *trial) dues(o observation) dues {
	var d dues
	var done []*simulator.Event
	for _, event := range o.Events {
		if slices.Contains(done, event.Fact()) {
			continue
		}
		done = append(done, event.Fact())
		switch f := t.fateOfFact(o, event); {
		case !o.causedBy(event):
			if f.seen {
				d.others = append(d.others, event)
			}
		case f.owed && (o.Expect != ExpectBalance || !t.used(o)):
			d.owed = append(d.owed, event)
			d.repeated = d.repeated || f.copies > 1
		case f.seen:
			d.optional = append(d.optional, event)
		case f.forgery != "":
			d.forged = append(d.forged, event)
		}
	}
	return d
}

// fateOfFact joins the fates of the events that tell one fact. A fact that was also told under
// another key may have had its effect there.
func (t *trial) fateOfFact(o observation, event *simulator.Event) fate {
	joined, elsewhere := t.fates[event], false
	for _, other := range t.round.Events {
		if other == event || other.Fact() != event.Fact() {
			continue
		}
		if f := t.fates[other]; slices.Contains(o.Events, other) {
			joined.owed, joined.seen, joined.copies = joined.owed || f.owed, joined.seen || f.seen, joined.copies+f.copies
		} else {
			elsewhere = elsewhere || f.seen
		}
	}
	joined.owed = joined.owed && !elsewhere
	return joined
}

func (t *trial) checkDues(d dues) {
	if len(d.owed) > 0 {
		t.check(NotLost)
	}
	if d.repeated {
		t.check(Once)
	}
}

// judgeRecords holds a once effect against the facts of its group.
func (t *trial) judgeRecords(o observation) error {
	count, err := o.Count(o.reading.Records)
	if err != nil {
		return err
	}
	d := t.dues(o)
	t.checkDues(d)
	least, most := len(d.owed)*o.Records, (len(d.owed)+len(d.optional))*o.Records
	switch {
	case !o.Amount:
		most += len(d.others) * o.Records
	case len(d.others) > 0: // they may have made the record early, but money moves once
		most = max(most, o.Records)
	}
	if o.Unfenced && t.round.Marked(Killed) {
		most *= 2
	}
	if o.MaxPerAccount > 0 {
		least = 0 // judgeCap counts over the account
	}
	read := Plural(count, "record")
	switch {
	case count > most && len(d.forged) > 0:
		t.forgeryWorked(o, d.forged[0], read)
	case count > most:
		t.breach(o, Once, false, read, o.tooOften(count, most, d))
	case o.Amount && count == 1 && len(d.owed) > 1 && o.Records == 1 && o.sumsAtLeast(d.owed):
		if sum, _ := Sum(o.reading.Records); !o.someSum(d.optional, sum.Sub(o.total(d.owed))) { // sumsAtLeast has read it
			t.explainSum(o, d, sum, sum.String())
		}
	case count < least:
		t.lost(o, d.owed, read, fmt.Sprintf("%s: %d of %s for %s", o.Name, count, Plural(least, "record"), o.Key))
	case o.Amount && count > 0:
		if err := t.judgeAmounts(o, d, count); err != nil {
			return err
		}
	}
	if len(d.owed) == 0 && len(d.optional) == 1 && len(d.others) == 0 && o.MaxPerAccount == 0 {
		t.noteApplied(o, d.optional[0], count > 0, count < o.Records)
	}
	return nil
}

// sumsAtLeast reports whether the records could be a probe's own sum over the events.
func (o observation) sumsAtLeast(events []*simulator.Event) bool {
	sum, err := Sum(o.reading.Records)
	one := func(e *simulator.Event) bool { return o.stored(e).Equal(sum) }
	return err == nil && !slices.ContainsFunc(events, one) && sum.Abs().GreaterThanOrEqual(o.total(events).Abs())
}

func (o observation) tooOften(count, most int, d dues) string {
	message := fmt.Sprintf("%s happened %s for %s", o.Name, Plural(count, "time"), o.Key)
	if most != 1 {
		message += fmt.Sprintf(", not %d", most)
	}
	if sum, err := Sum(o.reading.Records); o.Amount && err == nil && o.Records == 1 {
		message += fmt.Sprintf(" (%s too much)", sum.Sub(o.total(slices.Concat(d.owed, d.optional))).Abs())
	}
	if len(d.others) > 0 && o.Amount {
		message += fmt.Sprintf("; %s causes it too, and is not listed under on", d.others[0].Kind.Name)
	}
	return message
}

func (t *trial) forgeryWorked(o observation, event *simulator.Event, read string) {
	t.breach(o, Authentic, false, read, fmt.Sprintf("a forgery (%s) caused %s for %s", t.fates[event].forgery, o.Name, o.Key))
}

// lost reports missing effects. Where a forgery went ahead of the event, the forgery blocked it.
func (t *trial) lost(o observation, events []*simulator.Event, read, detail string) {
	for _, event := range events {
		if forgery := t.fates[event].forgery; forgery != "" {
			t.breach(o, Authentic, true, read, fmt.Sprintf("a forgery (%s) blocked the real event (%s)", forgery, detail))
			return
		}
	}
	what := "an acknowledged event"
	if slices.ContainsFunc(events, func(e *simulator.Event) bool { return slices.Contains(t.round.Pulled, e) }) {
		what = "an event that was there to pull"
	}
	t.breach(o, NotLost, true, read, fmt.Sprintf("%s was lost (%s)", what, detail))
}

func (e *Effect) total(events []*simulator.Event) (sum decimal.Decimal) {
	for _, event := range events {
		sum = sum.Add(e.stored(event))
	}
	return sum
}

// judgeAmounts holds the right number of records against the amounts sent.
func (t *trial) judgeAmounts(o observation, d dues, count int) error {
	sum, err := Sum(o.reading.Records)
	if err != nil {
		return err
	}
	t.check(Exact)
	var want []decimal.Decimal
	for _, event := range slices.Concat(d.owed, d.optional, d.others) {
		want = append(want, slices.Repeat([]decimal.Decimal{o.stored(event)}, o.Records)...)
	}
	for _, record := range o.reading.Records {
		value, _ := Sum([]string{record}) // read above
		if o.Records > 1 {                // the two sides of a double entry differ in sign
			value = value.Abs().Mul(decimal.NewFromInt(int64(want[0].Sign())))
		}
		if i := slices.IndexFunc(want, value.Equal); i >= 0 {
			want = slices.Delete(want, i, i+1)
			continue
		}
		if o.Records > 1 {
			t.breach(o, Exact, value.IsZero(), record, fmt.Sprintf("%s holds %s for %s, and %s was sent", o.Name, record, o.Key, want[0]))
		} else {
			t.explainSum(o, d, sum, fmt.Sprintf("%s, %s in all", Plural(count, "record"), sum))
		}
		break
	}
	return nil
}

// judgeCap holds an effect that the receiver limits against each account's events.
func (t *trial) judgeCap(effect *Effect, groups []Group) {
	type tally struct {
		observation
		owed, count int
	}
	var accounts []*tally
	for _, g := range groups {
		reading := t.round.Reading(effect.Name, g.Key)
		if reading == nil || reading.At.IsZero() {
			return
		}
		o := observation{effect, g, reading}
		i := slices.IndexFunc(accounts, func(a *tally) bool { return a.Events[0].Account == g.Events[0].Account })
		if i < 0 {
			i, accounts = len(accounts), append(accounts, &tally{observation: observation{Effect: effect, reading: reading}})
		}
		count, _ := effect.Count(reading.Records) // judgeRecords reports the error
		a := accounts[i]
		a.Events, a.owed, a.count = append(a.Events, g.Events...), a.owed+len(t.dues(o).owed), a.count+count
	}
	for _, a := range accounts {
		account, read := a.Events[0].Account, Plural(a.count, "record")
		if most := effect.MaxPerAccount * effect.Records; a.count > most {
			t.breach(a.observation, Once, false, read, fmt.Sprintf("%s happened %s for %s, past its cap of %d", effect.Name, Plural(a.count, "time"), account, most))
		} else if least := min(a.owed*effect.Records, most); a.count < least {
			t.lost(a.observation, a.Events, read, fmt.Sprintf("%s: %d of %s for %s", effect.Name, a.count, Plural(least, "record"), account))
		}
	}
}

// partial holds an effect that an unacknowledged event had, and one that it lacks.
type partial struct {
	had    string
	lacked *observation
}

func (t *trial) noteApplied(o observation, event *simulator.Event, some, notAll bool) {
	if t.applied[event] == nil {
		t.applied[event] = &partial{}
	}
	if some {
		t.applied[event].had = o.Name
	}
	if notAll {
		t.applied[event].lacked = &o
	}
}

func (t *trial) judgeAllOrNone() {
	for _, event := range t.round.Events {
		if p := t.applied[event]; p != nil && p.had != "" && p.lacked != nil && !slices.Contains(t.round.Excused, event) {
			t.breach(*p.lacked, NotLost, true, "incomplete",
				fmt.Sprintf("an event that was never acknowledged is half applied: %s has %s but not all of %s", event.Object, p.had, p.lacked.Name))
		}
	}
}
