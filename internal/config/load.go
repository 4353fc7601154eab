package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/conformance/setup"
	"github.com/dejahook/dejahook/conformance/sink"
	"github.com/dejahook/dejahook/internal/yamlfile"
	"github.com/dejahook/dejahook/simulator"
)

// Flags are the command line's values, which override the file or stand in for it.
type Flags struct {
	// Path is the config to read. If it is empty, DefaultPath is read where it exists.
	Path        string
	Provider    string
	URLs        []string
	Secret      string
	AllowRemote bool
	// Values overrides values of the profile.
	Values map[string]string
	// NoFile leaves DefaultPath unread.
	NoFile bool
}

func (f Flags) replaces(key string) bool {
	return (key == "provider" && f.Provider != "") || (key == "receiver.secret" && f.Secret != "") ||
		(strings.HasPrefix(key, "receiver.url") && len(f.URLs) > 0)
}

// Config is a checked config. Nothing has been started or connected to until Start.
type Config struct {
	// Dir is where relative paths start.
	Dir     string
	Profile *simulator.Profile
	Target  simulator.Target
	Suite   conformance.Suite
	Secrets Secrets

	file     File
	doc      *yamlfile.Doc
	flags    Flags
	db       *database.DB
	sinks    map[string]*sink.Sink
	steps    *setup.Steps
	receiver managed
	// variables lists the names that probes and steps may use.
	variables []string
	closers   []func() error
}

// Load reads and checks a config. Even with an error, the Config's Secrets are those seen so far.
func Load(flags Flags) (*Config, error) {
	c := &Config{flags: flags}
	c.Secrets.Add(flags.Secret)
	for _, step := range []func() error{c.read, c.loadProfile, c.loadTarget, c.loadReceiver, c.loadDatabase, c.loadSteps, c.loadSinks, c.loadEffects, c.loadAPI} {
		if err := step(); err != nil {
			return c, err
		}
	}
	c.Suite.Settle, c.Suite.MaxWait = c.file.Settle.Std(), c.file.MaxWait.Std()
	c.Suite.MaxAttempts, c.Suite.InFlight, c.Suite.Redact = c.file.MaxAttempts, c.file.InFlight, c.Secrets.Redact
	return c, nil
}

func (c *Config) read() (err error) {
	path := cmp.Or(c.flags.Path, DefaultPath)
	if c.Dir, err = filepath.Abs(filepath.Dir(path)); err != nil || c.flags.NoFile {
		return err
	}
	c.doc, err = yamlfile.Read(path)
	switch missing := errors.Is(err, fs.ErrNotExist) && c.flags.Path == ""; {
	case missing && c.flags.Provider == "" && len(c.flags.URLs) == 0:
		return errors.New("there is no dejahook.yaml here; write one with 'dejahook init', name one with --config, or pass --provider, --url and --secret")
	case missing:
		return nil
	case err != nil:
		return err
	}
	if err := c.doc.Rewrite(c.expand); err != nil {
		return err
	}
	return yamlfile.Decode(c.doc, &c.file)
}

// at puts the place of a key before err, unless a flag has replaced that key.
func (c *Config) at(err error, path ...string) error {
	if c.doc == nil || c.flags.replaces(strings.Join(path, ".")) {
		return err
	}
	return c.doc.At(err, path...)
}

func (c *Config) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

func (c *Config) loadProfile() (err error) {
	switch {
	case c.flags.Provider != "":
		c.Profile, err = simulator.Load(c.flags.Provider)
	case c.file.Provider.IsZero():
		return c.at(errors.New("no provider is named; add 'provider: NAME' or pass --provider ('dejahook list' shows the names)"))
	default:
		if name, isName := c.doc.Part("provider").Scalar(); isName {
			c.Profile, err = simulator.LoadFrom(c.Dir, name)
			err = c.at(err, "provider")
		} else {
			c.Profile, err = simulator.FromDoc(c.Dir, c.doc.Part("provider"))
		}
	}
	if err != nil {
		return err
	}
	for name, value := range c.flags.Values {
		if err := c.Profile.SetValue(name, value); err != nil {
			return fmt.Errorf("--value: %w", err)
		}
	}
	c.variables = c.Profile.Variables()
	return nil
}

// kinds resolves a list of event types.
func (c *Config) kinds(names []string, path ...string) ([]*simulator.EventKind, error) {
	kinds, err := c.Profile.SelectAll(names)
	return kinds, c.at(err, path...)
}

func (c *Config) loadDatabase() (err error) {
	if c.file.Database == "" {
		return nil
	}
	if !strings.HasPrefix(c.file.Database, "sqlite") {
		c.Secrets.AddURL(c.file.Database)
	}
	if c.db, err = database.Open(c.Dir, c.file.Database); err == nil {
		c.closers = append(c.closers, c.db.Close)
	}
	return c.at(err, "database")
}

// Start opens the sinks, starts a managed receiver and runs the setup that is per run.
// Call Close afterwards, also after an error.
func (c *Config) Start(ctx context.Context) error {
	for _, entry := range c.file.Sinks {
		if err := c.sinks[entry.Key].Listen(); err != nil {
			return c.at(fmt.Errorf("sink %s: %w", entry.Key, err), "sinks", entry.Key)
		}
		c.closers = append(c.closers, c.sinks[entry.Key].Close)
	}
	if err := c.serveAPI(); err != nil {
		return c.at(fmt.Errorf("api: %w", err), "api", "listen")
	}
	if c.receiver != nil {
		c.closers = append(c.closers, c.receiver.Close)
		if err := c.receiver.Start(ctx); err != nil {
			return c.at(fmt.Errorf("the receiver did not start: %w", err), "receiver", c.file.Receiver.manager())
		}
	}
	if c.steps == nil {
		return nil
	}
	c.closers = append(c.closers, func() error { return c.steps.End(context.WithoutCancel(ctx)) })
	return c.steps.Begin(ctx)
}

// Close runs the teardown and ends all that Start began, in reverse.
func (c *Config) Close() error {
	var errs []error
	for _, end := range slices.Backward(c.closers) {
		errs = append(errs, end())
	}
	c.closers = nil
	return errors.Join(errs...)
}

// SecretVariable is read where neither the config nor a flag gives the secret.
const SecretVariable = "WEBHOOK_SECRET"

func (c *Config) secret() string {
	return cmp.Or(c.flags.Secret, c.file.Receiver.Secret, os.Getenv(SecretVariable))
}
