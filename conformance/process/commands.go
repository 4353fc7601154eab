package process

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/dejahook/dejahook/internal/shell"
)

// Commands is a receiver that the user's commands kill and start, such as a Compose service.
type Commands struct {
	Dir, KillScript, StartScript string
	Ready                        Readiness
	Tail

	began, wasUp, up bool
}

// Start implements conformance.Receiver. The first call leaves a receiver that is already up alone.
func (c *Commands) Start(ctx context.Context) error {
	if !c.began {
		c.began, c.wasUp = true, c.Ready.listening() != ""
		c.up = c.wasUp
	}
	if !c.up {
		c.up = true
		if err := c.run(ctx, "start", c.StartScript); err != nil {
			return err
		}
	}
	return c.Ready.Await(ctx, func() error { return nil })
}

// Kill implements conformance.Receiver.
func (c *Commands) Kill(ctx context.Context) error {
	c.up = false
	if err := c.run(ctx, "kill", c.KillScript); err != nil {
		return err
	}
	// A receiver that lived on would pass every crash scenario untested.
	for _, replica := range c.Ready.Replicas {
		one := Readiness{Replicas: []*url.URL{replica}, RootCAs: c.Ready.RootCAs}
		if one.CheckFree(ctx) != nil && one.check(ctx) == nil {
			c.up = true
			return fmt.Errorf("%s still answers after the kill command", replica.Host)
		}
	}
	return nil
}

// Close leaves the receiver as it was found: up, or down.
func (c *Commands) Close() error {
	switch ctx := context.Background(); {
	case c.wasUp && !c.up:
		return c.Start(ctx)
	case !c.wasUp && c.up:
		return c.run(ctx, "kill", c.KillScript)
	}
	return nil
}

// run does not stop for Ctrl-C, since a half-made change would leave the receiver's state unknown.
func (c *Commands) run(ctx context.Context, name, script string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(c.Ready.Timeout, DefaultStartTimeout))
	defer cancel()
	cmd := shell.Command(ctx, c.Dir, script, nil)
	err := c.start(cmd)
	if err == nil {
		err = cmd.Wait()
	}
	if ctx.Err() != nil {
		return errors.New("the " + name + " command did not return; it must leave the receiver running in the background")
	} else if err != nil {
		c.flush()
		return fmt.Errorf("the %s command: %w", name, err)
	}
	return nil
}
