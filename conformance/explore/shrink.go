package explore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/scenarios"
)

// shrinkLimit is the time after which no further trial starts.
const shrinkLimit = 2 * time.Minute

// Shrunk shrinks the smallest failed scenario of a result, and returns the result with that in
// first place under the name given. The failure stands even if it cannot be repeated.
func Shrunk(ctx context.Context, suite conformance.Suite, result *verdict.Result, name string) *verdict.Result {
	failed := slices.DeleteFunc(slices.Clone(result.Scenarios), func(s verdict.ScenarioResult) bool { return s.Verdict != verdict.Fail })
	if len(failed) == 0 {
		return result
	}
	if failed[0].Name == verdict.Calibration { // a plain event fails, and nothing is smaller
		return result
	}
	smallest := slices.MinFunc(failed, func(a, b verdict.ScenarioResult) int { return a.Scenario.Deliveries() - b.Scenario.Deliveries() })
	rule := smallest.Findings[slices.IndexFunc(smallest.Findings, isFailure)].Rule
	breaks := func(s verdict.ScenarioResult) int {
		return slices.IndexFunc(s.Findings, func(f verdict.Finding) bool { return isFailure(f) && f.Rule == rule })
	}
	started := time.Now()
	play := func(doing string, candidates ...*scenarios.Scenario) []verdict.ScenarioResult {
		trial := quiet(suite, doing)
		trial.Scenarios, trial.Required = candidates, nil
		played := conformance.Run(ctx, trial)
		result.Attempts += played.Attempts
		return slices.DeleteFunc(played.Scenarios, func(s verdict.ScenarioResult) bool { return s.Name == verdict.Calibration })
	}

	shrunk := *scenarios.Shrink(smallest.Scenario, func(candidates []*scenarios.Scenario) (fails []bool) {
		if ctx.Err() != nil || time.Since(started) > shrinkLimit {
			return nil
		}
		for _, s := range play(fmt.Sprintf("shrinking: trying %d smaller histories", len(candidates)), candidates...) {
			fails = append(fails, breaks(s) >= 0)
		}
		return fails
	})
	shrunk.Name, shrunk.Rounds = name, max(shrunk.TrialRounds(), 5)
	if len(shrunk.Steps) == 1 && shrunk.Steps[0].Order == scenarios.Together {
		shrunk.Hints = yamlfile.Map[scenarios.Hint]{{Key: string(rule), Value: scenarios.Hint{
			Cause: "the handler reads, then writes, and another request comes between the two.",
			Fix:   "check and write in one statement, such as an insert under a unique constraint, in the effect's transaction.",
		}}}
	}
	measured := play("measuring how often it fails", &shrunk)
	result.Seconds += time.Since(started).Seconds()
	if len(measured) == 0 || breaks(measured[0]) < 0 {
		result.Notes = append(result.Notes, "the failure could not be repeated in a smaller history")
		return result
	}
	s := measured[0]
	shrunk.About = fmt.Sprintf("Breaks the rule %s in %d of %d rounds.", rule, s.Findings[breaks(s)].Rounds, s.Rounds)
	s.About = shrunk.About
	result.Scenarios = slices.Insert(result.Scenarios, 0, s)
	result.Notes = append(result.Notes, fmt.Sprint("deliveries in the smallest history that fails: ", shrunk.Deliveries()))
	return result
}

func isFailure(f verdict.Finding) bool { return f.Severity == verdict.Failure }
