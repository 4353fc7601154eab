package main_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
)

var _ = Describe("init", func() {
	DescribeTable("then run catches a doubled row and passes a correct receiver",
		func(ctx context.Context, kind, vendor string) {
			options := receiver.Options{Vendor: vendor, Database: Database(kind)}
			u := newUser("DATABASE_URL=" + options.Database)
			output := u.types(0, "init", "--provider", vendor, "--url", serve(options))
			Expect(output).To(And(ContainSubstring("found    ledger"), ContainSubstring("found    wallets_balance"),
				ContainSubstring("found    states_state"), ContainSubstring("left out deliveries: it logs every delivery")))
			Expect(u.read("dejahook.yaml")).To(And(ContainSubstring("  # deliveries:"), Not(ContainSubstring(receiver.Secret)), Not(ContainSubstring("db-password"))))
			u.runs(0, "--require", "once,exact,newest-wins")

			options.Traits = []receiver.Trait{receiver.NoDedupe}
			u = newUser("DATABASE_URL=" + options.Database)
			u.types(0, "init", "--provider", vendor, "--url", serve(options), "--secret", receiver.Secret, "--database", options.Database)
			Expect(u.runs(1).Scenarios[0].Findings).To(ContainElement(And(HaveField("Rule", verdict.Once), HaveField("Effect", "ledger"))))

			db := Must(database.Open(".", options.Database))
			defer db.Close()
			writing := Must(db.Prepare("delete from ledger", nil))
			Expect(db.Query(ctx, writing, nil)).Error().To(HaveOccurred(), "a probe's transaction is read-only")
			Expect(Must(probe.NewSQL(db, "select amont from ledger", nil, probe.Pick{})).Read(ctx, nil)).Error().To(MatchError(ContainSubstring(`did you mean "amount"`)))
		},
		Entry(nil, "sqlite", "octane"),
		Entry(nil, "sqlite", "echonova-v1"),
		Entry(nil, "postgres", "iosor"),
		Entry(nil, "mysql", "iosor"),
	)

	It("follows a reference to rows that hold no id of the event, and tells a log by its shape", func() {
		u, url := newUser(), Database("sqlite")
		db := Must(database.Open(".", url))
		defer db.Close()
		db.Writer.SetMaxOpenConns(1)
		Must(db.Writer.Exec(`create table payments (id integer primary key, external text unique); create table "order" (payment_id int, "Total Cents" int); create table journal (event text)`))
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); gjson.GetBytes(body, "type").Str == "payment_intent.succeeded" {
				id := gjson.GetBytes(body, "data.object.id").Str
				_, _ = db.Writer.Exec("insert into journal values (?)", gjson.GetBytes(body, "id").Str)
				_, _ = db.Writer.Exec("insert or ignore into payments (external) values (?)", id)
				_, _ = db.Writer.Exec(`insert into "order" select id, ? from payments where external = ?`, gjson.GetBytes(body, "data.object.amount").Int(), id)
			}
		}))
		defer server.Close()
		u.types(0, "init", "--provider", "stripe", "--url", server.URL, "--database", url)
		Expect(u.runs(1, "--only", "duplicates").Scenarios[0].Findings).To(ConsistOf(HaveField("Effect", "order")))
	})

	It("never writes over a config, and writes none for a receiver that it cannot reach", func() {
		u := newUser()
		args := []string{"init", "--provider", "octane", "--url", fmt.Sprint("http://127.0.0.1:", Port(), "/hook?token=hush")}
		Expect(u.types(2, append(args, "--database", Database("sqlite"))...)).To(ContainSubstring("unreachable"))
		Expect(os.Stat(filepath.Join(u.dir, "dejahook.yaml"))).Error().To(HaveOccurred())
		Expect(u.types(0, args...)).To(ContainSubstring("export WEBHOOK_URL="))
		written := u.read("dejahook.yaml")
		Expect(written).NotTo(ContainSubstring("hush"))
		Expect(u.types(2, args...)).To(ContainSubstring("exists already"))
		Expect(u.read("dejahook.yaml")).To(Equal(written))
	})
})
