// Command dejahook proves that a webhook receiver survives what real providers do.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/spf13/cobra"
	_ "modernc.org/sqlite"
)

// exitStatus is an error that has been told already, and only sets the exit status.
type exitStatus int

const (
	broken    exitStatus = 1
	noVerdict exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() { os.Exit(execute()) }

func execute() int {
	// Further signals are caught too: cleaning up is bounded, and cutting it short leaves orphans.
	// With SIGPIPE caught, a closed pipe is no longer fatal either.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// Containers are removed here, so the reaper's image need not be pulled.
	if _, set := os.LookupEnv("TESTCONTAINERS_RYUK_DISABLED"); !set {
		_ = os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true") // the name and value are valid
	}

	root := &cobra.Command{
		Use:   "dejahook",
		Short: "Prove that a webhook receiver survives what real providers do",
		Long: "dejahook plays a vendor's duplicates, races, retries and forgeries against a receiver,\n" +
			"and checks what the receiver did. Start with 'dejahook demo', then 'dejahook init'.",
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(demoCommand(), initCommand(), runCommand(), replayCommand(), recordCommand(), exploreCommand(), reportCommand(), sendCommand(), serveCommand(), listCommand(), keygenCommand(), schemaCommand())

	err := root.ExecuteContext(ctx)
	status, told := errors.AsType[exitStatus](err)
	if err != nil && !told {
		fmt.Fprintln(os.Stderr, "dejahook:", err)
		status = noVerdict
	}
	return int(status)
}
