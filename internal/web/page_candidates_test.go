//go:build browser

package web

import "testing"

func TestPageCandidates(t *testing.T) {
	r := withShop(t)
	r.propose("never use <b>npm</b> here")
	p := r.visit("#/review")
	p.sees(".candidate", "never use <b>npm</b> here", "private")
	p.click(".candidate button", "Accept")
	p.write("dialog input", "Use pnpm")
	p.click("dialog button", "Accept")
	p.sees(".entry", "Use pnpm")
	p.is(`document.querySelector(".candidate")`, "null")
}
