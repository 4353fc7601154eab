package simulator_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/simulator"
)

// sign renders a request at the test vectors' time and URL. Nothing is sent.
func sign(vendor, secret string, order simulator.Order, fault simulator.Fault) (text string) {
	GinkgoHelper()
	p := Must(simulator.Load(vendor))
	sender := Must(simulator.NewSender(p, simulator.Target{URLs: []string{"https://example.com/hook"}, Secret: secret}))
	event := Must(p.Compose(order)).New(time.Now())
	event.ID = "msg_1"
	request := simulator.SignAt(sender, simulator.Message{Event: event, Fault: fault}, time.Unix(1700000000, 0))
	for _, h := range request.Headers {
		text += h.Name + ": " + h.Value + "\n"
	}
	return text + string(request.Body)
}

var _ = Describe("a vendor", func() {
	const body, standard = `{"id":"evt_1"}`, "v1,NQSOTgcFlH7OshtTV4fg8MK8rd2QI5eDPbMW+zU+HBg="
	const adyenKey = "DFB1EB5485895CFA84146406857104ABB4CBCABDC8AAF103A624C8F6A3EAAB00"

	DescribeTable("matches its test vector",
		func(vendor, secret, body, want string) {
			Expect(sign(vendor, secret, simulator.Order{Body: body}, "")).To(ContainSubstring(want))
		},
		Entry(nil, "standard-webhooks", secret, body, "webhook-signature: "+standard),
		Entry(nil, "svix", secret, body, "svix-signature: "+standard),
		Entry(nil, "iosor", secret, body, "webhook-signature: "+standard),
		Entry(nil, "echonova", secret, body, "webhook-signature: "+standard),
		Entry(nil, "echonova-v1", "test-secret", body, "X-Webhook-Signature: c0b7fea967577b3e73bd69e865e3a4daeb36816fab0de39e128565fa68cbab61"),
		Entry(nil, "stripe", "test-secret", body, "Stripe-Signature: t=1700000000,v1=c0b7fea967577b3e73bd69e865e3a4daeb36816fab0de39e128565fa68cbab61"),
		Entry(nil, "github", "It's a Secret to Everybody", "Hello, World!", "X-Hub-Signature-256: sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"),
		Entry(nil, "razorpay", "test-secret", body, "X-Razorpay-Signature: c0bd8e4de35355b11e7e98d53bb0d0122736ca05c58eb9c138a2dfa24725ac6d"),
		Entry(nil, "shopify", "test-secret", body, "X-Shopify-Hmac-Sha256: wL2OTeNTVbEefpjVO7DQEic2ygXFjrnBOKLfokclrG0="),
		Entry(nil, "slack", "test-secret", body, "X-Slack-Signature: v0=f1bfbd956ecd11a312c5332bfecf6fb2f2de6f3909c24306e0d20d69638f9242"),
		Entry(nil, "paddle", "test-secret", body, "Paddle-Signature: ts=1700000000;h1=9a19e9717241ac5f52c14e533ac6aa405bfcaa492f2396c627c73ba1f2b389e5"),
		Entry(nil, "twilio", "test-secret", "MessageStatus=delivered&MessageSid=SM1", "X-Twilio-Signature: 9FR8YYYsK3F90xGKUlLOK5EsjNI="),
		Entry(nil, "square", "test-secret", body, "x-square-hmacsha256-signature: 0jnCaJk5pIRY0N+P7J6OItVRuD+xEJblgz1M+NQp5qI="),
		Entry(nil, "paystack", "test-secret", body, "x-paystack-signature: 1abe7fde49d26f591f3f06773030d03c2c57037880dd32319f1ff22aecc10a6e"+
			"672a78ad28daebb8b8c8a1f7109be9423bf432eccd0757f81c8164b23d48f53d"),
		Entry(nil, "adyen", adyenKey, `{"notificationItems":[{"NotificationRequestItem":{"additionalData":{"hmacSignature":"old"},"amount":{"currency":"EUR","value":1000},`+
			`"eventCode":"EVENT","merchantAccountCode":"merchantAccount","merchantReference":"reference","originalReference":"originalReference",`+
			`"pspReference":"pspReference","success":"true"}}]}`, `"hmacSignature":"ipnxGCaUZ4l8TUW75a71/ghd2Fe5ffvX0pV4TLTntIc="`),
	)

	It("forges a signature that is in the body", func() {
		order := simulator.Order{Set: simulator.Vars{"object": "P", "account": "A"}}
		signature := func(fault simulator.Fault) string {
			_, rest, _ := strings.Cut(sign("adyen", adyenKey, order, fault), `"additionalData":`)
			return rest[:strings.Index(rest, "}")+1]
		}
		Expect(signature(simulator.NoSignature)).To(Equal("{}"))
		Expect(signature("")).To(Equal(signature("")))
		Expect([]string{signature(simulator.AlteredBody), signature(simulator.WrongKey)}).NotTo(ContainElement(signature("")))
	})

	It("reads a user's body for its headers, and changes only what is set", func() {
		own := "{\"id\": \"evt_mine\",\n \"data\": {\"transaction\": {\"id\": \"t1\", \"fees\": {\"total_amount\": \"1.5\"}}}}"
		event := Must(Must(simulator.Load("octane")).Compose(simulator.Order{Body: own, Set: simulator.Vars{"object": `t"2`}})).New(time.Now())
		Expect(event.ID).To(Equal("evt_mine"))
		Expect(string(event.Body())).To(Equal(strings.Replace(own, "t1", `t\"2`, 1)))
	})

	DescribeTable("retries by its own rules",
		func(vendor string, status int, header string, want []time.Duration) {
			b := onFakeTime(vendor, func(b *bench) { b.status, b.header, b.Pace.MaxAttempts = status, header, 3; b.deliver(1) })
			Expect(b.arrivals).To(Equal(want))
		},
		Entry("Paddle takes only 200", "paddle", 204, "", seconds(0, 60, 126)),
		Entry("Twilio does not retry a 500", "twilio", 500, "", seconds(0)),
		Entry(nil, "slack", 500, "x-slack-no-retry: 1\r\n", seconds(0)),
		Entry(nil, "svix", 500, "webhook-delivery: abort-message\r\n", seconds(0)),
		Entry(nil, "svix", 500, "webhook-delivery: disable\r\n", seconds(0)),
		Entry(nil, "svix", 410, "Retry-After: 60\r\n", seconds(0, 5, 305)),
		Entry(nil, "standard-webhooks", 410, "", seconds(0)),
		Entry(nil, "standard-webhooks", 429, "Retry-After: 60\r\n", seconds(0, 60, 360)),
	)

	It("says which retry it is, and why", func() {
		b := onFakeTime("slack", func(b *bench) { b.delay = time.Minute; b.deliver(1) })
		Expect(b.requests[0].Header).NotTo(HaveKey("X-Slack-Retry-Num"))
		Expect(b.requests[3].Header).To(And(HaveKeyWithValue("X-Slack-Retry-Num", []string{"3"}), HaveKeyWithValue("X-Slack-Retry-Reason", []string{"http_timeout"})))
	})

	It("rotates a secret by its own rules", func() {
		for vendor, header := range map[string]string{"razorpay": "X-Razorpay-Signature", "stripe": "Stripe-Signature"} {
			b := onFakeTime(vendor, func(b *bench) {
				p := b.Sender.Profile()
				event := p.Kind(p.Roles.Money).New()
				older := b.Begin(simulator.Message{Event: event})
				_, _ = older.Try(context.Background())
				rotated, _ := simulator.NewSender(p, simulator.Target{URLs: []string{"http://receiver.test"}, Secret: "new", Dial: b.dial})
				b.Save(rotated)
				_, _ = older.Try(context.Background())
				_, _ = b.Begin(simulator.Message{Event: event}).Try(context.Background())
			})
			first, retry, fresh := b.requests[0].Header.Get(header), b.requests[1].Header.Get(header), b.requests[2].Header.Get(header)
			if vendor == "razorpay" {
				Expect([]bool{retry == first, fresh == first}).To(Equal([]bool{true, false}))
			} else {
				Expect(strings.Split(fresh, ",")).To(And(HaveLen(3), ContainElements(strings.Split(first, ","))))
			}
		}
	})

	It("follows two redirects for Slack, and wants its challenge back", func(ctx context.Context) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if rest, hop := strings.CutPrefix(r.URL.Path, "/hop"); hop {
				http.Redirect(w, r, rest, http.StatusFound)
			} else if r.URL.Path == "/echo" {
				_, _ = io.Copy(w, r.Body)
			}
		}))
		defer server.Close()
		p := Must(simulator.Load("slack"))
		for path, want := range map[string]simulator.Outcome{"/hop/hop/echo": simulator.Acknowledged, "/hop/hop/hop/echo": simulator.Refused, "/mute": simulator.Refused} {
			sender := Must(simulator.NewSender(p, simulator.Target{URLs: []string{server.URL + path}, Secret: "s"}))
			Expect(sender.Attempt(ctx, simulator.Message{Event: p.Kind("url_verification").New()}).Outcome).To(Equal(want), path)
		}
	})
})
