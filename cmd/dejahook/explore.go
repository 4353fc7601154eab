package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/explore"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
)

func exploreCommand() *cobra.Command {
	var o judged
	limit := 30 * time.Second
	cmd := &cobra.Command{
		Use:     "explore",
		Short:   "Generate histories that the vendor could produce, until one breaks a rule",
		Long:    "Generate histories that the vendor could produce until one breaks a rule, and shrink it." + exitStatuses,
		Example: "  dejahook explore --duration 5m --save found.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.execute(cmd, func(*config.Config) error { return nil }, func(ctx context.Context, suite conformance.Suite) *verdict.Result {
				return explore.Explore(ctx, suite, limit)
			})
		},
	}
	o.addFlags(cmd)
	o.addSaveFlag(cmd)
	cmd.Flags().Var((*duration)(&limit), "duration", "start no new histories after this long")
	return cmd
}
