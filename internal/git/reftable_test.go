package git

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// reftableAfter returns the git directory of a reftable repository in which a script has run, and a runner for it.
func reftableAfter(tb testing.TB, objectFormat, script string) (string, Runner) {
	dir := tb.TempDir()
	if exec.Command("git", "init", "-qb", "main", "--ref-format=reftable", "--object-format="+objectFormat, dir).Run() != nil {
		tb.Skip("reftable needs git 2.45")
	}
	cmd := exec.Command("sh", "-ec", "git config user.name Dev; git config user.email dev@example.com\n"+script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, ".git"), Runner{Dir: dir}
}

// manyRefs leaves one large table, and small ones that change it.
const manyRefs = `git commit -qm First --allow-empty; git tag -am Tag v1
	for n in $(seq 400); do echo "create refs/heads/topic/$n HEAD"; done | git update-ref -m Made --stdin
	git symbolic-ref refs/remotes/origin/HEAD refs/heads/main; git pack-refs --all
	git branch -qD topic/7; git switch -q topic/9; git commit -qm Second --allow-empty; git branch -m renamed`

func TestReftableAgreesWithGit(t *testing.T) {
	// Small blocks give the indexes several levels.
	for objectFormat, blockSize := range map[string]int{"sha1": 256, "sha256": 4096} {
		gitDir, r := reftableAfter(t, objectFormat, fmt.Sprintf("git config reftable.blockSize %d; %s", blockSize, manyRefs))
		refs, err := r.Refs(t.Context(), "refs/heads", "refs/tags")
		if err != nil || len(refs) != 401 || len(LooseRefs(gitDir, "refs/heads")) != 400 {
			t.Fatalf("git has %d refs, %v, and we %d branches", len(refs), err, len(LooseRefs(gitDir, "refs/heads")))
		}
		for _, ref := range refs {
			if ReadRef(gitDir, ref.Name) != ref.Hash || ref.CheckedOut != (HeadRef(gitDir) == ref.Name) {
				t.Errorf("%s: the tables disagree on %+v", objectFormat, ref)
			}
			if log := ReadReflog(gitDir, ref.Name); strings.Contains(ref.Name, "topic") && (len(log) != 1 || log[0].New != ref.Hash) {
				t.Errorf("%s: the reflog of %s is %v", objectFormat, ref.Name, log)
			}
		}
		for _, gone := range []string{"refs/heads/topic/7", "refs/heads/topic/9", "refs/heads/topic", "refs/zz"} {
			if hash, log := ReadRef(gitDir, gone), ReadReflog(gitDir, gone); hash != "" || log != nil {
				t.Errorf("%s: %s is at %q, after %v", objectFormat, gone, hash, log)
			}
		}
		if got := SymbolicRef(gitDir, "refs/remotes/origin/HEAD"); got != "refs/heads/main" {
			t.Errorf("%s: origin's HEAD is %q", objectFormat, got)
		}
		var messages []string
		for _, move := range ReadReflog(gitDir, "refs/heads/renamed") {
			messages = append(messages, move.Message)
		}
		want := []string{"Made", "commit: Second", "Branch: renamed refs/heads/topic/9 to refs/heads/renamed"}
		if !slices.Equal(slices.Compact(messages), want) {
			t.Errorf("%s: the reflog says %q", objectFormat, messages)
		}
	}
}

func TestReftableOfAWorktree(t *testing.T) {
	gitDir, _ := reftableAfter(t, "sha1", "git commit -qm First --allow-empty; git worktree add -q other; git switch -q --detach")
	if got := HeadRef(filepath.Join(gitDir, "worktrees", "other")); got != "refs/heads/other" {
		t.Errorf("the worktree is on %q", got)
	}
	if head := ReadRef(gitDir, "HEAD"); HeadRef(gitDir) != "" || head == "" || head != ReadRef(gitDir, "refs/heads/main") {
		t.Errorf("the detached HEAD is %q at %q", HeadRef(gitDir), head)
	}
}

func FuzzReftable(f *testing.F) {
	gitDir, _ := reftableAfter(f, "sha1", "git config reftable.blockSize 256; "+strings.Replace(manyRefs, "400", "30", 1))
	tables, _ := filepath.Glob(filepath.Join(gitDir, "reftable", "*.ref"))
	for _, name := range tables {
		data, _ := os.ReadFile(name)
		f.Add(data, "refs/heads/topic/2")
	}
	f.Fuzz(func(t *testing.T, data []byte, prefix string) {
		table := openTable(bytes.NewReader(data), int64(len(data)))
		for _, r := range append(table.find(refBlock, prefix), table.find(logBlock, prefix)...) {
			if !strings.HasPrefix(r.key, prefix) || r.hash != "" && !IsHash(r.hash) {
				t.Errorf("found %+v", r)
			}
		}
	})
}

func BenchmarkReftableHead(b *testing.B) {
	gitDir, _ := reftableAfter(b, "sha1", strings.Replace(manyRefs, "400", "20000", 1))
	for b.Loop() {
		ReadRef(gitDir, HeadRef(gitDir))
	}
}

func TestObjectFormatOfAnEmptyRemote(t *testing.T) {
	for _, want := range []string{"sha1", "sha256"} {
		dir := t.TempDir()
		if _, err := (Runner{}).Run(t.Context(), nil, "init", "-q", "--bare", "--object-format="+want, dir); err != nil {
			t.Fatal(err)
		}
		if got, err := (Runner{}).RemoteObjectFormat(t.Context(), dir); got != want {
			t.Errorf("got %q, %v, want %s", got, err, want)
		}
	}
}
