package project

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// projectAfter returns a new repository in which a script has run. There,
// "commit FILE..." adds a line to each file and commits.
func projectAfter(t *testing.T, script string) *Project {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	history := exec.Command("sh", "-ec", `
		git init -q; git config user.name Dev; git config user.email dev@example.com
		commit() { for f; do echo "$f" >>"$f"; done; git add -A; git commit -qm Work; }
		`+script)
	history.Dir = dir
	if out, err := history.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	p, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestADiffSummaryLeavesTheIndexAlone(t *testing.T) {
	p := projectAfter(t, `commit touched edited; touch -t 200101010000 touched; echo more >>edited`)
	index := filepath.Join(p.GitDir, "index")
	before, err := os.ReadFile(index)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := p.DiffSummary(t.Context(), "HEAD"); err != nil || got != "1 file changed, 1 insertion(+)" {
		t.Errorf("got %q, %v", got, err)
	}
	if after, _ := os.ReadFile(index); !bytes.Equal(before, after) {
		t.Error("the index was rewritten")
	}
}

// To count the lines of a large file, git needs some thirty times its size in memory.
func TestADiffSummaryCountsNoLinesOfALargeFile(t *testing.T) {
	p := projectAfter(t, `commit data.csv edited; yes row | head -c 5000000 >>data.csv; echo more >>edited`)
	if got, err := p.DiffSummary(t.Context(), "HEAD"); err != nil || got != "2 files changed, 1 insertion(+)" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFileAt(t *testing.T) {
	p := projectAfter(t, `mkdir dir; commit dir/a "my file"`)
	for path, want := range map[string]string{"dir/a": "dir/a\n", "my file": "", "dir": "", "no blob": ""} {
		if got := p.FileAt(t.Context(), p.Head(t.Context()), path, len("dir/a\n")); string(got) != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
