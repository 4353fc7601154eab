package sink_test

import (
	"context"
	"encoding/base64"
	"net/smtp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/conformance/sink"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/simulator"
)

var _ = Describe("a sink", func() {
	key := simulator.Vars{"object": "txn_1"}
	listening := func(s *sink.Sink) *sink.Sink {
		Expect(s.Listen()).To(Succeed())
		DeferCleanup(s.Close)
		Expect(s.Address()).To(HavePrefix("127.0.0.1:"))
		return s
	}

	It("counts calls under one Idempotency-Key once, and a failed call not at all", func(ctx context.Context) {
		s := listening(sink.NewHTTP(":0", sink.Reply{}))
		charges := sink.Effect{Sink: s, ID: "object", Route: Must(sink.ParseRoute("POST /v1/{kind}")), Pick: probe.Pick{Number: true}}
		call := func(path, idempotencyKey string) ([]byte, error) {
			return probe.Call{
				Method: "POST", URL: "http://" + s.Address() + path, Body: "amount=5&note=for%20txn_1",
				Headers: []simulator.Header{{Name: "Idempotency-Key", Value: idempotencyKey}},
			}.Do(ctx, nil)
		}
		tripped := charges.Disturb(key, 0)
		Expect(call("/other", "")).Error().NotTo(HaveOccurred())
		Expect(tripped()).To(BeFalse())
		Expect(call("/v1/charges", "k")).Error().To(MatchError(ContainSubstring("503")))
		Expect(call("/v1/charges", "k")).To(Equal(Must(call("/v1/charges", "k"))))
		Expect(charges.Read(ctx, key)).To(HaveField("Records", []string{"5"}))
		Must(call("/v1/charges", ""))
		Expect(charges.Read(ctx, key)).To(HaveField("Records", []string{"5", "5"}))
	})

	It("finds an id in encoded mail", func(ctx context.Context) {
		s := listening(sink.NewSMTP("0"))
		for _, mail := range []string{
			"Content-Transfer-Encoding: quoted-printable\r\n\r\nfor tx=\r\nn_1\r\n",
			"Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\nContent-Transfer-Encoding: base64\r\n\r\n" + base64.StdEncoding.EncodeToString([]byte("for txn_1")) + "\r\n--b--\r\n",
			"Subject: txn_12\r\n\r\nanother\r\n",
		} {
			Expect(smtp.SendMail(s.Address(), smtp.PlainAuth("", "u", "p", "127.0.0.1"), "a@example.com", []string{"b@example.com"}, []byte(mail))).To(Succeed())
		}
		Expect(sink.Effect{Sink: s, ID: "object"}.Read(ctx, key)).To(HaveField("Records", HaveLen(2)))
	})
})
