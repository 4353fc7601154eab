package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/simulator"
)

func keygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "keygen PROVIDER",
		Short:   "Print a new secret in a provider's format, with the public key if it signs with a private one",
		Example: `  eval "$(dejahook keygen sendgrid)"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := simulator.Load(args[0])
			if err != nil {
				return err
			}
			secret, public := p.Signature.NewSecret()
			if fmt.Fprintf(cmd.OutOrStdout(), "export %s=%s\n", config.SecretVariable, secret); public != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "export WEBHOOK_PUBLIC_KEY=%s\n", public)
			}
			return nil
		},
	}
}
