package probe_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/probe"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/simulator"
)

const awkward = `x' or 1=1; $(echo no) &a=b/"`

var (
	variables = []string{"object"}
	key       = simulator.Vars{"object": awkward}
)

var _ = Describe("a probe", func() {
	DescribeTable("splits an answer into records",
		func(pick probe.Pick, answer string, want []string) {
			Expect(Must(pick.From([]byte(answer))).Records).To(Equal(want))
		},
		Entry(nil, probe.Pick{}, "a\r\n\r\nb\n", []string{"a", "b"}),
		Entry(nil, probe.Pick{}, "[]", nil),
		Entry(nil, probe.Pick{Path: "n"}, `{"n": null}`, nil),
		Entry(nil, probe.Pick{Path: "$.n"}, `{"n": 9007199254740993.10}`, []string{"9007199254740993.10"}),
		Entry(nil, probe.Pick{Path: "items", Number: true}, `{"items": [{"id": 1, "amount": "2.5"}, {"amount": 3}]}`, []string{"2.5", "3"}),
	)

	It("binds SQL variables, and cannot write", func(ctx context.Context) {
		db := Must(database.Open(".", Database("sqlite")))
		defer db.Close()
		Must(db.Writer.Exec("create table t (id text, amount text); insert into t values ('other', '1')"))
		for _, amount := range []string{"0.29", "8.20", "19.99"} {
			Must(db.Writer.Exec("insert into t values (?, ?)", awkward, amount))
		}
		read := func(query string) ([]string, error) {
			p, err := probe.NewSQL(db, query, variables, probe.Pick{Number: true})
			if err != nil {
				return nil, err
			}
			answer, err := p.Read(ctx, key)
			return answer.Records, err
		}
		Expect(read("select id, amount from t where id = :object and id <> '12:30' -- :not\n;")).To(Equal([]string{"0.29", "8.20", "19.99"}))
		Expect(read("select sum(amount) from t where id = :object")).To(Equal([]string{"28.48"}))
		Expect(read("select 1000 - 999.71 union all select 123456789.345678 * 1")).To(Equal([]string{"0.29", "123456789.345678"}))
		Expect(read("select sum(amount) from t where id = :object || 'x'")).To(BeEmpty())
		for _, query := range []string{"delete from t", "select 1; delete from t", "with a as (select 1) delete from t returning id"} {
			Expect(read(query)).Error().To(HaveOccurred(), query)
		}
		Expect(read("select count(*) from t")).To(Equal([]string{"4"}))
	})

	It("escapes variables in a URL, and takes only a 404 for nothing", func(ctx context.Context) {
		status := http.StatusOK
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, r.URL.Query().Get("ref"))
		}))
		defer server.Close()
		p := Must(probe.NewHTTP(probe.Call{URL: server.URL + "?ref={{object}}"}, variables, probe.Pick{}))
		Expect(p.Read(ctx, key)).To(HaveField("Records", []string{awkward}))
		status = http.StatusNotFound
		Expect(p.Read(ctx, key)).To(HaveField("Absent", ContainSubstring("404")))
		for _, status = range []int{http.StatusFound, http.StatusInternalServerError} {
			Expect(p.Read(ctx, key)).Error().To(HaveOccurred())
		}
	})

	It("gives a command its variables as data, and reads its exit as grep means it", func(ctx context.Context) {
		Expect(probe.Command{Script: `printf %s "$HOOK_OBJECT"`}.Read(ctx, key)).To(HaveField("Records", []string{awkward}))
		Expect(probe.Command{Script: "grep -c x /dev/null"}.Read(ctx, key)).To(HaveField("Records", []string{"0"}))
		Expect(probe.Command{Script: "echo oops >&2; exit 1"}.Read(ctx, key)).Error().To(MatchError(ContainSubstring("oops")))
		Expect(probe.Command{Script: "exit 2"}.Read(ctx, key)).Error().To(HaveOccurred())
		Expect(probe.Command{Script: "yes"}.Read(ctx, key)).Error().To(MatchError(ContainSubstring("limit")))
	})

	It("finds the lines of a file that hold the id as a whole word", func(ctx context.Context) {
		dir := GinkgoT().TempDir()
		Write(dir, "log", "a-12 a-12\r\na-123\nxa-12\nid=\"a-12\"")
		Expect(probe.File{Path: filepath.Join(dir, "log"), ID: "object"}.Read(ctx, simulator.Vars{"object": "a-12"})).
			To(HaveField("Records", []string{"a-12 a-12", `id="a-12"`}))
	})
})
