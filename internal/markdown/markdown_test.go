package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func outline(source string) string {
	var parts []string
	for _, b := range Blocks(source) {
		part := strings.Repeat(">", b.Depth) + [...]string{"p", "h", "rule", "fenced", "indented"}[b.Kind]
		if b.Item {
			part += " item"
		}
		if b.Unclosed {
			part += " unclosed"
		}
		parts = append(parts, fmt.Sprintf("%s %s%q", part, b.Language, b.Text))
	}
	return strings.Join(parts, ", ")
}

var samples = map[string]string{
	"":                                  "",
	"## C# ##\none\ntwo\n\n#tag":        `h "C#", p "one\ntwo\n", p "#tag"`,
	"key: value\n---\n":                 `p "key: value\n", rule "---\n"`,
	"```sh\n# no\n```\nafter":           `fenced sh"# no\n", p "after"`,
	"~~~\r\n```\r\n~~~\r\nafter":        `fenced "` + "```" + `\r\n", p "after"`,
	"```\n```":                          `fenced ""`,
	"```go\nopen":                       `fenced unclosed go"open"`,
	"```code``` here":                   `p "` + "```code```" + ` here"`,
	"<details>\n```\nx\n```\n":          `p "<details>\n", fenced "x\n"`,
	"a\n\n    code\n\nb":                `p "a\n", indented "    code\n", p "b"`,
	"- a\n  - b\n\n    ~~~\n    c\n- d": `>p item "- a\n", >>p item "  - b\n", >>fenced unclosed "    c\n", >p item "- d"`,
	"> ```\n> x\n> ```\n":               `>fenced "> x\n"`,
}

func TestBlocks(t *testing.T) {
	for source, want := range samples {
		if got := outline(source); got != want {
			t.Errorf("%q:\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestProse(t *testing.T) {
	var got []string
	for n, line := range Prose("a `b` c\n~~~\nd\n~~~\ne ``f`g`` h\n") {
		got = append(got, fmt.Sprint(n, " ", line))
	}
	if want := []string{"1 a   c", "5 e   h"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSureFencesEndAtTheFirstDoubt(t *testing.T) {
	const block = "```\ncode\n```\n"
	for source, want := range map[string]int{
		block + "- a\n  ~~~\n  ```\n  ~~~\n" + block: 3,
		block + "Title\n~~~~~\nprose\n":              1,
		"- a\n  ```\ncode\n  ```\nprose\n" + block:   0,
		"```\ncode\n    ```\nprose\n" + block:        0,
		"text\n    ```\ncode\n```\nprose\n" + block:  0,
		"> ```\n> quoted\n> ```\n":                   0,
	} {
		if got := len(SureFences(source)); got != want {
			t.Errorf("%q: got %d, want %d", source, got, want)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	for _, mark := range []string{"- ", "> ", "1. "} {
		if blocks := Blocks(strings.Repeat(mark, 100_000) + "x"); len(blocks) != 1 || blocks[0].Depth > 32 {
			t.Errorf("%q: %d blocks", mark, len(blocks))
		}
	}
}

func FuzzBlocks(f *testing.F) {
	for source := range samples {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		end := 0
		for _, b := range Blocks(source) {
			if b.Start < end || b.End <= b.Start || !strings.Contains(source[b.Start:b.End], b.Text) {
				t.Fatalf("%+v is out of place", b)
			}
			if strings.ContainsAny(source[end:b.Start], "abc") {
				t.Fatalf("%q is in no block", source[end:b.Start])
			}
			end = b.End
		}
		SureFences(source)
	})
}
