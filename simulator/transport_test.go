package simulator_test

import (
	"context"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/simulator"
)

func attempt(target simulator.Target, start *simulator.Barrier) simulator.Attempt {
	p := Must(simulator.Load("echonova-v1"))
	target.Secret = secret
	return Must(simulator.NewSender(p, target)).Attempt(context.Background(), simulator.Message{Event: p.Kind("job.completed").New(), Start: start})
}

var _ = Describe("the transport", func() {
	serve := func(h http.HandlerFunc) simulator.Target {
		server := httptest.NewServer(h)
		DeferCleanup(server.Close)
		return simulator.Target{URLs: []string{server.URL}}
	}

	It("speaks HTTPS to a private authority, with extra headers", func() {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("X-Tenant")) }))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		defer server.Close()
		target := simulator.Target{URLs: []string{server.URL}, Headers: []simulator.Header{{Name: "X-Tenant", Value: "acme"}}}
		Expect(attempt(target, nil).Err).To(MatchError(simulator.ErrTLS))

		target.RootCAs = x509.NewCertPool()
		target.RootCAs.AddCert(server.Certificate())
		Expect(attempt(target, nil)).To(And(HaveField("Outcome", simulator.Acknowledged), HaveField("Answer", []byte("acme"))))
	})

	It("stops reading an endless answer", func() {
		a := attempt(serve(func(w http.ResponseWriter, _ *http.Request) {
			for range 1 << 14 {
				if _, err := w.Write(make([]byte, 1<<16)); err != nil {
					return
				}
			}
		}), nil)
		Expect(a).To(And(HaveField("Outcome", simulator.Acknowledged), HaveField("Answer", HaveLen(simulator.MaxAnswer))))
	})

	It("fails an attempt whose connection is dropped, and does not send it again", func() {
		calls := make(chan bool, 9)
		a := attempt(serve(func(http.ResponseWriter, *http.Request) { calls <- true; panic(http.ErrAbortHandler) }), nil)
		Expect(a.Outcome).To(Equal(simulator.Broken))
		Expect(calls).To(HaveLen(1))
	})

	It("has all of a race in the handlers at once", func() {
		var inside, racers sync.WaitGroup
		inside.Add(4)
		target, barrier := serve(func(http.ResponseWriter, *http.Request) { inside.Done(); inside.Wait() }), simulator.NewBarrier(4)
		outcomes := make([]simulator.Outcome, 4)
		for i := range outcomes {
			racers.Go(func() { outcomes[i] = attempt(target, barrier).Outcome })
		}
		racers.Wait()
		Expect(outcomes).To(HaveEach(simulator.Acknowledged))
	})

	It("allows only loopback and private addresses by default", func() {
		// The check is a pure function here: nothing is dialled.
		for _, address := range []string{"127.0.0.1:80", "[::1]:80", "10.1.2.3:80", "192.168.0.9:80", "[fd00::1]:80"} {
			Expect(simulator.CheckLocal(address)).To(Succeed(), address)
		}
		for _, address := range []string{"203.0.113.7:80", "[2001:db8::1]:443", "[::ffff:203.0.113.7]:80", "169.254.0.1:80"} {
			Expect(simulator.CheckLocal(address)).To(MatchError(simulator.ErrRemote), address)
		}
	})
})
