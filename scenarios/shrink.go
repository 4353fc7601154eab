package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

// Trial plays candidates side by side, and reports for each whether it still fails.
// It returns nil to end the shrinking.
type Trial func(candidates []*Scenario) []bool

const (
	// raceRounds is how often a candidate that depends on timing is played.
	raceRounds = 100
	// raceBudget is about how many deliveries those rounds may take.
	raceBudget = 400
	// trialBudget bounds the deliveries of one Trial.
	trialBudget = 3000
)

// Shrink returns the smallest scenario that it finds to fail as s does. Each Trial takes many
// candidates, since most of a trial's time is spent waiting for late effects.
func Shrink(s *Scenario, trial Trial) *Scenario {
	for {
		smaller, stopped := firstFailing(s.candidates(), trial)
		if smaller == nil || stopped {
			return s
		}
		smaller.Name, s = s.Name, smaller
	}
}

// firstFailing tries the candidates, smallest first, a budget's worth at a time.
func firstFailing(candidates []*Scenario, trial Trial) (failing *Scenario, stopped bool) {
	for len(candidates) > 0 {
		n := 0
		for cost := 0; n < len(candidates) && cost < trialBudget; n++ {
			cost += candidates[n].Deliveries() * max(candidates[n].Rounds, 1)
		}
		fails := trial(candidates[:n])
		if i := slices.Index(fails, true); i >= 0 {
			return candidates[i], false
		} else if fails == nil {
			return nil, true
		}
		candidates = candidates[n:]
	}
	return nil, false
}

// Deliveries counts the names that the steps send.
func (s *Scenario) Deliveries() (n int) {
	for _, step := range s.Steps {
		n += len(step.Send)
	}
	return n
}

// Timed reports whether the outcome can depend on timing, so that one round proves little.
func (s *Scenario) Timed() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool {
		return step.Order == Together || slices.ContainsFunc(step.Fault, func(f simulator.Fault) bool { return f != simulator.DropAnswer })
	})
}

// TrialRounds returns how often to play s to see whether it fails.
func (s *Scenario) TrialRounds() int {
	if s.Timed() {
		return max(min(raceRounds, raceBudget/s.Deliveries()), 5)
	}
	return 2
}

// weight orders scenarios: by deliveries, and then by all else that a reader must take in.
func (s *Scenario) weight() int {
	weight := 1000 * s.Deliveries()
	for _, step := range s.Steps {
		if weight += len(step.Fault); step.Order != "" || len(step.Send) == 0 {
			weight++
		}
	}
	return weight
}

func (s *Scenario) candidates() []*Scenario {
	var all []*Scenario
	// One object, or one account, by itself.
	for _, label := range []func(name string, spec EventSpec) string{
		func(name string, spec EventSpec) string { return cmp.Or(spec.Object, spec.Of, name) },
		func(name string, spec EventSpec) string { return cmp.Or(spec.Account, spec.Of, name) },
	} {
		labels, seen := map[string]string{}, map[string]bool{}
		for _, entry := range s.Events {
			labels[entry.Key] = label(entry.Key, entry.Value)
		}
		for _, entry := range s.Events {
			if own := labels[entry.Key]; !seen[own] {
				seen[own], all = true, append(all, s.Keeping(func(_ int, name string) bool { return labels[name] == own }))
			}
		}
	}
	// A part by itself, or all but that part, from halves down to single deliveries.
	n := s.Deliveries()
	for size := (n + 1) / 2; size >= max(n/32, 1); size /= 2 {
		for from := 0; from < n; from += size {
			inside := func(i int, _ string) bool { return i >= from && i < from+size }
			all = append(all, s.Keeping(inside), s.Keeping(func(i int, name string) bool { return !inside(i, name) }))
		}
	}
	// A step made plain, or a wait left out.
	for i, step := range s.Steps {
		for _, plain := range []Step{{Send: step.Send, Order: step.Order}, {Send: step.Send, Fault: step.Fault}} {
			changed := *s
			changed.Steps = slices.Clone(s.Steps)
			if changed.Steps[i] = plain; changed.weight() < s.weight() || len(step.Send) == 0 {
				all = append(all, changed.Keeping(func(int, string) bool { return true }))
			}
		}
	}

	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(c *Scenario) bool {
		key := fmt.Sprint(c.Steps)
		drop := seen[key] || c.Deliveries() == 0 || c.weight() >= s.weight()
		seen[key] = true
		return drop
	})
	slices.SortStableFunc(all, func(a, b *Scenario) int { return a.weight() - b.weight() })
	for i, c := range all {
		c.Name, c.Rounds = fmt.Sprint("candidate-", i), c.TrialRounds()
	}
	return all
}

// Keeping returns a scenario with only the deliveries that keep accepts, by their number and their
// event's name, and only the events that those need.
func (s *Scenario) Keeping(keep func(delivery int, event string) bool) *Scenario {
	out, used, number := &Scenario{Name: s.Name}, map[string]bool{}, 0
	for _, step := range s.Steps {
		var kept []string
		for _, ref := range step.Send {
			if name, _, _ := strings.Cut(ref, "."); keep(number, name) {
				kept, used[name] = append(kept, ref), true
			}
			number++
		}
		if step.Send = kept; len(kept) == 1 {
			step.Order = ""
		}
		out.AddStep(step)
	}
	if n := len(out.Steps); n > 0 && out.Steps[n-1].Wait != "" {
		out.Steps = out.Steps[:n-1]
	}
	for _, entry := range slices.Backward(s.Events) {
		if used[entry.Key] {
			used[entry.Value.Of], used[entry.Value.Repeats] = true, true
		}
	}
	out.Events = slices.DeleteFunc(slices.Clone(s.Events), func(e yamlfile.Entry[EventSpec]) bool { return !used[e.Key] })
	return out
}

// AddStep appends a send or a wait. It joins plain sends into one step, and drops a step that
// sends nothing or a wait that follows no send.
func (s *Scenario) AddStep(step Step) {
	plain := func(step Step) bool { return len(step.Send) > 0 && step.Order == "" && len(step.Fault) == 0 }
	switch last := len(s.Steps) - 1; {
	case len(step.Send) == 0 && (step.Wait == "" || last < 0 || s.Steps[last].Wait != ""):
	case last >= 0 && plain(step) && plain(s.Steps[last]):
		s.Steps[last].Send = append(s.Steps[last].Send, step.Send...)
	default:
		step.Send = slices.Clip(step.Send)
		s.Steps = append(s.Steps, step)
	}
}
