package main_test

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/dejahook/dejahook/conformance/verdict"
	"github.com/dejahook/dejahook/internal/receiver"
	. "github.com/dejahook/dejahook/internal/testkit"
)

func TestCommand(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "dejahook")
}

// bin holds dejahook, the shared receiver as "standalone", and the Go example as "go".
var bin string

var _ = SynchronizedBeforeSuite(func() []byte {
	dir := GinkgoT().TempDir()
	build := exec.Command("go", "build", "-o", dir, ".", "../../internal/receiver/standalone", "../../examples/go")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(output))
	return []byte(dir)
}, func(dir []byte) { bin = string(dir) })

// user is someone at a shell, in a folder of their own.
type user struct {
	dir string
	env []string
}

func newUser(env ...string) *user {
	return &user{GinkgoT().TempDir(), append([]string{"WEBHOOK_SECRET=" + receiver.Secret, "DATABASE_URL="}, env...)}
}

func (u *user) start(args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(filepath.Join(bin, "dejahook"), args...)
	cmd.Dir, cmd.Env = u.dir, append(os.Environ(), u.env...)
	session := Must(gexec.Start(cmd, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Interrupt().Wait(time.Minute) })
	return session
}

// types runs a command, expects its exit status, and returns all that it printed.
func (u *user) types(status int, args ...string) string {
	GinkgoHelper()
	session := u.start(args...).Wait(3 * time.Minute)
	Expect(session.ExitCode()).To(Equal(status))
	return string(session.Out.Contents()) + string(session.Err.Contents())
}

func (u *user) runs(status int, args ...string) *verdict.Result {
	GinkgoHelper()
	u.types(status, append([]string{"run", "--quick", "--report", "out.json"}, args...)...)
	return u.report()
}

func (u *user) read(name string) string {
	GinkgoHelper()
	return string(Must(os.ReadFile(filepath.Join(u.dir, name))))
}

func (u *user) report() (result *verdict.Result) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(u.read("out.json")), &result)).To(Succeed())
	return result
}

func serve(options receiver.Options) (url string) {
	GinkgoHelper()
	app := Must(receiver.New(options))
	DeferCleanup(app.Close)
	server := httptest.NewServer(app)
	DeferCleanup(server.Close)
	return server.URL
}

func scenario(name string, v verdict.Verdict) OmegaMatcher {
	return HaveField("Scenarios", ContainElement(And(HaveField("Name", name), HaveField("Verdict", v))))
}

// withReceiver returns a user whose config points at a running receiver, and its URL.
func withReceiver(traits ...receiver.Trait) (*user, string) {
	u, options := newUser(), receiver.Options{Vendor: "iosor", Database: Database("sqlite"), Traits: traits}
	url := serve(options)
	Write(u.dir, "dejahook.yaml", options.Config(url))
	return u, url
}
