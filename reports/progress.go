package reports

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dejahook/dejahook/conformance"
)

// Progress shows a run as it goes: one moving line on a terminal, and plain lines elsewhere.
type Progress struct {
	printer
	started time.Time
	stop    chan struct{}
	drawing sync.WaitGroup

	mu     sync.Mutex
	latest conformance.Progress
}

// NewProgress starts showing progress on w. Call Close before printing anything else there.
func NewProgress(w io.Writer, style Style) *Progress {
	p := &Progress{printer: printer{style, w}, started: time.Now(), stop: make(chan struct{})}
	p.latest.Doing = "starting"
	if style.Live {
		p.drawing.Go(p.animate)
	}
	return p
}

// Update takes the run's news.
func (p *Progress) Update(news conformance.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.Live {
		if news.Finished != "" {
			fmt.Fprintf(p.w, "%5.1f s  %s\n", time.Since(p.started).Seconds(), news.Finished)
		}
		if news.Doing != p.latest.Doing {
			fmt.Fprintf(p.w, "%5.1f s  %s\n", time.Since(p.started).Seconds(), news.Doing)
		}
	}
	p.latest = news
}

const clearLine = "\r\x1b[K"

func (p *Progress) animate() {
	const cells = 20
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-p.stop:
			fmt.Fprint(p.w, clearLine)
			return
		case <-ticks:
		}
		p.mu.Lock()
		news := p.latest
		p.mu.Unlock()
		bar := ""
		if news.Rounds > 0 {
			done := cells * news.Played / news.Rounds
			bar = fmt.Sprintf("[%s%s] %d/%d rounds  ", strings.Repeat("#", done), strings.Repeat(".", cells-done), news.Played, news.Rounds)
		}
		fmt.Fprintf(p.w, "%s%5.1f s  %s%s", clearLine, time.Since(p.started).Seconds(), bar, news.Doing)
	}
}

// Close ends the display.
func (p *Progress) Close() {
	close(p.stop)
	if p.drawing.Wait(); !p.Live {
		fmt.Fprintln(p.w)
	}
}
