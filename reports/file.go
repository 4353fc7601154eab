// Package reports renders a verdict.Result: for a terminal, and as JSON or JUnit files.
package reports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/atomicfile"
)

// formats holds the writer for each extension.
var formats = map[string]func(io.Writer, *verdict.Result) error{
	".json": JSON,
	".xml":  JUnit,
}

// JSON writes the result in its stored form.
func JSON(w io.Writer, r *verdict.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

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
