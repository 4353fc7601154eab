package main_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
)

var _ = Describe("send", func() {
	var bodies chan string
	// target returns the flags for a receiver that verifies, and that keeps what it was sent.
	target := func(command string, traits ...receiver.Trait) []string {
		app := Must(receiver.New(receiver.Options{Vendor: "octane", Database: Database("sqlite"), Traits: traits}))
		DeferCleanup(app.Close)
		bodies = make(chan string, 100)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies <- string(body)
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			app.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		return []string{command, "--provider", "octane", "--url", server.URL}
	}

	It("delivers copies of one event", func() {
		output := newUser().types(0, append(target("send"), "--set", "object=txn_7", "--copies", "3", "--together", "--timeout", "30s")...)
		Expect(output).To(And(ContainSubstring("copy 3, attempt 1 -> 200"), HaveSuffix("delivered\n")))
		Expect(bodies).To(And(HaveLen(3), Receive(ContainSubstring(`"id":"txn_7"`))))
	})

	It("prints each failing attempt, and succeeds with a longer timeout", func() {
		args := append(target("send", receiver.TooSlow), "--max-wait", "100ms")
		Expect(newUser().types(1, args...)).To(MatchRegexp(`(?s)attempt 1 -> timed out.*next in.*attempt 3 -> timed out.*not delivered`))
		newUser().types(0, append(args, "--timeout", "1m")...)
	})

	It("prints a curl command that the receiver accepts, with the body kept as text", func() {
		Need("curl")
		u, body := newUser(), "{\"id\": \"it's $(echo one)\",\r\n\"type\": \"other\"}"
		command := u.types(0, append(target("send"), "--curl", "--body", Write(u.dir, "body.json", body))...)
		Expect(bodies).To(BeEmpty())
		Expect(exec.Command("sh", "-c", strings.Replace(command, "curl", "curl --noproxy '*'", 1)).Output()).To(HavePrefix("HTTP/1.1 200"))
		Expect(bodies).To(Receive(Equal(body)))
	})

	It("refuses bad input", func() {
		Expect(newUser().types(2, append(target("send"), "--set", "objct=1")...)).To(ContainSubstring(`did you mean "object"`))
		Expect(newUser().types(2, append(target("send"), "--set", "amount=1,5")...)).To(ContainSubstring("not a number"))
	})

	It("has a long-running sibling in serve, whose signatures keep real time", func() {
		session := newUser().start(append(target("serve"), "--listen", "127.0.0.1:0")...)
		Eventually(session, time.Minute).Should(gbytes.Say("openapi.yaml"))
		control := strings.TrimSuffix(strings.Fields(strings.Split(string(session.Out.Contents()), "POST ")[1])[0], "/events")
		for _, call := range [][2]string{{"/clock", `{"advance": "72h"}`}, {"/events", ""}} {
			response, err := http.Post(control+call[0], "application/json", strings.NewReader(call[1]))
			Expect(err).NotTo(HaveOccurred())
			Expect(response.Body.Close()).To(Succeed())
		}
		Eventually(session, time.Minute).Should(gbytes.Say("-> 200"))
		Eventually(session.Interrupt(), time.Minute).Should(gexec.Exit(0))
	})

	It("does not serve outside loopback with no token", func() {
		Expect(newUser().types(2, append(target("serve"), "--listen", "0.0.0.0:0")...)).To(ContainSubstring("needs --token"))
	})
})
