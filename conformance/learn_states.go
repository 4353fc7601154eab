package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

// learnStates finds what the receiver calls each state, from the event sent by itself and from
// its place in the lifecycle.
func (l *lesson) learnStates(life []*simulator.EventKind) error {
	l.Labels = map[*simulator.EventKind][]string{}
	var names, earlier []string
	for _, kind := range union(union(nil, life...), union(l.On, l.Also...)...) {
		byItself, err := l.labelOf(kind, false)
		if err != nil {
			return err
		}
		inLife, err := l.labelOf(kind, true)
		if err != nil {
			return err
		}
		// Where the lifecycle did not move, the event by itself says what the state should be.
		label := cmp.Or(inLife, byItself, l.unmovedLabel(kind))
		if label == "" {
			continue
		}
		l.Labels[kind] = []string{label}
		switch {
		case byItself == label:
		case byItself != "" && !slices.Contains(earlier, byItself):
			l.Labels[kind] = append(l.Labels[kind], byItself)
		case label != verdict.State(l.Blank):
			l.needParents = append(l.needParents, kind)
		}
		if n := slices.Index(earlier, label); n >= 0 && !strings.Contains(label, "{{") {
			l.tell(fmt.Sprintf("%s and %s both read %s, so their order is not checked", names[n], kind.Name, describeLabel(label)))
		} else {
			l.tell(fmt.Sprintf("%s reads %s", kind.Name, describeLabel(label)))
		}
		names, earlier = append(names, kind.Name), append(earlier, label)
	}
	return nil
}

// labelOf returns the state that an event moved the probe to, or "" if it moved nothing.
func (l *lesson) labelOf(kind *simulator.EventKind, inLife bool) (string, error) {
	var labels []string
	for _, s := range l.movers(kind) {
		if s.inLife == inLife {
			labels = union(labels, verdict.Label(verdict.State(s.after[l.index]), s.event))
		}
	}
	if len(labels) > 1 {
		return "", fmt.Errorf("after %s it reads %.80q for one object and %.80q for another; have it give the state alone", kind.Name, labels[0], labels[1])
	}
	return strings.Join(labels, ""), nil
}

// unmovedLabel returns the state that an event of the lifecycle left as it was.
func (l *lesson) unmovedLabel(kind *simulator.EventKind) string {
	for _, s := range l.samples {
		if s.inLife && s.event.Kind == kind {
			return verdict.Label(verdict.State(s.after[l.index]), s.event)
		}
	}
	return ""
}

func describeLabel(label string) string {
	switch label {
	case verdict.NoRow:
		return "as " + label
	case "{{object}}", "{{event}}":
		return "as its " + strings.Trim(label, "{}") + " id"
	}
	return fmt.Sprintf("%.80q", label)
}
