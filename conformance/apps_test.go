package conformance_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
)

func peek(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

var _ = Describe("a real application", func() {
	It("gets its orders made by setup, under its own ids, and removed afterwards", func(ctx context.Context) {
		var orders sync.Map
		var made atomic.Int64
		t := with("iosor")
		t.Database = Database("sqlite")
		t.wrap = before(func(w http.ResponseWriter, r *http.Request) bool {
			body := peek(r)
			if r.URL.Path == "/orders" {
				id := fmt.Sprint("order-", made.Add(1))
				orders.Store(id, gjson.GetBytes(body, "shop").Str)
				fmt.Fprintf(w, `{"order": {"id": %q}}`, id)
				return true
			}
			if shop, _ := orders.Load(gjson.GetBytes(body, "data.message_id").Str); shop != "shop-7" {
				http.Error(w, "no such order", http.StatusNotFound)
				return true
			}
			return false
		})
		t.more = `
setup:
  - {per: run, command: echo shop-7, supplies: {shop: .}}
  - {per: account, sql: "insert into wallets values (:account, abs(random() % 1000))"}
  - {http: $URL/orders, body: '{"shop": "{{shop}}"}', supplies: {object: order.id}}
teardown:
  - {per: account, sql: delete from wallets where account = :account}
`
		result := t.run(ctx)
		passes(result)
		Expect(findings(result, verdict.Warning)).To(ConsistOf("unknown-object acknowledged"))
		db := Must(database.Open(".", t.Database))
		defer db.Close()
		Expect(Must(db.Query(ctx, Must(db.Prepare("select * from wallets", nil)), nil)).Rows).To(BeEmpty())
	})

	It("is judged only once its queue has drained", func(ctx context.Context) {
		dir := GinkgoT().TempDir()
		var seen sync.Map
		t := with("iosor")
		t.only = []string{"duplicates"}
		t.more = fmt.Sprintf("  job: {file: %s/done}\ndrained: {command: ls %s/queue}\nsettle: 100ms\n", dir, dir)
		Expect(os.Mkdir(dir+"/queue", 0o700)).To(Succeed())
		done := Must(os.OpenFile(dir+"/done", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		defer done.Close()
		again := func(key string) {
			queued := Write(dir+"/queue", key, "")
			time.AfterFunc(3*time.Second, func() { fmt.Fprintln(done, key); _ = os.Remove(queued) })
		}
		t.wrap = before(func(_ http.ResponseWriter, r *http.Request) bool {
			if body := peek(r); gjson.GetBytes(body, "type").Str == "message.delivered" {
				key := gjson.GetBytes(body, "data.message_id").Str
				if _, duplicate := seen.LoadOrStore(key, true); duplicate {
					again(key)
				} else {
					fmt.Fprintln(done, key)
				}
			}
			return false
		})
		Expect(findings(t.run(ctx), verdict.Failure)).To(ConsistOf("duplicates once"))
	})

	DescribeTable("has what it calls counted, and failed once",
		func(ctx context.Context, traits []receiver.Trait, want []string) {
			t := with("iosor", traits...)
			payments, mail := "127.0.0.1:"+Port(), "127.0.0.1:"+Port()
			t.Downstream, t.Mail = "http://"+payments+"/charges", mail
			t.only = []string{"duplicates", "downstream-error", "downstream-stall"}
			t.edit = []string{"effects:\n", fmt.Sprintf(`sinks: {payments: {http: %q}, mail: {smtp: %q}}
effects:
  charge: {sink: payments, route: POST /charges, amount: true}
  receipt: {sink: mail}
`, payments, mail)}
			var found []string
			for _, s := range t.run(ctx).Scenarios {
				Expect(s.Verdict).To(BeElementOf(verdict.Pass, verdict.Fail))
				for _, f := range s.Findings {
					found = append(found, fmt.Sprint(s.Name, " ", f.Rule, " ", f.Effect))
				}
			}
			Expect(found).To(ContainElements(want))
			Expect(len(found) == 0).To(Equal(len(want) == 0))
		},
		Entry("no dedupe", []receiver.Trait{receiver.NoDedupe}, []string{"duplicates once receipt", "duplicates once charge"}),
		Entry("errors swallowed", []receiver.Trait{receiver.SwallowsErrors}, []string{"downstream-error not-lost charge"}),
		Entry("marked after the call", []receiver.Trait{receiver.MarksAfter}, []string{"downstream-stall once receipt"}),
		Entry("correct, and retrying under one Idempotency-Key", nil, nil),
	)
})
