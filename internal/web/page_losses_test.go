//go:build browser

package web

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"gitmem/internal/upkeep"
	"gitmem/store"
)

// edit saves a lesson's file with one part replaced.
func (t *tab) edit(id, old, text string) {
	t.Helper()
	t.page.MustEval(`(id) => { location.hash = "#/lessons?id=" + id }`, id)
	t.sees(".lesson .id", id)
	t.click(".lesson button", "Edit")
	t.write("dialog textarea", strings.Replace(string(t.lesson(id).Raw), old, text, 1))
	t.click("dialog button", "Save")
	t.sees("#toasts", "Saved "+id)
}

// reload says yes if the page asks.
func (t *tab) reload() {
	t.Helper()
	page, stop := t.page.WithCancel()
	defer stop()
	go page.EachEvent(func(*proto.PageJavascriptDialogOpening) {
		_ = proto.PageHandleJavaScriptDialog{Accept: true}.Call(t.page) // or the wait below fails
	})()
	t.page.MustEval(`() => { window.stale = true; setTimeout(() => location.reload()) }`)
	t.is("window.stale", "undefined")
}

func (t *tab) holds(selector, text string) {
	t.Helper()
	t.until(selector, text, `(selector) => document.querySelector(selector)?.value`, selector)
}

// slowly makes the server wait with its changes while during runs.
func (t *tab) slowly(during func()) {
	t.server.writing.Lock()
	defer t.server.writing.Unlock()
	during()
}

func (t *tab) undo() {
	t.Helper()
	t.click(".toast button", "Undo")
	t.sees("#toasts", "Took back")
}

func (r *rig) sync() store.SyncResult {
	r.Helper()
	result, err := r.open(r.dir).Sync(r.Context(), store.SyncOptions{Yes: true})
	r.check(err)
	return result
}

func TestPageEditsHeldText(t *testing.T) {
	const secret = "AKIA" + "Q3EGRZ5TVX7MJ2LW"
	r := withShop(t)
	indexes := r.lesson("indexes")
	held := string(indexes.Raw) + "\nLog in with " + secret + " first.\n"
	p := r.visit("#/lessons?id=indexes")
	r.writeFile(indexes.File, held)
	p.click(".lesson button", "Edit")
	p.holds("dialog textarea", held)
	p.sees("dialog", "not committed", "secret")

	// More is added to the file while the editor is open.
	r.writeFile(indexes.File, held+"Then wait for the replica.\n")
	p.write("dialog textarea", strings.Replace(held, secret, "your key", 1))
	p.click("dialog button", "Save")
	p.sees("dialog .beside", "wait for the replica")
	if now, _ := os.ReadFile(indexes.File); !strings.Contains(string(now), "replica") {
		t.Errorf("the file is now\n%s", now)
	}
	p.click("dialog button", "Save")
	p.sees(".prose", "Log in with your key first")
}

func TestPageUndoOfMakingPrivate(t *testing.T) {
	r := withShop(t)
	p := r.visit("")
	// The team has never had this lesson.
	p.edit("indexes", "four", "five")
	p.edit("deploy-tags", "topic:", "private: true\ntopic:")
	p.sees(".warning", "gitmem share deploy-tags")
	p.is(`document.querySelector("#toasts button")`, "null")

	// It has this one, but not its last edit.
	r.sync()
	for _, unpushed := range []bool{false, true} {
		if unpushed {
			p.edit("migrations", "The runner", "Flyway")
		}
		before := r.lesson("migrations")
		p.edit("indexes", "minutes", "minutes, unlike [[migrations]]")
		other := r.lesson("indexes")
		p.edit("migrations", "---\n"+before.Body[:6], "private: true\n---\nBetween us. "+before.Body[:6])
		p.undo()
		result := r.sync()
		if now := r.lesson("migrations"); now.Private || now.Rev != before.Rev || r.lesson("indexes").Rev != other.Rev {
			t.Errorf("private: %v\n%s\n%s", now.Private, now.Raw, r.lesson("indexes").Raw)
		}
		// Undo passes nothing, so an edit that the team lacks waits for `share`.
		if !unpushed && len(result.KeptBack) > 0 {
			t.Errorf("kept back: %v", result.KeptBack)
		}
		r.git("-C", r.remote, "grep", "-q", "skips any number", "gitmem")
		r.git("-C", r.remote, "diff", "--quiet", "-SBetween us", "gitmem~1", "gitmem")
	}
}

func TestPageUndoTakesAllOfAChangeBack(t *testing.T) {
	r := withShop(t)
	core := filepath.Join(r.open(r.dir).Store.Dir(), store.CorePath)
	const line = "- [Answers](user/editor.md)\n"
	r.writeFile(core, line)
	p := r.visit("#/lessons?id=user/editor")
	p.click(".lesson button", "Retire")
	p.click("dialog button", "Retire")
	p.sees(".lesson .tags", "retired")
	r.sync()
	p.undo()
	if now, _ := os.ReadFile(core); string(now) != line || !r.lesson("user/editor").Current() {
		t.Errorf("MEMORY.md is %q, and the lesson\n%s", now, r.lesson("user/editor").Raw)
	}

	dismissals := func(want int) {
		t.Helper()
		if got := r.open(r.dir).UseOf(r.lesson("user/editor").Item).Dismissals; got != want {
			t.Errorf("%d dismissals, want %d", got, want)
		}
	}
	p.click(".lesson button", "Not useful")
	p.undo()
	dismissals(0)
	p.click(".lesson button", "Not useful")
	p.sees("#toasts", "suggested less readily")
	p.click(".lesson button", "Confirm")
	p.click("dialog button", "Confirm")
	p.sees("#toasts", "Confirmed")
	p.undo()
	dismissals(1)

	r.withGoneAnchor()
	_, err := upkeep.Stale(t.Context(), r.open(r.dir))
	r.check(err)
	p = r.visit("#/lessons?id=orders")
	p.click(".lesson button", "Confirm")
	p.click("dialog button", "Confirm")
	p.undo()
	p.sees(".lesson .tags", "code changed")
}

func TestPageUndoBringsACandidateBack(t *testing.T) {
	r := newRig(t)
	id := r.propose("this repository is on pnpm")[0]
	p := r.visit("#/review")
	p.click(".candidate button", "Accept")
	p.click("dialog button", "Accept")
	p.lists(".candidate", "")
	p.undo()
	p.lists(".candidate", id)
	r.expect(200, "lessons", nil, `"total":0`)
	p.click(".candidate button", "Reject")
	p.lists(".candidate", "")
	p.undo()
	p.lists(".candidate", id)
}

func TestPageKeepsWhatIsTyped(t *testing.T) {
	r := withShop(t)
	r.propose("this repository is on pnpm")
	p := r.visit("#/review")
	for _, form := range []struct{ card, button, field, text string }{
		{".candidate", "Accept", "dialog input", "Use pnpm"},
		{".candidate", "Accept", "dialog textarea", "The lock file is pnpm's."},
		{".entry[data-key=indexes]", "Confirm", "dialog input", "Seen again today"},
		{".entry[data-key=indexes]", "Retire", "dialog input", "2999-03-01"},
	} {
		p.click(form.card+" button", form.button)
		if form.button == "Retire" {
			p.typeDate(form.field, "03012999")
		} else {
			p.write(form.field, form.text)
		}
		p.reload()
		p.holds(form.field, form.text)
		p.press(input.Escape, input.Escape, input.Escape)
		p.is(`document.querySelector("dialog")`, "null")
		p.reload()
		p.click(form.card+" button", form.button)
		p.holds(form.field, form.text)
		p.click("dialog button", "Cancel")
	}
	p.click(".draft button", "Continue")
	p.click("dialog button", "Accept")
	p.sees("#toasts", "Added use-pnpm")
	p.is(`document.querySelector(".draft")`, "null")

	p.click("nav a", "Try")
	p.write("textarea", "deploy it")
	p.reload()
	p.holds("textarea", "deploy it")
}

func TestPageKeepsWhatIsTypedDuringASave(t *testing.T) {
	r := withShop(t)
	r.propose("this repository is on pnpm")
	p := r.visit("#/review")
	text := string(r.lesson("indexes").Raw)
	p.click(".entry[data-key=indexes] button", "Edit")
	p.write("dialog textarea", text+"First.\n")
	p.slowly(func() {
		p.click("dialog button", "Save")
		p.click("dialog button", "Cancel")
		p.click(".draft button", "Continue")
		p.write("dialog textarea", text+"First, and second.\n")
	})
	p.sees("dialog", "What you have typed since")
	p.click("dialog button", "Save")
	p.is(`document.querySelector("dialog, .draft")`, "null")
	if body := r.lesson("indexes").Body; !strings.HasSuffix(body, "\nFirst, and second.\n") {
		t.Errorf("the lesson says %q", body)
	}

	p.click(".entry[data-key=migrations] button", "Confirm")
	p.slowly(func() {
		p.click("dialog button", "Confirm")
		p.write("dialog input", "It broke staging")
	})
	p.sees("dialog", "What you have typed since")
	p.click("dialog button", "Confirm")
	p.is(`document.querySelector("dialog")`, "null")
	r.expect(200, "lesson?id=migrations", nil, "It broke staging")

	p.click(".candidate button", "Accept")
	p.write("dialog input", "Use pnpm")
	p.slowly(func() {
		p.click("dialog button", "Accept")
		p.write("dialog input", "Use pnpm: never npm")
		p.write("dialog textarea", "It costs $1 less.")
	})
	p.sees("dialog", "Edit use-pnpm")
	p.click("dialog button", "Save")
	p.sees("#toasts", "Saved use-pnpm")
	if l := r.lesson("use-pnpm"); l.Description != "Use pnpm: never npm" || l.Body != "It costs $1 less.\n" || !l.Private {
		t.Errorf("the lesson is\n%s", l.Raw)
	}
}

func TestPageSecondClickOverwritesNothing(t *testing.T) {
	r := withShop(t)
	p := r.visit("#/lessons?id=migrations")
	text := string(r.lesson("migrations").Raw)
	p.click(".lesson button", "Edit")
	p.write("dialog textarea", strings.Replace(text, "The runner", "My runner", 1))
	const save = "dialog button.primary"
	for name, press := range map[string]func(){
		"mouse":    func() { p.page.Mouse.MustClick(proto.InputMouseButtonLeft) },
		"keyboard": func() { p.press(input.Enter) },
		"script":   func() { p.page.MustEval(`(save) => setTimeout(() => document.querySelector(save).click(), 50)`, save) },
	} {
		theirs := "The " + name + " runner"
		r.record(r.dir, "", "migrations", strings.Replace(text, "The runner", theirs, 1))
		p.is(`document.querySelector("`+save+`").disabled`, "false")
		p.page.Mouse.MustMoveTo(0, 0)
		p.page.MustElement(save).MustHover().MustFocus()
		press()
		p.sees("dialog .beside", theirs)
		press()
		time.Sleep(200 * time.Millisecond)
		p.is(`document.querySelector("`+save+`")?.disabled`, "false")
		if body := r.lesson("migrations").Body; !strings.HasPrefix(body, theirs) {
			t.Fatalf("after two presses by %s the lesson says %q", name, body)
		}
	}
}
