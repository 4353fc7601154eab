package scenarios

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

// Limits on one scenario.
const (
	// MaxEvents is the limit on the events of one round.
	MaxEvents = 1000
	// MaxTogether is the limit on the deliveries of one race.
	MaxTogether   = 64
	maxDeliveries = 100_000
)

// The files are numbered from the simplest fault up, since a report explains the first that fails.
//
//go:embed suite/*.yaml
var suite embed.FS

// Suite returns the built-in scenarios.
func Suite() []*Scenario {
	files, _ := fs.Glob(suite, "suite/*.yaml") // the pattern is valid
	all := make([]*Scenario, len(files))
	for i, file := range files {
		data, err := suite.ReadFile(file)
		if err == nil {
			all[i], err = Parse(file, data)
		}
		if err != nil {
			panic(err) // the files are embedded, and a test loads them
		}
	}
	return all
}

// Only keeps the named scenarios. A name that matches nothing is an error.
func Only(all []*Scenario, names []string) ([]*Scenario, error) {
	known := make([]string, len(all))
	for i, s := range all {
		known[i] = s.Name
	}
	for _, name := range names {
		if err := suggest.Check("scenario", name, known); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *Scenario) bool { return !slices.Contains(names, s.Name) }), nil
}

// Load reads a scenario file.
func Load(path string) (*Scenario, error) {
	doc, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	return fromDoc(doc, path)
}

// Parse reads a scenario from YAML text; name is what errors call it.
func Parse(name string, text []byte) (*Scenario, error) {
	doc, err := yamlfile.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return fromDoc(doc, "")
}

func fromDoc(doc *yamlfile.Doc, path string) (*Scenario, error) {
	s := &Scenario{Path: path, source: doc}
	if err := yamlfile.Decode(doc, s); err != nil {
		return nil, err
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(filepath.Base(doc.Name), filepath.Ext(doc.Name)))
	return s, s.check()
}

func (s *Scenario) at(err error, path ...string) error {
	if s.source == nil && err != nil {
		return fmt.Errorf("scenario %s: %w", s.Name, err)
	}
	return s.source.At(err, path...)
}

// A name becomes a file's name when a failure is saved, so it holds no separator.
var scenarioName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ()._-]{0,99}$`)

func (s *Scenario) check() error {
	switch {
	case !scenarioName.MatchString(s.Name):
		return s.at(errors.New("a name is up to 100 letters, digits, spaces, dots and dashes"), "name")
	case len(s.Events) == 0 || len(s.Events) > MaxEvents:
		return s.at(fmt.Errorf("a scenario needs 1 to %d events, such as 'events: {a: {role: money}}'", MaxEvents), "events")
	case len(s.Steps) == 0:
		return s.at(errors.New("a scenario needs steps, such as 'steps: [{send: [a, a]}]'"), "steps")
	}
	names := s.Events.Keys()
	for i, entry := range s.Events {
		if strings.Contains(entry.Key, ".") {
			return s.at(errors.New("an event's name cannot hold a dot"), "events", entry.Key)
		}
		if err := entry.Value.check(names[:i]); err != nil {
			return s.at(err, "events", entry.Key)
		}
	}
	for i, step := range s.Steps {
		if err := s.checkStep(step, names); err != nil {
			return s.at(err, "steps", strconv.Itoa(i))
		}
	}
	return nil
}

var amountText = regexp.MustCompile(`^\d{1,15}(\.\d{1,18})?$`)

func (e EventSpec) check(earlier []string) error {
	var errs []error
	if (e.Role != "") == (e.Type != "") && (e.Repeats == "" || e.Role != "") {
		errs = append(errs, errors.New("an event needs either a role, such as money, or a type"))
	}
	if e.Role != "" {
		errs = append(errs, suggest.Check("role", e.Role, Roles))
	}
	if _, err := yamlfile.ParseDuration(cmp.Or(e.Age, "0")); err != nil {
		errs = append(errs, fmt.Errorf("age: %w", err))
	}
	if e.Body != "" && (e.Type == "" || e.Amount != "") {
		errs = append(errs, errors.New("a body goes with a type, and holds its own amount"))
	}
	if e.Count > MaxEvents {
		errs = append(errs, fmt.Errorf("count is past the limit of %d", MaxEvents))
	}
	for _, name := range []string{e.Of, e.Repeats} {
		if name != "" {
			errs = append(errs, suggest.Check("earlier event", name, earlier))
		}
	}
	for _, shape := range e.Shape {
		errs = append(errs, suggest.Check("shape", shape, simulator.Shapes))
	}
	if e.Amount != "" && (!amountText.MatchString(e.Amount) || decimal.RequireFromString(e.Amount).IsZero()) {
		errs = append(errs, fmt.Errorf("amount: %q is not a number above zero; write it like 1234.50, for a refund too", e.Amount))
	}
	return cmp.Or(errs...)
}

func (s *Scenario) checkStep(step Step, names []string) error {
	verbs := slices.DeleteFunc([]bool{len(step.Send) > 0, step.Wait != "", step.Restart, len(step.Emit) > 0, len(step.Void) > 0, step.Reconcile != "", step.Enable}, func(set bool) bool { return !set })
	if len(verbs) != 1 {
		return errors.New("a step does exactly one of: send, wait, restart, emit, void, reconcile, enable")
	}
	if len(step.Send) == 0 && (step.Order != "" || len(step.Fault) > 0) {
		return errors.New("order and fault go with send")
	}
	errs := []error{suggest.Check("order", cmp.Or(step.Order, InTurn), Orders)}
	errs = append(errs, suggest.Check("way to reconcile", cmp.Or(step.Reconcile, Sync), []string{Sync, ThrottledSync}))
	if step.Order == Batch && slices.ContainsFunc(step.Fault, func(f simulator.Fault) bool { return !slices.Contains(simulator.Faults, f) }) {
		errs = append(errs, errors.New("a batch takes only the faults that act on its request"))
	}
	for _, ref := range step.events() {
		name, _, _ := strings.Cut(ref, ".")
		errs = append(errs, suggest.Check("event", name, names))
	}
	for _, fault := range step.Fault {
		errs = append(errs, suggest.Check("fault", fault, Faults))
	}
	if step.Wait != "" && step.Wait != ForSchedule && step.Wait != ForEffects {
		if _, err := yamlfile.ParseDuration(step.Wait); err != nil {
			errs = append(errs, fmt.Errorf("wait: %w, or %s, or %s", err, ForSchedule, ForEffects))
		}
	}
	return cmp.Or(errs...)
}
