package reports_test

import (
	"bytes"
	"encoding/xml"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/reports"
)

var _ = Describe("a report", func() {
	finding := verdict.Finding{Rule: verdict.Once, Effect: "debit", Severity: verdict.Failure, Message: "twice <&> ]]>", Cause: "no key", Rounds: 19}
	result := &verdict.Result{Verdict: verdict.Fail, Provider: "octane", Scenarios: []verdict.ScenarioResult{
		{Name: "first", Verdict: verdict.Fail, Rounds: 30, Findings: []verdict.Finding{finding}},
		{Name: "second", Verdict: verdict.Fail, Findings: []verdict.Finding{finding}},
		{Name: "third", Verdict: verdict.Skip, Reason: "one replica"},
	}}
	terminal := func(style reports.Style) string {
		var out bytes.Buffer
		reports.Terminal(&out, style, result)
		return out.String()
	}
	type junit struct {
		Suite struct {
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
			Skipped  int `xml:"skipped,attr"`
			Cases    []struct {
				Failure string `xml:"failure"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	parse := func(r *verdict.Result) (parsed junit) {
		var out bytes.Buffer
		Expect(reports.JUnit(&out, r)).To(Succeed())
		Expect(xml.Unmarshal(out.Bytes(), &parsed)).To(Succeed())
		return parsed
	}

	It("tells one root cause once", func() {
		text := terminal(reports.Style{})
		Expect(strings.Count(text, "Likely cause")).To(Equal(1))
		Expect(text).To(And(ContainSubstring("Also in: second"), ContainSubstring("Seen in 19 of 30 rounds"), ContainSubstring("third: one replica")))
	})

	It("uses colour only where asked", func() {
		Expect(terminal(reports.StyleOf(&bytes.Buffer{}))).NotTo(ContainSubstring("\x1b"))
		Expect(terminal(reports.Style{Color: true})).To(ContainSubstring("\x1b[1;31mFAIL"))
	})

	It("writes JUnit in which text stays text", func() {
		suite := parse(result).Suite
		Expect([]int{suite.Failures, suite.Errors, suite.Skipped}).To(Equal([]int{2, 0, 1}))
		Expect(suite.Cases[0].Failure).To(ContainSubstring(finding.Message))
	})

	It("never shows a run with no verdict as green JUnit", func() {
		Expect(parse(verdict.NoVerdict(1, "unreachable")).Suite.Errors).To(Equal(1))
	})
})
