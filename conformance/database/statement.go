package database

import (
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dejahook/dejahook/internal/suggest"
)

// Statement is SQL whose :variables have become parameters.
type Statement struct {
	text string
	// Names holds the variable of each parameter.
	Names []string
	// Verb is the first word, in lower case.
	Verb string
}

var (
	// tokens matches what hides a colon (strings, quoted names, comments, casts), a variable, or a second statement.
	tokens    = regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|` + "`[^`]*`" + `|--[^\n]*|/\*.*?\*/|::+\w*|:[A-Za-z_]\w*|;\s*[^\s;/-]`)
	firstWord = regexp.MustCompile(`(?s)^(?:\s|\(|--[^\n]*|/\*.*?\*/)*(\w*)`)
	misplaced = regexp.MustCompile(`\{\{ *(\w+) *\}\}|'%?:(\w+)%?'`)
)

// Prepare turns each :name into a parameter, so that a value can never become SQL.
func (db *DB) Prepare(text string, variables []string) (Statement, error) {
	s := Statement{Verb: strings.ToLower(firstWord.FindStringSubmatch(text)[1])}
	for _, m := range misplaced.FindAllStringSubmatch(text, -1) {
		if name := m[1] + m[2]; slices.Contains(variables, name) {
			return s, fmt.Errorf("write :%s, with no quotes or braces, in place of %s", name, m[0])
		}
	}
	var err error
	s.text = tokens.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == ';' {
			err = errors.New("give one SQL statement, not several")
		}
		if token[0] != ':' || token[1] == ':' {
			return token
		}
		if err == nil {
			err = suggest.Check("variable", token[1:], variables)
		}
		if s.Names = append(s.Names, token[1:]); db.Dialect == Postgres {
			return "$" + strconv.Itoa(len(s.Names))
		}
		return "?"
	})
	return s, err
}

func (s Statement) args(vars map[string]string) []any {
	args := make([]any, len(s.Names))
	for i, name := range s.Names {
		args[i] = vars[name]
	}
	return args
}

// Quote returns a table's or a column's name as SQL, in quotes unless it is plain.
func (db *DB) Quote(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, name) {
		return name
	}
	quote := `"`
	if db.Dialect == MySQL {
		quote = "`"
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

// One-word names are too often reserved in one dialect or another; these are the ones that schemas use.
var (
	plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	reserved  = strings.Fields(`all case change check column condition constraint cross current_time current_user default desc end
		from group groups index interval key keys limit lines lock match offset option order primary range rank read references
		release row rows select session_user set signal system table to transaction trigger usage user values when where window`)
)

// MaxRows is the limit on the rows of one answer.
const MaxRows = 10_000

// Table is the answer to a statement.
type Table struct {
	Columns []string
	Rows    [][]sql.NullString
}

func (db *DB) collect(rows *sql.Rows) (Table, error) {
	defer rows.Close()
	var t Table
	types, err := rows.ColumnTypes()
	if err != nil {
		return t, err
	}
	values, targets := make([]any, len(types)), make([]any, len(types))
	for i, column := range types {
		t.Columns, targets[i] = append(t.Columns, column.Name()), &values[i]
	}
	for rows.Next() {
		if len(t.Rows) == MaxRows {
			return t, fmt.Errorf("more than the limit of %d rows for one event; narrow the where clause", MaxRows)
		}
		if err := rows.Scan(targets...); err != nil {
			return t, err
		}
		row := make([]sql.NullString, len(values))
		for i, value := range values {
			computed := db.Dialect == SQLite && types[i].DatabaseTypeName() == ""
			row[i] = sql.NullString{String: text(value, computed), Valid: value != nil}
		}
		t.Rows = append(t.Rows, row)
	}
	return t, rows.Err()
}

func text(value any, computed bool) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case []byte:
		return string(v)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	case float64:
		if computed {
			// SQLite adds even exact decimals as floats. That noise is the probe's, not the receiver's.
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64)
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', 9, 64), 64)
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
