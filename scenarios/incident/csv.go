package incident

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// separatorOf returns the separator beside the body's column in the header row.
func separatorOf(head []byte, bodyColumn string) rune {
	name := `[" ]*` + regexp.QuoteMeta(bodyColumn) + `[" ]*`
	if m := regexp.MustCompile(`(?im)([,;\t|])` + name + `(?:[,;\t|]|\r?$)|^` + name + `([,;\t|])`).FindSubmatch(head); m != nil {
		return rune(slices.Concat(m[1], m[2])[0])
	}
	return ','
}

// readCSV takes the first row that names the body's column for the header. Other columns than
// the fields count as request headers.
func readCSV(in io.Reader, head []byte, fields Fields, emit emitter) {
	lines := &tracker{Reader: in}
	reader := csv.NewReader(lines)
	reader.Comma, reader.FieldsPerRecord = separatorOf(head, fields.Body), -1
	reader.TrimLeadingSpace = reader.Comma != '\t'
	var columns []string
	for {
		row, err := reader.Read()
		lines.lineAt(reader.InputOffset())
		bad, isSyntax := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF) && columns == nil:
			emit(1, Entry{}, fmt.Errorf("this is not JSON, and no CSV header has a column %q; for another name, pass --field body=NAME", fields.Body))
			return
		case errors.Is(err, io.EOF):
			return
		case isSyntax && columns == nil:
			continue // a title
		case isSyntax:
			emit(bad.StartLine, Entry{}, fmt.Errorf("not valid CSV: %w", bad.Err))
			return
		case err != nil:
			emit(lines.lines+1, Entry{}, err)
			return
		}
		if columns == nil {
			if column(row, fields.Body) >= 0 {
				columns = row
			}
			continue
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		entry, err := fields.entry(func(name string) string {
			if i := column(columns, name); i >= 0 && i < len(row) {
				return row[i]
			}
			return ""
		})
		for i := 0; err == nil && i < min(len(columns), len(row)); i++ {
			entry.Header.Add(strings.TrimSpace(columns[i]), strings.TrimSpace(row[i]))
		}
		if line, _ := reader.FieldPos(0); !emit(line, entry, err) {
			return
		}
	}
}

func column(header []string, name string) int {
	return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
}
