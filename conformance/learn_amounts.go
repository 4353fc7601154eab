package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// learnOpening finds the balance that the receiver gives an account which it creates on the first
// event. Two accounts with different amounts tell the opening balance from the amount's unit.
func (l *lesson) learnOpening() error {
	var created []*sample
	for _, s := range l.samples {
		value, err := verdict.Sum(s.after[l.index])
		switch {
		case err != nil:
			return err
		case len(s.before[l.index]) > 0 || len(s.after[l.index]) == 0:
		case slices.Contains(l.On, s.event.Kind):
			created = append(created, s)
		default:
			l.Opening = value
		}
	}
	for _, b := range created {
		if a := created[0]; b.event.Kind == a.event.Kind && !b.event.Amount.Equal(a.event.Amount) {
			first, _ := verdict.Sum(a.after[l.index]) // read above
			second, _ := verdict.Sum(b.after[l.index])
			slope := second.Sub(first).Div(b.event.Amount.Sub(a.event.Amount))
			l.Opening = first.Sub(slope.Mul(a.event.Amount))
			break
		}
	}
	if !l.Opening.IsZero() {
		l.tell(fmt.Sprintf("a new account opens at %s", l.Opening))
	}
	return nil
}

func (l *lesson) balanceMove(s *sample) decimal.Decimal {
	before, _ := l.Balance(s.before[l.index]) // learnOpening has read them
	after, _ := l.Balance(s.after[l.index])
	return after.Sub(before)
}

// learnFactors finds, for each type, the sign and the power of ten between the amount sent and the
// amount stored. What is off by anything else is left for the judge to find.
func (l *lesson) learnFactors(p *simulator.Profile) error {
	l.Factor = map[string]decimal.Decimal{}
	money := p.Kind(p.Roles.Money)
	for _, kind := range union(l.On, l.Also...) {
		moves := l.movers(kind)
		if _, known := l.Factor[kind.Type]; known || len(moves) == 0 || moves[0].event.Amount.IsZero() {
			continue
		}
		stored, err := l.storedFor(moves[0])
		if err != nil {
			return err
		}
		ratio := stored.Div(moves[0].event.Amount)
		factor := decimal.NewFromInt(1)
		switch {
		case !l.config.Scale.IsZero():
			factor = l.config.Scale.Abs()
		case !ratio.IsZero():
			factor = decimal.New(1, int32(math.Floor(math.Log10(2*ratio.Abs().InexactFloat64()))))
		}
		if ratio.IsNegative() || l.config.Scale.IsNegative() {
			factor = factor.Neg()
		}
		l.Factor[kind.Type] = factor
		if l.Records > 1 {
			factor = factor.Abs()
		}
		l.tell(fmt.Sprintf("1 in the amount of %s is %s here", kind.Type, factor))
	}
	// A balance has one unit, and a refund must move it the other way.
	if refund := p.Kind(p.Roles.Refund); l.Expect == verdict.ExpectBalance && refund != nil && slices.Contains(l.On, money) {
		l.Factor[refund.Type] = l.Factor[money.Type]
	}
	return nil
}

func (l *lesson) storedFor(s *sample) (decimal.Decimal, error) {
	if l.Expect == verdict.ExpectBalance {
		return l.balanceMove(s), nil
	}
	records := slices.DeleteFunc(slices.Clone(s.after[l.index]), func(record string) bool { return slices.Contains(s.before[l.index], record) })
	return verdict.Sum(records[:min(len(records), 1)])
}
