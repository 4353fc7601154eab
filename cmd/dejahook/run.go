package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/scenarios"
)

type runOptions struct {
	judged
	only, files []string
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:     "run",
		Short:   "Play scenarios against a receiver and judge what it did",
		Long:    "Play scenarios against a receiver and judge what it did." + exitStatuses,
		Example: "  dejahook run --quick\n  dejahook run --only concurrent-duplicates --report out.json --report out.html",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.execute(cmd, func(cfg *config.Config) (err error) {
				cfg.Suite.Scenarios, err = o.scenarios()
				return err
			}, conformance.Run)
		},
	}
	o.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.only, "only", nil, "play only the scenario of this `name`; repeatable")
	flags.StringArrayVar(&o.files, "scenario", nil, "play this scenario `file` in place of the built-in suite; repeatable")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show what would be sent, and send nothing")
	return cmd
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
