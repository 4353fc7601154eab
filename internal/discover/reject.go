package discover

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
)

var (
	logName         = regexp.MustCompile(`(?i)(^|_)logs?($|_)|deliver|webhook|request|attempt|audit|incoming|raw|received|trace|(^|_)hits$`)
	requestColumn   = regexp.MustCompile(`(?i)signature|headers|attempt|remote|user_agent|duplicate|http_`)
	bookkeepingName = regexp.MustCompile(`(?i)seen|processed|dedup|idempot|queue|outbox|lock|webhook|(^|_)keys?$|^events$`)
	messageName     = regexp.MustCompile(`(?i)mail|sms|notif|alert`)
)

// reject marks the tables that are not effects. A log grows with every delivery, and so does the
// ledger of a receiver with no dedupe; mistaking that ledger for a log would hide a double debit.
// So a table is a log only on further evidence, and never if it is the only place that money shows.
func (x *experiment) reject(found []*candidate) {
	records := slices.DeleteFunc(slices.Clone(found), func(c *candidate) bool { return c.expect != verdict.ExpectOnce })
	evidence := map[*candidate]string{}
	for _, c := range records {
		if c.doubles {
			evidence[c] = x.logEvidence(c, records)
		}
	}
	for _, c := range records {
		standsIn := func(other *candidate) bool {
			return other != c && evidence[other] == "" && !isBookkeeping(other) && (c.column < 0 || other.column >= 0)
		}
		switch replaced := slices.ContainsFunc(found, standsIn); {
		case evidence[c] != "" && (replaced || (c.column < 0 && !weak(evidence[c]))):
			c.rejected = "it logs every delivery: it gains a row for a duplicate, and " + evidence[c]
		case isBookkeeping(c) && replaced:
			c.rejected = "it looks like the receiver's own record of keys or work to do, which may rightly be pruned"
		}
	}
}

const (
	namedAsLog     = "is named like a log"
	everyType      = "for every type of event"
	requestDetails = "describes the request, not what the event is about"
)

// weak reports whether the evidence could also fit an effect, so that it counts only beside another.
func weak(evidence string) bool {
	return evidence == namedAsLog || evidence == everyType || evidence == requestDetails
}

func isBookkeeping(c *candidate) bool {
	return c.expect == verdict.ExpectOnce && c.column < 0 && !c.doubles && bookkeepingName.MatchString(c.table.Name)
}

func (x *experiment) logEvidence(c *candidate, all []*candidate) string {
	// That a table took in a bad event counts only if the receiver kept it out of another.
	onlyHere := func(took func(*candidate) bool) bool {
		return took(c) && slices.ContainsFunc(all, func(other *candidate) bool { return slices.Contains(other.on, x.kinds[0]) && !took(other) })
	}
	event := x.twice[c.on[0]]
	holdsBody := slices.ContainsFunc(slices.Concat(c.rows(event)...), func(value string) bool {
		return strings.Contains(value, `"`+event.Account+`"`) && strings.Contains(value, `"`+event.Object+`"`)
	})
	switch {
	case c.column < 0 && messageName.MatchString(c.table.Name):
		return ""
	case onlyHere(func(c *candidate) bool { return c.finds(x.forged) }):
		return "for a forgery"
	case onlyHere(func(c *candidate) bool { return c.finds(x.unknown) }):
		return "for an unknown type"
	case logName.MatchString(c.table.Name):
		return namedAsLog
	case holdsBody && c.column < 0:
		return "holds the raw body"
	case c.column < 0 && (c.variable == "event" || slices.ContainsFunc(c.table.ColumnNames(), requestColumn.MatchString)):
		return requestDetails
	case c.column < 0 && len(x.kinds) > 2 && c.finds(slices.Collect(maps.Values(x.twice))...) && onlyHere(func(other *candidate) bool { return other.doubles }):
		return everyType
	}
	return ""
}
