package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/explore"
	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/scenarios/incident"
)

type replayOptions struct {
	judged
	incident.Options
	fields   map[string]string
	noShrink bool
}

func replayCommand() *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Send a log of captured deliveries again, judge it, and shrink a failure",
		Long: "Read captured deliveries (JSON Lines, a JSON array, HAR or CSV), send them again with fresh ids\n" +
			"and signatures, and shrink a failure to the fewest deliveries that cause it." + exitStatuses,
		Example: "  dejahook replay incident.jsonl --save double-debit.yaml\n  dejahook replay export.csv --field body=payload --object txn_8f2c",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.execute(cmd, func(cfg *config.Config) error { return o.read(cmd, cfg, args[0]) }, o.play)
		},
	}
	o.addFlags(cmd)
	o.addSaveFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Object, "object", "", "replay only the deliveries about this object, account or event `id`")
	flags.StringToStringVar(&o.fields, "field", nil, "where the log has time, headers, body, status or duration_ms, as in `body=request.payload`")
	flags.Var((*duration)(&o.Overlap), "overlap", "how long a delivery ran, where the log does not say (default 100ms)")
	flags.BoolVar(&o.KeepIDs, "keep-ids", false, "send the captured ids, once, with no shrinking")
	flags.BoolVar(&o.noShrink, "no-shrink", false, "leave a failure as it is")
	flags.BoolVar(&o.dryRun, "dry-run", false, "say what the log holds and what would be sent, and send nothing")
	return cmd
}

func (o *replayOptions) read(cmd *cobra.Command, cfg *config.Config, path string) error {
	f := incident.DefaultFields
	names := map[string]*string{"time": &f.Time, "headers": &f.Headers, "body": &f.Body, "status": &f.Status, "duration_ms": &f.DurationMS}
	for name, value := range o.fields {
		if err := suggest.Check("field", name, slices.Sorted(maps.Keys(names))); err != nil {
			return fmt.Errorf("--field: %w", err)
		}
		*names[name] = cmp.Or(value, name)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(cmd.Context(), func() { file.Close() })()
	o.Profile = cfg.Profile
	log, err := incident.Read(incident.Entries(file, f), o.Options)
	if _, hasLine := errors.AsType[*incident.LineError](err); hasLine {
		return fmt.Errorf("%s:%w", path, err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n\n", verdict.Printable(log.String()))
	if cfg.Suite.Scenarios, err = log.Scenarios(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (o *replayOptions) play(ctx context.Context, suite conformance.Suite) *verdict.Result {
	result := conformance.Run(ctx, suite)
	if o.KeepIDs || o.noShrink {
		return result
	}
	return explore.Shrunk(ctx, suite, result, "incident")
}
