package main

import (
	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/internal/config"
)

// addTargetFlags adds the flags that say who sends, and to whom.
func addTargetFlags(cmd *cobra.Command, flags *config.Flags) {
	cmd.Flags().StringVar(&flags.Provider, "provider", "", "a built-in provider's `name`, or a profile's path")
	cmd.Flags().StringArrayVar(&flags.URLs, "url", nil, "the receiver's `URL`; repeat it for replicas")
	cmd.Flags().StringVar(&flags.Secret, "secret", "", "the signing `secret` (default $"+config.SecretVariable+")")
	cmd.Flags().BoolVar(&flags.AllowRemote, "allow-remote", false, "allow a receiver outside loopback and the private ranges")
}

func addConfigFlag(cmd *cobra.Command, flags *config.Flags) {
	cmd.Flags().StringVar(&flags.Path, "config", "", "the config `file` (default "+config.DefaultPath+")")
}

func addValuesFlag(cmd *cobra.Command, flags *config.Flags) {
	cmd.Flags().StringToStringVar(&flags.Values, "value", nil, "change one of the provider's values, as in `api_version=2023-10-16`; repeatable")
}
