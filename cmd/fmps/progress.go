package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progressBar draws on a terminal, and stays out of logs and pipes. A failure to draw stops nothing.
type progressBar struct{ bar *progressbar.ProgressBar }

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func eraseLine(w io.Writer) string {
	if isTerminal(w) {
		return "\r\x1b[K"
	}
	return ""
}

func newProgressBar(w io.Writer) progressBar {
	if !isTerminal(w) {
		w = io.Discard
	}
	return progressBar{progressbar.NewOptions(1,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(50*time.Millisecond),
	)}
}

func (p progressBar) show(done, total int) {
	if p.bar.GetMax() != total {
		p.bar.ChangeMax(total)
	}
	_ = p.bar.Set(done)
}

func (p progressBar) clear() { _ = p.bar.Clear() }
