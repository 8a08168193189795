package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestSections(t *testing.T) {
	filler := strings.Repeat("Some words. ", 40)
	for _, c := range []struct {
		name, body string
		count      int
		first      []string // parents and heading, joined by " > "
	}{
		{"blank", " \n", 0, nil},
		{"short text", "One.\n\n- a\n- b\n", 1, []string{""}},
		{"title and entries", "# Log\n\n## A\none\n### Why\ntwo\n## B ##\nthree\n", 2, []string{"Log > A", "Log > B"}},
		{"text above", "Intro.\n## A\none\n## C#\ntwo", 3, []string{"", "A", "C#"}},
		{"code is not cut", "## A\n```sh\n## no\n```\n## B\n#tag\n", 2, []string{"A", "B"}},
		{"a long group is cut again", "## 2025\n" + numbered("### E%d\n"+filler+"\n", 9) + "## 2026\n### F\nshort\n", 10, []string{"2025 > E0", "2025 > E1"}},
		{"a long list", "# Log\n" + numbered("- **Trap %d:** "+filler+"\n  - detail\n", 9), 9, []string{"Log > Trap 0"}},
		{"rules", numbered("Entry %d\n\n"+filler+"\n\n---\n\n", 9), 9, []string{"", "Entry 1"}},
		{"paragraphs", numbered("Note %d\n"+filler+"\n\n", 9), 9, []string{"Note 0"}},
	} {
		var got []string
		for _, s := range Sections(c.body) {
			got = append(got, strings.Join(append(slices.Clip(s.Parents), s.Heading), " > "))
		}
		if len(got) != c.count || !slices.Equal(got[:len(c.first)], c.first) {
			t.Errorf("%s: got %q, want %d that start with %q", c.name, got, c.count, c.first)
		}
	}
}

func FuzzSections(f *testing.F) {
	f.Add("# T\ntext\n```\n# no\n```\n## A\n\n---\n- b\n", 1)
	f.Add("- item\n\n```\ncode\n```\n", 200)
	f.Fuzz(func(t *testing.T, text string, times int) {
		body := strings.Repeat(text, max(1, min(times, 300)))
		end := 0
		checkLeftOut := func(gap string) {
			for line := range strings.Lines(gap) {
				if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
					t.Fatalf("%q is in no section", line)
				}
			}
		}
		for _, s := range Sections(body) {
			if s.Start < end || !strings.HasPrefix(body[s.Start:], s.Text) {
				t.Fatalf("section %+v is out of place", s)
			}
			checkLeftOut(body[end:s.Start])
			end = s.Start + len(s.Text)
		}
		checkLeftOut(body[end:])
	})
}
