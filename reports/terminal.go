package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
)

// Terminal writes the result for a person. Passes collapse, each root cause is told once, and the
// verdict comes last, where the eye lands.
func Terminal(w io.Writer, style Style, r *verdict.Result) {
	p := printer{style, w}
	if len(r.Scenarios) > 0 {
		p.list("Calibration taught", r.Taught)
		p.list("Assumed of "+r.Provider+", which does not document it", r.Assumed)
		p.list("Notes", r.Notes)
		p.outcomes(r)
		for _, severity := range []verdict.Severity{verdict.Warning, verdict.Failure} {
			for _, c := range causes(r, severity) {
				p.cause(c)
			}
		}
	}
	p.list("The end of the receiver's log", r.ReceiverLog)
	if len(r.Scenarios) > 0 {
		p.rules(r)
	}
	p.verdict(r)
}

func (p printer) list(title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintln(p.w, title+":")
	for _, line := range lines {
		fmt.Fprintln(p.w, p.paint(faint, "  "+line))
	}
	fmt.Fprintln(p.w)
}

func (p printer) outcomes(r *verdict.Result) {
	for _, kind := range []struct {
		verdict verdict.Verdict
		lead    string
	}{
		{verdict.Pass, p.paint(green, "ok") + "   "},
		{verdict.Skip, p.paint(faint, "skip") + " "},
		{verdict.Error, p.paint(red, "ERR") + "  "},
	} {
		order, names := reasons(r, kind.verdict)
		for _, reason := range order {
			p.wrapped(kind.lead, strings.TrimSuffix(strings.Join(names[reason], ", ")+": "+reason, ": "))
		}
	}
	fmt.Fprintln(p.w)
}

func (p printer) cause(c *cause) {
	failure := c.finding.Severity == verdict.Failure
	p.finding(c.scenario, c.finding, failure)
	for _, sibling := range c.siblings {
		p.wrapped(indent, "Likewise: "+sibling.Message)
	}
	if len(c.also) > 0 {
		p.wrapped(indent, "Also in: "+strings.Join(c.also, ", "))
	}
	fmt.Fprintln(p.w)
}

func (p printer) finding(s verdict.ScenarioResult, f verdict.Finding, evidence bool) {
	label := p.paint(red, "FAIL")
	if f.Severity == verdict.Warning {
		label = p.paint(yellow, "WARN")
	}
	fmt.Fprintf(p.w, "%s %s  %s: %s\n", label, s.Name, f.Rule, f.Message)
	if evidence {
		for _, moment := range f.Timeline {
			fmt.Fprintf(p.w, "%s   %s\n", p.paint(faint, fmt.Sprintf("%6d ms", moment.AtMS)), moment.Text)
		}
		if s.Rounds > 1 {
			p.wrapped(indent, fmt.Sprintf("Seen in %d of %d rounds.", f.Rounds, s.Rounds))
		}
		p.wrapped(indent, "Likely cause: "+f.Cause)
	}
	p.wrapped(indent, "Fix: "+f.Fix)
	if s.Again != "" && f.Severity == verdict.Failure {
		fmt.Fprintln(p.w, indent+"Again: "+s.Again)
	}
}

var standingColors = map[verdict.Standing]color{verdict.Held: green, verdict.Warned: yellow, verdict.Broken: red, verdict.NotObserved: faint}

func (p printer) rules(r *verdict.Result) {
	for _, rule := range r.Rules {
		detail := ""
		switch rule.Standing {
		case verdict.Held:
			detail = " in " + verdict.Plural(rule.Checks, "check")
		case verdict.NotObserved:
			detail = ": " + rule.Why
		default:
		}
		fmt.Fprintf(p.w, "  %-13s %s%s\n", rule.Rule, p.paint(standingColors[rule.Standing], string(rule.Standing)), detail)
	}
	fmt.Fprintln(p.w)
}

func (p printer) verdict(r *verdict.Result) {
	if r.Error != "" {
		label := "NO VERDICT"
		if r.Verdict == verdict.Fail {
			label = "INCOMPLETE"
		}
		fmt.Fprintf(p.w, "%s %s\n", p.paint(red, label), r.Error)
	}
	if r.Verdict == verdict.Error {
		return
	}
	label := p.paint(green, "PASS")
	if r.Verdict == verdict.Fail {
		label = p.paint(red, "FAIL")
	}
	fmt.Fprintln(p.w, label, summary(r))
}

// summary says in one line what was run.
func summary(r *verdict.Result) string {
	var tally []string
	for _, outcome := range []struct {
		verdict verdict.Verdict
		word    string
	}{{verdict.Fail, "failed"}, {verdict.Pass, "passed"}, {verdict.Skip, "skipped"}, {verdict.Error, "in error"}} {
		others := func(s verdict.ScenarioResult) bool { return s.Verdict != outcome.verdict }
		if n := len(slices.DeleteFunc(slices.Clone(r.Scenarios), others)); n > 0 {
			tally = append(tally, fmt.Sprint(n, " ", outcome.word))
		}
	}
	text := fmt.Sprintf("%s: %s; %s in %.1f s", r.Provider, strings.Join(tally, ", "), verdict.Plural(r.Attempts, "request"), r.Seconds)
	if r.WatchedSeconds > 0 {
		text += fmt.Sprintf("; late effects watched for %.1f s", r.WatchedSeconds)
	}
	return fmt.Sprint(text, "; seed ", r.Seed)
}
