package conformance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/simulator"
)

const reachTimeout = 5 * time.Second

func (c *calibration) reach(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	for replica := range c.r.Sender.Replicas() {
		where := c.r.Sender.Where(replica)
		switch err := c.r.Sender.Reach(ctx, replica); {
		case errors.Is(err, simulator.ErrRemote):
			return fmt.Errorf("refusing to send to %s: %w", where, simulator.ErrRemote)
		case errors.Is(err, simulator.ErrTLS):
			return fmt.Errorf("the receiver at %s is unreachable: %w; for a private certificate set receiver.ca, and for plain HTTP use http://", where, err)
		case err != nil:
			return fmt.Errorf("the receiver at %s is unreachable: %w; start it, or correct the URL", where, err)
		}
	}
	return nil
}

// tooSlow ends calibration for a receiver that misses every deadline. It has broken in-time if it
// works at all; one that neither answers nor acts is as good as unreachable.
func (c *calibration) tooSlow(ctx context.Context, greetings []*round) error {
	first := greetings[0].Deliveries[0]
	after, err := c.readAll(ctx, first.Event)
	if err != nil {
		return err
	}
	if a := first.Attempts[0]; a.Status == 0 && slices.EqualFunc(after, c.stranger.before, slices.Equal) {
		return fmt.Errorf("the receiver at %s is unreachable: it takes the connection, but gave no answer in %s and showed no effect",
			c.r.Sender.Where(a.Replica), a.Took.Round(100*time.Millisecond))
	}
	c.Rounds = nil
	for _, greeting := range greetings {
		c.Rounds = append(c.Rounds, greeting.Round)
	}
	c.r.history.Scenarios = append(c.r.history.Scenarios, c.Playing)
	return nil
}

// diagnoseAnswers explains a receiver, or a replica, that acknowledged nothing.
func (c *calibration) diagnoseAnswers(context.Context) error {
	for replica := range c.r.Sender.Replicas() {
		var attempts []simulator.Attempt
		for _, round := range c.Rounds {
			for _, d := range round.Deliveries {
				attempts = append(attempts, d.Attempts...)
			}
		}
		attempts = slices.DeleteFunc(attempts, func(a simulator.Attempt) bool { return a.Replica != replica })
		if !slices.ContainsFunc(attempts, func(a simulator.Attempt) bool { return a.Outcome == simulator.Acknowledged }) {
			return c.explainRefusal(attempts[0])
		}
	}
	if !slices.ContainsFunc(c.samples(), (*sample).acknowledged) {
		return c.explainRefusal(c.trails[0][0].delivery.Attempts[0])
	}
	return nil
}

func (c *calibration) explainRefusal(a simulator.Attempt) error {
	where, answer, vendor := c.r.Sender.Where(a.Replica), c.r.history.Answer(a), c.r.profile.Name
	signature := "check that the secret is the receiver's, and that it expects " + vendor + "'s signature"
	text := strings.ToLower(string(a.Answer))
	switch {
	case a.Status == 0:
		return fmt.Errorf("the receiver at %s is unreachable: %s; check whether it speaks HTTP or HTTPS, and see its log", where, answer)
	case a.Status/100 == 3:
		return fmt.Errorf("the receiver at %s answers with a redirect (%d), which %s takes for a failure; give the exact URL, minding a trailing slash", where, a.Status, vendor)
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden, strings.Contains(text, "signature"):
		return fmt.Errorf("signature refused: %s answered %s to every event; %s", where, answer, signature)
	case a.Status == http.StatusNotFound, a.Status == http.StatusMethodNotAllowed, a.Status == http.StatusNotImplemented:
		return fmt.Errorf("%s answered %s to every event; check the URL's path, or add a setup step if the object must exist first", where, answer)
	case a.Status/100 == 2:
		return fmt.Errorf("%s answered %s, and %s accepts only %s", where, answer, vendor, strings.Join(c.r.profile.Success, ", "))
	}
	return fmt.Errorf("%s answered %s to every event; the signature may be refused (%s), or it needs a setup step, another API version or a body of your own", where, answer, signature)
}

// isZero reports whether an answer is a lone 0, as a count or a sum of nothing gives.
func isZero(records []string) bool {
	sum, err := verdict.Sum(records)
	return len(records) == 1 && err == nil && sum.IsZero()
}

const keyAdvice = "make it depend on the event, with :object in SQL, {{object}} in a URL or $HOOK_OBJECT in a command"

// checkBlank holds a probe's answer for one unused key against its answer for another.
func (c *calibration) checkBlank(i int, records, other []string) error {
	effect := c.r.Effects[i]
	if effect.Expect == verdict.ExpectOnce && len(records) > 0 && !isZero(records) {
		return fmt.Errorf("it is not empty before anything was sent (it gives %.80q), so it ignores its key or reads more than the records; %s, or set path",
			strings.Join(records, ", "), keyAdvice)
	}
	if effect.Expect == verdict.ExpectBalance {
		if _, err := verdict.Sum(records); err != nil {
			return err
		}
	}
	if c.r.Setup == nil && !slices.Equal(records, other) {
		return fmt.Errorf("it gives %.80q for one unused key and %.80q for another; have it give the value alone", verdict.State(records), verdict.State(other))
	}
	return nil
}

// checkStranger finds a probe that has moved for a key that nothing was sent for.
func (c *calibration) checkStranger(ctx context.Context) (err error) {
	started := time.Now()
	if c.stranger.after, err = c.readAll(ctx, c.stranger.event); err != nil {
		return err
	}
	c.r.readTook = time.Since(started)
	for i := range c.r.Effects {
		if c.stranger.movedProbe(i) {
			return c.r.Effects[i].blame(fmt.Errorf("it ignores its key: it moved for an object that nothing was sent for; %s", keyAdvice))
		}
	}
	return nil
}

// explainBlind says why a probe did not move for an event, as far as the answers tell.
func (c *calibration) explainBlind(ctx context.Context, i int, kind *simulator.EventKind, blind bool) error {
	effect := c.r.Effects[i]
	samples := slices.DeleteFunc(c.samples(), func(s *sample) bool { return s.event.Kind != kind || s.delivery == nil })
	n := slices.IndexFunc(samples, (*sample).acknowledged)
	if n < 0 {
		return fmt.Errorf("event type ignored: the receiver answers %s to %s; handle that type, or take it out of on",
			c.r.history.Answer(samples[0].delivery.Attempts[0]), kind.Name)
	}
	ack := samples[n].delivery.Attempts[len(samples[n].delivery.Attempts)-1]
	seen := fmt.Sprintf("%s was answered %s, and the probe did not move in %s", kind.Name, c.r.history.Answer(ack), max(blindPatience, c.r.Settle))
	if !blind {
		return fmt.Errorf("event type ignored: %s, though it does for other types; handle that type, or take it out of on", seen)
	}
	advice := "check the probe against what the receiver stores, list the types that cause it under on, or raise settle for a slow worker"
	if answers, err := c.r.read(ctx, i, samples[n].event.Vars()); err == nil && answers[0].Absent != "" {
		advice = answers[0].Absent + "; " + advice
	}
	for _, name := range effect.Probe.Key() {
		if _, isID := kind.IDFormat(name); isID && !kind.Carries(name) && name != "object" {
			advice = fmt.Sprintf("it asks for the %s id, which %s does not carry", name, kind.Name)
		}
	}
	for _, s := range c.samples() {
		if s.movedProbe(i) {
			return fmt.Errorf("event type ignored: %s; it moves for %s, so list that under on", seen, s.event.Kind.Name)
		}
	}
	if !slices.ContainsFunc(c.moved, func(kinds []*simulator.EventKind) bool { return len(kinds) > 0 }) {
		forged := c.r.Sender.Attempt(ctx, simulator.Message{Event: kind.New(), Fault: simulator.WrongKey})
		if forged.Outcome == simulator.Acknowledged {
			advice += ". A wrong signature is acknowledged too, so the secret may be wrong"
		} else {
			advice += ". The signature is accepted; the receiver may also ignore this event type"
		}
	}
	return fmt.Errorf("blind probe: %s; %s", seen, advice)
}
