package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Skipped *junitProblem `xml:"skipped"`
	Error   *junitProblem `xml:"error"`
	Failure *junitProblem `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes one test case for each scenario. A run with no verdict gets a case in error, so
// that no CI system shows it green.
func JUnit(w io.Writer, r *verdict.Result) error {
	suite := junitSuite{Name: strings.TrimSuffix("dejahook."+r.Provider, "."), Time: fmt.Sprintf("%.3f", r.Seconds)}
	for _, s := range r.Scenarios {
		suite.add(s)
	}
	if r.Error != "" && suite.Errors == 0 {
		suite.add(verdict.ScenarioResult{Name: "run", Verdict: verdict.Error, Reason: r.Error})
	}
	document := struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func (suite *junitSuite) add(s verdict.ScenarioResult) {
	c := junitCase{Name: s.Name, Class: suite.Name, Time: fmt.Sprintf("%.3f", s.Seconds)}
	for _, f := range s.Findings {
		var text strings.Builder
		printer{w: &text}.finding(s, f, true)
		if f.Severity == verdict.Warning {
			c.Output += text.String()
			continue
		}
		if c.Failure == nil {
			c.Failure = &junitProblem{Message: string(f.Rule) + ": " + f.Message, Type: string(f.Rule)}
			suite.Failures++
		}
		c.Failure.Text += text.String()
	}
	switch s.Verdict {
	case verdict.Skip:
		c.Skipped = &junitProblem{Message: s.Reason}
		suite.Skipped++
	case verdict.Error:
		c.Error = &junitProblem{Message: s.Reason}
		suite.Errors++
	default:
	}
	suite.Tests++
	suite.Cases = append(suite.Cases, c)
}
