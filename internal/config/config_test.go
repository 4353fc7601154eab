package config_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/internal/config"
	. "github.com/dejahook/dejahook/internal/testkit"
)

const good = `provider: octane
receiver:
  url: http://127.0.0.1:8080/hook
  secret: ${TEST_SECRET}
database: sqlite:./app.db
effects:
  debit:
    sql: select amount from ledger where id = :object
    on: transaction.confirmed
settle: 3s
`

var _ = Describe("a config", func() {
	load := func(text string, flags config.Flags) (*config.Config, error) {
		flags.Path = Write(GinkgoT().TempDir(), "dejahook.yaml", text)
		cfg, err := config.Load(flags)
		if err != nil {
			return nil, err
		}
		return cfg, nil
	}
	BeforeEach(func() { GinkgoT().Setenv("TEST_SECRET", "007: #yes") })

	DescribeTable("reads as people save it",
		func(text string) {
			cfg := Must(load(text, config.Flags{}))
			Expect(cfg.Target.Secret).To(Equal("007: #yes"))
			Expect(cfg.Suite.Settle).To(Equal(3 * time.Second))
			Expect(cfg.Suite.Effects).To(HaveLen(1))
		},
		Entry("clean", good),
		Entry("with a BOM and CRLF", "\ufeff"+strings.ReplaceAll(good, "\n", "\r\n")),
		Entry("as UTF-16", "\xff\xfe"+strings.Join(strings.Split(good, ""), "\x00")+"\x00"),
		Entry("in other letter case", strings.NewReplacer("provider: octane", "Provider: Octane", "url", "URL", "3s", "3 S").Replace(good)),
		Entry("between document markers", "---\n"+good+"---\n"),
	)

	DescribeTable("names the line of a mistake, and the way out",
		func(old, replacement, want string) {
			Expect(load(strings.Replace(good, old, replacement, 1), config.Flags{})).Error().To(MatchError(MatchRegexp("dejahook.yaml:" + want)))
		},
		Entry(nil, "receiver:", "receivr:", `2: unknown key "receivr"; did you mean "receiver"`),
		Entry(nil, "octane", "octan", `1: .*did you mean "octane"`),
		Entry(nil, "TEST_SECRET", "UNSET_ONE", `4: the variable UNSET_ONE is not set; run 'export`),
		Entry(nil, "3s", "3", `10: settle: "3" is not a duration; write`),
		Entry(nil, "http://", "", `3: url: not an http`),
		Entry(nil, ":object", ":objet", `8: .*did you mean "object"`),
		Entry(nil, ":object", "'{{object}}'", `8: .*write :object`),
		Entry(nil, "select amount", "selct amount", `8: .*did you mean "select"`),
		Entry(nil, "database: sqlite:./app.db", "", `8: .*needs a database`),
		Entry(nil, "sqlite:./app.db", "app.db", `5: .*starts with sqlite:`),
		Entry(nil, "sql: select", "command: grep {{object}} #", `8: .*"\$HOOK_OBJECT"`),
		Entry(nil, "transaction.confirmed", "transaction.confirm", `9: .*did you mean "transaction.confirmed"`),
		Entry(nil, "on: transaction.confirmed", "expect: newst", `9: .*did you mean "newest"`),
		Entry(nil, "on: transaction.confirmed", "scale: 2", `9: .*power of ten`),
		Entry(nil, "settle: 3s", "provider: iosor", `10: "provider" is already set on line 1`),
		Entry(nil, "  url", "\turl", `3: not valid YAML.*tabs`),
		Entry(nil, "provider: octane", "provider: {extends: octane, timeout: soon}", `1: timeout: "soon"`),
	)

	It("refuses an alias bomb", func() {
		bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
		for c := 'b'; c <= 'l'; c++ {
			bomb += string(c) + ": &" + string(c) + " [" + strings.Repeat("*"+string(c-1)+", ", 9) + "x]\n"
		}
		Expect(load(bomb, config.Flags{})).Error().To(MatchError(ContainSubstring("limit")))
	})

	It("does not need the variable of a value that a flag replaces", func() {
		cfg := Must(load(strings.Replace(good, "TEST_SECRET", "UNSET_ONE", 1), config.Flags{Secret: "given"}))
		Expect(cfg.Target.Secret).To(Equal("given"))
	})

	It("knows its secrets", func() {
		text := strings.NewReplacer("sqlite:./app.db", "postgres://u:pg-password@127.0.0.1/db", "/hook", "/hook?token=url-token\n  headers: {Authorization: Bearer abc123}").Replace(good)
		cfg := Must(load(text, config.Flags{}))
		Expect(cfg.Secrets.Redact("007: #yes pg-password url-token abc123 fine")).To(Equal("[secret] [secret] [secret] [secret] fine"))
	})
})
