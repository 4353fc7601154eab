package reports

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Style says what a stream can show.
type Style struct {
	// Live is set for a terminal, where a line can be rewritten.
	Live  bool
	Color bool
}

// StyleOf returns the style for w, minding NO_COLOR, CI and TERM=dumb.
func StyleOf(w io.Writer) Style {
	file, ok := w.(*os.File)
	terminal := ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return Style{Live: terminal && os.Getenv("CI") == "", Color: terminal && os.Getenv("NO_COLOR") == ""}
}

type color string

const (
	red    color = "1;31"
	green  color = "1;32"
	yellow color = "1;33"
	faint  color = "2"
)

func (s Style) paint(c color, text string) string {
	if !s.Color {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

const (
	pageWidth = 100
	indent    = "     "
)

type printer struct {
	Style
	w io.Writer
}

// wrapped prints text after a lead of five columns, folded to the page.
func (p printer) wrapped(lead, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(indent)+len(line)+1+len(word) > pageWidth {
			fmt.Fprintln(p.w, lead+line)
			lead, line = indent+"  ", ""
		}
		if line != "" {
			line += " "
		}
		line += word
	}
	fmt.Fprintln(p.w, lead+line)
}
