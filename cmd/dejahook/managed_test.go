package main_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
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

func isFree(address string) {
	GinkgoHelper()
	Eventually(func() error {
		listener, err := net.Listen("tcp", address)
		if err == nil {
			listener.Close()
		}
		return err
	}, 10*time.Second).Should(Succeed())
}

func needDocker() {
	GinkgoHelper()
	if exec.Command(Need("docker"), "version").Run() != nil {
		Lacking("a Docker engine")
	}
}

var _ = Describe("a managed receiver", func() {
	var u *user
	var address string
	// manage writes a config in which %s stands for the receiver's command line.
	manage := func(how string, traits ...receiver.Trait) {
		u, address = newUser(), "127.0.0.1:"+Port()
		command := fmt.Sprintf("%s/standalone -vendor iosor -listen %s %s", bin, address, strings.Trim(fmt.Sprint(traits), "[]"))
		config := receiver.Options{Vendor: "iosor", Database: "sqlite:app.db"}.Config("http://" + address)
		Write(u.dir, "dejahook.yaml", strings.Replace(config, "receiver:\n", "receiver:\n  "+strings.ReplaceAll(how, "%s", command)+"\n", 1))
	}
	crashes := []string{"--only", "restart,crash,crash-after-ack"}

	DescribeTable("is crashed, and caught", Label("trial"),
		func(trait receiver.Trait, name string, rule verdict.Rule) {
			manage("exec: %s", trait)
			result := u.runs(1, crashes...)
			Expect(result).To(scenario(name, verdict.Fail))
			Expect(result.Broke()).To(ContainElement(rule))
			Expect(result.ReceiverLog).To(ContainElement(ContainSubstring("listening on")))
			isFree(address)
		},
		Entry(nil, receiver.WorksLater, "crash", verdict.NotLost),
		Entry(nil, receiver.QueueInMemory, "crash-after-ack", verdict.NotLost),
		Entry(nil, receiver.KeyInMemory, "restart", verdict.Once),
	)

	It("passes if it is transactional, and its children die with it", Label("trial"), func() {
		manage("exec: sh -c '%s & wait'")
		Expect(u.runs(0, crashes...)).To(scenario("crash", verdict.Pass))
		isFree(address)
	})

	It("is killed and started by the user's commands", func() {
		manage("start: '%s & echo $! > pid'\n  kill: kill -9 $(cat pid)", receiver.WorksLater)
		Expect(u.runs(1, crashes...)).To(scenario("crash", verdict.Fail))
		isFree(address)
	})

	It("does not pass a crash that never happened", func() {
		manage("start: '%s & echo $! >> pid'\n  kill: 'true'")
		defer func() { Expect(exec.Command("sh", "-c", "kill -9 $(cat "+u.dir+"/pid)").Run()).To(Succeed()) }()
		Expect(u.runs(2, "--only", "crash-after-ack").Error).To(ContainSubstring("still answers after the kill command"))
	})

	It("is cleaned up on Ctrl-C", func() {
		manage("exec: %s")
		session := u.start("run")
		Eventually(session.Err, time.Minute).Should(gbytes.Say("calibrated"))
		Eventually(session.Interrupt(), time.Minute).Should(gexec.Exit(2))
		isFree(address)
	})

	It("shows its log if it does not start", func() {
		manage("exec: echo cannot read $WEBHOOK_SECRET; exit 3")
		Expect(u.types(2, "run")).To(And(ContainSubstring("cannot read [secret]"), ContainSubstring("dejahook.yaml:3: the receiver did not start")))
	})

	It("fails authentic if a forgery brings it down", func() {
		Need("node")
		u := example("node")
		Write(u.dir, "receiver.mjs", strings.Replace(u.read("receiver.mjs"), "given.length === expected.length && ", "", 1))
		Expect(u.runs(1, "--only", "forgeries").Broke()).To(ContainElement(verdict.Authentic))
	})

	It("runs as a container on a published port, is crashed, and is removed", func() {
		needDocker()
		data := GinkgoT().TempDir()
		label := filepath.Base(data)
		manage(fmt.Sprintf(`container: {dockerfile: Dockerfile, port: 80, volumes: ["%s:/data"], command: [-vendor, iosor, -listen, ":{{port}}", -database, "sqlite:/data/app.db", works-later]}`, data))
		Write(u.dir, "dejahook.yaml", strings.Replace(u.read("dejahook.yaml"), "sqlite:app.db", "sqlite:"+data+"/app.db", 1))
		Write(data, "app.db", "")
		Write(u.dir, "Dockerfile", "FROM scratch\nLABEL spec="+label+"\nCOPY standalone /\nENTRYPOINT [\"/standalone\"]\n")
		Expect(os.Link(filepath.Join(bin, "standalone"), filepath.Join(u.dir, "standalone"))).To(Succeed())
		result := u.runs(1, "--only", "crash")
		Expect(result.Broke()).To(ConsistOf(verdict.NotLost))
		Expect(result.ReceiverLog).To(ContainElement(ContainSubstring("listening on :80")))
		Expect(exec.Command("docker", "ps", "-aq", "--filter", "label=spec="+label).Output()).To(BeEmpty())
	})
})
