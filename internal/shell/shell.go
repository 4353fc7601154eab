// Package shell runs the commands of a user's config, each in a process group of its own.
package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// MaxOutput is the limit on what a command may print.
const MaxOutput = 8 << 20

// Command returns script ready to run in dir. Each variable reaches it as HOOK_NAME, and never
// through its text. When ctx ends, the whole process group is killed.
func Command(ctx context.Context, dir, script string, vars map[string]string) *exec.Cmd {
	cmd := inShell(ctx, script)
	cmd.Dir, cmd.Env = dir, os.Environ()
	for name, value := range vars {
		cmd.Env = append(cmd.Env, "HOOK_"+strings.ToUpper(name)+"="+value)
	}
	cmd.Cancel = func() error { return KillGroup(cmd) }
	cmd.WaitDelay = 200 * time.Millisecond // a child left in the background keeps the pipes open
	return cmd
}

// Failure is a command that ended with a status other than 0.
type Failure struct {
	Status int
	Stderr string
}

func (f *Failure) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the command exited with %d: %s", f.Status, f.Stderr), ": ")
}

// Output runs script and returns what it printed, also along with a *Failure.
func Output(ctx context.Context, dir, script string, vars map[string]string) ([]byte, error) {
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd := Command(limited, dir, script, vars)
	stdout, stderr := &capped{full: cancel}, &capped{full: cancel}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case limited.Err() != nil:
		return nil, context.Cause(limited)
	case exited:
		return stdout.text.Bytes(), &Failure{Status: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.text.String())}
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil
	}
	return stdout.text.Bytes(), err
}

type capped struct {
	text bytes.Buffer
	full context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > MaxOutput {
		c.full(fmt.Errorf("the command printed more than the limit of %d MiB", MaxOutput>>20))
		return len(p), nil
	}
	return c.text.Write(p)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote returns text as one word of a POSIX shell.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
