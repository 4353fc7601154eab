package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// Provider writes what a profile says, with the source of each fact.
func Provider(w io.Writer, p *simulator.Profile) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i := range cells {
			cells[i] = verdict.Printable(cells[i])
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	row(p.Name + ": " + p.Title)
	row()
	row("attempts", fmt.Sprint(p.Attempts))
	row("timeout", p.Timeout.String())
	row("waits", waits(p))
	row("success", strings.Join(p.Success, ", "))
	row("disable", disable(p))
	row("signature", signature(p))
	row()
	row("EVENT", "ROLES", "STATE")
	for _, event := range p.Events {
		row(event.Key, roles(p, event.Key), event.Value.State)
	}
	row()
	row("FACT", "STANDING", "SOURCE OR ASSUMPTION")
	for _, fact := range p.Facts {
		if source, _ := p.Sources.Get(fact.Value.Documented); fact.Value.Assumed == "" {
			row(fact.Key, "documented", cmp.Or(source, fact.Value.Documented))
		} else {
			row(fact.Key, "assumed", fact.Value.Assumed)
		}
	}
	return table.Flush()
}

func waits(p *simulator.Profile) string {
	const mostShown = 5
	var texts []string
	for n := 1; n < p.Attempts && n <= min(len(p.Waits), mostShown); n++ {
		texts = append(texts, p.Waits[n-1].String())
	}
	if len(texts) < p.Attempts-1 {
		texts = append(texts, "...")
	}
	return cmp.Or(strings.Join(texts, ", "), "none")
}

func disable(p *simulator.Profile) string {
	var rules []string
	if p.Disable.Failures > 0 {
		rules = append(rules, fmt.Sprint(p.Disable.Failures, " failed deliveries"))
	}
	if p.Disable.After > 0 {
		rules = append(rules, p.Disable.After.String()+" of failure")
	}
	return cmp.Or(strings.Join(rules, " or "), "never")
}

func signature(p *simulator.Profile) string {
	s := p.Signature
	signed := strings.NewReplacer("{{", "{", "}}", "}").Replace(cmp.Or(s.Signs, "{{body}}"))
	if n := strings.Count(signed, "{field:"); n > 0 {
		signed = verdict.Plural(n, "field")
	}
	return fmt.Sprintf("%s of %s, in %s", s.Scheme, signed, s.Encoding)
}

func roles(p *simulator.Profile, event string) string {
	var names []string
	for _, role := range [][2]string{{"money", p.Roles.Money}, {"inbound", p.Roles.Inbound}, {"refund", p.Roles.Refund}, {"repeating", p.Roles.Repeating}, {"handshake", p.Roles.Handshake}} {
		if role[1] == event {
			names = append(names, role[0])
		}
	}
	if slices.Contains(p.Roles.Lifecycle, event) {
		names = append(names, "lifecycle")
	}
	return strings.Join(names, ", ")
}

// ProviderTable writes the vendors side by side, in Markdown. A star marks what is assumed.
func ProviderTable(w io.Writer, profiles []*simulator.Profile) {
	fmt.Fprint(w, "| Provider | Attempts | Timeout | Waits | Success | Disabled after | Signature | Money event |\n|---|---|---|---|---|---|---|---|\n")
	for _, p := range profiles {
		cell := func(fact, text string) string {
			if f, _ := p.Facts.Get(fact); f.Assumed != "" {
				text += ` \*`
			}
			return text
		}
		fmt.Fprintf(w, "| `%s` | %s | %s | %s | %s | %s | %s | `%s` |\n", p.Name,
			cell("attempts", fmt.Sprint(p.Attempts)), cell("timeout", p.Timeout.String()), cell("waits", waits(p)),
			cell("success", strings.Join(p.Success, ", ")), cell("disable", disable(p)), cell("signature", signature(p)), p.Roles.Money)
	}
}
