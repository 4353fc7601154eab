package main_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance/verdict"
	. "github.com/dejahook/dejahook/internal/testkit"
)

// example returns a user in a copy of one of the examples.
func example(name string, env ...string) *user {
	GinkgoHelper()
	u := newUser(append(env, "PORT="+Port(), "API_PORT="+Port())...)
	Expect(os.CopyFS(u.dir, os.DirFS("../../examples/"+name))).To(Succeed())
	if name == "go" || name == "containers" {
		_ = os.Remove(filepath.Join(u.dir, "receiver"))
		Expect(os.Link(filepath.Join(bin, "go"), filepath.Join(u.dir, "receiver"))).To(Succeed())
	}
	return u
}

var _ = Describe("the examples", func() {
	required := []string{"--require", "once,not-lost,newest-wins,exact,authentic"}

	DescribeTable("pass",
		func(name, program string) {
			Need(program)
			Expect(example(name).runs(0, required...)).To(scenario("crash", verdict.Pass))
		},
		Entry(nil, "go", "go"),
		Entry(nil, "python", "python3"),
		Entry(nil, "node", "node"),
	)

	It("reconcile by pull, in Go", func() {
		result := example("go").runs(0, "--require", "reconciles", "--only", "webhook-and-pull,webhook-during-pull,pulled-refund,void,retry-after,outage")
		Expect(result.Scenarios).To(And(HaveLen(6), HaveEach(HaveField("Verdict", verdict.Pass))))
	})

	It("pass as two containers on PostgreSQL", func() {
		needDocker()
		result := example("containers", "DATABASE_URL="+Database("postgres")).runs(0, required...)
		Expect(result).To(And(scenario("replicas", verdict.Pass), scenario("crash", verdict.Pass)))
	})

	It("show Debian's webhook deploying twice, until its script dedupes", func() {
		Need("webhook")
		result := example("debian-webhook", "SCRIPT=deploy.sh").runs(1)
		Expect(result).To(scenario("duplicates", verdict.Fail))
		Expect(result.Broke()).To(ConsistOf(verdict.Once))
		example("debian-webhook", "SCRIPT=deploy-once.sh").runs(0, "--require", "once")
	})
})
