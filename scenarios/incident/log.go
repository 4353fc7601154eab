// Package incident turns a log of captured deliveries into scenarios.
package incident

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/dejahook/dejahook/simulator"
)

// MaxEntry is the limit on one entry of a log.
const MaxEntry = 64 << 20

// headSize is how much of a log tells its format.
const headSize = 4096

// Entry is one captured delivery.
type Entry struct {
	Line   int
	Time   time.Time
	Took   time.Duration
	Header http.Header
	Body   string
	Status int
}

// Fields names the parts of an entry: JSON paths, or CSV columns. Letter case does not matter.
type Fields struct{ Time, Headers, Body, Status, DurationMS string }

var (
	// DefaultFields are the names that record writes.
	DefaultFields = Fields{"time", "headers", "body", "status", "duration_ms"}
	harFields     = Fields{"startedDateTime", "request.headers", "request.postData.text", "response.status", "time"}
	harStart      = regexp.MustCompile(`^\s*\{\s*"log"\s*:\s*\{`)
)

// LineError is a mistake in a log.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("%d: %v", e.Line, e.Err) }

// Entries streams a log that is JSON Lines, a JSON array, HAR or CSV. It ends at the first error.
func Entries(r io.Reader, fields Fields) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		in := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
		head, _ := in.Peek(headSize) // a shorter log is read all the same
		emit := func(line int, entry Entry, err error) bool {
			if entry.Line = line; err != nil {
				err = &LineError{line, err}
			}
			return yield(entry, err) && err == nil
		}
		if bytes.Contains(head, []byte("\r")) && !bytes.Contains(head, []byte("\n")) { // a Mac spreadsheet's line ends
			in = bufio.NewReader(transform.NewReader(in, runes.Map(carriageReturnToNewline)))
			head, _ = in.Peek(len(head))
		}
		switch start := bytes.TrimSpace(head); {
		case len(start) == 0 && len(head) < headSize:
		case harStart.Match(head):
			readArray(in, harFields, true, emit)
		case bytes.HasPrefix(start, []byte("[")):
			readArray(in, fields, false, emit)
		case bytes.HasPrefix(start, []byte("{")):
			readLines(in, fields, emit)
		default:
			readCSV(in, head, fields, emit)
		}
	}
}

func carriageReturnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

type emitter func(line int, entry Entry, err error) (more bool)

var errTooLong = fmt.Errorf("the entry is past the limit of %d MiB", MaxEntry>>20)

func readLines(in io.Reader, fields Fields, emit emitter) {
	scanner, line := bufio.NewScanner(in), 0
	for scanner.Buffer(nil, MaxEntry); scanner.Scan(); {
		line++
		text := strings.TrimSpace(scanner.Text())
		if text == "" {
			continue
		}
		entry, err := Entry{}, errors.New("not valid JSON; JSON Lines has one whole object on each line")
		if gjson.Valid(text) {
			entry, err = fields.fromJSON(gjson.Parse(text))
		}
		if !emit(line, entry, err) {
			return
		}
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		emit(line+1, Entry{}, errTooLong)
	} else if err != nil {
		emit(line+1, Entry{}, err)
	}
}

// tracker tells a decoder's offset as a line, and refuses to read on once an entry is too long.
type tracker struct {
	io.Reader
	unpassed []byte
	passed   int64
	lines    int
}

func (t *tracker) Read(p []byte) (int, error) {
	if len(t.unpassed) > MaxEntry {
		return 0, errTooLong
	}
	n, err := t.Reader.Read(p)
	t.unpassed = append(t.unpassed, p[:n]...)
	return n, err
}

func (t *tracker) lineAt(offset int64) int {
	n := max(offset-t.passed, 0)
	t.lines, t.unpassed, t.passed = t.lines+bytes.Count(t.unpassed[:n], []byte("\n")), t.unpassed[n:], t.passed+n
	return t.lines + 1
}

func readArray(in io.Reader, fields Fields, isHAR bool, emit emitter) {
	lines := &tracker{Reader: in}
	decoder := json.NewDecoder(lines)
	var raw json.RawMessage
	_, err := decoder.Token()
	if isHAR {
		err = skipToEntries(decoder)
	}
	for err == nil && decoder.More() {
		if err = decoder.Decode(&raw); err != nil {
			break
		}
		line, item := lines.lineAt(decoder.InputOffset()-int64(len(raw))), gjson.ParseBytes(raw)
		if isHAR && item.Get("request.method").Str != http.MethodPost {
			continue
		}
		if entry, err := fields.fromJSON(item); !emit(line, entry, err) {
			return
		}
	}
	if err == nil {
		_, err = decoder.Token() // the closing bracket, which a log that was cut off lacks
	}
	if err != nil {
		emit(lines.lineAt(decoder.InputOffset()), Entry{}, fmt.Errorf("not valid JSON from here: %w", err))
	}
}

func skipToEntries(decoder *json.Decoder) error {
	for range 2 { // "log" and its brace, which harStart has seen
		_, _ = decoder.Token()
	}
	for {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "entries" {
			_, err = decoder.Token()
			return err
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return err
		}
	}
}

func (f Fields) fromJSON(item gjson.Result) (Entry, error) {
	return f.entry(func(path string) string {
		value := item.Get(path)
		if !value.Exists() {
			item.ForEach(func(key, other gjson.Result) bool {
				if strings.EqualFold(key.Str, path) {
					value = other
				}
				return !value.Exists()
			})
		}
		if value.Type == gjson.String || value.Type == gjson.Null {
			return value.Str
		}
		return value.Raw
	})
}

func (f Fields) entry(get func(name string) string) (e Entry, err error) {
	when := get(f.Time)
	if e.Body = get(f.Body); e.Body == "" {
		return e, fmt.Errorf("it has no %q; if the body is under another name, pass --field body=NAME", f.Body)
	} else if when == "" {
		return e, fmt.Errorf("it has no %q; if the time is under another name, pass --field time=NAME", f.Time)
	}
	e.Header, e.Status = parseHeaders(get(f.Headers)), int(gjson.Parse(get(f.Status)).Int())
	e.Took = time.Duration(gjson.Parse(get(f.DurationMS)).Float() * float64(time.Millisecond))
	e.Time, err = simulator.ParseTime(when)
	return e, err
}

// parseHeaders reads an object, a list of names and values, or "Name: value" lines.
func parseHeaders(text string) http.Header {
	header := http.Header{}
	if parsed := gjson.Parse(text); parsed.Type == gjson.JSON {
		parsed.ForEach(func(key, value gjson.Result) bool {
			switch {
			case value.IsObject():
				header.Set(value.Get("name").Str, value.Get("value").String())
			case value.IsArray() && parsed.IsArray():
				header.Set(value.Get("0").Str, value.Get("1").String())
			case value.IsArray():
				header.Set(key.Str, value.Get("0").String())
			default:
				header.Set(key.Str, value.String())
			}
			return true
		})
		return header
	}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	return header
}
