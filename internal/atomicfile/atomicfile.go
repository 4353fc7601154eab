// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// Write replaces the file at path, making its folder if need be.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666) // a pipe or a device must not be replaced
	}
	draft := path + "." + rand.Text()[:8] + ".tmp"
	err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(draft, data, 0o666))
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // it may never have been made
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
