package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/internal/atomicfile"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/discover"
	"github.com/dejahook/dejahook/simulator"
)

const databaseVariable = "DATABASE_URL"

type initOptions struct {
	config.Flags
	database string
	settle   time.Duration
	// needed lists the variables that the new config reads and the environment lacks.
	needed []string
}

func initCommand() *cobra.Command {
	o := initOptions{Flags: config.Flags{NoFile: true}}
	cmd := &cobra.Command{
		Use:   "init --provider NAME --url URL",
		Short: "Write a dejahook.yaml, with the effects found in the receiver's database",
		Long: "Write a commented dejahook.yaml. Given a database, send the running receiver a few dozen\n" +
			"events, find the rows, amounts, balances and states that they changed, and write the probes.",
		Example: "  dejahook init --provider stripe --url http://127.0.0.1:8080/hook --database sqlite:app.db",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	addConfigFlag(cmd, &o.Flags)
	addTargetFlags(cmd, &o.Flags)
	cmd.Flags().StringVar(&o.database, "database", "", "the receiver's database: sqlite:PATH, postgres://... or mysql://... (default $"+databaseVariable+")")
	cmd.Flags().Var((*duration)(&o.settle), "settle", "how long a slow worker may take to act on an event (default 2s)")
	addValuesFlag(cmd, &o.Flags)
	return cmd
}

func (o *initOptions) run(ctx context.Context, out io.Writer) error {
	path := cmp.Or(o.Path, config.DefaultPath)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already, and is left as it is; remove it, or name another with --config", path)
	}
	if o.Provider == "" || len(o.URLs) == 0 {
		return errors.New("init needs --provider and --url; 'dejahook list providers' shows the names")
	}
	cfg, err := config.Load(o.Flags)
	if err != nil {
		return err
	}
	o.database = cmp.Or(o.database, os.Getenv(databaseVariable))
	draft := o.draft(cfg)
	if o.database != "" {
		fmt.Fprintln(out, "Sending events, and looking for them in the database...")
		if draft.Effects, err = o.discover(ctx, cfg); err != nil {
			return errors.New(cfg.Secrets.Printable(err.Error()))
		}
	}
	text, err := draft.YAML()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, []byte(text)); err != nil {
		return err
	}
	return o.tell(out, path, draft.Effects)
}

func (o *initOptions) discover(ctx context.Context, cfg *config.Config) ([]discover.Effect, error) {
	db, err := database.Open(".", o.database)
	if err != nil {
		return nil, fmt.Errorf("--database: %w", err)
	}
	defer db.Close()
	if err := conformance.Greet(ctx, cfg.Suite.Sender, cfg.Secrets.Redact); err != nil {
		return nil, err
	}
	return discover.Effects(ctx, cfg.Suite.Sender, db, cmp.Or(o.settle, conformance.DefaultSettle))
}

// draft fills in all but the effects. Whatever holds a secret becomes a variable.
func (o *initOptions) draft(cfg *config.Config) config.Draft {
	variable := func(name, value string) string {
		if os.Getenv(name) != value {
			o.needed = append(o.needed, name)
		}
		return "${" + name + "}"
	}
	fromConfig := func(path string) string {
		if absolute, err := filepath.Abs(path); err == nil && !filepath.IsAbs(path) {
			path, _ = filepath.Rel(cfg.Dir, absolute) // both are absolute
		}
		return path
	}
	variable(config.SecretVariable, cfg.Target.Secret)
	draft := config.Draft{Provider: o.Provider, Values: o.Values, Settle: o.settle}
	if !slices.Contains(simulator.Names(), strings.ToLower(o.Provider)) {
		draft.Provider = fromConfig(o.Provider)
	}
	for i, url := range o.URLs {
		if strings.ContainsAny(url, "@?") || cfg.Secrets.Redact(url) != url {
			url = variable(strings.TrimSuffix(fmt.Sprint("WEBHOOK_URL_", i+1), "_1"), url)
		}
		draft.URLs = append(draft.URLs, url)
	}
	if file, isFile := strings.CutPrefix(o.database, "sqlite:"); isFile && o.database != os.Getenv(databaseVariable) {
		draft.Database = "sqlite:" + fromConfig(strings.TrimPrefix(file, "//"))
	} else if o.database != "" {
		draft.Database = variable(databaseVariable, o.database)
		cfg.Secrets.AddURL(o.database)
	}
	return draft
}

func (o *initOptions) tell(out io.Writer, path string, effects []discover.Effect) error {
	for _, effect := range effects {
		lead := "found   "
		if effect.Rejected {
			lead = "left out"
		}
		fmt.Fprintf(out, "  %s %s: %s\n", lead, effect.Name, effect.About)
	}
	fmt.Fprintf(out, "Wrote %s.\n", path)
	found := slices.ContainsFunc(effects, func(e discover.Effect) bool { return !e.Rejected })
	switch {
	case o.database != "" && !found:
		return fmt.Errorf("no effect was found: the events were acknowledged, and no table holds what they did. "+
			"If an order or account must exist first, add setup and an effect to %s; for a slow worker, pass --settle; also check the database and the secret", path)
	case !found:
		fmt.Fprintln(out, "Add an effect to it, or pass --database to have them found.")
	}
	fmt.Fprintln(out, "Next:")
	for _, name := range o.needed {
		fmt.Fprintf(out, "  export %s=...   # the value you gave; the file does not hold it\n", name)
	}
	fmt.Fprintln(out, strings.TrimSuffix("  dejahook run --config "+o.Path, " --config "))
	return nil
}
