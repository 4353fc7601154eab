package reports

import (
	_ "embed"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/conformance/verdict"
)

//go:embed report.html.tmpl
var pageText string

var pageTemplate = template.Must(template.New("report").Parse(pageText))

type page struct {
	*verdict.Result
	Headline, Summary, AtStake string
	Causes                     []drawnCause
}

type drawnCause struct {
	Scenario verdict.ScenarioResult
	verdict.Finding
	Likewise []verdict.Finding
	Also     string
	Lanes    []lane
}

// lane is one event's attempts, or with no name the crashes and effects.
type lane struct {
	Name string
	Bars []bar
}

// bar is a moment, placed in percent of the drawing's width.
type bar struct {
	verdict.Moment
	Left, Width, Limit float64
}

// HTML writes one page that needs no network and no script.
func HTML(w io.Writer, r *verdict.Result) error {
	p := page{Result: r, Headline: headline(r), AtStake: atStake(r)}
	if len(r.Scenarios) > 0 {
		p.Summary = summary(r)
	}
	for _, c := range slices.Concat(causes(r, verdict.Failure), causes(r, verdict.Warning)) {
		p.Causes = append(p.Causes, drawnCause{c.scenario, c.finding, c.siblings, strings.Join(c.also, ", "), lanes(c.finding.Timeline, r.TimeoutMS)})
	}
	return pageTemplate.Execute(w, p)
}

func headline(r *verdict.Result) string {
	var broken []string
	for _, rule := range r.Broke() {
		broken = append(broken, string(rule))
	}
	switch {
	case r.Verdict == verdict.Pass:
		return "Pass: every rule that was checked holds"
	case len(broken) > 0:
		return "Fail. Broken rules: " + strings.Join(broken, ", ")
	case r.Verdict == verdict.Fail:
		return "Fail"
	}
	return "No verdict"
}

// atStake adds up the money that the failures shown got wrong, counting each root cause once.
func atStake(r *verdict.Result) string {
	var total decimal.Decimal
	for _, c := range causes(r, verdict.Failure) {
		for _, f := range append([]verdict.Finding{c.finding}, c.siblings...) {
			if amount, err := verdict.Sum([]string{f.AtStake}); err == nil {
				total = total.Add(amount)
				break
			}
		}
	}
	if total.IsZero() {
		return ""
	}
	return total.StringFixed(max(2, -decimal.RequireFromString(total.String()).Exponent()))
}

// lanes places the moments on a logarithmic scale, on which a 2 ms race and a 15 s retry both show.
func lanes(timeline []verdict.Moment, timeoutMS int64) []lane {
	end := int64(1)
	for _, m := range timeline {
		if end = max(end, m.AtMS+m.TookMS); m.Lane != "" {
			end = max(end, m.AtMS+timeoutMS)
		}
	}
	at := func(ms int64) float64 {
		return math.Round(980*math.Log1p(float64(max(ms, 0)))/math.Log1p(float64(end))) / 10
	}
	var all []lane
	for _, m := range timeline {
		i := slices.IndexFunc(all, func(l lane) bool { return l.Name == m.Lane })
		if i < 0 {
			i, all = len(all), append(all, lane{Name: m.Lane})
		}
		m.Text = strings.TrimPrefix(m.Text, m.Lane)
		all[i].Bars = append(all[i].Bars, bar{m, at(m.AtMS), at(m.AtMS+m.TookMS) - at(m.AtMS), at(m.AtMS+timeoutMS) - at(m.AtMS)})
	}
	return all
}
