// Package schemas derives the JSON Schemas of the file formats from the types that read them.
package schemas

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dejahook/dejahook/conformance/setup"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

// Formats lists the formats that have a schema.
var Formats = []string{"config", "profile", "scenario"}

// Schema is the part of JSON Schema, draft 7, that the formats need.
type Schema struct {
	Dialect    string             `json:"$schema,omitempty"`
	Title      string             `json:"title,omitempty"`
	Type       []string           `json:"type,omitempty"`
	Enum       []string           `json:"enum,omitempty"`
	Examples   []string           `json:"examples,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	Items      *Schema            `json:"items,omitempty"`
	AnyOf      []*Schema          `json:"anyOf,omitempty"`
	Properties map[string]*Schema `json:"properties,omitempty"`
	// Values describes the values of a mapping with any keys, and Closed forbids other keys.
	Values map[string]*Schema `json:"patternProperties,omitempty"`
	Closed *bool              `json:"additionalProperties,omitempty"`
}

// Of returns the schema of one of Formats.
func Of(format string) (*Schema, error) {
	if err := suggest.Check("format", format, Formats); err != nil {
		return nil, err
	}
	s := describe(map[string]reflect.Type{
		"config": reflect.TypeFor[config.File](), "profile": reflect.TypeFor[simulator.Profile](), "scenario": reflect.TypeFor[scenarios.Scenario](),
	}[format])
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", "dejahook "+format
	return s, nil
}

func enum[S ~string](values ...S) *Schema {
	s := &Schema{}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

func special(t reflect.Type) *Schema {
	switch t {
	case reflect.TypeFor[yamlfile.Duration]():
		return &Schema{Type: []string{"string"}, Pattern: `^[0-9].*[a-zA-Z]$|\$\{`, Examples: []string{"500ms", "5s", "3d"}}
	case reflect.TypeFor[yaml.Node](): // the config's provider
		return &Schema{AnyOf: []*Schema{{Type: []string{"string"}, Examples: simulator.Names()}, describe(reflect.TypeFor[simulator.Profile]())}}
	case reflect.TypeFor[simulator.IDFormat]():
		return &Schema{AnyOf: []*Schema{{Type: []string{"string"}, Examples: []string{"uuid", "integer", "long", "ord_"}}, object(t)}}
	case reflect.TypeFor[scenarios.Role]():
		return enum(scenarios.Roles...)
	case reflect.TypeFor[scenarios.Order]():
		return enum(scenarios.Orders...)
	case reflect.TypeFor[simulator.Fault]():
		return enum(scenarios.Faults...)
	case reflect.TypeFor[simulator.Shape]():
		return enum(simulator.Shapes...)
	case reflect.TypeFor[verdict.Expect]():
		return enum(verdict.ExpectOnce, verdict.ExpectNewest, verdict.ExpectBalance)
	case reflect.TypeFor[setup.Scope]():
		return enum(setup.PerRun, setup.PerAccount, setup.PerObject)
	}
	return nil
}

// describe allows null wherever a mapping or a text can stand, since null removes an inherited key.
func describe(t reflect.Type) *Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s := special(t); s != nil {
		return s
	}
	if m, ok := reflect.New(t).Interface().(interface{ ValueType() reflect.Type }); ok {
		return &Schema{Type: []string{"object", "null"}, Values: map[string]*Schema{"": describe(m.ValueType())}}
	}
	switch t.Kind() {
	case reflect.Struct:
		return object(t)
	case reflect.Slice:
		item := describe(t.Elem())
		return &Schema{AnyOf: []*Schema{{Type: []string{"array"}, Items: item}, item}}
	case reflect.Int:
		return &Schema{Type: []string{"integer", "string"}, Pattern: `\$\{`}
	case reflect.Bool:
		return &Schema{Type: []string{"boolean", "string"}, Pattern: `\$\{`}
	default:
		return &Schema{Type: []string{"string", "number", "boolean", "null"}}
	}
}

func object(t reflect.Type) *Schema {
	s := &Schema{Type: []string{"object", "null"}, Properties: map[string]*Schema{}, Closed: new(false)}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			s.Properties[name] = describe(field.Type)
		}
	}
	return s
}
