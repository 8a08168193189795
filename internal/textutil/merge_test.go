package textutil

import (
	"fmt"
	"strings"
	"testing"
)

func TestMerge(t *testing.T) {
	const conflict = "conflict"
	for name, c := range map[string][4]string{ // base, ours, theirs, merged
		"adjacent lines":      {"a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
		"two sentences":       {"One a. Two b.\n", "One A. Two b.\n", "One a. Two B.\n", "One A. Two B.\n"},
		"CJK sentences":       {"甲。乙。\n", "丙。乙。\n", "甲。丁。\n", "丙。丁。\n"},
		"one sentence":        {"Use a and b.\n", "Use A and b.\n", "Use a and B.\n", conflict},
		"both append lines":   {"a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"},
		"no final newline":    {"a", "a\nb", "a\nc", "a\nb\nc"},
		"both add sentences":  {"A.\n", "A. B.\n", "A. C.\n", "A. B. C.\n"},
		"both add paragraphs": {"a\n", "a\n\nb\n", "a\n\nc\n", "a\n\nb\n\nc\n"},
		"a shared addition":   {"a\n", "a\nx\nb\n", "a\nx\nc\n", "a\nx\nb\nc\n"},
		"one adds more":       {"a\n", "a\nb\n", "a\nb\nc\n", "a\nb\nc\n"},
		"code blocks":         {"", "```\na\n```\n", "```\nb\n```\n", "```\na\n```\n```\nb\n```\n"},
		"edit and append":     {"a\n", "A\n", "a\nb\n", "A\nb\n"},
		"echoed addition":     {"a\n", "A\nb\n", "a\nb\n", "A\nb\n"},
		"same edit and more":  {"a\nb\n", "A\nB\n", "A\nb\n", "A\nB\n"},
		"delete against edit": {"a\nb\n", "a\n", "a\nB\n", conflict},
		"add to a gone line":  {"A.\nz\n", "z\n", "B. A.\nz\n", conflict},
		"adjacent deletions":  {"a\nb\nc\n", "b\nc\n", "a\nc\n", "c\n"},
	} {
		for _, sides := range [][2]string{{c[1], c[2]}, {c[2], c[1]}} {
			got, ok := Merge(c[0], sides[0], sides[1])
			if !ok {
				got = conflict
			}
			if got != c[3] {
				t.Errorf("%s: got %q, want %q", name, got, c[3])
			}
		}
	}
}

func TestUnified(t *testing.T) {
	if got, want := Diff("old", "new", "a\n", "b\n"), "--- old\n+++ new\n@@ -1 +1 @@\n-a\n+b\n"; got != want {
		t.Errorf("got %q", got)
	}
}

// interleaved returns texts in which each side changes every fourth line.
func interleaved(size int) (base, ours, theirs, both string) {
	var texts [4]strings.Builder
	for i := 0; texts[0].Len() < size; i++ {
		for k := range texts {
			word := "plain"
			if i%2 == 1 && (k == 3 || k == 1+i%4/2) {
				word = "changed"
			}
			fmt.Fprintf(&texts[k], "Line %d is %s.\n", i, word)
		}
	}
	return texts[0].String(), texts[1].String(), texts[2].String(), texts[3].String()
}

func TestMergeManyChanges(t *testing.T) {
	base, ours, theirs, want := interleaved(1 << 20)
	if got, ok := Merge(base, ours, theirs); !ok || got != want {
		t.Errorf("ok %v, %d bytes, want %d", ok, len(got), len(want))
	}
}

func BenchmarkMerge(b *testing.B) {
	for _, size := range []int{1 << 17, 1 << 20} {
		base, ours, theirs, _ := interleaved(size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				Merge(base, ours, theirs)
			}
		})
	}
}

func FuzzMerge(f *testing.F) {
	f.Add("A. B.\nc\n", "A. X.\nc\nd\n", "Y. B.\n\nc")
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		merged, ok := Merge(base, ours, theirs)
		if swapped, ok2 := Merge(base, theirs, ours); ok != ok2 || ok && merged != swapped {
			t.Fatalf("%q, but swapped %q", merged, swapped)
		}
		for _, sentence := range sentences(ours) {
			if ok && !strings.Contains(base, sentence) && !strings.Contains(merged, strings.TrimSpace(sentence)) {
				t.Fatalf("%q is lost from %q", sentence, merged)
			}
		}
	})
}
