package simulator_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/simulator"
)

const secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"

// bench is an endpoint whose receiver lives on fake time, behind in-memory connections.
type bench struct {
	*simulator.Endpoint
	status   int
	delay    time.Duration
	header   string
	start    time.Time
	arrivals []time.Duration
	requests []*http.Request
	bodies   []string
	notices  []string
	mu       sync.Mutex
}

func onFakeTime(vendor string, play func(*bench)) *bench {
	profile, b := Must(simulator.Load(vendor)), &bench{status: 500}
	sender := Must(simulator.NewSender(profile, simulator.Target{URLs: []string{"http://receiver.test/hook"}, Secret: secretFor(profile), Dial: b.dial}))
	b.Endpoint = &simulator.Endpoint{Sender: sender, OnDisable: func(reason string) { b.notices = append(b.notices, reason) }}
	synctest.Test(suiteT, func(*testing.T) {
		b.start = time.Now()
		play(b)
		time.Sleep(2 * time.Hour) // lets a hanging receiver end
	})
	return b
}

func secretFor(p *simulator.Profile) string {
	fresh, _ := p.Signature.NewSecret()
	return fresh
}

func (b *bench) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	status, delay, header := b.status, b.delay, b.header
	go func() {
		defer server.Close()
		request, err := http.ReadRequest(bufio.NewReader(server))
		if err != nil {
			return
		}
		body, _ := io.ReadAll(request.Body)
		b.mu.Lock()
		b.arrivals, b.requests, b.bodies = append(b.arrivals, time.Since(b.start)), append(b.requests, request), append(b.bodies, string(body))
		b.mu.Unlock()
		time.Sleep(delay)
		fmt.Fprintf(server, "HTTP/1.1 %d X\r\n%sContent-Length: 0\r\n\r\n", status, header)
	}()
	return client, nil
}

func (b *bench) deliver(times int) {
	p := b.Sender.Profile()
	for range times {
		d := b.Begin(simulator.Message{Event: p.Kind(p.Roles.Money).New()})
		_ = d.Run(context.Background(), func(simulator.Attempt, time.Duration) {})
	}
}

func seconds(values ...float64) (durations []time.Duration) {
	for _, value := range values {
		durations = append(durations, time.Duration(value*float64(time.Second)))
	}
	return durations
}

var _ = Describe("the timetable", func() {
	DescribeTable("attempts start when the vendor says",
		func(vendor string, status int, delay time.Duration, want []time.Duration) {
			b := onFakeTime(vendor, func(b *bench) { b.status, b.delay = status, delay; b.deliver(1) })
			Expect(b.arrivals).To(Equal(want))
		},
		Entry(nil, "octane", 500, time.Duration(0), seconds(0, 5, 15)),
		Entry(nil, "iosor", 429, time.Duration(0), seconds(0, 5, 15)),
		Entry(nil, "echonova-v1", 302, time.Duration(0), seconds(0, 5, 15)),
		Entry("a hang", "echonova-v1", 200, time.Hour, seconds(0, 15, 35)),
		Entry("a late 200", "echonova-v1", 200, 10001*time.Millisecond, seconds(0, 15, 35)),
		Entry("600 ms for Octane", "octane", 200, 600*time.Millisecond, seconds(0, 5.5, 16)),
		Entry("499 ms for Octane", "octane", 299, 499*time.Millisecond, seconds(0)),
		Entry("GitHub never retries", "github", 500, time.Duration(0), seconds(0)),
	)

	DescribeTable("a retry is signed afresh",
		func(vendor, timestamp, signature string, sameBody bool) {
			b := onFakeTime(vendor, func(b *bench) { b.deliver(1) })
			for _, header := range []string{timestamp, signature} {
				Expect(b.requests[1].Header.Get(header)).NotTo(Equal(b.requests[0].Header.Get(header)), header)
			}
			for _, id := range []string{"X-Octane-Delivery", "webhook-id"} {
				Expect(b.requests[1].Header.Get(id)).To(Equal(b.requests[0].Header.Get(id)), id)
			}
			Expect(b.bodies[0] == b.bodies[1]).To(Equal(sameBody))
		},
		Entry(nil, "octane", "X-Octane-Timestamp", "X-Octane-Signature", false),
		Entry(nil, "echonova-v1", "X-Webhook-Timestamp", "X-Webhook-Signature", true),
		Entry(nil, "iosor", "webhook-timestamp", "webhook-signature", true),
	)

	DescribeTable("auto-disable counts deliveries in a row",
		func(vendor string, limit int) {
			var health []simulator.Health
			var sentWhileDisabled int
			b := onFakeTime(vendor, func(b *bench) {
				step := func(status, times int) { b.status = status; b.deliver(times); health = append(health, b.Health()) }
				step(500, limit-1)
				step(200, 1)
				step(500, limit-1)
				step(500, 1)
				before := len(b.arrivals)
				missed := b.Begin(simulator.Message{Event: b.Sender.Profile().Events[0].Value.New()})
				step(200, 1)
				b.Enable()
				_ = missed.Run(context.Background(), func(simulator.Attempt, time.Duration) {})
				sentWhileDisabled, health = len(b.arrivals)-before, append(health, b.Health())
			})
			Expect(health).To(Equal([]simulator.Health{
				{Enabled: true, Failures: limit - 1}, {Enabled: true}, {Enabled: true, Failures: limit - 1}, {Failures: limit}, {Failures: limit}, {Enabled: true},
			}))
			Expect(sentWhileDisabled).To(BeZero())
			Expect(b.notices).To(HaveLen(1))
		},
		Entry(nil, "echonova-v1", 5),
		Entry(nil, "octane", 50),
	)

	It("disables Octane's endpoint after 3 days of failure, and never IOSOR's", func() {
		for vendor, want := range map[string][]bool{"octane": {true, false}, "iosor": {true, true}} {
			var enabled []bool
			onFakeTime(vendor, func(b *bench) {
				b.deliver(1)
				for _, wait := range []time.Duration{72*time.Hour - time.Second, time.Second} {
					time.Sleep(wait)
					enabled = append(enabled, b.Health().Enabled)
				}
			})
			Expect(enabled).To(Equal(want), vendor)
		}
	})

	It("cuts waits, and redelivers as an operator where the vendor never retries", func() {
		b := onFakeTime("github", func(b *bench) { b.Pace = simulator.Pace{Operator: true}; b.deliver(1) })
		Expect(b.arrivals).To(Equal(seconds(0, 1.05, 2.1)))
		b = onFakeTime("stripe", func(b *bench) { b.Pace = simulator.Pace{MaxWait: 10 * time.Second, MaxAttempts: 3}; b.deliver(1) })
		Expect(b.arrivals).To(Equal(seconds(0, 10, 20)))
	})
})
