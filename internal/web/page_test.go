//go:build browser

package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

func TestPageBrowseAndSearch(t *testing.T) {
	r := withShop(t)
	_, err := r.open(r.dir).Add(t.Context(), lesson.Lesson{ID: "orders", Description: "Orders come first", Anchors: []lesson.Anchor{{File: "db/1.sql", From: 1, To: 1}}}, memory.AddOptions{})
	r.check(err)
	r.hook("a", act{"read", "db/1.sql"})
	p := r.visit("")
	p.lists(".row", "deploy-tags indexes migrations orders user/editor")
	p.click(".row", "Orders come first")
	p.sees(".facts", "db/1.sql:1")
	p.click(".facet button", "database")
	p.lists(".row", "indexes migrations")
	p.click(".facet button", "feedback")
	p.lists(".row", "migrations")
	p.sees(".lesson", "Never edit an applied migration", "1 time on this machine", "db/**", "Leads nowhere")
	p.sees(".history del mark", "a")
	p.sees(".history ins", "skips any number")

	p.click(".prose a", "indexes")
	p.sees(".lesson", "blocked checkout", "Linked from")
	p.page.MustEval("() => history.back()")
	p.sees(".lesson h1", "Never edit")

	p.click("nav a", "Lessons")
	p.click(".facet button", "Superseded")
	p.lists(".row", "deploy-main")
	p.sees(".notice", "Replaced by deploy-tags on 1 Apr 2024")
	p.write("[type=search]", "checkout")
	p.click(".empty button", "Show any status")
	p.lists(".row", "indexes")
	p.write("[type=search]", "zebra")
	p.sees(".empty", "No lesson matches")

	p.click("nav a", "Graph")
	p.lists(".node", "migrations indexes tool:flyway deploy-main deploy-tags orders file:db/1.sql")
	p.click(".node", "Every merge")
	p.click(".chosen a", "Centre on it")
	p.lists(".node", "deploy-main deploy-tags")
	p.lists(".node.lapsed", "deploy-main")
}

func TestPageTimeAxes(t *testing.T) {
	p := withShop(t).visit("#/timeline")
	inForce := ".bars a:not(.lapsed)"
	p.lists(inForce, "deploy-tags migrations indexes user/editor")

	p.page.MustElement("[name=as_of_date]").MustFocus()
	p.press([]input.Key("05012024")...)
	p.sees(".spans h2", "3 of 3 lessons in force on 1 May 2024")
	p.lists(inForce, "migrations deploy-main indexes")
	p.is(`document.querySelectorAll(".commits li").length`, "1")

	p.page.MustElement("[name=valid_at]").MustFocus()
	p.press(input.Home)
	p.lists(inForce, "indexes") // which has no dates
	p.click(".axis:last-child button", "Reset")
	p.click(".spans a", "Browse them")
	p.sees(".banner", "as recorded by 1 May 2024")
	p.lists(".row", "deploy-main indexes migrations")
	p.click(".row", "Never edit")
	p.sees(".prose", "skips a number")
	p.is(`document.querySelector(".lesson [data-press]")`, "null")
	p.click(".banner button", "Back to the present")
	p.sees(".prose", "skips any number")

	p.click("nav a", "Timeline")
	p.lists(inForce, "deploy-tags migrations indexes user/editor")
	p.page.MustElement("[name=valid_at_date]").MustFocus()
	p.press([]input.Key("02012024")...)
	p.lists(inForce, "migrations deploy-main indexes user/editor")
	p.page.MustElement("[name=as_of]").MustFocus()
	p.press(input.Home)
	p.sees(".log", "Nothing had been recorded yet")
}

func TestPageReviewAndConflicts(t *testing.T) {
	r := withShop(t)
	r.conflict("a", "b")
	p := r.visit("#/review")
	p.sees("#conflict-count", "2")
	p.sees(".conflict[data-key=a] mark", "ours", "theirs")
	other := p.page.MustElement(".conflict .version:last-child mark").MustText()
	p.click(".conflict .version:last-child button", "Keep this version")
	p.lists(".conflict", "b")
	if body := r.lesson("a").Body; !strings.Contains(body, "is "+other) {
		t.Errorf("kept %q, want %q", body, other)
	}
	p.click(".conflict button", "Merge by hand")
	p.write("dialog textarea", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")
	p.click("dialog button", "Save and resolve")
	p.sees("dialog .failure", "conflict marker")
	p.write("dialog textarea", "It depends.\n")
	p.press(input.Escape) // which must not lose it
	p.click("dialog button", "Save and resolve")
	p.sees(".conflicts", "No conflicts")

	p.sees(".entry[data-key=indexes]", "by Dev, ", " days ago")
	p.click(".entry[data-key=indexes] summary", "Its text")
	p.sees(".entry .prose", "blocked checkout")
	p.click(".entry[data-key=indexes] button", "Confirm")
	p.write("dialog input", "seen on staging")
	p.press(input.Enter)
	p.lists(".entry[data-key=indexes]", "")
	p.click(".entry[data-key=deploy-tags] button", "Retire")
	p.click("dialog button", "Retire")
	p.lists(".entry[data-key=deploy-tags]", "")
	if b, confirmed, retired := r.lesson("b"), r.lesson("indexes"), r.lesson("deploy-tags"); b.Body != "It depends.\n" ||
		!strings.Contains(string(confirmed.Raw), "seen on staging") || retired.Status != lesson.Retired {
		t.Errorf("the store has\n%s\n%s\n%s", b.Raw, confirmed.Raw, retired.Raw)
	}
	p.click(".toast button", "Undo")
	p.lists(".entry[data-key=deploy-tags]", "deploy-tags")

	p.settle()
	r.record(r.dir, "", "migrations", migrations+"A teammate's addition.\n")
	p.click(".entry[data-key=migrations] button", "Keep")
	p.sees(".toast", "changed since it was shown")
}

func TestPageTry(t *testing.T) {
	r := withShop(t)
	r.writeFile(filepath.Join(r.dir, memory.RulesFile), `rule "dumps" { on edit "dump/**" deny "Dumps are generated." }
rule "logs" { on edit "**/*.js" adding "console.log" deny "Use the logger." }
rule "force" { on command "git push --force" deny "Ask first." }`)
	p := r.visit("#/try")
	p.write("textarea", "build indexes concurrently on large tables, then deploy")
	p.sees(".verdict", "The hook shows 1 lesson")
	p.sees(".shown", "Build indexes concurrently", "Its words match")
	p.sees(".passed", "Only tags are deployed", "too little to go on")
	p.sees(".output", "<gitmem-notes>", "blocked checkout")
	p.click(".segments label", "Editing a file")
	p.write("textarea", "db/2.sql")
	p.sees(".result", "pauses this call once", `Its paths include "db/**"`)
	p.write("textarea", "dump/all.sql")
	p.sees(".result", "refuses this call", "Dumps are generated.")
	p.write("textarea", "README.md")
	p.sees(".verdict", "says nothing")
	p.write("textarea", "app.js\n-log(x)\n+console.log(x)")
	p.sees(".result", "Use the logger.")
	p.write("textarea", "app.js\n-console.log(x)\n+log(x)")
	p.sees(".verdict", "says nothing")
	p.click(".segments label", "A command")
	p.write("textarea", "git push --force")
	p.sees(".result", "Ask first.")
}

func TestPageByKeyboard(t *testing.T) {
	r := withShop(t)
	p := r.visit("")
	p.sees(".lesson h1", "Only tags")
	p.press('j', input.ArrowDown, 'k')
	p.sees(".lesson h1", "Build indexes")
	p.press(input.Enter)
	p.is("document.activeElement.className", "reader")
	p.press(input.Escape)
	p.lists(":focus", "indexes")

	p.press('/', 'r', 'u', 'n', 'n', 'e', 'r') // letters that are shortcuts elsewhere
	p.lists(".row", "migrations")
	p.press(input.Enter)
	p.sees(".lesson h1", "Never edit")
	p.press('r')
	p.sees("dialog", "Retire this lesson")
	p.press(input.Escape)
	p.is(`document.querySelector("dialog")`, "null")

	p.press('2')
	p.sees(".total", "5 nodes")
	p.press('j', 'j')
	p.sees(".chosen", "Build indexes")
	p.press(input.Enter)
	p.sees(".lesson h1", "Build indexes")

	p.press('4')
	p.lists(".entry", "migrations deploy-tags indexes user/editor")
	p.press('j', 'j', 'e')
	p.lists(".entry", "migrations indexes user/editor")
	p.lists(":focus", "indexes")
	p.press('r', input.Enter)
	p.lists(".entry", "migrations user/editor")
	p.lists(":focus", "user/editor")

	p.press('?')
	p.sees("dialog", "Go to a view")
}

func TestPageThemesAndNarrowScreens(t *testing.T) {
	r := withShop(t)
	r.conflict("a")
	p := r.visit("")
	isDark := `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`
	for scheme, want := range map[string]bool{"light": false, "dark": true} {
		r.check(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}.Call(p.page))
		p.is(isDark, fmt.Sprint(want))
		p.press('t')
		p.is(isDark, fmt.Sprint(!want))
		p.press('t')
	}
	p.page.MustSetViewport(360, 700, 1, false)
	p.click(".row", "Never edit")
	p.sees(".prose", "The runner")
	p.click(".back", "All lessons")
	p.sees(".list", "5 lessons")
	for _, view := range []string{"Graph", "Timeline", "Review", "Try", "Outcomes", "Lessons"} {
		p.click("nav a", view)
		p.sees("nav [aria-current]", view)
		p.settle()
		p.is(`Math.max(document.documentElement.scrollWidth, document.querySelector(".view").scrollWidth)  <= 360`, "true")
	}
}

func TestPageShowsLongListsInParts(t *testing.T) {
	r := newRig(t)
	p := r.visit("")
	p.sees(".empty", "No lessons yet")
	var files []string
	for i := range 130 {
		files = append(files, fmt.Sprint("note-", i), fmt.Sprintf("Note %d.\n", i))
	}
	r.record(r.dir, "", files...)
	p.click(".banner button", "Show it as it is now")
	p.is(`document.querySelectorAll(".row").length`, "100")
	p.click(".more", "30 left")
	p.is(`document.querySelectorAll(".row").length`, "130")
}

func TestPageKeepsLessonTextInert(t *testing.T) {
	var requests atomic.Int32
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer outside.Close()
	markup := `<img src=URL/a onerror=window.ran=1><script>window.ran=1</script>`
	text := strings.ReplaceAll(`---
description: "Markup `+markup+`"
topic: "`+markup+`"
keywords: ["`+markup+`"]
paths: ["**"]
---
<script src="URL/b"></script>

<iframe src="URL/c"></iframe><link rel="stylesheet" href="URL/d"><style>body { background: url(URL/e) }</style>

Inline `+markup+` <svg onload="window.ran=1"> ![picture](URL/f) ![reference][r] [[tool:`+markup+`]] [[indexes|`+markup+`]]

[first](javascript:window.ran=1) [second](&#106;avascript:window.ran=1) <javascript:window.ran=1> [third](data:text/html,x) [outside](URL/g)

[r]: URL/h
`, "URL", outside.URL)
	r := withShop(t)
	r.conflict("markup")
	r.record(r.dir, "", "markup", text)
	r.record(r.dir, "", "markup", text+"\n"+markup+"\n")

	p := r.visit("#/lessons?id=markup")
	inert := func() {
		t.Helper()
		p.settle()
		p.is(`document.querySelectorAll("main :is(img, image, script, iframe, link, style, [onerror], [onload]), a:not([href^='#/'], [href^='http'])").length`, "0")
		p.is("window.ran", "undefined")
	}
	p.sees(".prose", "<script>window.ran=1</script>", "<iframe src=", "Image not loaded: picture", "Image not loaded: reference")
	p.sees(".history", "<script>")
	for _, link := range []string{"first", "second", "javascript:", "third"} {
		p.click(".prose .inert", link)
	}
	p.is(`document.querySelector(".prose a[href$='/g']").rel`, "noopener noreferrer")
	inert()
	for _, view := range []string{"Graph", "Timeline", "Review"} {
		p.click("nav a", view)
		p.sees("main", "<img src=")
		inert()
	}
	p.click("nav a", "Try")
	p.write("textarea", "change src/main.go "+markup)
	p.sees(".output", "<img src=")
	inert()
	if n := requests.Load(); n != 0 {
		t.Errorf("the other server got %d requests", n)
	}
}

// BenchmarkPage times going to each view until it is drawn, at 5,000 lessons:
//
//	go test -tags browser ./internal/web -run '^$' -bench Page -benchtime 5x
func BenchmarkPage(b *testing.B) {
	r := withMany(b)
	for _, c := range [][3]string{
		{"lessons", "#/lessons", ".commits li"},
		{"search", "#/lessons?q=word3+word250", ".commits li"},
		{"graph", "#/graph", ".node"},
		{"timeline", "#/timeline?as_of=2024-09-15", ".bars li"},
		{"review", "#/review", ".entry"},
	} {
		b.Run(c[0], func(b *testing.B) {
			p := (&rig{TB: b, dir: r.dir, server: r.server}).visit("#/try")
			for b.Loop() {
				p.page.MustEval(`async (address, drawn) => {
					location.hash = address;
					while (!document.querySelector(drawn) || document.querySelector("[aria-busy]")) await new Promise(requestAnimationFrame);
				}`, c[1], c[2])
				b.StopTimer()
				p.page.MustEval(`() => { location.hash = "#/try" }`)
				p.sees("h1", "What would")
				b.StartTimer()
			}
		})
	}
}

func TestPageNamesALessonsAuthor(t *testing.T) {
	withShop(t).visit("#/lessons?id=indexes").sees(".lesson .author", "by Dev, ", " days ago")
}
