package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/internal/shell"
	"github.com/dejahook/dejahook/simulator"
)

// Command is a probe whose records are what a shell command prints. Variables reach it as
// HOOK_OBJECT and so on.
type Command struct {
	Dir, Script string
	Pick        Pick
}

// CheckScript refuses a placeholder in a command, where a value could become code.
func CheckScript(script string, variables []string) error {
	for _, m := range placeholder.FindAllStringSubmatch(script, -1) {
		if slices.Contains(variables, m[1]) {
			return fmt.Errorf(`variables reach a command through the environment; write "$HOOK_%s" in place of %s`, strings.ToUpper(m[1]), m[0])
		}
	}
	return nil
}

// Key implements conformance.Probe. A script can read any variable, so calibration finds out.
func (Command) Key() []string { return nil }

// Read implements conformance.Probe.
func (c Command) Read(ctx context.Context, key simulator.Vars) (conformance.Answer, error) {
	output, err := shell.Output(ctx, c.Dir, c.Script, key)
	if failure, ok := errors.AsType[*shell.Failure](err); ok && *failure == (shell.Failure{Status: 1}) {
		err = nil // it found nothing, as grep says it
	}
	if err != nil {
		return conformance.Answer{}, err
	}
	return c.Pick.From(output)
}
