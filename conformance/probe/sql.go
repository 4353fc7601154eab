package probe

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/simulator"
)

// SQL is a probe whose records are the rows of a query.
type SQL struct {
	db    *database.DB
	query database.Statement
	text  string
	pick  Pick
}

// NewSQL returns a probe for a query in which :name stands for each variable.
func NewSQL(db *database.DB, query string, variables []string, pick Pick) (*SQL, error) {
	statement, err := db.Prepare(query, variables)
	if verbs := []string{"select", "with", "values"}; err == nil && !slices.Contains(verbs, statement.Verb) {
		err = fmt.Errorf("a probe only reads, so it cannot start with %q; %s", statement.Verb, suggest.Hint(statement.Verb, verbs))
	}
	return &SQL{db: db, query: statement, text: query, pick: pick}, err
}

// Key implements conformance.Probe.
func (s *SQL) Key() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.query.Names)))
}

// Read implements conformance.Probe.
func (s *SQL) Read(ctx context.Context, key simulator.Vars) (conformance.Answer, error) {
	table, err := s.db.Query(ctx, s.query, key)
	if err != nil {
		return conformance.Answer{}, s.advise(ctx, err)
	}
	from, to := 0, len(table.Columns)
	if s.pick.Path != "" {
		if err := suggest.Check("column", s.pick.Path, table.Columns); err != nil {
			return conformance.Answer{}, err
		}
		from = slices.Index(table.Columns, s.pick.Path)
		to = from + 1
	} else if s.pick.Number {
		from = max(slices.IndexFunc(table.Columns, func(name string) bool { return slices.Contains(numberFields, name) }), 0)
		to = from + 1
	}
	var answer conformance.Answer
	for _, row := range table.Rows {
		row = row[from:to]
		if len(table.Rows) == 1 && !slices.ContainsFunc(row, func(v sql.NullString) bool { return v.Valid }) {
			break // the sum or the maximum of no rows
		}
		values := make([]string, len(row))
		for i, value := range row {
			values[i] = value.String
		}
		answer.Records = append(answer.Records, strings.Join(values, " | "))
	}
	return answer, nil
}

var unknownName = regexp.MustCompile(`(?i)no such (table|column): (\S+)|(relation|column) "?([\w.]+)"? does not exist|(table|column) '([^']+)'`)

// advise adds the nearest name in the schema to an error about a table or a column.
func (s *SQL) advise(ctx context.Context, err error) error {
	m := unknownName.FindStringSubmatch(err.Error())
	if m == nil {
		if strings.Contains(strings.ToLower(err.Error()), "syntax") {
			return fmt.Errorf("%w; write it like: select amount from ledger where id = :object", err)
		}
		return err
	}
	tables, schemaErr := s.db.Schema(ctx)
	if schemaErr != nil {
		return errors.Join(err, schemaErr)
	}
	var names []string
	for _, table := range tables {
		if !strings.EqualFold(m[1]+m[3]+m[5], "column") {
			names = append(names, table.Name)
		} else if HoldsWord(strings.ToLower(s.text), strings.ToLower(table.Name)) {
			names = append(names, table.ColumnNames()...)
		}
	}
	name := m[2] + m[4] + m[6]
	return fmt.Errorf("%w; %s", err, suggest.Hint(name[strings.LastIndex(name, ".")+1:], names))
}
