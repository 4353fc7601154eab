// Package explore searches for a history that breaks a rule, and shrinks a failing one.
package explore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/scenarios"
)

const (
	// The batches grow, so that a slow receiver still ends near the time asked for.
	firstBatch, largestBatch = 40, 320
	// disruptivePerBatch is small, since those histories are played one at a time.
	disruptivePerBatch = 3
)

// Explore plays generated histories until one breaks a rule, which it shrinks, or until the time
// is up. The batch under way then still ends. Interrupting it gives no verdict.
func Explore(ctx context.Context, suite conformance.Suite, duration time.Duration) *verdict.Result {
	random, stage, started := rand.New(rand.NewPCG(suite.Seed, 0)), suite.Stage(), time.Now()
	var total *verdict.Result
	for played, size := 0, firstBatch; total == nil || time.Since(started) < duration; size = min(2*size, largestBatch) {
		batch := quiet(suite, fmt.Sprintf("exploring: %d histories so far", played))
		batch.Scenarios = make([]*scenarios.Scenario, size)
		for i := range batch.Scenarios {
			batch.Scenarios[i] = scenarios.Generate(stage, random, fmt.Sprint("history-", played+i+1), i < disruptivePerBatch)
		}
		result := conformance.Run(ctx, batch)
		if played += size; result.Verdict == verdict.Fail {
			result.Scenarios = firstOfEachRule(Shrunk(ctx, suite, result, "explore").Scenarios)
			return result
		}
		if total = merge(total, result); result.Verdict != verdict.Pass {
			break
		}
	}
	total.Seconds = time.Since(started).Seconds()
	return total
}

// firstOfEachRule keeps the failed histories that break a rule which none before them did.
func firstOfEachRule(all []verdict.ScenarioResult) []verdict.ScenarioResult {
	told := map[verdict.Rule]bool{}
	return slices.DeleteFunc(all, func(s verdict.ScenarioResult) bool {
		known := true
		for _, f := range s.Findings {
			if isFailure(f) {
				known, told[f.Rule] = known && told[f.Rule], true
			}
		}
		return known
	})
}

// quiet returns a suite that tells one line in place of its progress.
func quiet(suite conformance.Suite, doing string) conformance.Suite {
	if suite.Progress != nil {
		suite.Progress(conformance.Progress{Doing: doing})
	}
	suite.Progress = nil
	return suite
}

// merge adds a batch that found nothing to the total, in which all histories are one scenario.
func merge(total, batch *verdict.Result) *verdict.Result {
	if len(batch.Scenarios) == 0 {
		return batch
	}
	all := verdict.ScenarioResult{Name: "explore", About: "Generated histories.", Findings: []verdict.Finding{}}
	if total != nil {
		all, batch.Started, batch.Attempts = total.Scenarios[0], total.Started, batch.Attempts+total.Attempts
		for i, before := range total.Rules {
			checks := before.Checks + batch.Rules[i].Checks
			if before.Standing == verdict.Warned || batch.Rules[i].Standing == verdict.NotObserved {
				batch.Rules[i] = before
			}
			batch.Rules[i].Checks = checks
		}
	}
	for _, s := range batch.Scenarios {
		all.Rounds += s.Rounds
		for _, f := range s.Findings {
			if !slices.ContainsFunc(all.Findings, func(known verdict.Finding) bool { return known.Rule == f.Rule }) {
				all.Findings = append(all.Findings, f)
			}
		}
	}
	all.Verdict, all.Reason, all.Seconds = batch.Verdict, batch.Error, all.Seconds+batch.Seconds
	batch.Scenarios, batch.Notes = []verdict.ScenarioResult{all}, append(batch.Notes, fmt.Sprint(all.Rounds, " generated histories were played"))
	return batch
}
