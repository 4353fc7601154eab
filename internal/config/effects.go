package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/conformance/sink"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/simulator"
)

func (c *Config) loadSinks() error {
	c.sinks = map[string]*sink.Sink{}
	for _, entry := range c.file.Sinks {
		switch spec := entry.Value; {
		case (spec.HTTP == "") == (spec.SMTP == ""):
			return c.at(errors.New("a sink takes either http or smtp, with an address such as 127.0.0.1:9001"), "sinks", entry.Key)
		case spec.Status != 0 && spec.Status/100 != 2:
			return c.at(errors.New("a sink's status is a 2xx; scenarios make it fail"), "sinks", entry.Key, "status")
		case spec.HTTP != "":
			c.sinks[entry.Key] = sink.NewHTTP(spec.HTTP, sink.Reply{Status: spec.Status, Body: spec.Answer})
		default:
			c.sinks[entry.Key] = sink.NewSMTP(spec.SMTP)
		}
	}
	return nil
}

func (c *Config) loadEffects() (err error) {
	for _, entry := range c.file.Effects {
		effect, err := c.effect(entry.Key, entry.Value)
		if err != nil {
			return err
		}
		c.Suite.Effects = append(c.Suite.Effects, effect)
	}
	if d := c.file.Drained; d != nil {
		c.Suite.Drained, err = c.probe(Effect{Action: d.Action, Path: d.Path}, nil)
	}
	return c.at(err, "drained")
}

var powerOfTen = regexp.MustCompile(`^-?(10{0,18}|0\.0{0,17}1)$`)

func (c *Config) effect(name string, spec Effect) (conformance.Effect, error) {
	fail := func(err error, key string) (conformance.Effect, error) {
		return conformance.Effect{}, c.at(fmt.Errorf("effect %s: %w", name, err), "effects", name, key)
	}
	spec.Expect = verdict.Expect(strings.ToLower(string(cmp.Or(spec.Expect, verdict.ExpectOnce))))
	e := conformance.Effect{
		Effect: verdict.Effect{Name: name, Expect: spec.Expect, Records: max(spec.Records, 1), MaxPerAccount: spec.MaxPerAccount},
		Place:  c.doc.Place("effects", name, spec.source()),
	}
	if err := suggest.Check("expect", spec.Expect, []verdict.Expect{verdict.ExpectOnce, verdict.ExpectNewest, verdict.ExpectBalance}); err != nil {
		return fail(err, "expect")
	}
	if spec.Expect != verdict.ExpectOnce && (spec.Records > 0 || spec.MaxPerAccount > 0 || spec.Sink != "") {
		return fail(errors.New("records, max_per_account and sink go with 'expect: once'"), "expect")
	}
	e.Amount = spec.Amount && spec.Expect == verdict.ExpectOnce
	monetary := e.Amount || spec.Expect == verdict.ExpectBalance
	if spec.Scale != "" {
		scale, err := decimal.NewFromString(spec.Scale)
		if err != nil || len(spec.Scale) > 24 || scale.Exponent() > 18 || scale.Exponent() < -18 || !powerOfTen.MatchString(scale.String()) || !monetary {
			return fail(errors.New("scale goes with an amount or a balance, and is a power of ten, such as 100 for cents"), "scale")
		}
		e.Scale = scale
	}
	if err := c.causes(&e, spec); err != nil {
		return e, err
	}
	for _, kind := range e.On {
		if monetary && !kind.Carries("amount") {
			return fail(fmt.Errorf("%s carries no amount; list the types that do under on, or count records instead", kind.Name), "on")
		}
	}
	var err error
	if e.Probe, err = c.probe(spec, c.variables); err != nil {
		return fail(err, spec.source())
	}
	sinkSpec, _ := c.file.Sinks.Get(spec.Sink)
	e.Unfenced = sinkSpec.SMTP != ""
	return e, nil
}

// causes fills in the events that cause an effect.
func (c *Config) causes(e *conformance.Effect, spec Effect) error {
	p, names := c.Profile, spec.On
	if len(names) == 0 {
		if names = []string{p.Roles.Money}; spec.Expect == verdict.ExpectNewest && len(p.Roles.Lifecycle) > 0 {
			names = p.Roles.Lifecycle
		}
	}
	kinds, err := c.kinds(names, "effects", e.Name, "on")
	if err != nil {
		return err
	}
	for _, name := range spec.Except {
		if err := suggest.Check("event", name, p.Events.Keys()); err != nil {
			return c.at(err, "effects", e.Name, "except")
		}
	}
	stage := c.Suite.Stage()
	e.On = slices.DeleteFunc(kinds, func(k *simulator.EventKind) bool { return !stage.Sends(k) || slices.Contains(spec.Except, k.Name) })
	if len(e.On) == 0 {
		return c.at(fmt.Errorf("effect %s: the receiver subscribes to none of %s; set on to a type under subscribes", e.Name, strings.Join(names, ", ")), "effects", e.Name, "on")
	}
	for _, kind := range e.On {
		// A type such as workflow_run stands for several actions, of which the receiver may use few.
		if !slices.Contains(names, kind.Name) && kind.Name != p.Roles.Refund {
			e.Maybe = append(e.Maybe, kind)
		}
	}
	return nil
}

// source returns the key that says how an effect is read.
func (e Effect) source() string {
	switch {
	case e.File != "":
		return "file"
	case e.Sink != "":
		return "sink"
	}
	return e.Action.source()
}

func (c *Config) probe(spec Effect, variables []string) (conformance.Probe, error) {
	if countSet(spec.SQL != "", spec.HTTP != "", spec.Command != "", spec.File != "", spec.Sink != "") != 1 {
		return nil, errors.New("it needs exactly one probe: sql, http, command, file or sink")
	}
	if (spec.Sink == "" && spec.Route+spec.Contains != "") || (spec.Key != "" && spec.File+spec.Sink == "") {
		return nil, errors.New("route and contains go with sink, and key with file or sink")
	}
	if err := c.checkAction(spec.Action, variables); err != nil {
		return nil, err
	}
	pick := probe.Pick{Path: spec.Path, Number: spec.Amount || spec.Expect == verdict.ExpectBalance}
	id := spec.Key
	if id == "" {
		if id = "object"; spec.Expect == verdict.ExpectBalance || (spec.Expect == verdict.ExpectNewest && c.Profile.Roles.LifecycleOf == "account") {
			id = "account"
		}
	} else if err := suggest.Check("key", id, variables); err != nil {
		return nil, err
	}
	switch spec.source() {
	case "sql":
		return probe.NewSQL(c.db, spec.SQL, variables, pick)
	case "http":
		call, err := c.call(spec.Action, "GET")
		if err != nil {
			return nil, err
		}
		return probe.NewHTTP(call, variables, pick)
	case "command":
		return probe.Command{Dir: c.Dir, Script: spec.Command, Pick: pick}, nil
	case "file":
		return probe.File{Path: c.resolve(spec.File), ID: id, Last: spec.Expect != verdict.ExpectOnce, Pick: pick}, nil
	}
	route, err := sink.ParseRoute(spec.Route)
	return sink.Effect{Sink: c.sinks[spec.Sink], ID: id, Route: route, Contains: spec.Contains, Pick: pick},
		cmp.Or(suggest.Check("sink", spec.Sink, c.file.Sinks.Keys()), err)
}
