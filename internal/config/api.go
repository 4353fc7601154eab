package config

import (
	"context"
	"errors"
	"fmt"

	"github.com/dejahook/dejahook/conformance/setup"
	"github.com/dejahook/dejahook/simulator/server"
)

func (c *Config) loadAPI() (err error) {
	f, p := c.file, c.Profile
	switch {
	case f.API == nil && (f.Reconcile != nil || f.Voided != nil):
		return c.at(errors.New("reconcile and voided need the vendor's API; add 'api: {listen: 127.0.0.1:9090}'"), "reconcile")
	case f.API == nil:
		return nil
	case p.API.List == "" && (len(p.API.Routes) == 0 || f.Reconcile != nil):
		return c.at(fmt.Errorf("%s has no such API; declare one under the provider's api, or remove this", p.Name), "api")
	case f.API.Key == "" && !server.IsLoopback(server.WithHost(f.API.Listen)):
		return c.at(errors.New("an API that listens outside loopback needs a key"), "api", "listen")
	}
	c.Secrets.Add(f.API.Key)
	c.Suite.API = server.NewAPI(p, nil, f.API.Key)
	if f.Reconcile != nil {
		action, err := c.action(*f.Reconcile, nil)
		if err != nil {
			return c.at(fmt.Errorf("reconcile: %w", err), "reconcile")
		}
		c.Suite.Reconcile = func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, setup.StepTimeout)
			defer cancel()
			if _, err := action(ctx, nil); err != nil {
				return c.at(fmt.Errorf("reconcile: %w", err), "reconcile")
			}
			return nil
		}
	}
	if f.Voided != nil {
		c.Suite.Voided, err = c.probe(Effect{Action: f.Voided.Action, Path: f.Voided.Path}, c.variables)
	}
	return c.at(err, "voided")
}

func (c *Config) serveAPI() error {
	if c.Suite.API == nil {
		return nil
	}
	running, base, err := server.Listen(c.file.API.Listen, c.Suite.API)
	if err == nil {
		c.Suite.API.SetBase(base)
		c.closers = append(c.closers, running.Close)
	}
	return err
}
