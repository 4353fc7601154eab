package config

import (
	_ "embed"
	"strings"
	"text/template"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/discover"
)

// Draft is what a new config is written from. It holds no secret.
type Draft struct {
	Provider string
	Values   map[string]string
	Settle   time.Duration
	URLs     []string
	Database string
	Effects  []discover.Effect
}

//go:embed draft.yaml.tmpl
var draftText string

var draftTemplate = template.Must(template.New("draft").Delims("<%", "%>").Funcs(template.FuncMap{
	"value":   yamlValue,
	"comment": verdict.Printable,
}).Parse(draftText))

// yamlValue writes text as one YAML value on one line.
func yamlValue(text string) (string, error) {
	node := yaml.Node{}
	if node.SetString(text); strings.ContainsAny(text, "\r\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	out, err := yaml.Marshal(&node)
	return strings.TrimSpace(string(out)), err
}

// YAML returns the commented config.
func (d Draft) YAML() (string, error) {
	var out strings.Builder
	err := draftTemplate.Execute(&out, d)
	return out.String(), err
}
