package reports_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/dejahook/dejahook/conformance/verdict"
	. "github.com/dejahook/dejahook/internal/testkit"
	"github.com/dejahook/dejahook/reports"
)

var _ = Describe("a saved result", func() {
	const markup = "</pre><img src=x><b id=injected>``` [link](x)"
	var result *verdict.Result
	BeforeEach(func() {
		result = Must(reports.Load("testdata/schema-1.json"))
		for i := range result.Scenarios {
			for n := range result.Scenarios[i].Findings {
				f := &result.Scenarios[i].Findings[n]
				f.Message, f.Timeline[0].Answer = f.Message+markup, markup
			}
		}
	})

	It("of schema 1 opens whole", func() {
		path := filepath.Join(GinkgoT().TempDir(), "again.json")
		Expect(reports.Save(path, Must(reports.Load("testdata/schema-1.json")))).To(Succeed())
		Expect(os.ReadFile(path)).To(MatchJSON(Must(os.ReadFile("testdata/schema-1.json"))))
	})

	It("keeps a receiver's text inside Markdown's code blocks", func() {
		var out strings.Builder
		Expect(reports.Markdown(&out, result)).To(Succeed())
		for i, part := range strings.Split(out.String(), "``````") {
			Expect(strings.Contains(part, "[link]")).To(Equal(i%2 == 1))
		}
	})

	It("works in a browser: escaped, on a phone, by keyboard, and in the dark", func(ctx context.Context) {
		path := filepath.Join(GinkgoT().TempDir(), "report.html")
		Expect(reports.Save(path, result)).To(Succeed())
		browser, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(Need("chromium")),
			chromedp.NoSandbox, chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
		defer stop()
		tab, closeTab := chromedp.NewContext(browser)
		defer closeTab()
		do := func(actions ...chromedp.Action[chromedp.Void]) {
			GinkgoHelper()
			Expect(chromedp.Do(tab, actions...)).To(Succeed())
		}
		ask := func(script string) string {
			return Must(chromedp.Run(tab, chromedp.Evaluate[string]("String("+script+")")))
		}
		scheme := func(name string) string {
			Must(chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}}))
			return ask("getComputedStyle(document.body).backgroundColor")
		}

		do(chromedp.EmulateViewport(360, 740), chromedp.Navigate("file://"+path))
		Expect(ask("document.querySelector('header').innerText")).To(And(HavePrefix("Fail"), ContainSubstring("at stake")))
		Expect(ask("document.querySelectorAll('#injected, img, script, link').length")).To(Equal("0"))
		do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
		Expect(ask("document.querySelector('details[open]').innerText")).To(ContainSubstring(markup))
		Expect(ask("document.documentElement.scrollWidth <= 360")).To(Equal("true"))
		Expect(scheme("dark")).NotTo(Equal(scheme("light")))
	}, SpecTimeout(3*time.Minute))
})
