package words

import (
	"strings"
	"testing"
)

// marked returns a text with its pasted stretches in guillemets.
func marked(text string) string {
	var out strings.Builder
	for stretch, pasted := range Stretches(text) {
		if pasted {
			stretch = "«" + stretch + "»"
		}
		out.WriteString(stretch)
	}
	return out.String()
}

func TestStretches(t *testing.T) {
	for _, want := range []string{
		"Fix it.\nThen:\n- run the tests\n  - all of them\n1. and push",
		"why?\n«```\nsome words\n\nmore words\n```\n»thanks",
		"it fails:\n«$ npm test\nsomething went wrong\n    at run (a.js:1:2)\n»\nany idea?",
		"rename max_retries in a.go\nplease",
		"see «https://example.com/a/b» and «src/app/»page.tsx and/or b",
	} {
		if got := marked(strings.NewReplacer("«", "", "»", "").Replace(want)); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func FuzzStretches(f *testing.F) {
	f.Add("a /b/c/ d\n```\n/\n```\n$ x\n$ y\n//")
	f.Fuzz(func(t *testing.T, text string) {
		var joined strings.Builder
		for stretch := range Stretches(text) {
			joined.WriteString(stretch)
		}
		if joined.String() != text {
			t.Errorf("%q became %q", text, joined.String())
		}
	})
}
