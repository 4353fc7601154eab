package reports

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// Preview writes what a suite would send: the first round of each scenario, and one whole request.
func Preview(w io.Writer, suite conformance.Suite) error {
	stage, total := suite.Stage(), 0
	for _, s := range suite.Scenarios {
		plan, err := s.Plan(stage, suite.Seed)
		if lack, ok := errors.AsType[scenarios.Lack](err); ok {
			fmt.Fprintf(w, "%s: skipped, since %s\n", s.Name, lack)
			continue
		} else if err != nil {
			return err
		}
		deliveries := 0
		for i := range plan.Rounds() {
			for _, action := range plan.Draw(i).Actions {
				deliveries += len(action.Send)
			}
		}
		total += deliveries
		fmt.Fprintf(w, "%s: %s, %d deliveries\n", s.Name, verdict.Plural(plan.Rounds(), "round"), deliveries)
		previewRound(w, plan.Draw(0))
	}
	request := suite.Sender.Sign(simulator.Message{Event: stage.Watched[0].New()})
	fmt.Fprintf(w, "\nA request looks like this:\n  POST %s\n", suite.Sender.Where(0))
	for _, h := range request.Headers {
		// What the config adds can be a token, and a true signature could be replayed.
		if !suite.Sender.Profile().Public(h.Name) {
			h.Value = "[hidden]"
		}
		fmt.Fprintf(w, "  %s: %s\n", h.Name, h.Value)
	}
	fmt.Fprintf(w, "\n  %s\n\nNothing was sent. A run makes about %d deliveries, beside calibration and retries.\n", request.Body, total)
	return nil
}

func previewRound(w io.Writer, round scenarios.Round) {
	const mostShown = 4
	for _, action := range round.Actions {
		var events []string
		for _, e := range action.Send[:min(len(action.Send), mostShown)] {
			events = append(events, strings.TrimSpace(fmt.Sprint(e.Kind.Name, " ", e.Object, " ", e.Shape)))
		}
		if more := len(action.Send) - mostShown; more > 0 {
			events = append(events, fmt.Sprint("and ", more, " more"))
		}
		fmt.Fprintln(w, "  "+action.String())
		for _, event := range events {
			fmt.Fprintln(w, "    "+event)
		}
	}
}
