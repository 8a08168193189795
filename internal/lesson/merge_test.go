package lesson

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// rewritten is sample as Claude Code saves it.
const rewritten = `---
name: ""
description: "Fixed in PR #12: keep it"
metadata:
  node_type: memory
  keywords: [alter table, schema]
  status: active
  type: feedback
  paths:
    - db/**
  originSessionId: 06a8dec6
  modified: 2026-03-01T09:02:53.695Z
---
First rule. Second rule.

---
Last line.
`

func edit(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func with(lines string) string { return edit(sample, "paths:", lines+"\npaths:") }

func TestMerge(t *testing.T) {
	retired := edit(with("invalid_at: 2026-03-05"), "active", "retired")
	superseded := edit(with("invalid_at: 2026-03-02\nsuperseded_by: [b]"), "active", "superseded")
	for name, c := range map[string]struct{ ours, theirs, want string }{
		"two sentences": {edit(sample, "First", "1st"), edit(sample, "Second", "2nd"), edit(sample, "First", "1st", "Second", "2nd")},
		"rewritten":     {with("topic: db"), edit(rewritten, "Last", "Final"), edit(with("topic: db"), "Last", "Final")},
		"sets": {edit(sample, "alter table", "ddl"), edit(rewritten, "schema]", "schema, sql]"),
			edit(sample, "alter table", "ddl\n  - sql")},
		"a removed key":  {with("topic: db"), edit(sample, "  type: feedback\n", ""), edit(with("topic: db"), "  type: feedback\n", "")},
		"an unknown map": {edit(rewritten, "Last", "Final"), with("source:\n  url: x\n  seen:\n    - y"), edit(with("source:\n  url: x\n  seen: [y]"), "Last", "Final")},
		"both confirm": {with("last_confirmed: 2026-03-09\nconfidence: 0.8\nevidence: [a]"), with("last_confirmed: 2026-03-02\nconfidence: 0.85\nevidence: [b]"),
			with("last_confirmed: 2026-03-09\nconfidence: 0.85\nevidence: [a, b]")},
		"both close":         {retired, superseded, superseded},
		"close and retag":    {retired, with("topic: db"), edit(retired, "paths:", "topic: db\npaths:")},
		"hide and edit":      {with("private: true"), edit(sample, "Last", "Final"), edit(with("private: true"), "Last", "Final")},
		"one date, two ways": {with("valid_at: 1 March 2026"), with("valid_at: 2026-03-01"), with("valid_at: 2026-03-01")},

		"one sentence":       {edit(sample, "First", "1st"), edit(sample, "First rule", "First law"), ""},
		"one field":          {with("topic: a"), with("topic: b"), ""},
		"removed or changed": {edit(sample, "feedback", "project"), edit(sample, "  type: feedback\n", ""), ""},
		"close against edit": {retired, edit(sample, "Last", "Final"), ""},
		"unreadable":         {with("topic: a"), with(`topic: "b`), ""},
	} {
		for _, sides := range [][2]string{{c.ours, c.theirs}, {c.theirs, c.ours}} {
			got, ok := Merge([]byte(sample), []byte(sides[0]), []byte(sides[1]))
			if ok != (c.want != "") || ok && !Equivalent(got, []byte(c.want)) || !ok && string(got) != sides[0] {
				t.Errorf("%s: ok %v\n%s", name, ok, got)
			}
		}
	}
}

func TestMergeWithoutBase(t *testing.T) {
	if got, ok := Merge(nil, []byte(rewritten), []byte(sample)); !ok || !Equivalent(got, []byte(sample)) {
		t.Errorf("one lesson saved two ways: %v\n%s", ok, got)
	}
	if _, ok := Merge(nil, []byte(sample), []byte(sample+"More.\n")); ok {
		t.Error("two lessons under one new id merged")
	}
}

func TestSeparateEditsAllSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := []string{"topic", "subtopic", "action", "owner"}
		body := [3][]string{}
		sides := [3][]byte{[]byte(sample), []byte(rewritten), []byte(sample)} // ours, theirs, both
		for _, key := range keys {
			if side := rapid.IntRange(0, 2).Draw(t, key); side < 2 {
				change := Set(key, awkward().Draw(t, "value")+"z")
				sides[side], sides[2] = mustUpdate(t, sides[side], change), mustUpdate(t, sides[2], change)
			}
		}
		var base []string
		for i := range 6 {
			end := rapid.SampledFrom([]string{" ", "\n", "\n\n"}).Draw(t, "end")
			base = append(base, fmt.Sprintf("Rule %d.%s", i, end))
			side := rapid.IntRange(0, 2).Draw(t, "side")
			for k := range body {
				body[k] = append(body[k], base[i])
				if side < 2 && (k == side || k == 2) {
					body[k][i] = fmt.Sprintf("Law %d.%s", i, end)
				}
			}
		}
		for k := range sides {
			sides[k], _ = SetBody(sides[k], strings.Join(body[k], ""))
		}
		start, _ := SetBody([]byte(sample), strings.Join(base, ""))
		for _, pair := range [][2]int{{0, 1}, {1, 0}} {
			if got, ok := Merge(start, sides[pair[0]], sides[pair[1]]); !ok || !Equivalent(got, sides[2]) {
				t.Fatalf("ok %v, got\n%s\nwant\n%s", ok, got, sides[2])
			}
		}
	})
}

func TestMergeIndex(t *testing.T) {
	for _, c := range [][4]string{ // base, ours, theirs, merged
		{"a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"},
		{"a\nb\n", "b\n", "a\nb\nc\n", "b\nc\n"},
		{"a\n", "a1\n", "a2\n", "a1\na2\n"},
		{"", "a\nb\n", "b\nc\n", "a\nb\nc\n"},
		{"# A\na\n\n# B\n", "# A\na\n\n# B\nb\n", "# A\na\nc\n\n# B\n", "# A\na\nc\n\n# B\nb\n"},
		{"a\n", "a\r\nb\r\n", "a\n\n# C\nc", "a\r\nb\r\n\r\n# C\r\nc\r\n"},
	} {
		if got := MergeIndex([]byte(c[0]), []byte(c[1]), []byte(c[2])); string(got) != c[3] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestMergeIndexLosesNoLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", ""}))
		base, ours, theirs := lines.Draw(t, "base"), lines.Draw(t, "ours"), lines.Draw(t, "theirs")
		join := func(s []string) []byte { return []byte(strings.Join(s, "\n")) }
		merged := strings.Fields(string(MergeIndex(join(base), join(ours), join(theirs))))
		for _, line := range strings.Fields("a b c d e f") {
			b, o, th := slices.Contains(base, line), slices.Contains(ours, line), slices.Contains(theirs, line)
			if want := o && th || !b && (o || th); slices.Contains(merged, line) != want {
				t.Fatalf("line %s in %q", line, merged)
			}
		}
	})
}

func FuzzMerge(f *testing.F) {
	f.Add([]byte(sample), []byte(with("topic: a")), []byte(rewritten+"More.\n"))
	f.Add(file("a: b"), file("a: b\nc: [d]"), file("metadata: {a: b, type: user}"))
	f.Fuzz(func(t *testing.T, base, ours, theirs []byte) {
		MergeIndex(base, ours, theirs)
		merged, ok := Merge(base, ours, theirs)
		o, th := readVersion(ours), readVersion(theirs)
		if !ok && !bytes.Equal(merged, ours) {
			t.Fatalf("a conflict changed ours: %q", merged)
		}
		if ok && o != nil && th != nil && !mustParse(t, merged).Private && o.Private && th.Private {
			t.Fatalf("no longer private: %q", merged)
		}
	})
}
