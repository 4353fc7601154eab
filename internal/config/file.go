// Package config reads dejahook.yaml and builds what it describes. docs/config.md is its manual.
package config

import (
	"go.yaml.in/yaml/v3"

	"github.com/dejahook/dejahook/conformance/setup"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/yamlfile"
)

// DefaultPath is the config that is read when none is named.
const DefaultPath = "dejahook.yaml"

// File is the config as written.
type File struct {
	// Provider is a name, a path, or a profile written in place.
	Provider    yaml.Node            `yaml:"provider"`
	Receiver    Receiver             `yaml:"receiver"`
	Database    string               `yaml:"database"`
	Sinks       yamlfile.Map[Sink]   `yaml:"sinks"`
	Effects     yamlfile.Map[Effect] `yaml:"effects"`
	API         *API                 `yaml:"api"`
	Reconcile   *Action              `yaml:"reconcile"`
	Voided      *Check               `yaml:"voided"`
	Drained     *Check               `yaml:"drained"`
	Setup       []Step               `yaml:"setup"`
	Teardown    []Step               `yaml:"teardown"`
	Settle      yamlfile.Duration    `yaml:"settle"`
	MaxWait     yamlfile.Duration    `yaml:"max_wait"`
	MaxAttempts int                  `yaml:"max_attempts"`
	InFlight    int                  `yaml:"in_flight"`
}

// Receiver says where the receiver is, and how to start and kill it.
type Receiver struct {
	URL        []string             `yaml:"url"`
	Secret     string               `yaml:"secret"`
	Headers    yamlfile.Map[string] `yaml:"headers"`
	CA         string               `yaml:"ca"`
	Subscribes []string             `yaml:"subscribes"`

	Exec         string            `yaml:"exec"`
	Container    *Container        `yaml:"container"`
	Kill         string            `yaml:"kill"`
	Start        string            `yaml:"start"`
	Ready        string            `yaml:"ready"`
	StartTimeout yamlfile.Duration `yaml:"start_timeout"`
}

// Container describes a receiver that runs in containers.
type Container struct {
	Image      string               `yaml:"image"`
	Dockerfile string               `yaml:"dockerfile"`
	Context    string               `yaml:"context"`
	Command    []string             `yaml:"command"`
	Env        yamlfile.Map[string] `yaml:"env"`
	Port       int                  `yaml:"port"`
	Replicas   int                  `yaml:"replicas"`
	Network    string               `yaml:"network"`
	Volumes    []string             `yaml:"volumes"`
}

// Sink describes a stand-in for a service that the receiver calls.
type Sink struct {
	HTTP   string `yaml:"http"`
	SMTP   string `yaml:"smtp"`
	Status int    `yaml:"status"`
	Answer string `yaml:"answer"`
}

// Action is an SQL statement, an HTTP request or a command.
type Action struct {
	SQL     string               `yaml:"sql"`
	Command string               `yaml:"command"`
	HTTP    string               `yaml:"http"`
	Method  string               `yaml:"method"`
	Headers yamlfile.Map[string] `yaml:"headers"`
	Body    string               `yaml:"body"`
}

// API says where a run serves the vendor's API.
type API struct {
	Listen string `yaml:"listen"`
	Key    string `yaml:"key"`
}

// Check describes a probe that is not an effect.
type Check struct {
	Action `yaml:",inline"`
	Path   string `yaml:"path"`
}

// Effect describes something that the receiver does, and its probe.
type Effect struct {
	Action `yaml:",inline"`
	File   string `yaml:"file"`
	Sink   string `yaml:"sink"`

	Path     string `yaml:"path"`
	Key      string `yaml:"key"`
	Route    string `yaml:"route"`
	Contains string `yaml:"contains"`

	Expect        verdict.Expect `yaml:"expect"`
	On            []string       `yaml:"on"`
	Except        []string       `yaml:"except"`
	Records       int            `yaml:"records"`
	Amount        bool           `yaml:"amount"`
	Scale         string         `yaml:"scale"`
	MaxPerAccount int            `yaml:"max_per_account"`
}

// Step describes one step of setup or teardown.
type Step struct {
	Action   `yaml:",inline"`
	Per      setup.Scope          `yaml:"per"`
	On       []string             `yaml:"on"`
	Supplies yamlfile.Map[string] `yaml:"supplies"`
}
