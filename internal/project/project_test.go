package project

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// projectAfter returns a new repository in which a script has run. There,
// "commit FILE..." adds a line to each file and commits.
func projectAfter(t *testing.T, script string) *Project {
	t.Helper()
	dir := filepath.Join(RealPath(t.TempDir()), "app")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", filepath.Dir(dir))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	history := exec.Command("sh", "-ec", `
		git init -qb main; git config user.name Dev; git config user.email dev@example.com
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

// expect compares values as they print.
func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func find(t *testing.T, from *Project, dir string) *Project {
	t.Helper()
	p, err := Find(filepath.Join(from.Root, dir))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestFindTellsCheckoutsApart(t *testing.T) {
	p := projectAfter(t, `mkdir src; commit src/a; git worktree add -q trees/one; git init -q nested; ln -s app ../link
		git clone -q --bare . ../bare.git; git -c protocol.file.allow=always submodule -q add "$PWD/../bare.git" lib`)
	tree := find(t, p, "trees/one/src")
	expect(t, "true true one", *find(t, p, "../link/src") == *p, tree.MainRoot() == p.Root, tree.Branch())
	expect(t, "true true", slices.Equal(p.Roots(), []string{p.Root, tree.Root}), find(t, p, "../bare.git/refs").Bare)
	expect(t, "true", *find(t, p, "lib").Superproject() == *p)
	expect(t, "<nil> <nil>", find(t, p, "nested").Superproject(), tree.Superproject())
	for file, want := range map[string]string{
		"src/new": "src/new true", "trees/one/src/a": "src/a true", "../link/src/a": "src/a true", "../app2/a": "false",
	} {
		rel, inside := p.Rel(filepath.Join(p.Root, file))
		expect(t, want, rel, inside)
	}
	if _, err := Find(filepath.Dir(p.Root)); !errors.Is(err, ErrNotFound) {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestBranches(t *testing.T) {
	origin := projectAfter(t, `commit a; git branch -m stable; git branch theirs; git clone -q . ../clone; cd ../clone
		git switch -qc mine; git -c user.name=Dev -c user.email=dev@example.com commit -qm Mine --allow-empty`)
	p, ctx := find(t, origin, "../clone"), t.Context()
	expect(t, "true true false", p.IsTrunk("stable"), p.IsTrunk("main"), p.IsTrunk("mine"))
	expect(t, "true false", p.IsPushedBranch("theirs"), p.IsPushedBranch("mine"))
	expect(t, "true false", p.IsPushed(ctx, origin.Head()), p.IsPushed(ctx, p.Head()))
	branches, err := p.Branches(ctx, p.Head())
	expect(t, "[{mine "+p.Head()+" true true}] <nil>", branches, err)
	expect(t, "commit: Mine", p.Reflog("mine")[1].Message)
}

func TestTheRemoteIsOriginOrTheOnlyOne(t *testing.T) {
	for script, want := range map[string]string{
		`true`: "[app]",
		`git remote add up host:x/shop.git; git config remote.up.pushurl host:y`: "[app] host:x/shop.git host:y",
		`git remote add up host:a; git remote add fork host:b`:                   "[app]",
		`git remote add up host:a; git remote add origin 'host:my #shop.git/'`:   "[my #shop app] host:my #shop.git/",
	} {
		p := projectAfter(t, script)
		url, pushURL := p.Origin()
		expect(t, want, p.Names(), url, pushURL)
		url, pushURL, _ = p.RemoteURL(t.Context(), "")
		expect(t, want, p.Names(), url, pushURL)
	}
}

func TestFetchRemedy(t *testing.T) {
	for options, want := range map[string]string{
		``:          "",
		`-t main`:   "git remote set-branches --add origin 'gitmem*'",
		`-t 'git*'`: "",
	} {
		remedy, _ := projectAfter(t, `git remote add `+options+` origin host:a`).FetchRemedy(t.Context(), "origin", "gitmem")
		expect(t, want, remedy)
	}
}

func TestOnlyPushedFilesArePublished(t *testing.T) {
	const work = `; commit committed; echo ignored >.gitignore; touch ignored untracked`
	files := []string{"ignored", "untracked", "committed", "pushed"}
	p := projectAfter(t, `commit pushed`+work)
	expect(t, "[untracked committed pushed]", p.Published(t.Context(), files))
	p = projectAfter(t, `commit pushed; git init -q --bare ../remote; git remote add origin ../remote
		git push -q origin main`+work)
	expect(t, "[pushed]", p.Published(t.Context(), files))
	expect(t, "[pushed]", p.Published(t.Context(), append(slices.Repeat(files[:1], maxNamed), "pushed")))
	expect(t, "true false", p.Ignores(t.Context(), "sub/ignored"), p.Ignores(t.Context(), ":pushed"))
}

func TestChangesFollowRenames(t *testing.T) {
	p := projectAfter(t, `commit a b c d; git mv a a2; commit; git mv b b2; git mv c c2; rm c2 d; touch b`)
	describe := func(changes []FileChange, err error) (all []string) {
		for _, c := range changes {
			all = append(all, fmt.Sprintf("%c:%s>%s", c.Kind, c.From, c.Path))
		}
		return append(all, fmt.Sprint(err))
	}
	expect(t, "[R:a>a2 <nil>]", describe(p.RecentChanges(t.Context(), 1)))
	expect(t, "[R:b>b2 R:c>c2 D:>c2 D:>d A:>b <nil>]", describe(p.UncommittedChanges(t.Context())))
}

func TestDiffSinceLeavesTheIndexAlone(t *testing.T) {
	p := projectAfter(t, `commit touched edited; git branch topic; commit theirs; git switch -q topic
		commit added; touch -t 200101010000 touched; echo more >>edited; printf 'one\r\ntwo' >untracked`)
	index := filepath.Join(p.GitDir, "index")
	before, _ := os.ReadFile(index)
	changes, err := p.DiffSince(t.Context(), "main")
	var got []string
	for _, c := range changes {
		got = append(got, fmt.Sprint(c.Path, c.Hunks))
	}
	expect(t, "[added[{1 [] [added]}] edited[{2 [] [more]}] untracked[{1 [] [one two]}]] <nil>", got, err)
	summary, err := p.Git().DiffStat(t.Context(), "HEAD")
	expect(t, "1 file changed, 1 insertion(+) <nil>", summary, err)
	if after, _ := os.ReadFile(index); len(before) == 0 || !bytes.Equal(before, after) {
		t.Error("the index was rewritten")
	}
	if _, err := p.DiffSince(t.Context(), "origin/main"); err == nil || !strings.Contains(err.Error(), "fetch it first") {
		t.Errorf("an unknown base gives %v", err)
	}
}

func TestFilesOfACommit(t *testing.T) {
	p := projectAfter(t, `mkdir dir; ln -s dir/a link; commit dir/a "my file"; git sparse-checkout set --no-cone /dir/`)
	ctx, limit := t.Context(), int64(len("dir/a\n"))
	for path, want := range map[string]string{"dir/a": "dir/a", "my file": "", "dir": "", "no blob": ""} {
		expect(t, want, string(p.FileAt(ctx, p.Head(), path, limit)))
	}
	for path, want := range map[string]string{
		"link": "6 true <nil>", "none": "0 false <nil>", "dir": "0 false dir in main: it is not a file",
	} {
		data, found, err := p.FileOf(ctx, "main", path)
		expect(t, want, len(data), found, err)
	}
	if blobs, err := p.Blobs(ctx, "main", limit); err != nil || len(blobs) != 1 || blobs[0].Path != "dir/a" {
		t.Errorf("got %v, %v", blobs, err)
	}
	data, _ := p.LeftOut(ctx, "my file")
	expect(t, "my file", string(data))
}

func TestAStoreOnAnotherMachineStaysTied(t *testing.T) {
	p := projectAfter(t, `mkdir -p ../here/.git`)
	here, there := filepath.Join(p.Root, "../here"), filepath.Join(p.Root, "../there")
	expect(t, "", p.StoreDir())
	expect(t, "<nil> <nil>", p.SetStoreDir(there), p.SetStoreDir(here))
	expect(t, here+" ["+there+"]", p.StoreDir(), p.AbsentStores())
	// On the other machine, the other store is the one that exists.
	expect(t, "<nil>", os.Rename(here, there))
	expect(t, there, p.StoreDir())
}
