package verdict

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/simulator"
)

// judgeBalance holds the move of a balance against the signed sum over distinct facts.
func (t *trial) judgeBalance(o observation) error {
	from, err := o.Balance(o.before())
	if err != nil {
		return err
	}
	to, err := o.Balance(o.reading.Records)
	if err != nil {
		return err
	}
	d, moved := t.dues(o), to.Sub(from)
	t.checkDues(d)
	if len(d.owed) > 0 {
		t.check(Exact)
	}
	if len(d.owed) == 0 && len(d.optional) == 1 {
		t.noteApplied(o, d.optional[0], !moved.IsZero(), moved.IsZero())
	}
	if len(d.owed)+len(d.optional) == 0 && len(d.others) > 0 {
		return nil // only events outside On arrived, and nothing says what they cost
	}
	if !o.someSum(d.optional, moved.Sub(o.total(d.owed))) {
		t.explainSum(o, d, moved, fmt.Sprintf("%s, from %s", to, from))
	}
	return nil
}

func (o observation) before() []string {
	if o.reading.HasBefore {
		return o.reading.Before
	}
	return o.Blank
}

// stake returns how far an amount or a balance is off, in the unit of the body.
func (t *trial) stake(o observation) decimal.Decimal {
	factor := o.Factor[o.Events[0].Kind.Type]
	from, _ := o.Balance(o.before()) // what is not a number has its own error
	to, _ := o.Balance(o.reading.Records)
	if factor.IsZero() || o.Records > 1 || o.MaxPerAccount > 0 {
		return decimal.Zero
	}
	return to.Sub(from).Sub(o.total(t.dues(o).owed)).Div(factor).Abs()
}

// Balance returns the balance that an answer stands for.
func (e *Effect) Balance(records []string) (decimal.Decimal, error) {
	if len(records) == 0 {
		return e.Opening, nil
	}
	return Sum(records)
}

// someSum reports whether some of the events, or none, add up to target.
func (e *Effect) someSum(events []*simulator.Event, target decimal.Decimal) bool {
	const maxSums = 1 << 14
	sums := map[string]decimal.Decimal{"0": decimal.Zero}
	for _, event := range events {
		next := make(map[string]decimal.Decimal, 2*len(sums))
		for text, sum := range sums {
			with := sum.Add(e.stored(event))
			next[text], next[with.String()] = sum, with
		}
		if sums = next; len(sums) > maxSums {
			return target.Abs().LessThanOrEqual(e.total(events).Abs()) // so many sums leave few gaps
		}
	}
	_, found := sums[target.String()]
	return found
}

// explainSum names the rule that a wrong sum breaks, by finding the events that account for it.
func (t *trial) explainSum(o observation, d dues, got decimal.Decimal, read string) {
	want := o.total(d.owed)
	if len(d.owed) == 0 {
		want = o.total(d.optional)
	}
	off, all := got.Sub(want), slices.Concat(d.owed, d.optional)
	detail := fmt.Sprintf("%s moved by %s for %s, not by %s", o.Name, got, o.Key, want)
	doubled := slices.ContainsFunc(all, func(event *simulator.Event) bool {
		amount := o.stored(event)
		most := decimal.NewFromInt(int64(max(t.fateOfFact(o, event).copies, 2) + len(d.others)))
		return off.Sign() == amount.Sign() && !amount.IsZero() && off.Mod(amount).IsZero() && off.Div(amount).LessThanOrEqual(most)
	})
	// Events that no sum explains were lost or doubled only if the error is as large as one of them.
	unexplained := len(all) < 2 || slices.ContainsFunc(all, func(e *simulator.Event) bool { return !e.Amount.IsInteger() }) ||
		!slices.ContainsFunc(all, func(e *simulator.Event) bool { return o.stored(e).Abs().LessThanOrEqual(off.Abs()) })
	lost := !off.IsZero() && o.someSum(d.owed, off.Neg())
	switch {
	case len(d.forged) > 0 && !lost:
		t.forgeryWorked(o, d.forged[0], read)
	case doubled && (d.repeated || !lost), !lost && !unexplained && o.Expect == ExpectBalance && got.Abs().GreaterThan(want.Abs()):
		t.breach(o, Once, false, read, fmt.Sprintf("%s (%s too much)", detail, off.Abs()))
	case lost && (o.Expect == ExpectBalance || got.IsZero()), !unexplained && o.Expect == ExpectBalance:
		t.lost(o, d.owed, read, detail)
	case o.Expect == ExpectBalance:
		t.breach(o, Exact, false, read, detail)
	default:
		t.breach(o, Exact, got.IsZero(), read, fmt.Sprintf("%s holds %s for %s, not %s", o.Name, got, o.Key, want))
	}
}
