//go:build browser

package web

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"gitmem/internal/lesson"
)

func TestPageEdit(t *testing.T) {
	r := withShop(t)
	p := r.visit("#/lessons?id=migrations")
	text := string(r.lesson("migrations").Raw)
	p.click(".lesson button", "Edit")
	p.write("dialog textarea", text+"AKIA"+"Q3EGRZ5TVX7MJ2LW\n")
	p.click("dialog button", "Save")
	p.sees("dialog .failure", "secret")

	r.record(r.dir, "", "migrations", strings.Replace(text, "The runner", "A teammate's runner", 1))
	p.write("dialog textarea", strings.NewReplacer("The runner", "My runner", "topic:", "supersedes: [nobody]\ntopic:").Replace(text))
	p.click("dialog button", "Save")
	p.sees("dialog .failure", "has changed since you began")
	p.sees("dialog .beside", "A teammate's runner")
	p.click("dialog button", "Save")
	p.sees(".prose", "My runner")
	p.sees(".warning", "nobody")
	p.is(`document.querySelector(".draft")`, "null")
	p.press('u')
	p.sees(".prose", "A teammate's runner")
}

func TestPageRestore(t *testing.T) {
	r := withShop(t)
	_, err := r.open(r.dir).Remove(t.Context(), "migrations")
	r.check(err)
	p := r.visit("#/lessons?id=deploy-main")
	p.click(".lesson button", "Restore")
	p.sees("dialog", "no longer be replaced by deploy-tags")
	p.click("dialog button", "Restore")
	p.lists(".row", "deploy-main deploy-tags indexes user/editor")

	p.click(".facet button", "Removed")
	p.lists(".row", "migrations")
	p.sees(".lesson", "Removed by Dev", "skips any number")
	p.is(`document.querySelectorAll(".commits li").length`, "3")
	p.click(".lesson button", "Restore")
	p.sees(".empty", "No lesson has been removed")
	r.lesson("migrations")
}

func TestPageDoubleClickIsOneAction(t *testing.T) {
	r := withShop(t)
	r.conflict("a", "b")
	p := r.visit("#/review")
	p.sees(".version .by", "Ann · 1 Mar 2024, 12:00", "Dev")
	for _, c := range []struct{ cards, button, before, after string }{
		{".entry[data-key=deploy-tags], .entry[data-key=indexes]", ".entry[data-key=deploy-tags] [data-press=e]", "deploy-tags indexes", "indexes"},
		{".conflict", ".conflict .version button", "a b", "b"},
	} {
		// The second click comes before the redraw, about with it, or just after it.
		for _, between := range []func(){func() {}, func() { time.Sleep(160 * time.Millisecond) }, func() { p.lists(c.cards, c.after) }} {
			p.lists(c.cards, c.before)
			p.settle()
			p.page.Mouse.MustMoveTo(0, 0)
			p.page.MustElement(c.button).MustHover()
			p.page.Mouse.MustClick(proto.InputMouseButtonLeft)
			between()
			p.page.Mouse.MustClick(proto.InputMouseButtonLeft)
			p.lists(c.cards, c.after)
			p.click(".toast button", "Undo")
			p.sees(".toast", "Took back")
		}
		p.lists(c.cards, c.before)
	}
}

func TestPageShowsWarnings(t *testing.T) {
	r := withShop(t)
	orders := r.withGoneAnchor()
	p := r.visit("#/review")
	p.click(".entry[data-key=orders] button", "Keep")
	p.lists(".entry[data-key=orders]", "")
	if now := r.lesson("orders"); now.Rev != orders.Rev {
		t.Errorf("Keep left\n%s", now.Raw)
	}
	p.click(".toast button", "Undo")
	p.click(".entry[data-key=orders] button", "Confirm")
	p.click("dialog button", "Confirm")
	p.sees(".warning", "dropped the anchor db/1.sql:1")
	p.click(".warning button", "Dismiss")
	p.is(`document.querySelector(".warning")`, "null")
}

func TestPageKeepsADraft(t *testing.T) {
	r := newRig(t)
	r.conflict("a")
	p := r.visit("#/review")
	typed := func() { p.is(`document.querySelector("dialog textarea")?.value`, "It depends.") }
	p.click(".conflict button", "Merge by hand")
	p.write("dialog textarea", "It depends.")

	wait, answer := p.page.MustHandleDialog()
	p.page.MustEval(`() => { window.stale = true; setTimeout(() => location.reload()) }`)
	wait() // the page asks first
	answer(true, "")
	p.is("window.stale", "undefined")
	typed()

	p.press(input.Escape, input.Escape, input.Escape)
	p.click(".draft button", "Discard")
	p.click(".toast button", "Undo")
	p.click(".draft button", "Continue")
	typed()

	r.record(r.dir, "", "a", "A third opinion.\n")
	p.click("dialog button", "Save and resolve")
	p.sees("dialog", "has changed since you began", "A third opinion")
	typed()

	_, err := r.open(r.dir).Resolve(t.Context(), "a", "", []byte("Settled elsewhere.\n"))
	r.check(err)
	p.click("dialog button", "Save and resolve")
	p.sees("dialog .beside", "Settled elsewhere")
	p.click("dialog button", "Save and resolve")
	p.sees(".toast", "Saved a")
	if body := r.lesson("a").Body; body != "It depends." {
		t.Errorf("the lesson says %q", body)
	}
}

func TestPageConfirmLeavesTheQueue(t *testing.T) {
	p := withShop(t).visit("#/review")
	p.sees(".entry[data-key=migrations]", "Broken link")
	p.click(".entry a", "Never edit")
	p.click(".lesson button", "Confirm")
	p.click("dialog button", "Confirm")
	p.sees(".facts", "Confirmed")
	p.click("nav a", "Review")
	p.lists(".entry", "deploy-tags indexes user/editor")
}

// typeDate types month, day and year into a date box.
func (t *tab) typeDate(selector, digits string) {
	t.page.MustElement(selector).MustEval(`() => { this.blur(); this.value = ""; this.focus() }`)
	t.press([]input.Key(digits)...)
}

func TestPageRetireDates(t *testing.T) {
	r := withShop(t)
	p := r.visit("#/lessons?id=migrations")
	p.click(".lesson button", "Retire")
	for _, c := range [][2]string{{"01012023", "cannot end before it starts"}, {"010120255", "with four digits"}, {"0101", "a day, a month and a year"}} {
		p.typeDate("dialog input", c[0])
		p.click("dialog button", "Retire")
		p.sees("dialog .failure", c[1])
	}
	if status := r.lesson("migrations").Status; status != lesson.Active {
		t.Errorf("the lesson is %s", status)
	}
	p.typeDate("dialog input", "03012999")
	p.sees("dialog", "still shown it until 1 Mar 2999")
	p.click("dialog button", "Retire")
	p.sees(".toast", "retires on 1 Mar 2999")
	p.sees(".lesson .tags", "in force until 1 Mar 2999")
}

func TestPageWestOfUTC(t *testing.T) {
	r := newRig(t)
	r.record(r.dir, "2024-03-01T20:30:00-08:00", "evening", "Written after dinner.\n")
	p := r.visit("#/try")
	r.check(proto.EmulationSetTimezoneOverride{TimezoneID: "America/Los_Angeles"}.Call(p.page))
	p.click("nav a", "Timeline")
	p.sees(".commits time", "1 Mar 2024")
	p.typeDate("[name=as_of_date]", "03012024")
	p.sees(".spans h2", "1 of 1 lesson in force on 1 Mar 2024")
	p.typeDate("[name=as_of_date]", "030120245")
	p.sees(".axis .failure", "with four digits")
	p.settle()
	p.is(`document.querySelector(".columns .failure")`, "null")
}

// withLinked records lessons with names of a usual length, a few of which many link to.
func withLinked(t *testing.T, count int) *rig {
	r := newRig(t)
	words := strings.Fields("cache deploy migration before never staging timeout retries webhook signature release branch locale")
	id := func(i int) string {
		return fmt.Sprintf("feedback_%s_%s_%s_%s_%d", words[i%13], words[i*3%11], words[i*5%7], words[i/13%13], i)
	}
	var files []string
	for i := range count {
		files = append(files, id(i), fmt.Sprintf("---\ndescription: Note %d\n---\nSee [[%s]], [[%s]] and [[nowhere]].\n", i, id(i/9), id((i+1)%count)))
	}
	r.record(r.dir, "", files...)
	return r
}

func TestPageKeepsThePlace(t *testing.T) {
	p := withLinked(t, 130).visit("")
	back := func() { p.page.MustEval("() => history.back()") }
	confirm := func() {
		p.click(".lesson button", "Confirm")
		p.click("dialog button", "Confirm")
		p.sees(".facts", "Confirmed")
	}
	// Each list is made longer, and a row that only then appears is opened.
	for _, c := range []struct{ view, rows, scrolled string }{
		{"Lessons", ".row", ".results"}, {"Timeline", ".bars a", ".view"}, {"Review", ".entry h2 a", ".view"},
	} {
		p.click("nav a", c.view)
		p.sees(c.rows, "Note")
		first := p.value(`document.querySelectorAll("` + c.rows + `").length`)
		p.click(".more", "left")
		p.is(`document.querySelectorAll("`+c.rows+`").length > `+first, "true")
		row := p.page.MustElements(c.rows)[map[string]int{"Lessons": 110, "Timeline": 115, "Review": 35}[c.view]]
		row.MustScrollIntoView()
		place := `[document.querySelectorAll("` + c.rows + `").length, document.querySelector("` + c.scrolled + `").scrollTop]`
		want := p.value(place)
		href := *row.MustAttribute("href")
		p.click(c.rows+`[href="`+href+`"]`, "Note")
		_, id, _ := strings.Cut(href, "id=")
		p.is(`document.querySelector(".lesson .id")?.textContent`, id)
		confirm()
		back()
		p.sees("nav [aria-current]", c.view)
		p.settle()
		p.is(place, want)
	}

	p.click("nav a", "Graph")
	p.sees(".total", "130 nodes")
	p.press('j', 'j', '+', '+', input.ArrowLeft)
	place := `[document.querySelector(".node").getAttribute("transform"), document.querySelector(".chosen:not([hidden]) .id")?.textContent]`
	want := p.value(place)
	p.click(".chosen a", "Read it")
	confirm()
	back()
	p.sees(".total", "130 nodes")
	p.settle()
	p.is(place, want)
	p.click(".chosen a", "Centre on it")
	p.sees(".scope", "Whole graph")
	back()
	p.sees(".total", "130 nodes")
	p.is(place, want)
}

func TestPageGraphSearch(t *testing.T) {
	p := withShop(t).visit("#/graph")
	for _, c := range [][2]string{{"deploy", "deploy-main deploy-tags"}, {"zebra", ""}, {"applied", "migrations"}} {
		p.write("[data-search]", c[0])
		p.press(input.Enter)
		p.sees(".stage", "match", c[0])
		p.lists(".candidates a", c[1])
	}
	p.click(".candidates a", "Never edit")
	p.lists(".node.focus", "migrations")
}

func TestPageGraphLabels(t *testing.T) {
	p := withLinked(t, 99).visit("#/try")
	p.page.MustSetViewport(1280, 800, 1, false)
	p.click("nav a", "Graph")
	p.sees(".label", "cache cache cache cache 0")
	p.is(`[...document.querySelectorAll(".label")].filter((label) => {
		const [box, stage] = [label, document.querySelector(".stage")].map((element) => element.getBoundingClientRect());
		const inside = box.width > 0 && box.left >= stage.left && box.right <= stage.right && box.top >= stage.top && box.bottom <= stage.bottom;
		return inside && !/…|feedback/.test(label.textContent);
	}).length`, "99")
}
