package conformance_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
)

var _ = Describe("the built-in suite", func() {
	DescribeTable("catches a faulty receiver under the right rule, and no other", Label("trial"),
		func(ctx context.Context, vendor string, trait receiver.Trait, scenario string, rule verdict.Rule) {
			result := with(vendor, trait).run(ctx)
			Expect(findings(result, verdict.Failure)).To(ContainElement(scenario + " " + string(rule)))
			Expect(result.Broke()).To(ConsistOf(rule))
		},
		Entry(nil, "octane", receiver.NoDedupe, "duplicates", verdict.Once),
		Entry(nil, "iosor", receiver.InboxNotDeduped, "duplicates", verdict.Once),
		Entry(nil, "echonova-v1", receiver.BalanceNotDeduped, "duplicates", verdict.Once),
		Entry(nil, "iosor", receiver.KeyOnSignature, "lost-answer", verdict.Once),
		Entry(nil, "octane", receiver.KeyOnBody, "lost-answer", verdict.Once),
		Entry(nil, "echonova-v1", receiver.KeyOnBody, "repeating-state", verdict.Once),
		Entry(nil, "iosor", receiver.CheckThenInsert, "concurrent-duplicates", verdict.Once),
		Entry(nil, "iosor", receiver.MarksAfter, "overlapping-retry", verdict.Once),
		Entry(nil, "iosor", receiver.DoublesLate, "duplicates", verdict.Once),
		Entry(nil, "iosor", receiver.DoublesAlways, "calibration", verdict.Once),
		Entry(nil, "iosor", receiver.KeyTooBroad, "look-alikes", verdict.NotLost),
		Entry(nil, "iosor", receiver.BalanceRace, "concurrent-events", verdict.NotLost),
		Entry(nil, "iosor", receiver.StopsOnHangUp, "hang-up", verdict.NotLost),
		Entry(nil, "octane", receiver.DropsEarlyRefund, "refund-first", verdict.NotLost),
		Entry(nil, "octane", receiver.LastArrivalWins, "every-order", verdict.NewestWins),
		Entry(nil, "echonova-v1", receiver.LastArrivalWins, "every-order", verdict.NewestWins),
		Entry(nil, "iosor", receiver.CompareThenWrite, "concurrent-lifecycle", verdict.NewestWins),
		Entry(nil, "octane", receiver.NoVerify, "forgeries", verdict.Authentic),
		Entry(nil, "echonova-v1", receiver.SignatureOptional, "forgeries", verdict.Authentic),
		Entry(nil, "iosor", receiver.SignaturePrefix, "forgeries", verdict.Authentic),
		Entry(nil, "iosor", receiver.NoWindow, "stale-signature", verdict.Authentic),
		Entry(nil, "octane", receiver.KeyBeforeVerify, "forged-then-real", verdict.Authentic),
		Entry(nil, "iosor", receiver.VerifiesReencoded, "raw-bytes", verdict.Acknowledged),
		Entry(nil, "echonova-v1", receiver.RefusesDuplicates, "duplicates", verdict.Acknowledged),
		Entry(nil, "octane", receiver.RefusesNewFields, "new-field", verdict.Acknowledged),
		Entry(nil, "echonova-v1", receiver.SmallBodyLimit, "large-body", verdict.Acknowledged),
		Entry(nil, "iosor", receiver.FloatAmounts, "awkward-amounts", verdict.Exact),
		Entry(nil, "octane", receiver.RoundsAmounts, "awkward-amounts", verdict.Exact),
		Entry(nil, "octane", receiver.TooSlow, "calibration", verdict.InTime),
	)

	It("catches a key on the object, which drops its later states", func(ctx context.Context) {
		t := with("iosor", receiver.KeyOnObject)
		t.only = []string{"duplicates"}
		Expect(findings(t.run(ctx), verdict.Failure)).To(ContainElements("calibration not-lost", "calibration newest-wins"))
	})

	It("catches a key that expires, which takes the real waits", func(ctx context.Context) {
		t := with("iosor", receiver.KeyExpires)
		t.only = []string{"duplicates", "late-duplicate"}
		t.tune = func(s *conformance.Suite) { s.Quick, s.MaxWait = false, 1500*time.Millisecond }
		Expect(findings(t.run(ctx), verdict.Failure)).To(ContainElement("late-duplicate once"))
	})

	It("catches keys in memory once there are replicas", func(ctx context.Context) {
		t := with("iosor", receiver.KeyInMemory)
		t.only = []string{"duplicates", "replicas"}
		passes(t.run(ctx))
		t.replicas = 2
		Expect(findings(t.run(ctx), verdict.Failure)).To(ContainElement("replicas once"))
	})

	It("confirms, alone, a receiver that is slow only on duplicates", func(ctx context.Context) {
		t := with("octane", receiver.SlowOnDuplicates)
		t.only = []string{"lost-answer", "duplicates"}
		Expect(t.run(ctx).Broke()).To(ConsistOf(verdict.InTime))
	})

	DescribeTable("only warns",
		func(ctx context.Context, trait receiver.Trait, warning string) {
			result := with("iosor", trait).run(ctx)
			passes(result)
			Expect(findings(result, verdict.Warning)).To(ContainElement(warning))
		},
		Entry(nil, receiver.RefusesUnknownType, "unknown-type acknowledged"),
		Entry(nil, receiver.NewAckEachTime, "duplicates same-ack"),
	)

	DescribeTable("passes a correct receiver, however unusual", Label("trial"),
		func(ctx context.Context, vendor string, traits ...receiver.Trait) {
			result := with(vendor, traits...).run(ctx)
			passes(result)
			for _, rule := range result.Rules {
				if rule.Rule != verdict.SameAck && rule.Rule != verdict.InTime && rule.Rule != verdict.Reconciles {
					Expect(rule.Standing).To(Equal(verdict.Held), string(rule.Rule))
				}
			}
		},
		Entry(nil, "octane"),
		Entry(nil, "echonova-v1"),
		Entry(nil, "iosor"),
		Entry(nil, "octane", receiver.LaggingQueue),
		Entry(nil, "octane", receiver.OneAtATime),
		Entry(nil, "echonova-v1", receiver.BusyConflict),
		Entry(nil, "octane", receiver.NoKeepAlive),
		Entry(nil, "iosor", receiver.Cents),
		Entry(nil, "iosor", receiver.WantsParent),
		Entry(nil, "octane", receiver.WantsParent),
		Entry(nil, "iosor", receiver.DeletesAtEnd),
		Entry(nil, "octane", receiver.OpeningCredit),
	)
})
