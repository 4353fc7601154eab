// Package process runs a receiver that a run may crash: as a child process, or through the user's commands.
package process

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/dejahook/dejahook/internal/shell"
)

// Exec is a receiver that is a shell command running in the foreground.
type Exec struct {
	Dir, Script string
	Ready       Readiness
	Tail

	cmd   *exec.Cmd
	ended chan struct{}
}

// Start implements conformance.Receiver.
func (e *Exec) Start(ctx context.Context) error {
	if err := e.Ready.CheckFree(ctx); err != nil {
		return err
	}
	// It outlives ctx, so that effects can still be read after Ctrl-C.
	cmd, ended := shell.Command(context.WithoutCancel(ctx), e.Dir, e.Script, nil), make(chan struct{})
	if err := e.start(cmd); err != nil {
		return err
	}
	e.cmd, e.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // ProcessState holds the outcome
		close(ended)
	}()
	return e.Ready.Await(ctx, func() error {
		select {
		case <-ended:
			if !cmd.ProcessState.Success() { // a script may leave its servers running and end well
				e.flush()
				return fmt.Errorf("it ended before it answered (%s)", cmd.ProcessState)
			}
		default:
		}
		return nil
	})
}

// Kill implements conformance.Receiver. It takes the whole process group.
func (e *Exec) Kill(context.Context) error {
	if e.cmd == nil {
		return nil
	}
	if err := shell.KillGroup(e.cmd); err != nil {
		return err
	}
	<-e.ended
	e.cmd = nil
	return nil
}

// Close kills the receiver for good.
func (e *Exec) Close() error { return e.Kill(context.Background()) }
