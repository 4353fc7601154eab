// Package reports renders a verdict.Result: for a terminal, and as JSON, JUnit, HTML or Markdown files.
package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/atomicfile"
)

// formats holds the writer for each extension.
var formats = map[string]func(io.Writer, *verdict.Result) error{
	".json": JSON,
	".xml":  JUnit,
	".html": HTML,
	".md":   Markdown,
}

// JSON writes the result in its stored form.
func JSON(w io.Writer, r *verdict.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

const maxReport = 256 << 20

// Load reads a JSON report.
func Load(path string) (*verdict.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxReport), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	// Text from a stranger's file must not steer a terminal, and JSON can hold control characters only so.
	data = controlCharacters.ReplaceAllFunc(data, func(match []byte) []byte {
		if string(match) == `\\` {
			return match
		}
		return []byte(" ")
	})
	var r verdict.Result
	err = json.Unmarshal(data, &r)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: not a JSON report: %w", path, 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: not a JSON report: %w", path, err)
	case r.Schema > verdict.Schema:
		return nil, fmt.Errorf("%s: its schema is %d, and this dejahook reads up to %d; upgrade it", path, r.Schema, verdict.Schema)
	case r.Schema < 1 || !slices.Contains([]verdict.Verdict{verdict.Pass, verdict.Fail, verdict.Error}, r.Verdict):
		return nil, fmt.Errorf("%s: not a JSON report: it has no schema and verdict; write one with --report FILE.json", path)
	}
	return &r, nil
}

var controlCharacters = regexp.MustCompile(`\\\\|\\[bfnr]|\\u00[0189][0-9a-fA-F]|[\x{7f}-\x{9f}]`)

// CheckPath says, before a run, whether a report can go to path.
func CheckPath(path string) error {
	if formats[strings.ToLower(filepath.Ext(path))] == nil {
		return fmt.Errorf("%s: a report's name ends in one of: %s", path, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	return os.MkdirAll(filepath.Dir(path), 0o777)
}

// Save writes a report in the format of path's extension. The file is whole or untouched.
func Save(path string, r *verdict.Result) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	var out bytes.Buffer
	if err := formats[strings.ToLower(filepath.Ext(path))](&out, r); err != nil {
		return err
	}
	return atomicfile.Write(path, out.Bytes())
}
