package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/reports"
	"github.com/dejahook/dejahook/scenarios"
	"github.com/dejahook/dejahook/simulator"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list [scenarios | providers | PROVIDER | SCENARIO]",
		Short:   "Show the built-in scenarios and providers, or one of them in full",
		Example: "  dejahook list\n  dejahook list stripe\n  dejahook list concurrent-duplicates > mine.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			out := cmd.OutOrStdout()
			switch {
			case len(args) == 0:
				if err := listScenarios(out); err != nil {
					return err
				}
				fmt.Fprintln(out)
				return listProviders(out)
			case args[0] == "scenarios":
				return listScenarios(out)
			case args[0] == "providers":
				return listProviders(out)
			}
			return listOne(out, args[0])
		},
	}
}

func listScenarios(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tSENDS")
	for _, s := range scenarios.Suite() {
		fmt.Fprintf(table, "%s\t%s\n", s.Name, s.About)
	}
	return table.Flush()
}

func listProviders(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PROVIDER\tATTEMPTS\tTIMEOUT\tVENDOR")
	for _, name := range simulator.Names() {
		p, err := simulator.Load(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", name, p.Attempts, p.Timeout, p.Title)
	}
	return table.Flush()
}

func listOne(out io.Writer, name string) error {
	if found, err := scenarios.Only(scenarios.Suite(), []string{name}); err == nil {
		text, err := found[0].YAML()
		fmt.Fprintf(out, "%s", text)
		return err
	}
	p, err := simulator.Load(name)
	if err != nil {
		return err
	}
	return reports.Provider(out, p)
}
