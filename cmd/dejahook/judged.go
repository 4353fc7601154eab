package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/reports"
)

const exitStatuses = "\n\nExit status: 0 if every rule checked holds, 1 if one is broken, 2 if there is no verdict."

// judged holds what the commands that end in a verdict share: run, replay and explore.
type judged struct {
	config.Flags
	quick, responsesOnly, dryRun bool
	seed                         uint64
	reports, rules               []string
	// save is where a shrunk failure goes, if not beside the config.
	save string
}

func (o *judged) addFlags(cmd *cobra.Command) {
	addConfigFlag(cmd, &o.Flags)
	addTargetFlags(cmd, &o.Flags)
	addReportFlag(cmd, &o.reports)
	flags := cmd.Flags()
	flags.BoolVar(&o.quick, "quick", false, "cut the vendor's waits to about a second, and skip what needs the real ones")
	flags.Uint64Var(&o.seed, "seed", 0, "repeat the orders and amounts of an earlier run (default random)")
	flags.StringSliceVar(&o.rules, "require", nil, "fail unless this `rule` was observed; repeatable")
	flags.BoolVar(&o.responsesOnly, "responses-only", false, "judge the answers alone, with no probe")
}

func (o *judged) addSaveFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.save, "save", "", "save the shrunk failure to this scenario `file` (default: in "+failuresDir+")")
}

func addReportFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "report", nil, "also write a report to this `file`: .json, .xml (JUnit), .html or .md; repeatable")
}

// execute loads the config, lets prepare set the scenarios, starts what the config manages, and
// reports what play returns.
func (o *judged) execute(cmd *cobra.Command, prepare func(*config.Config) error, play func(context.Context, conformance.Suite) *verdict.Result) error {
	if !cmd.Flags().Changed("seed") {
		o.seed = rand.Uint64N(1e6)
	}
	for _, path := range o.reports {
		if err := reports.CheckPath(path); err != nil {
			return err
		}
	}
	cfg, err := o.load()
	if err == nil {
		err = prepare(cfg)
	}
	var result *verdict.Result
	switch {
	case err != nil:
		result = verdict.NoVerdict(o.seed, cfg.Secrets.Printable(err.Error()))
	case o.dryRun:
		return errors.Join(reports.Preview(cmd.OutOrStdout(), cfg.Suite), cfg.Close())
	default:
		progress := reports.NewProgress(cmd.ErrOrStderr(), reports.StyleOf(cmd.ErrOrStderr()))
		cfg.Suite.Progress = progress.Update
		if err := cfg.Start(cmd.Context()); err != nil {
			result = cfg.Suite.NotStarted(cmd.Context(), err)
		} else {
			result = play(cmd.Context(), cfg.Suite)
		}
		progress.Close()
	}
	if err := errors.Join(cfg.Close(), o.saveFailures(cfg, result)); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "dejahook:", cfg.Secrets.Printable(err.Error()))
	}
	return tell(cmd, result, o.reports)
}

func (o *judged) load() (*config.Config, error) {
	cfg, err := config.Load(o.Flags)
	if err != nil {
		return cfg, err
	}
	suite := &cfg.Suite
	suite.Seed, suite.Quick, suite.ResponsesOnly = o.seed, o.quick, o.responsesOnly
	for _, rule := range o.rules {
		if err := suggest.Check("rule", verdict.Rule(rule), verdict.Rules); err != nil {
			return cfg, fmt.Errorf("--require: %w", err)
		}
		suite.Required = append(suite.Required, verdict.Rule(rule))
	}
	if len(suite.Effects) == 0 && !o.responsesOnly && !o.dryRun {
		return cfg, conformance.ErrNoEffect
	}
	return cfg, nil
}

// tell prints the result, writes the reports, and returns the exit status.
func tell(cmd *cobra.Command, result *verdict.Result, paths []string) error {
	out := cmd.OutOrStdout()
	if len(result.Scenarios) == 0 {
		out = cmd.ErrOrStderr()
	}
	reports.Terminal(out, reports.StyleOf(out), result)
	var unsaved error
	for _, path := range paths {
		unsaved = errors.Join(unsaved, reports.Save(path, result))
	}
	switch {
	case unsaved != nil:
		return unsaved
	case result.Verdict == verdict.Fail:
		return broken
	case result.Verdict != verdict.Pass:
		return noVerdict
	}
	return nil
}
