package verdict

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/simulator"
)

// advice holds, for each rule, what it takes to observe it and the explanation for a scenario with no hint.
var advice = map[Rule]struct{ needs, cause, fix string }{
	Once: {
		"it needs a once or balance effect, and a scenario that repeats an event",
		"one event is applied more than once. If it is meant to make several records, say how many with records.",
		"insert the event's key under a unique constraint, in the same transaction as the effect.",
	},
	NotLost: {
		"it needs an effect",
		"the event was acknowledged and its work was dropped, or it was taken for a duplicate of another.",
		"store the event before answering, and key on the event's id. If a slow worker is the cause, raise settle.",
	},
	NewestWins: {
		"it needs an effect with 'expect: newest' whose states read differently",
		"an older event overwrote a newer one, or the newer one was taken for a duplicate.",
		"key on the event's id, and update the state only where the stored one is older.",
	},
	Exact: {
		"it needs an effect with 'amount: true' or 'expect: balance'",
		"the amount is rounded, or its unit or sign is not the same for every event.",
		"parse it as a decimal, and store a decimal or a whole number of the smallest unit.",
	},
	Authentic: {
		"it needs an effect, and a scenario that sends a forgery",
		"the request is acted on before it is verified.",
		"verify the signature and timestamp first, and answer 4xx where they fail.",
	},
	Acknowledged: {
		"no delivery ran to its end",
		"the handler fails on this delivery, and the vendor counts that towards disabling the endpoint.",
		"see the receiver's log for the error, and answer 2xx for whatever is stored or can be ignored.",
	},
	InTime: {
		"no delivery ran to its end",
		"the handler does its work before it answers.",
		"store the event, answer, and work from the stored row.",
	},
	Reconciles: {
		"it needs a provider with a pull API, and a reconcile step in the config",
		"the sync does not follow the vendor's rules.",
		"compare a recent range with what is stored, and wait as long as Retry-After says.",
	},
	SameAck: {
		"it needs a provider that asks for it, and a scenario that repeats an event",
		"a duplicate gets an answer of its own.",
		"store the first answer with the key, and return it for every copy.",
	},
}

func (h *History) explain(playing *Playing, round *Round, b breach) Finding {
	f := Finding{
		Rule: b.rule, Effect: b.effect, Severity: b.severity, Message: h.Clean(b.message),
		Cause: advice[b.rule].cause, Fix: advice[b.rule].fix, Timeline: h.timeline(round, b),
	}
	if b.stake.IsPositive() {
		f.AtStake = b.stake.Div(decimal.NewFromInt(int64(h.Profile.Amount.PerUnit))).String()
	}
	if hint, ok := playing.Scenario.Hints.Get(string(b.rule)); ok && (b.rule != Authentic || b.severity == Failure) {
		f.Cause, f.Fix = h.Clean(hint.Cause), h.Clean(hint.Fix)
	}
	if b.rule == NotLost && round.Marked(Killed) {
		f.Fix = strings.TrimSpace(f.Fix + " " + h.Clean(h.Profile.CrashAdvice))
	}
	return f
}

const maxTimeline = 24

// timeline lists what happened to the events of a breach. A loss also shows the other events of
// the account, as one of them may have been taken for the same.
func (h *History) timeline(round *Round, b breach) []Moment {
	type line struct {
		at      time.Time
		text    string
		event   *simulator.Event
		attempt simulator.Attempt
	}
	var lines []line
	for _, d := range round.Deliveries {
		if slices.ContainsFunc(b.events, func(e *simulator.Event) bool {
			return e.Object == d.Event.Object || (b.rule == NotLost && e.Account == d.Event.Account)
		}) {
			for _, a := range d.Attempts {
				lines = append(lines, line{at: a.Start, event: d.Event, attempt: a})
			}
		}
	}
	for _, mark := range round.Marks {
		lines = append(lines, line{at: mark.At, text: string(mark.Kind)})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })
	sent := map[*simulator.Event]bool{}
	for i, l := range lines {
		if l.event != nil {
			lines[i].text = h.describe(l.event, l.attempt, sent[l.event])
			sent[l.event] = sent[l.event] || !l.attempt.Fault.Forged()
		}
	}
	if extra := len(lines) - maxTimeline; extra > 0 {
		lines = append(lines[:maxTimeline], line{at: lines[maxTimeline].at, text: fmt.Sprintf("and %d more", extra)})
	}
	if b.reading != nil {
		lines = append(lines, line{at: b.reading.At, text: b.effect + ": " + b.read})
	}
	moments := make([]Moment, len(lines))
	for i, l := range lines {
		moments[i] = Moment{AtMS: l.at.Sub(lines[0].at).Milliseconds(), Text: h.Clean(l.text)}
		if m := &moments[i]; l.event != nil {
			m.Lane, m.TookMS, m.Outcome = h.Clean(laneOf(l.event)), l.attempt.Took.Milliseconds(), l.attempt.Outcome
			m.Request, m.Answer = h.Clean(string(l.event.Body())), h.Clean(string(l.attempt.Answer))
		}
	}
	return moments
}

func laneOf(event *simulator.Event) string {
	if event.Kind.Carries("event") {
		return event.ID + " " + event.Kind.Name
	}
	return event.Object + " " + event.Kind.Name
}

func (h *History) describe(event *simulator.Event, a simulator.Attempt, isCopy bool) string {
	what := "attempt " + strconv.Itoa(a.Number)
	switch {
	case a.Fault.Forged():
		what = "forged (" + string(a.Fault) + ")"
	case isCopy && a.Number == 1:
		what = "copy     "
	}
	text := fmt.Sprintf("%s %s -> %s", laneOf(event), what, a)
	if a.Outcome == simulator.Refused && len(a.Answer) > 0 {
		text += " " + h.Excerpt(a.Answer)
	}
	return text
}

// Answer says what an attempt got back, such as: 401 "bad signature".
func (h *History) Answer(a simulator.Attempt) string {
	if a.Status == 0 {
		return h.Clean(a.String())
	}
	if len(a.Answer) == 0 {
		return strconv.Itoa(a.Status)
	}
	return fmt.Sprintf("%d %s", a.Status, h.Excerpt(a.Answer))
}

// Excerpt quotes the start of an answer.
func (h *History) Excerpt(answer []byte) string {
	return `"` + cut(strings.Join(strings.Fields(h.Clean(string(answer))), " "), 160) + `"`
}

// Clean makes foreign text safe to show: no secrets, no control characters, and a bounded length.
func (h *History) Clean(text string) string {
	if h.Redact != nil {
		text = h.Redact(text)
	}
	return Printable(cut(text, 1000))
}

// Printable replaces whatever could steer a terminal or start a new line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}

func cut(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return short + "..."
	}
	return text
}

// Plural returns a count with its noun, such as "2 rounds".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
