package main

import (
	"time"

	"github.com/schollz/progressbar/v3"

	"gitmem/internal/cli/term"
)

// progress returns a function that draws a bar, if standard error is a
// terminal, and one that clears it.
func (e *env) progress(what string, inBytes bool) (update func(done, total int64), finish func()) {
	if !term.Is(e.stderr.Raw) {
		return nil, func() {}
	}
	var bar *progressbar.ProgressBar
	update = func(done, total int64) {
		if bar == nil {
			bar = progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(e.stderr.Raw), progressbar.OptionSetDescription(what),
				progressbar.OptionShowBytes(inBytes), progressbar.OptionShowCount(), progressbar.OptionSetWidth(20),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set64(done) // a bar that cannot be drawn stops nothing
	}
	return update, func() {
		if bar != nil {
			_ = bar.Finish()
		}
	}
}
