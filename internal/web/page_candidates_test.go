//go:build browser

package web

import (
	"strings"
	"testing"
)

func TestPageCandidates(t *testing.T) {
	r := withShop(t)
	ids := r.propose("never use <b>npm</b> here", "leave the lock file alone")
	p := r.visit("#/review")
	p.sees(".candidate", "never use <b>npm</b> here", "private")
	p.sees(".queue", "Prefers short answers")
	p.is(`document.querySelector(".candidate").offsetTop < document.querySelector(".entry:last-child").offsetTop`, "true")
	p.click(".candidate[data-key="+ids[0]+"] button", "Accept")
	p.write("dialog input", "Use pnpm")
	p.click("dialog button", "Accept")
	p.lists(".candidate", ids[1])
	p.click(".candidate button", "Reject")
	p.lists(".candidate", "")
	r.lesson("use-pnpm")
	p.lists(".entry", "migrations deploy-tags indexes user/editor")
}

func TestPageQueueHasEveryKind(t *testing.T) {
	r := newRig(t)
	r.conflict("limit")
	const rent = "My landlord is raising the rent again in early spring next year.\n"
	const quote = "---\ndescription: Planning\n---\nBudgets are drawn up in autumn, by each of the teams, and then go to the board.\n\n" + rent
	r.record(r.dir, "",
		"user/me", rent, "quote", quote, "noisy", "Indent with tabs.\n", "broken", "See [[nowhere]].\n",
		"guess", "---\ndescription: A guess\nstatus: pending\nvalid_at: 2020-01-01\n---\n")
	m := r.open(r.dir)
	err := m.SaveUse(m.UseOf(r.lesson("noisy").Item).Dismissed())
	r.check(err)
	p := r.visit("#/review")
	p.lists(".conflict", "limit")
	p.lists(".entry", "quote broken noisy dream-plan guess user/me")
	p.sees(".entry[data-key=dream-plan]", "Changes that it can make: 1", "gitmem dream")
	p.sees(".entry[data-key=quote]", "kept back", "gitmem share quote")
	p.is(`document.querySelector(".entry[data-key=quote] .buttons").textContent`, "Edit")

	p.press('j', 'i')
	p.write("dialog textarea", strings.TrimSuffix(quote, rent))
	p.click("dialog button", "Save")
	p.lists(".entry", "broken noisy dream-plan guess quote user/me")
	p.click(".entry[data-key=noisy] button", "Keep")
	p.click(".conflict .version button", "Keep this version")
	p.lists(".conflict", "")
	p.is(`document.querySelector(".entry[data-key=noisy]")`, "null")
}
