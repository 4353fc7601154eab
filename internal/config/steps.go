package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/dejahook/dejahook/conformance/probe"
	"github.com/dejahook/dejahook/conformance/setup"
	"github.com/dejahook/dejahook/internal/suggest"
)

func (a Action) source() string {
	switch {
	case a.SQL != "":
		return "sql"
	case a.HTTP != "":
		return "http"
	}
	return "command"
}

func (c *Config) checkAction(a Action, variables []string) error {
	switch {
	case a.SQL != "" && c.db == nil:
		return errors.New("sql needs a database; add a line such as 'database: sqlite:./app.db'")
	case a.HTTP == "" && (a.Method+a.Body != "" || len(a.Headers) > 0):
		return errors.New("method, headers and body go with http")
	}
	return probe.CheckScript(a.Command, variables)
}

func (c *Config) call(a Action, defaultMethod string) (probe.Call, error) {
	c.Secrets.AddURL(a.HTTP)
	headers, err := c.headers(a.Headers)
	return probe.Call{Method: cmp.Or(a.Method, defaultMethod), URL: a.HTTP, Body: a.Body, Headers: headers, RootCAs: c.Target.RootCAs}, err
}

var variableName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

func (c *Config) loadSteps() (err error) {
	if len(c.file.Setup)+len(c.file.Teardown) == 0 {
		return nil
	}
	var runVariables []string
	for i, spec := range c.file.Setup {
		for _, name := range spec.Supplies.Keys() {
			if !variableName.MatchString(name) || slices.Contains([]string{"event", "type", "state", "amount", "time", "parent"}, name) {
				return c.at(fmt.Errorf("%q cannot be supplied; name object, account, or an id of your own in lower case", name), "setup", strconv.Itoa(i), "supplies")
			}
			if spec.Per == setup.PerRun && (name == "object" || name == "account") {
				return c.at(fmt.Errorf("every round needs a fresh %s; supply it with 'per: %s'", name, name), "setup", strconv.Itoa(i), "supplies")
			}
			if c.variables = append(c.variables, name); spec.Per == setup.PerRun {
				runVariables = append(runVariables, name)
			}
		}
	}
	c.steps = &setup.Steps{}
	if c.steps.Setup, err = c.stepList("setup", c.file.Setup, runVariables); err != nil {
		return err
	}
	if c.steps.Teardown, err = c.stepList("teardown", c.file.Teardown, runVariables); err != nil {
		return err
	}
	c.Suite.Setup = c.steps
	return nil
}

func (c *Config) stepList(key string, specs []Step, runVariables []string) ([]setup.Step, error) {
	steps := make([]setup.Step, len(specs))
	for i, spec := range specs {
		n, variables := strconv.Itoa(i), c.variables
		step := setup.Step{Per: cmp.Or(spec.Per, setup.PerObject), Place: c.doc.Place(key, n, spec.source())}
		if err := suggest.Check("per", step.Per, []setup.Scope{setup.PerRun, setup.PerAccount, setup.PerObject}); err != nil {
			return nil, c.at(err, key, n, "per")
		}
		var err error
		if step.Per == setup.PerRun {
			variables = runVariables
		} else if step.On, err = c.kinds(spec.On, key, n, "on"); err != nil {
			return nil, err
		}
		if step.Action, err = c.action(spec.Action, variables); err != nil {
			return nil, c.at(fmt.Errorf("%s: %w", key, err), key, n, spec.source())
		}
		for _, entry := range spec.Supplies {
			step.Supplies = append(step.Supplies, setup.Supply{Variable: entry.Key, From: cmp.Or(entry.Value, ".")})
		}
		steps[i] = step
	}
	return steps, nil
}

func (c *Config) action(a Action, variables []string) (setup.Action, error) {
	if countSet(a.SQL != "", a.HTTP != "", a.Command != "") != 1 {
		return nil, errors.New("a step needs exactly one of: sql, http, command")
	}
	if err := c.checkAction(a, variables); err != nil {
		return nil, err
	}
	switch a.source() {
	case "sql":
		statement, err := c.db.Prepare(a.SQL, variables)
		return setup.SQL(c.db, statement), err
	case "http":
		call, err := c.call(a, "POST")
		if err == nil {
			_, err = call.Variables(variables)
		}
		return setup.HTTP(call), err
	}
	return setup.Command(c.Dir, a.Command), nil
}
