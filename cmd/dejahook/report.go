package main

import (
	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/reports"
)

func reportCommand() *cobra.Command {
	var paths []string
	cmd := &cobra.Command{
		Use:     "report FILE.json",
		Short:   "Render a saved result again",
		Long:    "Print a saved result, and write it in other formats. The exit status is 0 whatever its verdict.",
		Example: "  dejahook report out.json --report out.html --report out.md",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := reports.Load(args[0])
			if err != nil {
				return err
			}
			for _, path := range paths {
				if err := reports.Save(path, result); err != nil {
					return err
				}
			}
			reports.Terminal(cmd.OutOrStdout(), reports.StyleOf(cmd.OutOrStdout()), result)
			return nil
		},
	}
	addReportFlag(cmd, &paths)
	return cmd
}
