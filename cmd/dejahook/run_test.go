package main_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
)

var _ = Describe("run", func() {

	It("fails a double debit, and saves a scenario that repeats it", func() {
		u, _ := withReceiver(receiver.CheckThenInsert)
		result := u.runs(1, "--seed", "7", "--report", "out.xml")
		Expect(result).To(And(HaveField("Schema", 1), HaveField("Seed", uint64(7)), scenario("duplicates", verdict.Pass)))
		Expect(u.read("out.xml")).To(ContainSubstring(`type="once"`))
		Expect(u.read("out.json")).NotTo(ContainSubstring(receiver.Secret))
		again := "dejahook run --quick --seed 7 --scenario .dejahook/concurrent-duplicates.yaml"
		Expect(result.Scenarios).To(ContainElement(HaveField("Again", again)))
		Expect(u.types(1, strings.Fields(again)[1:]...)).To(ContainSubstring("FAIL concurrent-duplicates  once:"))
	})

	It("works from flags alone, but only if told to judge the answers alone", func() {
		_, url := withReceiver()
		flags := []string{"--provider", "iosor", "--url", url, "--secret", receiver.Secret}
		Expect(newUser().runs(2, flags...).Error).To(ContainSubstring("--responses-only"))
		Expect(newUser().runs(0, append(flags, "--responses-only")...).Rules).
			To(ContainElement(And(HaveField("Rule", verdict.Once), HaveField("Standing", verdict.NotObserved))))
	})

	It("writes what it had learned when interrupted", func() {
		u, _ := withReceiver(receiver.NoDedupe)
		session := u.start("run", "--report", "out.json")
		Eventually(session.Err, time.Minute).Should(gbytes.Say("sent duplicates"))
		Eventually(session.Interrupt(), time.Minute).Should(gexec.Exit(1))
		Expect(u.report()).To(And(HaveField("Error", "interrupted"), scenario("duplicates", verdict.Fail), scenario("late-duplicate", verdict.Error)))
	})

	It("shows what it would send, with no receiver", func() {
		output := newUser().types(0, "run", "--dry-run", "--provider", "octane", "--url", "http://127.0.0.1:"+Port())
		Expect(output).To(And(ContainSubstring("concurrent-duplicates: 30 rounds, 120 deliveries"), ContainSubstring("X-Octane-Signature: [hidden]")))
	})

	DescribeTable("has no verdict on bad input",
		func(want string, args ...string) {
			u, _ := withReceiver()
			Expect(u.types(2, append([]string{"run"}, args...)...)).To(ContainSubstring(want))
		},
		Entry(nil, `did you mean "duplicates"`, "--only", "duplicate"),
		Entry(nil, `did you mean "once"`, "--require", "onse"),
		Entry(nil, "ends in one of", "--report", "out.pdf"),
		Entry(nil, "unknown flag", "--quik"),
		Entry(nil, "nope.yaml", "--config", "nope.yaml"),
	)

	It("explains an unreachable receiver", func() {
		u, _ := withReceiver()
		Expect(u.runs(2, "--url", "http://127.0.0.1:"+Port()).Error).To(ContainSubstring("unreachable: connection refused"))
	})
})

var _ = Describe("the other commands", func() {
	It("demo catches the naive receiver and passes the correct one", func() {
		Expect(newUser().types(0, "demo")).To(MatchRegexp(`(?s)FAIL concurrent-duplicates.*FAIL iosor.*PASS iosor`))
	})

	It("list shows scenarios, providers and a provider's facts", func() {
		Expect(newUser().types(0, "list")).To(And(ContainSubstring("concurrent-duplicates"), MatchRegexp(`octane +3 +500ms`)))
		Expect(newUser().types(0, "list", "octane")).To(MatchRegexp(`waits +assumed`))
	})
})
