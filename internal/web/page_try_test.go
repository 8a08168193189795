//go:build browser

package web

import "testing"

// try types an act into the Try view.
func (t *tab) try(kind, text string) {
	t.Helper()
	t.click(".segments label", kind)
	t.write("textarea", text)
}

func TestPageTryGivesWhatTheHookGives(t *testing.T) {
	p := withTriggers(t).visit("#/try")
	p.try("Editing a file", "docs/new.md")
	p.sees(".result", "This makes a new file", "Add it to the contents")
	p.try("Editing a file", "docs/intro.md")
	p.sees(".result", "Keep its headings")
	p.try("Editing a file", "src/a.py\n+t = now()")
	p.sees(".result", "The edit goes ahead", "About clock")
	p.try("A tool", "mcp__db__run_query\n{\"sql\": \"select * from orders_live\"}")
	p.sees(".result", "pauses this call", "About live")
	p.try("An answer", "That is pre-existing.")
	p.sees(".result", "holds up the end of the turn", "About excuse")
	p.click(".segments label", "The start")
	p.sees(".output", "long-term memory", "- indexes: ")

	p.try("A command", "make check")
	p.sees(".verdict", "says nothing")
	p.click(".verdict button", "Add a next step")
	p.sees(".earlier", "make check")
	p.write("textarea", "git push")
	p.sees(".verdict", "counts as the step push", "says nothing")
	p.reload()
	p.click(".earlier button", "Remove")
	p.sees(".result", "pauses this call", "About check")
}

func TestPageTryKnowsWhatTheStartLeftOut(t *testing.T) {
	p := withManyPinned(t).visit("#/try")
	p.try("A prompt", "gadget0")
	p.sees(".passed", "given at the session's start")
	p.try("A prompt", "gadget23")
	p.sees(".output", "pin-23")
}

func TestPageTrySaysWhyNot(t *testing.T) {
	p := withTriggers(t).visit("#/try")
	p.try("Reading a file", "legacy/a.c")
	p.sees(".passed", "About old-build", "it is retired")
	p.try("A command", "vault login")
	p.sees(".passed", "About vault", "it is sensitive")
	p.try("Editing a file", "-a\n+b")
	p.sees(".result", "path on the first line")

	p.try("A prompt", "Rename the checkout button in the header. Then make the footer of the landing screen blue.")
	p.sees(".passed .reason", `"checkout"`, "too little to go on")
	p.is(`/\d/.test(document.querySelector(".passed").innerText)`, "false")
	p.click(".passed summary", "How it was scored")
	p.sees(".score", "in body", "Its score", "The score that it needs")
	p.is(`(() => {
		const table = document.querySelector(".score[open]");
		const figures = [...table.querySelectorAll("td:last-child")].map((cell) => cell.textContent.split(" "));
		const worked = figures.reduce((sum, [sign, n]) => (sign === "+" ? sum + Number(n) : sign === "×" ? sum * n : sum), 0);
		return Math.abs(worked / table.querySelector(".sum td:last-child").textContent - 1) < 0.05;
	})()`, "true")
}
