package process

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	tailBytes = 64 << 10
	tailLines = 20
)

// Tail is a writer that keeps the end of what it is given.
type Tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool
	// drained is closed when the output of the last command has ended.
	drained chan struct{}
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, p...); len(t.text) > 2*tailBytes {
		t.text, t.cut = append([]byte(nil), t.text[len(t.text)-tailBytes:]...), true
	}
	return len(p), nil
}

// Log returns the last lines. One whose start was cut off is left out, as it could end a secret.
func (t *Tail) Log() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.FieldsFunc(string(t.text), func(r rune) bool { return r == '\n' })
	if t.cut && len(lines) > 0 {
		lines = lines[1:]
	}
	return lines[max(len(lines)-tailLines, 0):]
}

// start starts cmd with its output going to t. The pipe stays open after cmd ends, since a server
// that it left in the background would otherwise die on its next line.
func (t *Tail) start(cmd *exec.Cmd) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer writer.Close()
	drained := make(chan struct{})
	cmd.Stdout, cmd.Stderr, t.drained = writer, writer, drained
	go func() {
		defer close(drained)
		defer reader.Close()
		_, _ = io.Copy(t, reader) // a log that breaks off is still a log
	}()
	return cmd.Start()
}

// flush gives the last words of a command that has ended a moment to arrive.
func (t *Tail) flush() {
	select {
	case <-t.drained:
	case <-time.After(time.Second):
	}
}
