//go:build browser

package web

import (
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

func (t *tab) value(expression string) string {
	return t.page.MustEval("() => String(" + expression + ")").String()
}

func TestPageKeepsThePlaceOverAReloadAndTheTabs(t *testing.T) {
	p := withLinked(t, 150).visit("")
	p.write("[type=search]", "note")
	p.sees(".total", "best first")
	p.click(".more", "50 left")
	p.is(`document.querySelectorAll(".row").length`, "150")
	key := p.value(`document.querySelectorAll(".row")[137].dataset.key`)
	p.click(".row[data-key="+key+"]", "Note")
	p.sees(".lesson .id", key)
	place := `[document.querySelector("[type=search]")?.value, document.querySelectorAll(".row").length,
		document.querySelector(".results")?.scrollTop, document.querySelector(".row[aria-current]")?.dataset.key]`
	want := p.value(place)
	p.reload()
	p.is(place, want)

	p.click("nav a", "Graph")
	p.sees(".total", "150 nodes")
	p.press('j', '+', input.ArrowLeft)
	camera := `[document.querySelector(".node")?.getAttribute("transform"), document.querySelector(".chosen:not([hidden]) .id")?.textContent]`
	wantCamera := p.value(camera)
	p.reload()
	p.is(camera, wantCamera)
	p.click("nav a", "Lessons")
	p.is(place, want)

	p.click("nav a", "Timeline")
	p.click(".spans .more", "left")
	p.is(`document.querySelectorAll(".bars a").length`, "150")
	p.page.MustEval(`() => new Promise((done) => {
		document.querySelector(".view").addEventListener("scroll", done);
		document.querySelector(".view").scrollTop = 3700;
	})`)
	p.reload()
	p.is(`document.querySelector(".view")?.scrollTop`, "3700")
}

func TestPageShowsThePastUnderItsOwnDate(t *testing.T) {
	r := newRig(t)
	r.record(r.dir, "2024-03-01T20:30:00-08:00", "evening", "Written after dinner.\n")
	r.record(r.dir, "2024-03-01T21:00:00-08:00", "tomorrow", "---\ndescription: Soon\nvalid_at: 2024-03-02\n---\n")
	r.record(r.dir, "2024-04-10", "april", "Later.\n")
	r.record(r.dir, "2024-05-10", "may", "Later still.\n")
	p := r.visit("#/try")
	r.check(proto.EmulationSetTimezoneOverride{TimezoneID: "America/Los_Angeles"}.Call(p.page))
	p.click("nav a", "Timeline")
	p.sees(".spans h2", "4 of 4")
	p.typeDate("[name=as_of_date]", "03012024")
	p.sees(".spans h2", "1 of 2 lessons in force on 1 Mar 2024")
	p.click(".spans a", "Browse them")
	p.lists(".row", "evening")

	p.page.MustEval(`() => { location.hash = "#/timeline?as_of=HEAD~1" }`)
	p.sees(".spans h2", "3 of 3 lessons in force on 10 Apr 2024")
}

func TestPageOfThePersonalStore(t *testing.T) {
	r := newRig(t)
	r.server = r.serve(Options{Personal: true})
	p := r.visit("")
	p.sees(".empty", "gitmem --global add")

	personal, err := memory.OpenPersonal(t.Context(), memory.Options{})
	r.check(err)
	defer personal.Close()
	for id, body := range map[string]string{"brief": "See [[tabs]].\n", "tabs": "Always.\n"} {
		_, err = personal.Add(t.Context(), lesson.Lesson{ID: id, Description: "About " + id, Body: body}, memory.AddOptions{})
		r.check(err)
	}
	p.reload()
	p.sees(".lesson .commits", "brief")
	p.click(".related a", "About tabs")
	p.sees(".related", "Linked from")
	p.lists(".row[aria-current]", "personal:tabs")
}

func TestPageLargeGraph(t *testing.T) {
	p := withLinked(t, 290).visit("#/graph")
	p.sees(".total", "250 of 290 nodes")
	cut := `[...document.querySelectorAll(".label:not(.crowded), .node")].filter((part) => {
		const [box, stage] = [part, document.querySelector(".stage")].map((element) => element.getBoundingClientRect());
		return box.left < stage.left || box.right > stage.right || box.top < stage.top - 1 || box.bottom > stage.bottom + 1;
	}).length`
	for _, width := range []int{360, 1400} {
		p.page.MustSetViewport(width, 900, 1, false)
		p.press('0')
		p.is(cut, "0")
	}
	p.is(`document.querySelectorAll(".label:not(.crowded)").length > 5`, "true")
	p.is(cut, "0")

	// The card opens in the top right corner.
	corner := p.page.MustEval(`() => {
		const stage = document.querySelector(".stage").getBoundingClientRect();
		const spots = [...document.querySelectorAll(".node")].map((node) => {
			const { x, y, width, height } = node.getBoundingClientRect();
			return { key: node.dataset.key, x: x + width / 2, y: y + height / 2 };
		});
		const distance = ({ x, y }) => Math.hypot(x - stage.right + 150, y - stage.top - 60);
		return spots.reduce((a, b) => (distance(a) < distance(b) ? a : b));
	}`)
	p.page.Mouse.MustMoveTo(corner.Get("x").Num(), corner.Get("y").Num())
	p.check(p.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
	p.check(p.page.Mouse.Click(proto.InputMouseButtonLeft, 2))
	p.sees(".lesson .id", corner.Get("key").Str())

	p.click("nav a", "Graph")
	p.write("[data-search]", "note")
	p.press(input.Enter)
	p.sees(".candidates h2", "290 nodes match note")
	p.click(".candidates .more", "40 left")
	p.is(`document.querySelectorAll(".candidates a").length`, "290")
}
