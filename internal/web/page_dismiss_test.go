//go:build browser

package web

import "testing"

func TestPageDismissesAHint(t *testing.T) {
	p := withShop(t).visit("#/lessons?id=indexes")
	p.click(".lesson button", "Not useful")
	p.sees(".toast", "suggested less readily")
	p.click("nav a", "Review")
	p.sees(".entry[data-key=indexes]", "dismissed as not useful")
}
