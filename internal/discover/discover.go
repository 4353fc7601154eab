package discover

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// Effect is a probe, ready to be written into a config.
type Effect struct {
	Name, SQL string
	Expect    verdict.Expect
	// On is empty where the default holds.
	On      []string
	Amount  bool
	Records int
	// About says what was seen. If Rejected is set, it says why this is no effect.
	About    string
	Rejected bool
}

// Effects sends events to the receiver, and returns the effects that its database shows.
// It reads until no new row has come for settle.
func Effects(ctx context.Context, sender *simulator.Sender, db *database.DB, settle time.Duration) ([]Effect, error) {
	tables, err := markTables(ctx, db)
	if err != nil {
		return nil, err
	}
	x := newExperiment(sender.Profile())
	if err := x.send(ctx, sender); err != nil {
		return nil, err
	}
	if err := awaitRows(ctx, db, tables, x.ids(), settle); err != nil {
		return nil, err
	}
	tables = slices.DeleteFunc(tables, func(t *table) bool { return len(t.rows) == 0 })
	var found []*candidate
	for _, t := range tables {
		found = append(found, x.infer(links(db, t, tables))...)
	}
	x.reject(found)

	var effects []Effect
	for _, c := range found {
		effect := x.describe(db, c)
		for n, base := 2, effect.Name; slices.ContainsFunc(effects, func(e Effect) bool { return e.Name == effect.Name }); n++ {
			effect.Name = fmt.Sprint(base, "_", n)
		}
		if err := x.keepQuick(ctx, db, c, &effect); err != nil {
			return nil, fmt.Errorf("trying the probe for %s: %w", c.table.SQL, err)
		}
		effects = append(effects, effect)
	}
	return effects, nil
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

func (x *experiment) describe(db *database.DB, c *candidate) Effect {
	e := Effect{Name: c.table.Name, Expect: c.expect, Records: c.records, Amount: c.expect == verdict.ExpectOnce && c.column >= 0}
	selected := "count(*)"
	if c.column >= 0 {
		selected = db.Quote(c.table.Columns[c.column].Name)
	}
	e.SQL = fmt.Sprintf("select %s from %s where %s", selected, c.table.SQL, c.where)
	if len(c.on) > 1 || (len(c.on) == 1 && c.on[0] != x.kinds[0]) {
		for _, kind := range c.on {
			e.On = append(e.On, kind.Name)
		}
	}
	switch c.expect {
	case verdict.ExpectBalance:
		e.Name, e.About = e.Name+"_"+selected, "a column that moves by the amounts of an account's events"
	case verdict.ExpectNewest:
		e.Name, e.About = e.Name+"_"+selected, "a column that follows the lifecycle"
	default:
		if e.About = "a row for each event"; c.records > 1 {
			e.About = fmt.Sprintf("%d different rows for each event", c.records)
		}
		if e.Amount {
			e.About += ", with its amount"
		}
		if c.doubles {
			e.About += "; a duplicate added another, so remove this if the table is only a log"
		}
	}
	if e.Rejected = c.rejected != ""; e.Rejected {
		e.About = c.rejected
	}
	e.Name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(e.Name), "_"), "_")
	return e
}

// keepQuick tries a probe, and limits it to the newest rows where it has no index to use:
// a run reads each probe several hundred times.
func (x *experiment) keepQuick(ctx context.Context, db *database.DB, c *candidate, e *Effect) error {
	const slow, newestRows = 20 * time.Millisecond, 10_000
	if e.Rejected {
		return nil
	}
	event := x.lone[x.kinds[0]][0]
	if len(c.on) > 0 {
		event = x.lone[c.on[0]][0]
	}
	for range 2 { // the first reading can be slow for other reasons
		started := time.Now()
		if _, err := query(ctx, db, e.SQL, event.Vars()); err != nil || time.Since(started) < slow {
			return err
		}
	}
	mark, err := verdict.Sum([]string{c.table.mark})
	if serial := c.table.Serial; err == nil && mark.IntPart() > newestRows {
		e.SQL += fmt.Sprintf(" and %s > (select max(%s) from %s) - %d", serial, serial, c.table.SQL, newestRows)
		e.About += "; no index fits, so only the newest rows are searched"
	} else {
		e.About += "; the query is slow, and an index would speed up each run"
	}
	return nil
}
