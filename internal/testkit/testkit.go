// Package testkit holds what the project's Ginkgo specs share.
package testkit

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

// Must fails the spec on an error, and otherwise returns the value.
func Must[T any](value T, err error) T {
	ginkgo.GinkgoHelper()
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return value
}

// Write puts a file in dir, and returns its path.
func Write(dir, name, text string) string {
	ginkgo.GinkgoHelper()
	path := filepath.Join(dir, name)
	gomega.Expect(os.WriteFile(path, []byte(text), 0o700)).To(gomega.Succeed())
	return path
}

// Lacking skips the spec and says so. In CI, where nothing may be skipped, it fails the spec.
func Lacking(what string) {
	ginkgo.GinkgoHelper()
	if os.Getenv("DEJAHOOK_TEST_EVERYTHING") != "" {
		ginkgo.Fail("this spec needs " + what)
	}
	ginkgo.AddReportEntry("skipped: this spec needs " + what)
	ginkgo.Skip("needs " + what)
}

// Need returns the path of a program, which may also be at one of the globs given.
func Need(program string, globs ...string) string {
	ginkgo.GinkgoHelper()
	for _, glob := range globs {
		if found, _ := filepath.Glob(filepath.Join(glob, program)); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		Lacking(program)
	}
	return path
}

var portsUsed int

// Port returns a free port below the ephemeral range, where no outgoing connection can take it
// while its server is down. Each parallel process has a range of its own.
func Port() string {
	ginkgo.GinkgoHelper()
	for range 500 {
		portsUsed++
		port := fmt.Sprint(20000 + 500*ginkgo.GinkgoParallelProcess() + portsUsed%500)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			listener.Close()
			return port
		}
	}
	ginkgo.Fail("no free port")
	return ""
}
