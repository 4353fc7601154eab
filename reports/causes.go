package reports

import (
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
)

// cause is one root cause: the finding that shows it most simply, and those that follow from it.
type cause struct {
	scenario verdict.ScenarioResult
	finding  verdict.Finding
	// siblings are the same rule, broken for other effects in the same scenario.
	siblings []verdict.Finding
	// also names the later scenarios that show it.
	also []string
}

// causes groups findings by rule and effect. The suite runs from the simplest fault up, so the
// first scenario to show one explains the rest: a receiver with no dedupe also loses every race.
func causes(r *verdict.Result, severity verdict.Severity) []*cause {
	var all []*cause
	for _, s := range r.Scenarios {
		for _, f := range s.Findings {
			if f.Severity != severity {
				continue
			}
			same := func(other verdict.Finding) bool { return other.Rule == f.Rule && other.Effect == f.Effect }
			i := slices.IndexFunc(all, func(c *cause) bool {
				return same(c.finding) || slices.ContainsFunc(c.siblings, same) || (c.scenario.Name == s.Name && c.finding.Rule == f.Rule)
			})
			switch {
			case i < 0:
				all = append(all, &cause{scenario: s, finding: f})
			case all[i].scenario.Name == s.Name:
				all[i].siblings = append(all[i].siblings, f)
			case !slices.Contains(all[i].also, s.Name):
				all[i].also = append(all[i].also, s.Name)
			}
		}
	}
	return all
}

// reasons groups the scenarios of one verdict by their reason. Those that the vendor rules out
// make one group, since the user can do nothing about them.
func reasons(r *verdict.Result, v verdict.Verdict) (order []string, names map[string][]string) {
	names = map[string][]string{}
	for _, s := range r.Scenarios {
		if s.Verdict == v {
			if v == verdict.Skip && (strings.HasPrefix(s.Reason, r.Provider+" ") || strings.HasPrefix(s.Reason, r.Provider+"'s ")) {
				s.Reason = r.Provider + " never does this"
			}
			if names[s.Reason] == nil {
				order = append(order, s.Reason)
			}
			names[s.Reason] = append(names[s.Reason], s.Name)
		}
	}
	return order, names
}
