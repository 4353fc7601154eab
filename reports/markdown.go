package reports

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
)

// Markdown writes a comment for a pull request. Text from the receiver stands only in code blocks,
// where it can make no link, image or mention.
func Markdown(w io.Writer, r *verdict.Result) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## dejahook: %s\n\n", word(headline(r)))
	if stake := atStake(r); stake != "" {
		fmt.Fprintf(&out, "**%s** at stake: what the failures shown debited twice, lost or rounded.\n\n", stake)
	}
	codeBlock(&out, func(p printer) { p.verdict(r) })
	for _, c := range causes(r, verdict.Failure) {
		fmt.Fprintf(&out, "### %s, in %s\n\n", word(string(c.finding.Rule)), word(c.scenario.Name))
		codeBlock(&out, func(p printer) { p.cause(c) })
	}
	if len(r.Rules) > 0 {
		out.WriteString("| Rule | Standing |\n|---|---|\n")
		for _, rule := range r.Rules {
			fmt.Fprintf(&out, "| %s | %s |\n", word(string(rule.Rule)), word(string(rule.Standing)))
		}
		out.WriteString("\n<details><summary>The whole report</summary>\n\n")
		codeBlock(&out, func(p printer) { Terminal(p.w, Style{}, r) })
		out.WriteString("</details>\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var notWordy = regexp.MustCompile(`[^\pL\pN ,:.-]|\.\S`)

// word keeps of a name only what Markdown gives no meaning to.
func word(text string) string { return notWordy.ReplaceAllString(text, " ") }

func codeBlock(out io.Writer, write func(printer)) {
	var text strings.Builder
	write(printer{w: &text})
	fence := "```"
	for strings.Contains(text.String(), fence) {
		fence += fence
	}
	fmt.Fprintf(out, "%s\n%s\n%s\n\n", fence, strings.TrimRight(text.String(), "\n"), fence)
}
