package simulator_test

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/simulator"
)

func fixed(p *simulator.Profile, kind string) *simulator.Event {
	e := p.Kind(kind).New()
	e.ID, e.Object, e.Account, e.Time = "E", "O", "A", time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
	e.SetAmount(decimal.RequireFromString("8.2"))
	return e
}

var _ = Describe("a profile", func() {
	DescribeTable("sends the documented body, compact",
		func(vendor, kind, want string) {
			Expect(string(fixed(Must(simulator.Load(vendor)), kind).Body())).To(HavePrefix(want))
		},
		Entry(nil, "octane", "transaction.confirmed", `{"id":"E","type":"transaction.confirmed","data":{"transaction":{"id":"O","card_id":"A","status":"CONFIRMED",`+
			`"fees":{"total_amount":"8.200000"},"correction_reference_id":null,"created_at":"2027-01-02T03:04:05.000Z","confirmed_at":"2027-01-02T03:04:05.000Z","images":["https://`),
		Entry(nil, "iosor", "message.sent", `{"id":"E","type":"message.sent","timestamp":"2027-01-02T03:04:05.000000Z",`+
			`"data":{"message_id":"O","account_id":"A","status":"sent","amount":"8.20","currency":"USD"}}`),
		Entry(nil, "echonova-v1", "job.completed", `{"jobId":"O","apiKeyId":"A","service":"tts","durationSeconds":8.2,"text":`),
	)

	It("keeps any id as text, in every shape", func() {
		p := Must(simulator.Load("octane"))
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			e := p.Kind("transaction.confirmed").New()
			e.Object, e.Shape = rapid.String().Draw(t, "id"), rapid.SampledFrom(simulator.Shapes).Draw(t, "shape")
			var body struct {
				Data struct{ Transaction struct{ ID string } }
			}
			Expect(json.Unmarshal(e.Body(), &body)).To(Succeed())
			Expect(body.Data.Transaction.ID).To(Equal(e.Object))
		})
	})

	It("shapes a body as asked", func() {
		e := fixed(Must(simulator.Load("octane")), "transaction.confirmed")
		e.Shape = simulator.Unicode
		Expect(string(e.Body())).To(And(ContainSubstring(`\u001B`), ContainSubstring(`\u2028`), ContainSubstring("🎉")))
		e.Shape = simulator.Large
		Expect(e.Body()).To(HaveLen(90000))
		e.Shape = simulator.NewField
		Expect(gjson.GetBytes(e.Body(), "[added_next_year,data.transaction.added_next_year]").Raw).To(Equal(`["yes","yes"]`))
	})

	It("sends a pasted body byte for byte, but for its variables", func() {
		p := Must(simulator.Parse("mine.yaml", []byte(`
extends: stripe
ids: {order: integer, object: uuid}
events:
  payment_intent.succeeded:
    body: '{ "id" :"evt_1",  "n":1.50,"note":"{{kept}} \u00e9", "at":1700000000,"iso":"2020-01-01T00:00:00.123Z", "order": 7 }'
    paths: {event: id, time: [at, iso], order: order}`)))
		e := fixed(p, "payment_intent.succeeded")
		Expect(e.Var("order")).To(MatchRegexp(`^\d{9,10}$`))
		Expect(string(e.Body())).To(Equal(`{ "id" :"E",  "n":1.50,"note":"{{kept}} \u00e9", "at":1798859045,"iso":"2027-01-02T03:04:05.000Z", "order": ` + e.Var("order") + ` }`))
		Expect(p.Kind("payment_intent.succeeded").New().Object).To(HaveLen(36))
	})

	It("calls an overridden fact assumed", func() {
		p := Must(simulator.Parse("mine.yaml", []byte("extends: octane\ntimeout: 2s\ndisable: {failures: 3}")))
		Expect(p.Timeout.Std()).To(Equal(2 * time.Second))
		Expect(p.Disable.After.Std()).To(Equal(72 * time.Hour))
		Expect(p.Assumptions()).To(ContainElement("timeout: set in mine.yaml:2"))
	})

	DescribeTable("names the line of a mistake",
		func(text, want string) {
			_, err := simulator.Parse("mine.yaml", []byte("extends: octane\n"+text))
			Expect(err).To(MatchError(And(HavePrefix("mine.yaml:2: "), ContainSubstring(want))))
		},
		Entry(nil, "timout: 2s", `did you mean "timeout"`),
		Entry(nil, "waits: [5]", "a number and a unit"),
		Entry(nil, "roles: {money: transaction.confirmd}", `did you mean "transaction.confirmed"`),
		Entry(nil, `events: {x: {json: '{"id": "{{objct}}"}'}}`, `did you mean "object"`),
		Entry(nil, `events: {x: {json: '{"id": "{{object}}"'}}`, "not JSON"),
		Entry(nil, `events: {x: {body: '{"id": 1}', paths: {object: id}}}`, "object: integer"),
		Entry(nil, `events: {x: {body: '{"id": "1"}', paths: {object: nope}}}`, `no single value at "nope"`),
		Entry(nil, `headers: {X-A: "a\r\nX-B: b"}`, "line break"),
	)

	It("gives every built-in fact a source or an assumption", func() {
		for _, name := range simulator.Names() {
			p := Must(simulator.Load(name))
			Expect(p.Facts.Keys()).To(ContainElements("attempts", "timeout", "success", "disable", "signature", "events"), name)
			for _, fact := range p.Facts {
				if fact.Value.Assumed == "" {
					Expect(p.Sources.Keys()).To(ContainElement(fact.Value.Documented), name)
				}
				Expect(strings.HasPrefix(fact.Value.Assumed, "set in ")).To(BeFalse(), name+" overrides "+fact.Key)
			}
		}
	})
})
