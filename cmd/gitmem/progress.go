package main

import (
	"fmt"

	"gitmem/internal/term"
)

// progress returns a function that shows how far work has got, if standard error
// is a terminal, and one that clears that line.
func (e *env) progress(what string) (update func(done, total int64), finish func()) {
	if !term.Is(e.stderr.Raw) {
		return nil, func() {}
	}
	shown := ""
	update = func(done, total int64) {
		if line := fmt.Sprintf("%s %3d%%", what, 100*done/max(total, done, 1)); line != shown {
			shown = line
			fmt.Fprint(e.stderr.Raw, "\r", line)
		}
	}
	return update, func() {
		if shown != "" {
			fmt.Fprintf(e.stderr.Raw, "\r%*s\r", len(shown), "")
		}
	}
}
