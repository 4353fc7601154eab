package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/simulator"
)

// Judge applies the rules to a history.
func Judge(h *History) *Result {
	result := NoVerdict(h.Seed, "")
	result.Provider, result.Assumed = h.Profile.Name, h.Profile.Assumptions()
	result.TimeoutMS = h.Profile.Timeout.Std().Milliseconds()
	checks := map[Rule]int{}
	for _, playing := range h.Scenarios {
		scenario := judgePlaying(h, playing, checks)
		if !playing.Calibrating || len(scenario.Findings) > 0 || playing.Err != nil {
			result.Scenarios = append(result.Scenarios, scenario)
		}
		for _, round := range playing.Rounds {
			for _, d := range round.Deliveries {
				if !d.Rider {
					result.Attempts += len(d.Attempts)
				}
			}
		}
	}
	for _, rule := range Rules {
		result.Rules = append(result.Rules, h.standing(rule, checks[rule], result))
	}
	result.Error = h.whyNoVerdict(result)
	switch unmet := h.unmet(result); {
	case result.has(Fail):
		result.Verdict = Fail
	case result.Error != "":
	case unmet != "":
		result.Verdict, result.Error = Fail, unmet
	default:
		result.Verdict = Pass
	}
	return result
}

func (h *History) whyNoVerdict(result *Result) string {
	if h.Err != nil {
		return h.Clean(h.Err.Error())
	}
	for _, s := range result.Scenarios {
		if s.Verdict == Error {
			return s.Name + ": " + s.Reason
		}
	}
	if !result.has(Pass) && !result.has(Fail) {
		return "nothing was checked: every scenario was skipped"
	}
	return ""
}

// unmet names a required rule that was not observed.
func (h *History) unmet(result *Result) string {
	for _, rule := range result.Rules {
		if rule.Standing == NotObserved && slices.Contains(h.Required, rule.Rule) {
			return fmt.Sprintf("%s is required and was not observed: %s", rule.Rule, rule.Why)
		}
	}
	return ""
}

func (h *History) standing(rule Rule, checks int, result *Result) RuleResult {
	found := func(severity Severity) bool {
		return slices.ContainsFunc(result.Scenarios, func(s ScenarioResult) bool {
			return slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Rule == rule && f.Severity == severity })
		})
	}
	r := RuleResult{Rule: rule, Standing: Held, Checks: checks}
	switch {
	case found(Failure):
		r.Standing = Broken
	case checks == 0:
		r.Standing, r.Why = NotObserved, advice[rule].needs
	case found(Warning):
		r.Standing = Warned
	}
	return r
}

func judgePlaying(h *History, playing *Playing, checks map[Rule]int) ScenarioResult {
	s := ScenarioResult{
		Name: playing.Scenario.Name, About: playing.Scenario.About, Verdict: Pass, Scenario: playing.Scenario,
		Seconds: playing.Took.Seconds(), Findings: []Finding{},
	}
	err := playing.Err
	for _, round := range playing.Rounds {
		t := try(h, round, checks)
		t.judgeAnswers()
		t.judgePulls()
		err = cmp.Or(err, t.err)
		if !round.Solo {
			s.Rounds++
		}
		s.addRound(h, playing, t)
	}
	s.addSlowness(h, playing)
	switch {
	case slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Severity == Failure }):
		s.Verdict = Fail
	case err != nil:
		s.Verdict = Error
	case playing.Skipped != "":
		s.Verdict, s.Reason = Skip, playing.Skipped
	}
	if err != nil {
		s.Reason = h.Clean(err.Error())
	}
	return s
}

// addRound keeps one finding for each rule, effect and severity, and counts the rounds that show it.
func (s *ScenarioResult) addRound(h *History, playing *Playing, t *trial) {
	var counted []int
	for _, b := range t.breaches {
		i := slices.IndexFunc(s.Findings, func(f Finding) bool {
			return f.Rule == b.rule && f.Effect == b.effect && f.Severity == b.severity
		})
		if i < 0 {
			i, s.Findings = len(s.Findings), append(s.Findings, h.explain(playing, t.round, b))
		}
		if !slices.Contains(counted, i) {
			counted = append(counted, i)
			s.Findings[i].Rounds++
		}
	}
}

// breach is a rule broken in one round.
type breach struct {
	rule     Rule
	effect   string
	severity Severity
	message  string
	events   []*simulator.Event
	// read is the reading that shows it, in words.
	read    string
	reading *Reading
	// stake is the error in the amount, in the unit of the body.
	stake decimal.Decimal
	// missing says that waiting could still mend it.
	missing bool
}

// trial is the judging of one round.
type trial struct {
	*History
	round    *Round
	fates    map[*simulator.Event]fate
	checks   map[Rule]int
	breaches []breach
	err      error
	// applied notes, for events that were not acknowledged, which effects they had and lacked.
	applied map[*simulator.Event]*partial
}

// try judges a round's effects.
func try(h *History, round *Round, checks map[Rule]int) *trial {
	t := &trial{History: h, round: round, fates: round.fates(), checks: checks, applied: map[*simulator.Event]*partial{}}
	for i := range h.Effects {
		effect := &h.Effects[i]
		groups := effect.Groups(round)
		for _, g := range groups {
			reading := round.Reading(effect.Name, g.Key)
			if reading == nil || reading.At.IsZero() {
				if round.Settled {
					t.err = fmt.Errorf("probe %s was never read for %s", effect.Name, g.Key)
				}
				continue
			}
			if err := t.judgeGroup(observation{effect, g, reading}); err != nil {
				t.err = fmt.Errorf("probe %s: %w", effect.Name, err)
			}
		}
		if effect.MaxPerAccount > 0 {
			t.judgeCap(effect, groups)
		}
	}
	t.judgeAllOrNone()
	return t
}

// observation is one reading with all that it is held against.
type observation struct {
	*Effect
	Group
	reading *Reading
}

// used reports whether the receiver knew a group's key before the round.
func (t *trial) used(o observation) bool { return t.round.Reused && !slices.Equal(o.before(), o.Blank) }

func (t *trial) judgeGroup(o observation) error {
	ownKey := slices.Contains(o.Effect.Key, "object") || slices.Contains(o.Effect.Key, "event")
	if t.used(o) && (slices.Equal(o.before(), o.reading.Records) || (o.Expect == ExpectOnce && !ownKey)) {
		return nil // what was there before is not this round's doing
	}
	for _, event := range o.Events {
		if f := t.fates[event]; f.forgery != "" && o.causedBy(event) {
			t.check(Authentic)
		}
	}
	switch o.Expect {
	case ExpectNewest:
		t.judgeState(o)
		return nil
	case ExpectBalance:
		return t.judgeBalance(o)
	default:
		return t.judgeRecords(o)
	}
}

// check counts an observation of a rule. An unsettled round can break a rule, but not uphold it.
func (t *trial) check(rule Rule) {
	if t.round.Settled {
		t.checks[rule]++
	}
}

func (t *trial) add(b breach) {
	b.severity = cmp.Or(b.severity, Failure)
	if !b.missing || t.round.Settled {
		t.breaches = append(t.breaches, b)
	}
}

func (t *trial) breach(o observation, rule Rule, missing bool, read, message string) {
	t.add(breach{rule: rule, effect: o.Name, message: message, events: o.Events, read: read, reading: o.reading, stake: t.stake(o), missing: missing})
}

// Awaited returns the readings of a round that a late effect could still put right.
func Awaited(effects []Effect, round *Round) []*Reading {
	settled := *round
	settled.Settled = true
	var readings []*Reading
	for _, b := range try(&History{Effects: effects}, &settled, map[Rule]int{}).breaches {
		if b.missing && !slices.Contains(readings, b.reading) {
			readings = append(readings, b.reading)
		}
	}
	return readings
}
