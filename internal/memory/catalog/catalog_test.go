package catalog

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"gitmem/rules"
)

func TestAmendAgreesWithRender(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	settings := new(rules.Settings)
	settings.Catalog.Topics = []string{"b: Second", "a"}
	entries := map[string]Entry{}
	text, amended := Render("Mine.\n", nil, settings), 0
	for range 3000 {
		e := &Entry{
			ID:          pick("a", "a-b", "a b", "x/a", "(y)", "я") + pick("", "1", "%2"),
			Description: pick("Plain", "[see](a.md)", end, "", `ends in \`),
			Topic:       pick("", "a", "b", "c"),
			Subtopic:    pick("", "", "s"),
		}
		id := e.ID
		entries[id] = *e
		if random.IntN(4) == 0 {
			delete(entries, id)
			e = nil
		}
		want := Render(text, slices.Collect(maps.Values(entries)), settings)
		if got, ok := Amend(text, id, e, settings); ok && got != want {
			t.Fatalf("%s as %v in\n%s\ngave\n%s\nwant\n%s", id, e, text, got, want)
		} else if ok {
			amended++
		}
		text = want
	}
	if amended < 1000 {
		t.Errorf("only %d changes were made in place", amended)
	}
}
