package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/receiver"
	"github.com/dejahook/dejahook/reports"
	"github.com/dejahook/dejahook/scenarios"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch the suite catch a naive receiver and pass a correct one",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo(cmd) },
	}
}

func demo(cmd *cobra.Command) error {
	out := cmd.OutOrStdout()
	fmt.Fprint(out, "Two receivers keep prepaid balances in SQLite. Both verify signatures and ignore a plain\n"+
		"duplicate. A fake IOSOR now sends each of them what real providers send.\n")
	for _, act := range []struct {
		title  string
		traits []receiver.Trait
		want   verdict.Verdict
	}{
		{
			"The naive receiver looks for the key and then inserts it, stores whichever state came last,\n   and turns amounts into floats.",
			[]receiver.Trait{receiver.CheckThenInsert, receiver.LastArrivalWins, receiver.FloatAmounts}, verdict.Fail,
		},
		{"The correct receiver stores the key and every effect in one transaction.", nil, verdict.Pass},
	} {
		fmt.Fprintf(out, "\n== %s\n\n", act.title)
		progress := func(conformance.Progress) {}
		done := func() {}
		if style := reports.StyleOf(out); style.Live {
			live := reports.NewProgress(out, style)
			progress, done = live.Update, live.Close
		}
		result, err := demoRun(cmd.Context(), act.traits, progress)
		if done(); err != nil {
			return err
		}
		result.Taught, result.Assumed, result.Notes = nil, nil, nil // a real run shows these too
		if reports.Terminal(out, reports.StyleOf(out), result); result.Verdict != act.want {
			return noVerdict
		}
	}
	fmt.Fprint(out, "\nNow yours:\n  dejahook init --provider NAME --url URL --secret SECRET --database DSN\n  dejahook run\n")
	return nil
}

func demoRun(ctx context.Context, traits []receiver.Trait, progress func(conformance.Progress)) (result *verdict.Result, err error) {
	dir, err := os.MkdirTemp("", "dejahook-demo")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	options := receiver.Options{Vendor: "iosor", Database: "sqlite:" + filepath.Join(dir, "app.db"), Traits: traits}
	app, err := receiver.New(options)
	if err != nil {
		return nil, err
	}
	defer app.Close()
	server := httptest.NewServer(app)
	defer server.Close()

	path := filepath.Join(dir, config.DefaultPath)
	if err := os.WriteFile(path, []byte(options.Config(server.URL)), 0o600); err != nil {
		return nil, err
	}
	cfg, err := config.Load(config.Flags{Path: path})
	if err != nil {
		return nil, err
	}
	defer cfg.Close()
	cfg.Suite.Scenarios, cfg.Suite.Quick, cfg.Suite.Progress = scenarios.Suite(), true, progress
	return conformance.Run(ctx, cfg.Suite), nil
}
