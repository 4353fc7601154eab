package main_test

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/scenarios"
)

func logLine(n int, at float64) string {
	return fmt.Sprintf(`{"time": %.3f, "headers": {"webhook-signature": "v1,hush"}, "body": {"id": "evt_%08d", "type": "message.delivered", "timestamp": "2027-01-02T09:00:00Z", `+
		`"data": {"message_id": "msg_%08[2]d", "account_id": "acct_%08d", "status": "delivered", "amount": "%d.25", "currency": "USD"}}}`, 1.8e9+at, n, n%37, n%9+1)
}

var _ = Describe("an incident", func() {
	var lines []string
	for n := range 489 {
		if lines = append(lines, logLine(n, float64(n))); n%49 == 48 {
			lines = append(lines, logLine(n-3, float64(n)+0.5)) // a retry, in turn
		}
	}
	log := strings.Join(append(lines, logLine(300, 300.004), logLine(1, 999)), "\n")

	It("of 500 deliveries shrinks to its one racing pair, which run repeats", func() {
		u, _ := withReceiver(receiver.MarksAfter)
		output := u.types(1, "replay", Write(u.dir, "log.jsonl", log), "--save", "pair.yaml")
		Expect(output).To(ContainSubstring("500 deliveries of 489 events. Duplicates: 11. Overlaps: 1."))
		saved := Must(scenarios.Load(u.dir + "/pair.yaml"))
		Expect(saved.Steps).To(HaveExactElements(And(HaveField("Order", scenarios.Together), HaveField("Send", HaveLen(2)))))
		Expect(saved.About).To(MatchRegexp(`Breaks the rule once in \d+ of \d+ rounds`))
		Expect(u.read("pair.yaml")).NotTo(ContainSubstring("hush"))
		Expect(u.runs(1, "--scenario", "pair.yaml").Broke()).To(ConsistOf(verdict.Once))
	})

	It("passes on a correct receiver, time and again", func() {
		u, _ := withReceiver()
		for range 2 {
			u.types(0, "replay", Write(u.dir, "log.jsonl", log), "--quick", "--require", "once,exact")
		}
		for range 2 {
			u.types(0, "replay", "log.jsonl", "--quick", "--keep-ids")
		}
		Expect(u.types(2, "replay", Write(u.dir, "bad.jsonl", lines[0]+"\n{"))).To(ContainSubstring("bad.jsonl:2: not valid JSON"))
	})

	It("can be recorded, with no signature kept, and replayed", func() {
		u, url := withReceiver(receiver.NoDedupe)
		proxy := u.start("record", "--listen", "127.0.0.1:0", "--url", url+"/hook", "--out", "log.jsonl")
		Eventually(proxy, time.Minute).Should(gbytes.Say(`http://\S+\n`))
		u.types(0, "send", "--url", regexp.MustCompile(`http://\S+`).FindString(string(proxy.Out.Contents())), "--copies", "2")
		Eventually(proxy.Interrupt(), time.Minute).Should(gexec.Exit(0))
		Expect(u.read("log.jsonl")).To(And(ContainSubstring(`"status":200`), Not(ContainSubstring("v1,"))))
		Expect(u.types(1, "replay", "log.jsonl", "--quick")).To(ContainSubstring("FAIL incident  once"))
	})

	It("is found by explore where the suite misses it, and shrunk to three deliveries", func() {
		u, _ := withReceiver(receiver.ForgetsOlderKeys)
		u.runs(0)
		u.types(1, "explore", "--quick", "--seed", "1", "--save", "found.yaml", "--report", "out.json")
		Expect(Must(scenarios.Load(u.dir + "/found.yaml")).Deliveries()).To(Equal(3))
		Expect(u.report().Scenarios).To(HaveExactElements(HaveField("Name", "explore")))
		u.types(0, "report", "out.json", "--report", "out.md")
		Expect(u.read("out.md")).To(And(HavePrefix("## dejahook: Fail. Broken rules: once"), ContainSubstring("at stake")))
	})

	It("is not found by explore in the correct example", func() {
		u := example("go")
		u.types(0, "explore", "--quick", "--duration", "5s", "--report", "out.json")
		Expect(u.report().Scenarios).To(HaveExactElements(HaveField("Rounds", BeNumerically(">=", 40))))
	})
})
