//go:build browser

package web

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestPageShowsALessonsTriggersFirst(t *testing.T) {
	r := newRig(t)
	const id = "feedback/take-the-time-from-the-clock-in-all-code"
	var names strings.Builder
	for i := range 82 {
		fmt.Fprintf(&names, "Call `readClock%dNow()` there.\n", i)
	}
	r.record(r.dir, "", id, clockLesson, "names", "---\ndescription: Many names\n---\n"+names.String())
	r.hook("a", act{"command", "date"})
	p := r.visit("#/lessons?id=" + id)
	for i, want := range []string{"not fired yet", "fired 1 time", "does not work", "only text", "from paths"} {
		p.sees(fmt.Sprintf(".when li:nth-child(%d)", i+1), want)
	}
	p.is(`document.querySelector(".when").offsetTop < document.querySelector(".prose").offsetTop`, "true")

	p.page.MustSetViewport(360, 700, 1, false)
	p.is(`document.querySelector(".lesson .id").getBoundingClientRect().width > 250`, "true")
	p.is(`document.querySelector(".reader").scrollWidth <= 360`, "true")

	cues := len(r.lesson("names").Cues)
	if cues < 82 {
		t.Fatalf("the lesson has only %d cues", cues)
	}
	p.page.MustEval(`() => { location.hash = "#/lessons?id=names" }`)
	p.click(".cues summary", fmt.Sprint(cues, " cues"))
	p.is(`[...document.querySelectorAll(".cues code")].filter((cue) => cue.checkVisibility()).length`, fmt.Sprint(cues))
	p.is(`document.querySelector(".reader").scrollWidth <= 360`, "true")
}

func TestPageChecksWhenAsItIsTyped(t *testing.T) {
	r := withShop(t)
	r.writeFile(filepath.Join(r.dir, "src", "a.py"), "t = now()\n")
	r.git("-C", r.dir, "add", "src")
	with := func(line string) string { return "---\ndescription: Use the clock\nwhen:\n  - " + line + "\n---\n" }
	p := r.visit("#/lessons?id=indexes")
	p.click(".lesson button", "Edit")
	p.sees(".check", "when")
	p.write("dialog textarea", with("edit src"))
	p.sees(".check .warn", "edit src")
	p.write("dialog textarea", with(`edit "src/**" adding "now()"`))
	p.sees(".check", "No problem", "src/a.py:1")

	// A check that does not end holds up neither the typing nor the next check, which cancels it.
	p.page.MustEval(`() => {
		const real = fetch;
		window.fetch = (url, options) => {
			if (url !== "/api/check") return real(url, options);
			const { signal } = options;
			window.fetch = real;
			window.held = signal;
			return new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));
		};
	}`)
	p.write("dialog textarea", with("always"))
	p.is("window.held?.aborted", "false")
	p.write("dialog textarea", with("step dance"))
	p.sees(".check .warn", "dance")
	p.is("window.held.aborted", "true")
}
