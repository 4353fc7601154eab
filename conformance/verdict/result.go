package verdict

import (
	"slices"
	"time"

	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// Schema is the version of Result's JSON form.
const Schema = 1

// Verdict is the outcome of a run or a scenario.
type Verdict string

// The verdicts. Error means that there is no verdict.
const (
	Pass  Verdict = "pass"
	Fail  Verdict = "fail"
	Skip  Verdict = "skip"
	Error Verdict = "error"
)

// Rule names something that must hold in every scenario.
type Rule string

// The rules.
const (
	Once         Rule = "once"
	NotLost      Rule = "not-lost"
	NewestWins   Rule = "newest-wins"
	Exact        Rule = "exact"
	Authentic    Rule = "authentic"
	Acknowledged Rule = "acknowledged"
	InTime       Rule = "in-time"
	SameAck      Rule = "same-ack"
	Reconciles   Rule = "reconciles"
)

// Rules lists every Rule.
var Rules = []Rule{Once, NotLost, NewestWins, Exact, Authentic, Acknowledged, InTime, SameAck, Reconciles}

// Severity says whether a finding fails the run.
type Severity string

// The severities.
const (
	Failure Severity = "fail"
	Warning Severity = "warn"
)

// Standing is what a run can say of a rule.
type Standing string

// The standings.
const (
	Held        Standing = "held"
	Warned      Standing = "warned"
	Broken      Standing = "broken"
	NotObserved Standing = "not observed"
)

// Result is the outcome of a run, and the JSON report.
type Result struct {
	Schema  int     `json:"schema"`
	Verdict Verdict `json:"verdict"`
	// Error says why there is no verdict, or why the run stopped short.
	Error    string    `json:"error,omitempty"`
	Seed     uint64    `json:"seed"`
	Provider string    `json:"provider,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Seconds  float64   `json:"seconds"`
	// WatchedSeconds is how long after a scenario's last attempt its effects were still read.
	WatchedSeconds float64          `json:"watched_seconds"`
	TimeoutMS      int64            `json:"timeout_ms,omitempty"`
	Attempts       int              `json:"attempts"`
	Rules          []RuleResult     `json:"rules"`
	Taught         []string         `json:"taught,omitempty"`
	Notes          []string         `json:"notes,omitempty"`
	Assumed        []string         `json:"assumed,omitempty"`
	Scenarios      []ScenarioResult `json:"scenarios"`
	// ReceiverLog is the end of a managed receiver's output, kept when the run did not pass.
	ReceiverLog []string `json:"receiver_log,omitempty"`
}

// RuleResult is one rule over the whole run.
type RuleResult struct {
	Rule     Rule     `json:"rule"`
	Standing Standing `json:"standing"`
	// Checks counts the observations behind the standing.
	Checks int `json:"checks"`
	// Why says what it would take to observe the rule.
	Why string `json:"why,omitempty"`
}

// ScenarioResult is the outcome of one scenario.
type ScenarioResult struct {
	Name    string  `json:"name"`
	About   string  `json:"about,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Reason says what a skip lacked, or what the error was.
	Reason   string    `json:"reason,omitempty"`
	Rounds   int       `json:"rounds"`
	Seconds  float64   `json:"seconds"`
	Findings []Finding `json:"findings"`
	// Again is the command that repeats a failure.
	Again string `json:"again,omitempty"`
	// Scenario is what was played. It is not stored.
	Scenario *scenarios.Scenario `json:"-"`
}

// Finding is a broken rule, told by the first round that showed it.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Effect   string   `json:"effect,omitempty"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Rounds counts the rounds that showed it.
	Rounds int    `json:"rounds"`
	Cause  string `json:"cause,omitempty"`
	Fix    string `json:"fix,omitempty"`
	// AtStake is how much money the round shown got wrong, in whole currency units.
	AtStake  string   `json:"at_stake,omitempty"`
	Timeline []Moment `json:"timeline,omitempty"`
}

// Moment is one line of a finding's evidence.
type Moment struct {
	// AtMS counts from the first attempt shown.
	AtMS int64  `json:"at_ms"`
	Text string `json:"text"`
	// The rest is set for an attempt. Lane names its event.
	Lane    string            `json:"lane,omitempty"`
	TookMS  int64             `json:"took_ms,omitempty"`
	Outcome simulator.Outcome `json:"outcome,omitempty"`
	// Request is the event's body as it would be sent again, and Answer what came back. Both are cut.
	Request string `json:"request,omitempty"`
	Answer  string `json:"answer,omitempty"`
}

// NoVerdict returns the result of a run that could not start.
func NoVerdict(seed uint64, reason string) *Result {
	return &Result{Schema: Schema, Verdict: Error, Error: reason, Seed: seed, Rules: []RuleResult{}, Scenarios: []ScenarioResult{}}
}

// Broke returns the rules that the run found broken.
func (r *Result) Broke() []Rule {
	var rules []Rule
	for _, rule := range r.Rules {
		if rule.Standing == Broken {
			rules = append(rules, rule.Rule)
		}
	}
	return rules
}

func (r *Result) has(v Verdict) bool {
	return slices.ContainsFunc(r.Scenarios, func(s ScenarioResult) bool { return s.Verdict == v })
}
