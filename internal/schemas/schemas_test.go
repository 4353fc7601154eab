package schemas_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/dejahook/dejahook/internal/schemas"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/reports"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

func TestGenerated(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "schemas and generated docs")
}

const root = "../../"

func isCurrent(path, want string) {
	GinkgoHelper()
	if os.Getenv("DEJAHOOK_GENERATE") != "" {
		Expect(os.WriteFile(root+path, []byte(want), 0o644)).To(Succeed())
	}
	Expect(string(Must(os.ReadFile(root+path)))).To(Equal(want), "run 'make generate'")
}

func read(path string) string { return string(Must(os.ReadFile(root + path))) }

func validate(format, text string) error {
	var value any
	Expect(yaml.Unmarshal([]byte(text), &value)).To(Succeed())
	compiler := jsonschema.NewCompiler()
	Expect(compiler.AddResource("schema.json", Must(jsonschema.UnmarshalJSON(bytes.NewReader(Must(json.Marshal(Must(schemas.Of(format))))))))).To(Succeed())
	return Must(compiler.Compile("schema.json")).Validate(Must(jsonschema.UnmarshalJSON(bytes.NewReader(Must(json.Marshal(value))))))
}

func yamlBlocks(path string) (blocks []string) {
	for _, m := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(path), -1) {
		blocks = append(blocks, m[1])
	}
	return blocks
}

var _ = Describe("what is made from the code", func() {
	DescribeTable("a schema is published, takes the project's files and docs, and refuses a wrong key",
		func(format, glob string, pages ...string) {
			isCurrent("schemas/"+format+".json", string(Must(json.MarshalIndent(Must(schemas.Of(format)), "", "  ")))+"\n")
			files := Must(filepath.Glob(root + glob))
			Expect(files).NotTo(BeEmpty())
			for _, file := range files {
				Expect(validate(format, string(Must(os.ReadFile(file))))).To(Succeed(), file)
			}
			for _, page := range pages {
				for _, block := range yamlBlocks(page) {
					Expect(validate(format, block)).To(Succeed(), block)
				}
			}
			Expect(validate(format, "unheard_of: x")).NotTo(Succeed())
		},
		Entry(nil, "config", "examples/*/dejahook.yaml", "README.md", "docs/config.md", "docs/applications.md", "docs/vendor-side.md"),
		Entry(nil, "profile", "simulator/profiles/*.yaml", "docs/providers.md"),
		Entry(nil, "scenario", "scenarios/suite/*.yaml", "docs/scenarios.md"),
	)

	It("the docs' tables are current", func() {
		var vendors, suite strings.Builder
		var profiles []*simulator.Profile
		for _, name := range simulator.Names() {
			profiles = append(profiles, Must(simulator.Load(name)))
		}
		Expect(profiles).To(HaveLen(17))
		reports.ProviderTable(&vendors, profiles)
		suite.WriteString("| Scenario | Sends |\n|---|---|\n")
		for _, s := range scenarios.Suite() {
			suite.WriteString("| `" + s.Name + "` | " + s.About + " |\n")
		}
		generated := regexp.MustCompile(`(?s)<!-- make generate -->\n.*<!-- end -->`)
		for page, table := range map[string]string{"docs/providers.md": vendors.String(), "docs/scenarios.md": suite.String()} {
			isCurrent(page, generated.ReplaceAllLiteralString(read(page), "<!-- make generate -->\n"+table+"<!-- end -->"))
		}
	})

	It("the docs' own vendor loads, in 20 lines or fewer", func() {
		for _, block := range yamlBlocks("docs/providers.md") {
			Expect(strings.Count(block, "\n")).To(BeNumerically("<=", 20))
			Expect(simulator.Parse("acme.yaml", []byte(block))).Error().NotTo(HaveOccurred())
		}
	})
})
