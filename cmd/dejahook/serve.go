package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/simulator/server"
)

const tokenVariable = "DEJAHOOK_TOKEN"

type serveOptions struct {
	config.Flags
	listen, token, apiKey string
	maxWait               time.Duration
	quiet                 bool
}

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a fake vendor that a test suite in any language drives over HTTP",
		Example: "  dejahook serve --provider octane --url http://127.0.0.1:8080/hook &\n" +
			`  curl -d '{"count": 3}' http://127.0.0.1:9090/_dejahook/events`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	addConfigFlag(cmd, &o.Flags)
	addTargetFlags(cmd, &o.Flags)
	addValuesFlag(cmd, &o.Flags)
	addMaxWaitFlag(cmd, &o.maxWait)
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:9090", "the `address` to listen on; outside loopback it needs --token")
	flags.StringVar(&o.token, "token", "", "the bearer `token` that the control API asks for (default $"+tokenVariable+")")
	flags.StringVar(&o.apiKey, "api-key", "", "the only `key` that the vendor's API takes (default: the token, or else any)")
	flags.BoolVar(&o.quiet, "quiet", false, "do not print each attempt")
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command) error {
	token := cmp.Or(o.token, os.Getenv(tokenVariable))
	if token == "" && !server.IsLoopback(server.WithHost(o.listen)) {
		return errors.New("listening outside loopback lets others send signed events, so it needs --token or $" + tokenVariable)
	}
	cfg, err := loadTarget(o.Flags)
	if err != nil {
		return err
	}
	options := server.Options{
		Profile: cfg.Profile, Target: cfg.Target, Subscribed: cfg.Suite.Subscribed, MaxWait: o.maxWait,
		Token: token, APIKey: cmp.Or(o.apiKey, token), Redact: cfg.Secrets.Redact,
	}
	if lines := log.New(cmd.OutOrStdout(), "", log.Ltime); !o.quiet {
		options.Log = func(line string) { lines.Print(cfg.Secrets.Printable(line)) }
	}
	vendor, err := server.New(options)
	if err != nil {
		return err
	}
	defer vendor.Close()
	running, base, err := server.Listen(o.listen, vendor.Handler())
	if err != nil {
		return err
	}
	vendor.API().SetBase(base)
	control := base + server.ControlPrefix
	fmt.Fprintf(cmd.OutOrStdout(), "A fake %s is listening on %s, and delivers to %s\n  Send an event: curl -X POST %s/events\n  The rest:      %s/openapi.yaml\n",
		cfg.Profile.Name, base, cfg.Suite.Sender.Where(0), control, control)
	<-cmd.Context().Done()
	return running.Close()
}
