package discover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/simulator"
)

// link is a way to find a table's rows for an event.
type link struct {
	table *table
	// variable is the id that the rows are found by: object, event or account.
	variable string
	where    string
	// loose is set where the id is only part of a column's text.
	loose bool
	rows  func(*simulator.Event) []row
}

// links returns the ways to reach t's rows, best first: by a column that is an id, through another
// table that t refers to, and by a column that contains an id.
func links(db *database.DB, t *table, all []*table) []link {
	var found []link
	for _, variable := range []string{"object", "event", "account"} {
		found = append(found, directLinks(db, t, variable)...)
		for _, parent := range all {
			found = append(found, joinedLinks(db, t, parent, variable)...)
		}
	}
	for _, variable := range []string{"object", "event"} {
		for i, column := range t.Columns {
			where := fmt.Sprintf("%s like '%%' || :%s || '%%'", db.Quote(column.Name), variable)
			switch db.Dialect {
			case database.MySQL:
				where = fmt.Sprintf("%s like concat('%%', :%s, '%%')", db.Quote(column.Name), variable)
			case database.Postgres:
				where = strings.Replace(where, " like ", "::text like ", 1)
			default:
			}
			found = append(found, link{t, variable, where, true, func(e *simulator.Event) []row {
				return t.matching(func(r row) bool { return probe.HoldsWord(r[i], e.Var(variable)) })
			}})
		}
	}
	return found
}

func (t *table) matching(keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return !keep(r) })
}

func directLinks(db *database.DB, t *table, variable string) []link {
	found := make([]link, len(t.Columns))
	for i, column := range t.Columns {
		found[i] = link{t, variable, db.Quote(column.Name) + " = :" + variable, false, func(e *simulator.Event) []row {
			return t.matching(func(r row) bool { return r[i] == e.Var(variable) })
		}}
	}
	return found
}

// joinedLinks follows a column such as payment_id to the id of a table such as payments.
func joinedLinks(db *database.DB, t, parent *table, variable string) []link {
	id := slices.Index(parent.ColumnNames(), "id")
	if id < 0 || parent == t {
		return nil
	}
	var found []link
	for i, column := range t.Columns {
		stem, isReference := strings.CutSuffix(strings.ReplaceAll(strings.ToLower(column.Name), "_", ""), "id")
		name := strings.ReplaceAll(strings.ToLower(parent.Name), "_", "")
		if stem = strings.TrimSuffix(stem, "y"); !isReference || stem == "" || !strings.Contains(name, stem) {
			continue
		}
		for _, up := range directLinks(db, parent, variable) {
			where := fmt.Sprintf("%s in (select id from %s where %s)", db.Quote(column.Name), parent.SQL, up.where)
			found = append(found, link{t, variable, where, false, func(e *simulator.Event) []row {
				parents := up.rows(e)
				return t.matching(func(r row) bool { return slices.ContainsFunc(parents, func(p row) bool { return p[id] == r[i] }) })
			}})
		}
	}
	return found
}

// finds reports whether the link gives rows for every one of the events.
func (l link) finds(events ...*simulator.Event) bool {
	return !slices.ContainsFunc(events, func(e *simulator.Event) bool {
		// Where an event has no object, its account stands in for one.
		return len(l.rows(e)) == 0 || (l.variable == "object" && !e.Kind.Carries("object"))
	})
}

// only returns a column's value in the link's one row for an event.
func (l link) only(e *simulator.Event, column int) (string, bool) {
	if rows := l.rows(e); len(rows) == 1 {
		return rows[0][column], true
	}
	return "", false
}
