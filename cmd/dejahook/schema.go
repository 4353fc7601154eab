package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/internal/schemas"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema config|profile|scenario",
		Short:     "Print a file format's JSON Schema, for an editor to complete it",
		Args:      cobra.ExactArgs(1),
		ValidArgs: schemas.Formats,
		RunE: func(cmd *cobra.Command, args []string) error {
			schema, err := schemas.Of(args[0])
			if err != nil {
				return err
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(schema)
		},
	}
}
