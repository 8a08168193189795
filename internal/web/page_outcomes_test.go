//go:build browser

package web

import (
	"testing"

	"gitmem/internal/memory/usage"
)

func TestPageDrawsOutcomesByWeek(t *testing.T) {
	r := withShop(t)
	for _, c := range []usage.Count{
		{Day: usage.Today(), Keys: []string{"indexes"}, Outcomes: usage.Outcomes{Paused: 6, Heeded: 4, PassedOver: 1}},
		{Day: usage.WeeksAgo(1), Keys: []string{"migrations"}, Outcomes: usage.Outcomes{Noted: 3, Amended: 2, Repeated: 1}},
		{Day: usage.WeeksAgo(8), Keys: []string{"migrations"}, Outcomes: usage.Outcomes{Paused: 3, Heeded: 3}},
	} {
		r.check(usage.RecordOutcome(r.open(r.dir).Local(), c))
	}
	p := r.visit("#/lessons")
	p.sees("#lead", "6 calls were stopped or amended, and 1 correction repeated a lesson", "indexes (4), migrations (2)")
	p.click("#lead a", "By week")
	p.sees(".outcomes header", "6 pauses: 4 heeded, 1 passed over, 1 not known", "3 notes on an edit: 2 amended")
	p.is(`[...document.querySelectorAll(".stack")].map((s) => s.querySelector(".stopped")?.textContent ?? 0).join("")`,
		"000300000024")
	p.is(`Math.round(document.querySelector("li:last-child > .stack .stopped").offsetHeight / 10)`, "16")
	p.click(".ranking.repeated a", "")
	p.sees(".lesson", "migrations")
}
