package discover

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/simulator"
)

// table is one table, with the rows that the experiment made.
type table struct {
	database.TableSchema
	// mark is the largest serial before the experiment, or "" if the table was empty.
	mark string
	rows []row
}

type row []string

// eachTable runs do for a few tables at a time.
func eachTable(tables []*table, do func(*table) error) error {
	var group errgroup.Group
	group.SetLimit(4)
	for _, t := range tables {
		group.Go(func() error {
			if err := do(t); err != nil {
				return fmt.Errorf("reading the table %s: %w", t.SQL, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func query(ctx context.Context, db *database.DB, text string, vars map[string]string) ([]row, error) {
	names := make([]string, 0, len(vars))
	for name := range vars {
		names = append(names, name)
	}
	statement, err := db.Prepare(text, names)
	if err != nil {
		return nil, err
	}
	answer, err := db.Query(ctx, statement, vars)
	rows := make([]row, len(answer.Rows))
	for i, values := range answer.Rows {
		for _, value := range values {
			rows[i] = append(rows[i], value.String)
		}
	}
	return rows, err
}

// markTables notes where each table ends. Fresh ids make new rows only, so a table with a serial
// column is then read from its mark on, whatever its size.
func markTables(ctx context.Context, db *database.DB) ([]*table, error) {
	schema, err := db.Schema(ctx)
	if err != nil {
		return nil, err
	}
	tables := make([]*table, len(schema))
	for i := range schema {
		tables[i] = &table{TableSchema: schema[i]}
	}
	return tables, eachTable(tables, func(t *table) error {
		if t.Serial == "" {
			return nil
		}
		rows, err := query(ctx, db, fmt.Sprintf("select max(%s) from %s", t.Serial, t.SQL), nil)
		if err == nil && wholeNumber.MatchString(rows[0][0]) {
			t.mark = rows[0][0]
		}
		return err
	})
}

var (
	wholeNumber = regexp.MustCompile(`^-?\d+$`)
	uuidText    = regexp.MustCompile(`^[0-9a-f-]{36}$`)
)

// read loads the rows that are new, or that hold one of the ids.
func (t *table) read(ctx context.Context, db *database.DB, ids []string) (err error) {
	columns, vars := make([]string, len(t.Columns)), map[string]string{}
	for i, column := range t.Columns {
		columns[i] = db.Quote(column.Name)
	}
	in := func(column string, fits func(string) bool) []string {
		var names []string
		for i, id := range ids {
			if name := "v" + strconv.Itoa(i); fits(id) {
				names, vars[name] = append(names, ":"+name), id
			}
		}
		if names == nil {
			return nil
		}
		return []string{column + " in (" + strings.Join(names, ", ") + ")"}
	}
	var conditions []string
	switch {
	case t.Serial != "" && t.mark == "":
		conditions = []string{"1 = 1"}
	case t.Serial != "": // a numeric id can be the serial itself, and lie below the mark
		conditions = append([]string{t.Serial + " > " + t.mark}, in(t.Serial, func(id string) bool { return wholeNumber.MatchString(id) && db.Dialect != database.Postgres })...)
	default:
		for i, column := range t.Columns {
			conditions = append(conditions, in(columns[i], fitting(column.Type))...)
		}
	}
	if conditions != nil {
		t.rows, err = query(ctx, db, fmt.Sprintf("select %s from %s where %s limit %d",
			strings.Join(columns, ", "), t.SQL, strings.Join(conditions, " or "), database.MaxRows-1), vars)
	}
	return err
}

// fitting returns a test for the ids that a column of some type can hold.
func fitting(columnType string) func(string) bool {
	switch columnType {
	case "uuid":
		return uuidText.MatchString
	case "bigint":
		return wholeNumber.MatchString
	case "integer", "int":
		return func(id string) bool { _, err := strconv.ParseInt(id, 10, 32); return err == nil }
	}
	isText := columnType == "" || ((strings.Contains(columnType, "char") || strings.Contains(columnType, "text")) && !strings.HasSuffix(columnType, "[]"))
	return func(string) bool { return isText }
}

// awaitRows reads the tables until the experiment's rows have stopped coming.
func awaitRows(ctx context.Context, db *database.DB, tables []*table, ids []string, quiet time.Duration) error {
	patience, limit := max(quiet, 8*time.Second), 30*time.Second+4*quiet
	started, changed, last := time.Now(), time.Now(), 0
	for {
		readAt := time.Now()
		if err := eachTable(tables, func(t *table) error { return t.read(ctx, db, ids) }); err != nil {
			return err
		}
		found := 0
		for _, t := range tables {
			for _, r := range t.rows {
				text := strings.Join(r, " ")
				if slices.ContainsFunc(ids, func(id string) bool { return probe.HoldsWord(text, id) }) {
					found++
				}
			}
		}
		if found != last {
			changed, last = readAt, found
		}
		if still := readAt.Sub(changed); (found > 0 && still >= quiet) || still >= patience || time.Since(started) > limit {
			return nil
		}
		if err := simulator.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}
