package discover

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// candidate is an effect that the rows suggest.
type candidate struct {
	link
	expect verdict.Expect
	// column is the amount, balance or state, or -1 where the rows are only counted.
	column  int
	on      []*simulator.EventKind
	records int
	// doubles is set where a plain duplicate added rows.
	doubles bool
	// rejected says why it is not an effect.
	rejected string
}

// infer returns what one table's rows suggest.
func (x *experiment) infer(ways []link) []*candidate {
	var found []*candidate
	claimed := map[*simulator.EventKind]bool{}
	for _, l := range ways {
		if c := x.inferRecords(l, claimed); c != nil {
			found = append(found, c)
		}
	}
	for _, infer := range []func(link, int) *candidate{x.inferBalance, x.inferState} {
		if c := firstColumn(ways, infer); c != nil {
			found = append(found, c)
		}
	}
	return found
}

var telling = regexp.MustCompile(`(?i)amount|balance|total|stat(e|us)`)

// firstColumn returns the first link and column that fit, preferring a column with a telling name.
func firstColumn(ways []link, infer func(link, int) *candidate) *candidate {
	for _, l := range ways {
		for _, named := range []bool{true, false} {
			for i, column := range l.table.Columns {
				if telling.MatchString(column.Name) != named || l.loose {
					continue
				}
				if c := infer(l, i); c != nil {
					return c
				}
			}
		}
	}
	return nil
}

// made returns the two events that show what a kind does: sent by itself, or else after its parents.
func (x *experiment) made(l link, kind *simulator.EventKind) (events [2]*simulator.Event, ok bool) {
	if events = x.lone[kind]; l.finds(events[:]...) {
		return events, true
	}
	for n, objects := range x.lives {
		events = [2]*simulator.Event{objects[0][n], objects[1][n]}
		if events[0].Kind == kind && n > 0 && l.finds(events[:]...) && !l.finds(x.lives[n-1][0][n-1]) {
			return events, true
		}
	}
	return events, false
}

func (x *experiment) inferRecords(l link, claimed map[*simulator.EventKind]bool) *candidate {
	c := &candidate{link: l, expect: verdict.ExpectOnce, column: -1}
	for _, kind := range x.kinds {
		if _, ok := x.made(l, kind); ok && !claimed[kind] && (kind != x.kinds[0] || x.keepsEach(l)) && (l.variable != "account" || kind == x.kinds[0] || !kind.Carries("object") || c.on != nil) {
			c.on = append(c.on, kind)
		}
	}
	if c.on == nil {
		return nil
	}
	for _, kind := range c.on {
		claimed[kind] = true
	}
	events, _ := x.made(l, c.on[0])
	c.doubles = len(l.rows(x.twice[c.on[0]])) > len(l.rows(events[0]))
	c.records = distinctRows(l, events)
	if amount := firstColumn([]link{l}, func(l link, i int) *candidate { return holdsAmount(l, events, i) }); amount != nil {
		c.column = amount.column
	}
	x.narrowToLastState(c)
	return c
}

// keepsEach reports whether a second money event of an account adds rows and leaves the first one's alone.
func (x *experiment) keepsEach(l link) bool {
	if !l.finds(x.lone[x.kinds[0]][0]) {
		return true // it needs its parents, so the pair says nothing
	}
	return l.finds(x.pair[:]...) && (l.variable != "account" || len(l.rows(x.pair[0])) > len(l.rows(x.lone[x.kinds[0]][0])))
}

// narrowToLastState keeps one state of the lifecycle in On, since a row that any state creates is
// one row, and a history may rightly skip a stale state. Money written for each state is kept.
func (x *experiment) narrowToLastState(c *candidate) {
	life := x.profile.Lifecycle()
	inLife := slices.DeleteFunc(slices.Clone(life), func(k *simulator.EventKind) bool { return !slices.Contains(c.on, k) })
	if len(inLife) > 1 && (c.column < 0 || len(c.rows(x.lives[len(life)-1][0][0])) <= c.records) {
		last := inLife[len(inLife)-1]
		c.on = slices.DeleteFunc(c.on, func(k *simulator.EventKind) bool { return k != last && slices.Contains(life, k) })
	}
	if c.column >= 0 {
		c.on = slices.DeleteFunc(c.on, func(k *simulator.EventKind) bool {
			events, _ := x.made(c.link, k)
			return holdsAmount(c.link, events, c.column) == nil
		})
	}
}

// distinctRows returns how many different rows an event makes, such as a debit and a credit.
// Rows that differ only in ids and times are one row made twice.
func distinctRows(l link, events [2]*simulator.Event) int {
	most := 1
	for i := range l.table.Columns {
		var values [2][]string
		for n, e := range events {
			for _, r := range l.rows(e) {
				value := verdict.Label(r[i], e)
				if amount, err := verdict.Sum(r[i : i+1]); err == nil && amount.IsNegative() {
					value = "-"
				} else if err == nil {
					value = "+"
				}
				values[n] = append(values[n], value)
			}
			values[n] = slices.Compact(slices.Sorted(slices.Values(values[n])))
		}
		if slices.Equal(values[0], values[1]) {
			most = max(most, len(values[0]))
		}
	}
	return most
}

var powerOfTen = regexp.MustCompile(`^-?(10*|0\.0*1)$`)

func holdsAmount(l link, events [2]*simulator.Event, column int) *candidate {
	var ratios []string
	for _, e := range events {
		for _, r := range l.rows(e) {
			value, err := verdict.Sum(r[column : column+1])
			if err != nil || e.Amount.IsZero() {
				return nil
			}
			ratios = append(ratios, value.Div(e.Amount).Abs().String())
		}
	}
	if ratios = slices.Compact(ratios); len(ratios) != 1 || !powerOfTen.MatchString(ratios[0]) {
		return nil
	}
	return &candidate{column: column}
}

// inferBalance looks for an account's one row, with a column that follows the sum of its amounts.
func (x *experiment) inferBalance(l link, column int) *candidate {
	lone, money := x.lone[x.kinds[0]], x.kinds[0]
	if l.variable != "account" || !money.Carries("amount") {
		return nil
	}
	values, sums := make([]decimal.Decimal, 3), []decimal.Decimal{lone[0].Amount, lone[1].Amount, x.pair[0].Amount.Add(x.pair[1].Amount)}
	for i, e := range []*simulator.Event{lone[0], lone[1], x.pair[0]} {
		text, ok := l.only(e, column)
		var err error
		if values[i], err = verdict.Sum([]string{text}); !ok || err != nil {
			return nil
		}
	}
	slope := values[1].Sub(values[0]).Div(sums[1].Sub(sums[0]))
	if !powerOfTen.MatchString(slope.String()) || !values[2].Sub(values[0]).Equal(slope.Mul(sums[2].Sub(sums[0]))) {
		return nil
	}
	c := &candidate{link: l, expect: verdict.ExpectBalance, column: column}
	for _, kind := range x.kinds {
		// Every kind had the same amount, so one that costs the same leaves the same balance.
		text, _ := l.only(x.lone[kind][0], column)
		if value, err := verdict.Sum([]string{text}); err == nil && value.Equal(values[0]) && kind.Carries("amount") {
			c.on = append(c.on, kind)
		}
	}
	return c
}

// inferState looks for a column that reads the same for two objects at each point of the
// lifecycle, and changes along it.
func (x *experiment) inferState(l link, column int) *candidate {
	life := x.profile.Lifecycle()
	if len(life) < 2 || l.variable == "event" || (l.variable == "account") != (x.profile.Roles.LifecycleOf == "account" || !life[0].Carries("object")) {
		return nil
	}
	var labels []string
	for n, objects := range x.lives {
		var read [2]string
		for i, events := range objects {
			rows := l.rows(events[n])
			if len(rows) > 1 {
				return nil
			}
			if read[i] = verdict.NoRow; len(rows) == 1 {
				read[i] = verdict.Label(rows[0][column], events[n])
			}
		}
		if read[0] != read[1] {
			return nil
		}
		labels = append(labels, read[0])
	}
	present := slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == verdict.NoRow })
	distinct := slices.Compact(slices.Clone(present))
	// A counter also changes along the lifecycle; a state is a word, an id, or a number so named.
	_, notNumber := verdict.Sum(distinct)
	isState := notNumber != nil || strings.Contains(strings.ToLower(l.table.Columns[column].Name), "stat")
	if !isState || (len(distinct) < 2 && !slices.Equal(distinct, []string{"{{object}}"})) || (len(distinct) < 2 && l.variable == "object") {
		return nil
	}
	return &candidate{link: l, expect: verdict.ExpectNewest, column: column}
}
