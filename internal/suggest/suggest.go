// Package suggest words the hint that follows "unknown name" in an error.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint names the choice nearest to got, or lists the choices when none is near.
func Hint[S ~string](got S, choices []S) string {
	if len(choices) == 0 {
		return "there are none"
	}
	names := make([]string, len(choices))
	best, distance := "", min(len(got)/3+2, 5)
	for i, choice := range choices {
		names[i] = string(choice)
		if d := levenshtein.ComputeDistance(strings.ToLower(string(got)), strings.ToLower(names[i])); d < distance {
			best, distance = names[i], d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of: " + strings.Join(names, ", ")
}

// Check returns nil if got is one of the choices, and otherwise an error with a hint.
func Check[S ~string](what string, got S, choices []S) error {
	if slices.Contains(choices, got) {
		return nil
	}
	return fmt.Errorf("unknown %s %q; %s", what, got, Hint(got, choices))
}
