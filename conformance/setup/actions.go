package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/internal/shell"
	"github.com/dejahook/dejahook/simulator"
)

// Action does a step's work.
type Action func(context.Context, simulator.Vars) (Output, error)

// Output returns the part of an action's result that a Supply names, or "".
type Output func(from string) string

// SQL returns an action whose output is the first row that the statement gives.
func SQL(db *database.DB, statement database.Statement) Action {
	return func(ctx context.Context, vars simulator.Vars) (Output, error) {
		table, err := db.Exec(ctx, statement, vars)
		return func(from string) string {
			column := slices.Index(table.Columns, from)
			if from == "." {
				column = 0
			}
			if len(table.Rows) == 0 || column < 0 || !table.Rows[0][column].Valid {
				return ""
			}
			return table.Rows[0][column].String
		}, err
	}
}

// HTTP returns an action whose output is the answer's body.
func HTTP(call probe.Call) Action {
	return func(ctx context.Context, vars simulator.Vars) (Output, error) {
		body, err := call.Do(ctx, vars)
		return fromText(body), err
	}
}

// Command returns an action whose output is what the script prints.
func Command(dir, script string) Action {
	return func(ctx context.Context, vars simulator.Vars) (Output, error) {
		printed, err := shell.Output(ctx, dir, script, vars)
		return fromText(printed), err
	}
}

func fromText(text []byte) Output {
	return func(from string) string {
		if from == "." {
			return strings.TrimSpace(string(text))
		}
		return gjson.GetBytes(text, from).String()
	}
}
