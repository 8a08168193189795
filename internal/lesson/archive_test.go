package lesson

import (
	"strings"
	"testing"
	"time"
)

var february = time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)

func cut(body string) (kept string, moved []string) {
	kept = CutCards("a", body, CutOptions{"Precedent", february, february}, func(c Card) string {
		moved = append(moved, c.Text)
		return "[x](precedents-2026-Q1.md)"
	})
	return kept, moved
}

const label, left = "**Precedent 2026-01-05:**", label + " [x](precedents-2026-Q1.md)"

var cuts = []struct{ name, body, kept, moved string }{
	{"paragraph", label + " one\ntwo\n\nrest", left + "\n\nrest", label + " one\ntwo"},
	{"advice below", label + " one\n**How to apply:** so", left + "\n**How to apply:** so", label + " one"},
	{"advice on the line", label + " one **How to apply:** so", left + "\n**How to apply:** so", label + " one"},
	{"plain advice", label + " one\nHow to apply: so", left + "\nHow to apply: so", label + " one"},
	{"list item", "- " + label + " one\n  two\n- next", "- " + left + "\n- next", label + " one\n  two"},
	{"two", label + " one\n" + label + " two", left + "\n" + left, label + " one|" + label + " two"},
	{"more words", "**Precedent (CI) 2026-01-05, again**: one", "**Precedent (CI) 2026-01-05, again**: [x](precedents-2026-Q1.md)", "**Precedent (CI) 2026-01-05, again**: one"},
	{"marker", "a\n<!-- 2026-01-05 abc #t — s -->\nb", "a\nb", "<!-- 2026-01-05 abc #t — s -->"},
	{name: "recent", body: "**Precedent 2026-02-01:** one\n<!-- 2026-02-01 s -->"},
	{name: "moved already", body: left},
	{name: "no such date", body: "**Precedent 2026-01-45:** one"},
	{name: "code", body: "```\n" + label + " one\n<!-- 2026-01-05 s -->\n```"},
	{name: "unclosed comment", body: "<!-- 2026-01-05 s\ntext -->"},
	{name: "text after a comment", body: "<!-- 2026-01-05 s --> keep me"},
}

func TestCut(t *testing.T) {
	for _, c := range cuts {
		if c.kept == "" {
			c.kept = c.body
		}
		if kept, moved := cut(c.body); kept != c.kept || strings.Join(moved, "|") != c.moved {
			t.Errorf("%s: kept %q, moved %q", c.name, kept, moved)
		}
	}
}

func FuzzCut(f *testing.F) {
	for _, c := range cuts {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		kept, moved := cut(body)
		all := kept + " " + strings.Join(moved, " ")
		for word := range strings.FieldsSeq(body) {
			if !strings.Contains(all, word) {
				t.Fatalf("lost %q", word)
			}
		}
		if text := AddCards(body+"\n", []Card{{Precedent, february, "a", "new"}}); !strings.Contains(text, "(a.md)\n\nnew") {
			t.Fatalf("the card is missing from %q", text)
		}
	})
}

func TestClonesThatArchiveApartMerge(t *testing.T) {
	card := func(text string) Card { return Card{Precedent, february, "a", text + "\nsame line"} }
	base := AddCards("", []Card{card("taken back"), card("old")})
	ours, theirs := AddCards("", []Card{card("old"), card("both"), card("ours")}), AddCards(base, []Card{card("theirs"), card("both")})
	merged, ok := MergeArchive([]byte(base), []byte(ours), []byte(theirs))
	if want := AddCards("", []Card{card("both"), card("old"), card("ours"), card("theirs")}); !ok || string(merged) != want {
		t.Errorf("got %v:\n%s", ok, merged)
	}
	merged, ok = MergeArchive(nil, []byte(ours), []byte(theirs))
	if !ok || len(Cards(string(merged))) != 5 {
		t.Errorf("both created the file; got %v:\n%s", ok, merged)
	}
}
