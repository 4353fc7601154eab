package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance/database"
)

// Database returns the URL of an empty database that lasts for the spec: "sqlite", or a
// "postgres" or "mysql" server started for it on loopback.
func Database(kind string) string {
	ginkgo.GinkgoHelper()
	if kind == "sqlite" {
		return "sqlite:" + Write(ginkgo.GinkgoT().TempDir(), "app.db", "")
	}
	dir, port := Must(os.MkdirTemp("", "dejahook-"+kind)), Port()
	ginkgo.DeferCleanup(os.RemoveAll, dir)
	gomega.Expect(os.Chmod(dir, 0o777)).To(gomega.Succeed())
	data := filepath.Join(dir, "data")

	url := "postgres://tester:db-password@127.0.0.1:" + port + "/postgres?sslmode=disable"
	if kind == "postgres" {
		const bin = "/usr/lib/postgresql/*/bin"
		run(unprivileged(Need("initdb", bin), "-D", data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync"))
		serve(unprivileged(Need("postgres", bin), "-D", data, "-p", port, "-h", "127.0.0.1", "-k", dir, "-F"))
	} else {
		url = "mysql://tester:db-password@127.0.0.1:" + port + "/app"
		run(unprivileged(Need("mariadb-install-db"), "--no-defaults", "--datadir="+data, "--tmpdir="+dir, "--skip-test-db", "--innodb-log-file-size=8M"))
		script := Write(dir, "init.sql", "create database app character set utf8mb4;\n"+
			"create user tester@'127.0.0.1' identified by 'db-password';\ngrant all on app.* to tester@'127.0.0.1';\n")
		gomega.Expect(os.Chmod(script, 0o644)).To(gomega.Succeed())
		serve(unprivileged(Need("mariadbd", "/usr/sbin"), "--no-defaults", "--datadir="+data, "--tmpdir="+dir, "--port="+port, "--bind-address=127.0.0.1",
			"--socket="+dir+"/socket", "--init-file="+script, "--skip-name-resolve", "--innodb-flush-log-at-trx-commit=0", "--innodb-log-file-size=8M"))
	}
	db := Must(database.Open(".", url))
	defer db.Close()
	gomega.Eventually(db.Writer.Ping, time.Minute, 100*time.Millisecond).Should(gomega.Succeed())
	return url
}

// unprivileged returns a command that does not run as root, which database servers refuse.
func unprivileged(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	if os.Getuid() == 0 {
		cmd = exec.Command("setpriv", append([]string{"--reuid=65534", "--regid=65534", "--clear-groups", program}, args...)...)
	}
	cmd.Dir = os.TempDir()
	return cmd
}

func run(cmd *exec.Cmd) {
	ginkgo.GinkgoHelper()
	output, err := cmd.CombinedOutput()
	gomega.Expect(err).NotTo(gomega.HaveOccurred(), string(output))
}

func serve(cmd *exec.Cmd) {
	ginkgo.GinkgoHelper()
	cmd.Stdout, cmd.Stderr = ginkgo.GinkgoWriter, ginkgo.GinkgoWriter
	gomega.Expect(cmd.Start()).To(gomega.Succeed())
	ginkgo.DeferCleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGQUIT) // both servers end promptly on it
		_ = cmd.Wait()
	})
}
