package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/atomicfile"
	"github.com/dejahook/dejahook/internal/config"
	"github.com/dejahook/dejahook/internal/shell"
)

// failuresDir is where failed scenarios are saved, beside the config.
const failuresDir = ".dejahook"

// saveFailures writes each failed scenario to a file, and notes the command that repeats it.
func (o *judged) saveFailures(cfg *config.Config, result *verdict.Result) error {
	for i := range result.Scenarios {
		failed := &result.Scenarios[i]
		if failed.Verdict != verdict.Fail {
			continue
		}
		// The user's own file repeats it already, and may be the very file that would be written.
		if failed.Scenario.Path != "" {
			failed.Again = o.again(cfg, failed.Scenario.Path)
			continue
		}
		text, err := failed.Scenario.YAML()
		if err != nil {
			return err
		}
		path := filepath.Join(filepath.Dir(o.Path), failuresDir, failed.Name+".yaml")
		if o.save != "" {
			path, o.save = o.save, "" // the first failure is the shrunk one
		}
		if err := atomicfile.Write(path, text); err != nil {
			return err
		}
		failed.Again = o.again(cfg, path)
	}
	return nil
}

func (o *judged) again(cfg *config.Config, path string) string {
	words := []string{"dejahook", "run"}
	add := func(flag, value string) {
		if value != "" {
			words = append(words, flag, shell.Quote(cfg.Secrets.Redact(value)))
		}
	}
	add("--config", o.Path)
	add("--provider", o.Provider)
	for _, url := range o.URLs {
		add("--url", url)
	}
	if o.Secret != "" && o.Secret != os.Getenv(config.SecretVariable) {
		words = append(words, `--secret "$`+config.SecretVariable+`"`)
	}
	for _, flag := range []struct {
		name string
		set  bool
	}{{"--quick", o.quick}, {"--responses-only", o.responsesOnly}, {"--allow-remote", o.AllowRemote}} {
		if flag.set {
			words = append(words, flag.name)
		}
	}
	add("--seed", fmt.Sprint(o.seed))
	add("--scenario", path)
	return strings.Join(words, " ")
}
