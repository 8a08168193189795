//go:build browser

package web

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

// patience is for a busy machine; nothing waits this long unless it fails.
const patience = 30 * time.Second

var chromium *rod.Browser

func TestMain(m *testing.M) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		panic(err)
	}
	l := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("no-first-run").Set("disable-background-networking").
		Set("disable-component-update").Set("disable-sync").Set("lang", "en-US")
	defer l.Cleanup()
	chromium = rod.New().ControlURL(l.MustLaunch()).NoDefaultDevice().MustConnect()
	defer chromium.MustClose()
	m.Run()
}

// A tab is the rig's page in Chromium. It fails the test on a script error, on
// anything that the page's policy had to block, and on a request to elsewhere.
type tab struct {
	*rig
	page *rod.Page
}

func (r *rig) visit(address string) *tab {
	t := &tab{r, chromium.MustPage().MustSetViewport(1400, 900, 1, false)}
	var watching sync.WaitGroup
	page, stop := t.page.WithCancel()
	watching.Go(page.EachEvent(func(e *proto.RuntimeExceptionThrown) {
		r.Errorf("script error: %s", e.ExceptionDetails.Exception.Description)
	}, func(e *proto.LogEntryAdded) {
		if e.Entry.Source == proto.LogLogEntrySourceSecurity {
			r.Errorf("blocked: %s", e.Entry.Text)
		}
	}, func(e *proto.NetworkRequestWillBeSent) {
		// Chromium draws the icon of its own date box from a data: URL.
		if url := e.Request.URL; !strings.HasPrefix(url, "http://127.0.0.1:"+r.server.port+"/") && !strings.HasPrefix(url, "data:image/svg") {
			r.Errorf("the page asked for %s", url)
		}
	}))
	r.Cleanup(func() {
		stop()
		watching.Wait()
		_, _ = proto.TargetCloseTarget{TargetID: t.page.TargetID}.Call(chromium) // which asks about no draft
	})
	r.check(t.page.Navigate(r.server.URL() + address))
	t.is(`document.getElementById("project")?.textContent > ""`, "true")
	return t
}

// until waits for a function of the page to return the wanted text.
func (t *tab) until(what, want, function string, args ...any) {
	t.Helper()
	var got string
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		if result, err := t.page.Eval(function, args...); err != nil {
			got = err.Error()
		} else if got = result.Value.String(); got == want {
			return
		}
	}
	t.Fatalf("%s: got %q, want %q", what, got, want)
}

// sees waits until the visible text of what a selector matches has all these parts.
func (t *tab) sees(selector string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		t.until(selector, part, `(selector, part) => {
			const text = [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility()).map((e) => e.innerText ?? e.textContent).join("\n");
			return text.includes(part) ? part : text;
		}`, selector, part)
	}
}

// lists waits until a selector matches just the elements with these keys.
func (t *tab) lists(selector, keys string) {
	t.Helper()
	t.until(selector, keys, `(selector) => [...document.querySelectorAll(selector)].map((e) => e.dataset.key).join(" ")`, selector)
}

func (t *tab) is(expression, want string) {
	t.Helper()
	t.until(expression, want, "() => String("+expression+")")
}

func (t *tab) settle() {
	t.Helper()
	t.is(`document.querySelector("[aria-busy]")`, "null")
}

// click uses the mouse on the first element that has the text.
func (t *tab) click(selector, text string) {
	t.Helper()
	t.sees(selector, text)
	t.settle()
	element, err := t.page.Timeout(patience).ElementByJS(rod.Eval(
		`(selector, text) => [...document.querySelectorAll(selector)].find((e) => e.checkVisibility() && e.textContent.includes(text)) ?? null`, selector, text))
	t.check(err)
	t.check(t.page.Mouse.MoveTo(proto.Point{})) // or it may count as the second half of a double click
	t.check(element.Click(proto.InputMouseButtonLeft, 1))
	if selector == "nav a" { // the view changes only after the click has returned
		t.sees("nav [aria-current]", text)
	}
}

func (t *tab) press(keys ...input.Key) {
	t.Helper()
	t.check(t.page.Keyboard.Type(keys...))
}

// write replaces the text of a box, as pasting does.
func (t *tab) write(selector, text string) {
	t.Helper()
	t.until(selector, "true", `(selector) => { const box = document.querySelector(selector); box.focus(); box.select(); return "true" }`, selector)
	t.check(t.page.InsertText(text))
}
