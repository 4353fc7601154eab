package conformance_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
)

var _ = Describe("the pull scenarios", func() {
	pulling := func(traits ...receiver.Trait) trial {
		t, address := with("octane", traits...), "127.0.0.1:"+Port()
		t.API, t.only = "http://"+address, []string{"webhook-and-pull", "webhook-during-pull", "pulled-refund", "void", "retry-after", "outage"}
		t.more = "api: {listen: " + address + "}\nreconcile: {http: $URL/sync}\nvoided: {sql: select count(*) from ledger where object = :object}\n"
		return t
	}

	DescribeTable("catch a faulty sync", Label("trial"),
		func(ctx context.Context, trait receiver.Trait, want string) {
			Expect(findings(pulling(trait).run(ctx), verdict.Failure)).To(ContainElement(want))
		},
		Entry(nil, receiver.SyncHasOwnKeys, "webhook-and-pull once"),
		Entry(nil, receiver.MarksAfter, "webhook-during-pull once"),
		Entry(nil, receiver.SyncSkipsRefunds, "pulled-refund not-lost"),
		Entry(nil, receiver.SyncIgnoresVoids, "void reconciles"),
		Entry(nil, receiver.SyncRetriesAtOnce, "retry-after reconciles"),
		Entry(nil, receiver.SyncReadsOnePage, "outage not-lost"),
	)

	It("pass a correct sync", Label("trial"), func(ctx context.Context) {
		result := pulling().run(ctx)
		Expect(result.Scenarios).To(HaveEach(HaveField("Verdict", verdict.Pass)))
		Expect(result.Rules).To(ContainElement(And(HaveField("Rule", verdict.Reconciles), HaveField("Standing", verdict.Held))))
	})

	It("have no verdict if the reconcile step pulls nothing", func(ctx context.Context) {
		t := pulling()
		t.only, t.more = t.only[:1], "api: {listen: 0}\nreconcile: {command: 'true'}\n"
		Expect(t.run(ctx).Error).To(ContainSubstring("made no valid call"))
	})
})
