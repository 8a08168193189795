package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeAll(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestReadInstructions(t *testing.T) {
	root := writeAll(t, map[string]string{
		"CLAUDE.md":        "See @docs/a.md, and @missing.md or @docs.\nMail me@b.md. `@b.md`\n```\n@b.md\n```\n<!-- @b.md -->\n- @my\\ notes.md#part\n",
		"docs/a.md":        "@../CLAUDE.md @deep.md",
		"docs/deep.md":     "Deep.",
		"b.md":             "Never imported.",
		"my notes.md":      "Spaced.",
		"docs/unrelated.x": "",
	})
	var got []string
	for _, file := range ReadInstructions(filepath.Join(root, "CLAUDE.md")) {
		got = append(got, filepath.Base(file.Path))
	}
	if want := []string{"CLAUDE.md", "a.md", "my notes.md", "deep.md"}; !slices.Equal(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}

func TestLoads(t *testing.T) {
	root := writeAll(t, map[string]string{
		"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "a", "GEMINI.md": "g", ".claude/rules/go.md": "r",
		"alone/AGENTS.md": "a", "both/AGENTS.md": "a", "both/CLAUDE.md": "c",
	})
	in := Instructions{Files: []string{"CLAUDE.md", ".claude/rules"}, Fallback: "AGENTS.md", Imports: true}
	for file, want := range map[string]bool{
		"CLAUDE.md": true, "AGENTS.md": true, ".claude/rules/go.md": true, "alone/AGENTS.md": true,
		"GEMINI.md": false, "both/AGENTS.md": false, ".claude/rules/removed.md": false,
	} {
		if got := in.Loads(root, []string{file}); got != want {
			t.Errorf("Loads(%s) = %v", file, got)
		}
	}
}

func FuzzImports(f *testing.F) {
	f.Add("See @a.md, `@b` <!-- @c --> @~/d\\ e#f")
	f.Fuzz(func(t *testing.T, text string) {
		if got := ImportsOf(text, "/"); len(got) > strings.Count(text, "@") {
			t.Errorf("%q gives %q", text, got)
		}
	})
}
