package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/yamlfile"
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

// loadTarget reads the config only where the flags do not say enough by themselves.
func loadTarget(flags config.Flags) (*config.Config, error) {
	flags.NoFile = flags.Path == "" && flags.Provider != "" && len(flags.URLs) > 0
	cfg, err := config.Load(flags)
	if err != nil {
		return nil, errors.New(cfg.Secrets.Printable(err.Error()))
	}
	return cfg, cfg.Close() // only its profile and target are used
}

// duration is a flag that takes the durations of a config, days included.
type duration time.Duration

func (d *duration) Set(text string) error {
	parsed, err := yamlfile.ParseDuration(text)
	*d = duration(parsed)
	return err
}

func (d *duration) String() string { return strings.TrimPrefix(time.Duration(*d).String(), "0s") }

func (*duration) Type() string { return "duration" }

func addMaxWaitFlag(cmd *cobra.Command, wait *time.Duration) {
	cmd.Flags().Var((*duration)(wait), "max-wait", "cut longer waits between attempts to this (default: the vendor's own)")
}
