//go:build browser

package web

import (
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/memory"
	"gitmem/store"
)

func TestPageUndoesNotUseful(t *testing.T) {
	r := withShop(t)
	p := r.visit("#/lessons?id=indexes")
	p.click(".lesson button", "Not useful")
	p.click(".toast button", "Undo")
	p.sees(".toast", "Took back")
	if use := r.open(r.dir).UseOf(r.lesson("indexes").Item); use.Dismissals != 0 || use.Bar() != 1 {
		t.Errorf("the lesson is left with %+v", use)
	}
}

func TestPageMergesADraft(t *testing.T) {
	r := withShop(t)
	r.conflict("a")
	p := r.visit("#/lessons?id=a")
	p.click(".lesson button", "Edit")
	p.write("dialog textarea", "My draft.\n")
	p.click("dialog button", "Cancel")
	p.click("nav a", "Review")
	p.click(".conflict button", "Merge by hand")
	p.sees("dialog .beside", "ours", "theirs")
	p.holds("dialog textarea", "My draft.\n")
	p.click("dialog button", "Save and resolve")
	p.sees(".conflicts", "No conflicts")
	if body := r.lesson("a").Body; body != "My draft.\n" {
		t.Errorf("the lesson says %q", body)
	}
}

func TestPageNamesEachSideOfAConflict(t *testing.T) {
	r := newRig(t)
	authors := []string{"Ann", "Bob", "Dev"}
	dirs := []string{r.clone("ann"), r.clone("bob"), r.dir}
	for i, author := range authors {
		r.Setenv("GIT_AUTHOR_NAME", author)
		r.record(dirs[i], "", "limit", "---\ndescription: The limit\n---\nIt is "+strings.Repeat("9", i+1)+".\n")
		_, err := r.open(dirs[i]).Sync(t.Context(), store.SyncOptions{Yes: true})
		r.check(err)
	}
	p := r.visit("#/review")
	p.sees(".version .by", authors...)
	p.is(`new Set([...document.querySelectorAll(".version h3")].map((title) => title.firstChild.textContent)).size`, "3")
	p.click(".conflict button", "Merge by hand")
	p.is(`new Set([...document.querySelectorAll(".beside .field")].map((side) => side.firstChild.textContent.match(/Ann|Bob|Dev/)[0])).size`, "2")
}

func TestPageRefusesInPlainWords(t *testing.T) {
	r := withShop(t)
	r.conflict("a")
	r.propose("never use npm here")
	p := r.visit("#/review")
	p.click(".candidate button", "Accept")
	p.write("dialog input", " ")
	p.click("dialog button", "Accept")
	p.sees("dialog .failure", "needs a description")
	p.click("dialog button", "Cancel")

	p.lists(".conflict", "a")
	_, err := r.open(r.dir).Resolve(t.Context(), "a", memory.KeepCurrent, nil)
	r.check(err)
	p.click(".conflict button", "Keep this version")
	p.sees(".toast", "has been resolved already")
	p.sees(".conflicts", "No conflicts")
}

func TestPageRetiresALessonThatARuleNames(t *testing.T) {
	r := withShop(t)
	r.writeFile(filepath.Join(r.dir, memory.RulesFile), `rule "schema" { on edit "db/**" show lesson "indexes" }`)
	p := r.visit("#/lessons?id=indexes")
	p.click(".lesson button", "Retire")
	p.sees("dialog .notice", "A rule names this lesson", "schema")
	p.write("dialog [name=reason]", "the database does it now")
	p.click("dialog button", "Retire")
	p.sees(".lesson .notice", "Why it was retired: the database does it now")
	p.click("nav a", "Try")
	p.try("Editing a file", "db/1.sql")
	p.sees(".passed", "Build indexes", "it is retired")
}
