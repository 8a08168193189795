package project

import (
	"fmt"
	"os/exec"
	"testing"
)

func TestCompanions(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	history := exec.Command("sh", "-ec", `
		git init -q; git config user.name Dev; git config user.email dev@example.com; mkdir notes
		commit() { for f; do echo "$f" >>"$f"; done; git add -A; git commit -qm Work; }
		commit notes/first.md a.go b.go
		commit notes/old.md a.go
		commit notes/1.md notes/2.md notes/3.md notes/4.md b.go
		git mv notes/old.md notes/fix.md; commit b.go
		commit notes/alone.md`)
	history.Dir = dir
	if out, err := history.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	p, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	got, err := p.Companions(t.Context(), []string{
		"notes/first.md", "notes/fix.md", "notes/1.md", "notes/2.md", "notes/3.md", "notes/4.md", "notes/alone.md", "notes/untracked.md",
	})
	if err != nil || fmt.Sprint(got) != "map[notes/fix.md:[a.go]]" {
		t.Errorf("got %v, %v", got, err)
	}
}
