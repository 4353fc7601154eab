//go:build linux

package main_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dejahook/dejahook/conformance/database"
	"github.com/dejahook/dejahook/internal/receiver"
)

// The benchmarks time the built command, as users call it. ns/op is its wall time.

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func built(b *testing.B) (path string) {
	path = filepath.Join(b.TempDir(), "dejahook")
	check(b, exec.Command("go", "build", "-o", path, ".").Run())
	return path
}

func reportPeak(b *testing.B, cmd *exec.Cmd) {
	b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
}

func timed(b *testing.B, program, dir string, args ...string) {
	for b.Loop() {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "WEBHOOK_SECRET="+receiver.Secret)
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		reportPeak(b, cmd)
	}
}

func instantReceiver(b *testing.B, vendor string) (dir, url string, db *database.DB) {
	dir = b.TempDir()
	options := receiver.Options{Vendor: vendor, Database: "sqlite:" + dir + "/app.db"}
	app, err := receiver.New(options)
	check(b, err)
	db, err = database.Open(dir, options.Database)
	check(b, err)
	server := httptest.NewServer(app)
	b.Cleanup(func() { server.Close(); app.Close(); db.Close() })
	check(b, os.WriteFile(dir+"/shared.yaml", []byte(options.Config(server.URL)), 0o600))
	return dir, server.URL, db
}

func BenchmarkRun(b *testing.B) {
	program := built(b)
	for _, vendor := range []string{"octane", "echonova-v1", "iosor"} {
		for _, quick := range []string{"--quick=false", "--quick"} {
			b.Run(vendor+"/"+quick, func(b *testing.B) {
				dir, _, _ := instantReceiver(b, vendor)
				timed(b, program, dir, "run", "--config", "shared.yaml", quick)
			})
		}
	}
	b.Run("10x the rounds", func(b *testing.B) {
		dir, _, _ := instantReceiver(b, "iosor")
		check(b, os.WriteFile(dir+"/big.yaml", []byte("rounds: 1500\nevents: {a: {role: money}}\nsteps: [{send: [a, a, a, a], order: together}]"), 0o600))
		timed(b, program, dir, "run", "--config", "shared.yaml", "--scenario", "big.yaml")
	})
	b.Run("demo", func(b *testing.B) { timed(b, program, b.TempDir(), "demo") })
}

// BenchmarkInit has 200 other tables, and 3 million rows in the ledger, which has no index.
func BenchmarkInit(b *testing.B) {
	program := built(b)
	dir, url, db := instantReceiver(b, "iosor")
	fill := func(table string, rows int) {
		_, err := db.Writer.Exec(fmt.Sprintf(`with recursive n(i) as (select 1 union all select i + 1 from n where i < %d)
			insert into %s (object, account, amount) select 'old_' || i, 'acct_' || i, i from n`, rows, table))
		check(b, err)
	}
	fill("ledger", 3_000_000)
	for i := range 200 {
		_, err := db.Writer.Exec(fmt.Sprintf("create table other%d (object text, account text, amount text)", i))
		check(b, err)
		fill(fmt.Sprint("other", i), 5000)
	}
	b.Run("init", func(b *testing.B) {
		timed(b, program, dir, "init", "--provider", "iosor", "--url", url, "--database", "sqlite:app.db")
	})
	b.Run("then run --quick", func(b *testing.B) { timed(b, program, dir, "run", "--quick", "--require", "once,exact") })
}

// BenchmarkReplay reads a million lines, and replays one object of them.
func BenchmarkReplay(b *testing.B) {
	program := built(b)
	dir, _, _ := instantReceiver(b, "iosor")
	for _, lines := range []int{100_000, 1_000_000} {
		file, err := os.Create(dir + "/log.jsonl")
		check(b, err)
		out := bufio.NewWriter(file)
		for i := range lines {
			fmt.Fprintln(out, logLine(i, float64(i)))
		}
		check(b, out.Flush())
		check(b, file.Close())
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			timed(b, program, dir, "replay", "log.jsonl", "--config", "shared.yaml", "--object", "msg_00000777")
		})
	}
}

func BenchmarkServe(b *testing.B) {
	program := built(b)
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer sink.Close()
	target := []string{"--provider", "octane", "--url", sink.URL, "--secret", "secret"}
	b.Run("send", func(b *testing.B) { timed(b, program, b.TempDir(), append([]string{"send"}, target...)...) })
	for _, events := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(events, " events"), func(b *testing.B) {
			cmd := exec.Command(program, append([]string{"serve", "--quiet", "--listen", "127.0.0.1:0"}, target...)...)
			stdout, err := cmd.StdoutPipe()
			check(b, err)
			check(b, cmd.Start())
			defer func() { _ = cmd.Process.Signal(os.Interrupt); _ = cmd.Wait(); reportPeak(b, cmd) }()
			banner, err := bufio.NewReader(stdout).ReadString(',')
			check(b, err)
			control := regexp.MustCompile(`http[^,]+`).FindString(banner) + "/_dejahook"
			read := func(response *http.Response, err error) gjson.Result {
				check(b, err)
				defer response.Body.Close()
				body, _ := io.ReadAll(response.Body)
				return gjson.ParseBytes(body)
			}
			for b.Loop() {
				read(http.Post(control+"/events", "", strings.NewReader(fmt.Sprintf(`{"count": %d}`, events)))) //nolint:bodyclose // read closes it
				for read(http.Get(control+"/status")).Get("deliveries.pending").Int() > 0 {                     //nolint:bodyclose // as above
					time.Sleep(20 * time.Millisecond)
				}
			}
			b.ReportMetric(read(http.Get(control+"/status")).Get("deliveries.delivered").Float(), "delivered") //nolint:bodyclose // as above
		})
	}
}
