package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/reports"
	"github.com/dejahook/dejahook/scenarios"
)

type runOptions struct {
	config.Flags
	quick, responsesOnly, dryRun bool
	seed                         uint64
	only, files, reports, rules  []string
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Play scenarios against a receiver and judge what it did",
		Long: "Play scenarios against a receiver and judge what it did.\n\n" +
			"Exit status: 0 if every rule checked holds, 1 if one is broken, 2 if there is no verdict.",
		Example: "  dejahook run --quick\n  dejahook run --only concurrent-duplicates --report out.json --report out.xml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("seed") {
				o.seed = rand.Uint64N(1e6)
			}
			return o.run(cmd)
		},
	}
	addConfigFlag(cmd, &o.Flags)
	addTargetFlags(cmd, &o.Flags)
	flags := cmd.Flags()
	flags.BoolVar(&o.quick, "quick", false, "cut the vendor's waits to about a second, and skip what needs the real ones")
	flags.Uint64Var(&o.seed, "seed", 0, "repeat the orders and amounts of an earlier run (default random)")
	flags.StringSliceVar(&o.only, "only", nil, "play only the scenario of this `name`; repeatable")
	flags.StringArrayVar(&o.files, "scenario", nil, "play this scenario `file` in place of the built-in suite; repeatable")
	flags.StringArrayVar(&o.reports, "report", nil, "also write a report to this `file`, .json or .xml (JUnit); repeatable")
	flags.StringSliceVar(&o.rules, "require", nil, "fail unless this `rule` was observed; repeatable")
	flags.BoolVar(&o.responsesOnly, "responses-only", false, "judge the answers alone, with no probe")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show what would be sent, and send nothing")
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command) error {
	for _, path := range o.reports {
		if err := reports.CheckPath(path); err != nil {
			return err
		}
	}
	cfg, err := o.load()
	var result *verdict.Result
	switch {
	case err != nil:
		result = verdict.NoVerdict(o.seed, verdict.Printable(cfg.Secrets.Redact(err.Error())))
	case o.dryRun:
		return errors.Join(reports.Preview(cmd.OutOrStdout(), cfg.Suite), cfg.Close())
	default:
		progress := reports.NewProgress(cmd.ErrOrStderr(), reports.StyleOf(cmd.ErrOrStderr()))
		cfg.Suite.Progress = progress.Update
		result = o.play(cmd.Context(), cfg)
		progress.Close()
	}
	if err := errors.Join(cfg.Close(), o.saveFailures(cfg, result)); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "dejahook:", verdict.Printable(cfg.Secrets.Redact(err.Error())))
	}
	return o.tell(cmd, result)
}

func (o *runOptions) load() (*config.Config, error) {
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
	suite.Scenarios, err = o.scenarios()
	return cfg, err
}

// scenarios returns the files given, or else the suite. --only picks from both.
func (o *runOptions) scenarios() ([]*scenarios.Scenario, error) {
	var all []*scenarios.Scenario
	taken := func(s *scenarios.Scenario) bool {
		return slices.ContainsFunc(all, func(other *scenarios.Scenario) bool { return other.Name == s.Name })
	}
	for _, path := range o.files {
		s, err := scenarios.Load(path)
		if err != nil {
			return nil, err
		}
		if taken(s) {
			return nil, fmt.Errorf("%s: another file's scenario is also named %s; rename one", path, s.Name)
		}
		all = append(all, s)
	}
	if len(o.files) == 0 || len(o.only) > 0 {
		all = append(all, slices.DeleteFunc(scenarios.Suite(), taken)...)
	}
	if len(o.only) == 0 {
		return all, nil
	}
	return scenarios.Only(all, o.only)
}

func (o *runOptions) play(ctx context.Context, cfg *config.Config) *verdict.Result {
	if err := cfg.Start(ctx); err != nil {
		return cfg.Suite.NotStarted(ctx, err)
	}
	return conformance.Run(ctx, cfg.Suite)
}

// tell prints the result, writes the reports, and returns the exit status.
func (o *runOptions) tell(cmd *cobra.Command, result *verdict.Result) error {
	out := cmd.OutOrStdout()
	if len(result.Scenarios) == 0 {
		out = cmd.ErrOrStderr()
	}
	reports.Terminal(out, reports.StyleOf(out), result)
	var unsaved error
	for _, path := range o.reports {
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
