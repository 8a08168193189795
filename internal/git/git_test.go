package git

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// repositoryAfter returns a new repository in which a script has run. There,
// "save MESSAGE" commits everything.
func repositoryAfter(t *testing.T, script string) Runner {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	cmd := exec.Command("sh", "-ec", `
		git init -qb main; git config user.name Dev; git config user.email dev@example.com
		save() { git add -A; git commit -q --allow-empty -m "$@"; }
		`+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return Runner{Dir: dir}
}

// describe writes each change as "KIND FROM>PATH @LINE -REMOVED +ADDED".
func describe(changes []Change) string {
	var all []string
	for _, c := range changes {
		text := fmt.Sprintf("%c %s", c.Kind, strings.TrimPrefix(c.From+">"+c.Path, ">"))
		for _, h := range c.Hunks {
			text += fmt.Sprintf(" @%d -%s +%s", h.NewLine, strings.Join(h.Removed, ","), strings.Join(h.Added, ","))
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func expect(t *testing.T, changes []Change, err error, want string) {
	t.Helper()
	if got := describe(changes); err != nil || got != want {
		t.Errorf("got  %q, %v\nwant %q", got, err, want)
	}
}

func TestLog(t *testing.T) {
	r := repositoryAfter(t, `
		echo 1 >a; echo 1 >':odd name'; save First
		git switch -qc side; echo 2 >a; echo 2 >b; save Side -m 'Key: old' -m 'Key: value'
		git switch -q main; echo 3 >a; save Main; save Empty
		git merge -q side || true; echo 4 >a; save Merge
		git config log.showSignature true; git config log.follow true; git config color.ui always`)
	for option, merge := range map[string]string{"--topo-order": "", "-c": "M a", "--diff-merges=first-parent": "M a; A b"} {
		q := LogQuery{Revisions: []string{"HEAD"}, Options: []string{"--topo-order", option}, Changes: true}
		commits, err := r.Log(t.Context(), q)
		got := map[string]string{}
		for _, c := range commits {
			got[c.Subject()+c.Trailer("Key")] = describe(c.Changes)
		}
		want := map[string]string{
			"Merge": merge, "Sidevalue": "M a; A b", "Empty": "", "Main": "M a", "First": "A :odd name; A a",
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("with %s: got %q, %v", option, got, err)
		}
		if c := commits[0]; len(c.Parents) != 2 || c.Email != "dev@example.com" || c.AuthorTime.IsZero() {
			t.Errorf("the merge is %+v", c)
		}
		if changes := commits[0].Changes; merge != "" {
			if c := changes[0]; c.Old != BlobHash([]byte("3\n"), c.Old) || c.New != BlobHash([]byte("4\n"), c.New) {
				t.Errorf("with %s: the merge's change is %+v", option, c)
			}
		}
	}
	if commits, err := r.Log(t.Context(), LogQuery{Revisions: []string{"HEAD"}, Limit: 2}); len(commits) != 2 {
		t.Errorf("got %d commits, %v", len(commits), err)
	}
	if _, err := r.Log(t.Context(), LogQuery{Revisions: []string{"--output=written"}}); err == nil {
		t.Error("a revision was read as an option")
	}
}

func TestDiff(t *testing.T) {
	r := repositoryAfter(t, `
		seq 20 >moved; echo '-- x' >dashes; echo same >touched; echo text >link; : >empty
		printf '\0' >binary; echo 1 >'sp ace'; echo 1 >'é"'; save First
		git mv moved new; echo 21 >>new; echo '++ y' >dashes; touch -t 200101010000 touched
		rm link empty; ln -s new link; printf '\0\0' >binary; echo 2 >'sp ace'; chmod +x 'é"'; echo new >untracked`)
	const want = `M binary; M dashes @1 --- x +++ y; D empty; M link @0 -text + @1 - +new; ` +
		`R moved>new @21 - +21; M sp ace @1 -1 +2; M é"`
	changes, err := r.Diff(t.Context(), "HEAD", WorkingTree, DiffOptions{Renames: true, Patch: true})
	expect(t, changes, err, want)
	changes, err = r.Diff(t.Context(), "HEAD", Index, DiffOptions{})
	expect(t, changes, err, "D moved; A new")
	changes, err = r.Diff(t.Context(), "HEAD", WorkingTree, DiffOptions{Paths: []string{"dashes", "*"}})
	expect(t, changes, err, "M dashes")
	if changes[0].New != OnDisk || !changes[0].NewMode.IsRegular() {
		t.Errorf("got %+v", changes[0])
	}
	changes, err = r.Status(t.Context())
	expect(t, changes, err, `M binary; M dashes; D empty; M link; D moved; A new; M sp ace; M é"; A untracked`)

	if _, err := r.Run(t.Context(), nil, "commit", "-qam", "Second"); err != nil {
		t.Fatal(err)
	}
	commits, _ := r.RevList(t.Context(), "HEAD")
	byCommit, err := r.DiffCommits(t.Context(), commits, DiffOptions{Renames: true, Patch: true})
	expect(t, byCommit[commits[0]], err, want)
	byCommit, err = r.DiffCommits(t.Context(), commits, DiffOptions{Renames: true, Paths: []string{"moved", "new"}})
	expect(t, byCommit[commits[0]], err, "R moved>new")
	expect(t, byCommit[commits[1]], err, "A moved")
}

func TestLargeFilesAreNotCompared(t *testing.T) {
	r := repositoryAfter(t, `
		large() { yes "$1" | head -c 4400000 >"$1"; }
		large changed; large exact; large 'moved*'; seq 20 >small; save First
		git mv exact exact2; git mv 'moved*' moved2; git mv small small2
		for f in changed moved2 small2; do echo more >>$f; done`)
	changes, err := r.Diff(t.Context(), "HEAD", WorkingTree, DiffOptions{Renames: true, Patch: true})
	expect(t, changes, err, "M changed; R exact>exact2; D moved*; A moved2; R small>small2 @21 - +more")
	if got, err := r.DiffStat(t.Context(), "HEAD"); got != "7 files changed, 21 insertions(+), 20 deletions(-)" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := r.Run(t.Context(), nil, "commit", "-qam", "Second"); err != nil {
		t.Fatal(err)
	}
	head := r.Resolve(t.Context(), "HEAD", "commit")
	byCommit, err := r.DiffCommits(t.Context(), []string{head}, DiffOptions{Renames: true})
	expect(t, byCommit[head], err, "M changed; R exact>exact2; D moved*; A moved2; R small>small2")
}

var typedPatches = map[string]string{
	"--- /dev/null\n+++ b/db/a\n@@\n+x\n":                                    "A db/a @0 - +x",
	"--- a/a\n+++ b/a\n@@\n-x\n+y\n z\n--- a/b\n+++ /dev/null\n-w\n":         "M a @0 -x +y; D b @0 -w +",
	"Run this:\r\n--- a\t2026-01-01\r\n+++ a\r\n@@ -3 +3 @@\r\n+x\r\n+y\r\n": "M a @3 - +x,y",
	"--- db/a.sql\n+++ /tmp/new.sql\n@@ -1,9 +1,9 @@\n+x\n--- b\n+++ b\n":    "R db/a.sql>/tmp/new.sql @1 - +x; M b",
	"diff --git a/a b b/c\nrename from a b\nrename to c\n":                   "R a b>c",
	"diff --git a/a b/c\ncopy from a\ncopy to c\n--- a/a\n+++ b/c\n":         "A c",
	"- a list\n+ is no patch\n@@\n":                                          "",
}

func TestParsePatch(t *testing.T) {
	for patch, want := range typedPatches {
		expect(t, ParsePatch(patch), nil, want)
	}
}

func FuzzParsers(f *testing.F) {
	for patch := range typedPatches {
		f.Add(patch)
	}
	f.Add(oddConfig)
	hash := strings.Repeat("a", 40)
	f.Add(hash + "\x00\x00Dev\x00dev@example.com\x00date\x001\x00Subject\x00\n:100644 100644 1 2 R100\x00a\x00b\x00")
	f.Fuzz(func(t *testing.T, text string) {
		changes := ParsePatch(text)
		for _, c := range parseLog(text) {
			changes = append(changes, c.Changes...)
		}
		for _, c := range changes {
			if !slices.Contains([]Kind{Added, Deleted, Modified, Renamed}, c.Kind) {
				t.Errorf("%+v has no kind", c)
			}
		}
		if object := parseObject(text); object.Size < 0 {
			t.Errorf("got %+v", object)
		}
		parseRefs(text)
		parseConfig(text)
	})
}

func TestObjects(t *testing.T) {
	r := repositoryAfter(t, `mkdir dir; echo text >'dir/a b'; ln -s dir/a\ b link; ln -s /etc/hosts out; save First`)
	objects := r.Objects(t.Context())
	defer objects.Close()
	if _, _, err := objects.Read("HEAD:out", 99); err == nil || errors.Is(err, ErrNoObject) {
		t.Errorf("a link out of the repository gives %v", err)
	}
	for name, want := range map[string]error{"HEAD:link": nil, "HEAD:no such": ErrNoObject, "HEAD:dir": ErrTooLarge} {
		if _, data, err := objects.Read(name, 5); !errors.Is(err, want) || want == nil && string(data) != "text\n" {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
	found, err := r.LookUp(t.Context(), []string{"HEAD:no such", "HEAD:dir/a b"})
	entries, _ := r.Tree(t.Context(), "HEAD", "dir")
	if err != nil || len(entries) != 1 || !slices.Equal(found, []Object{{}, {entries[0].Hash, "blob", 5}}) {
		t.Errorf("got %v and %v, %v", found, entries, err)
	}
}

func TestRefsInFilesAgreeWithGit(t *testing.T) {
	t.Setenv("GIT_DEFAULT_REF_FORMAT", "files")
	r := repositoryAfter(t, `save First; git branch packed; git pack-refs --all; git switch -qc a/loose; save Second`)
	gitDir := filepath.Join(r.Dir, ".git")
	refs, err := r.Refs(t.Context(), "refs/heads")
	if err != nil || len(refs) != 3 {
		t.Fatalf("got %v, %v", refs, err)
	}
	for _, ref := range refs {
		if ReadRef(gitDir, ref.Name) != ref.Hash || ref.CheckedOut != (HeadRef(gitDir) == ref.Name) {
			t.Errorf("the files disagree on %+v", ref)
		}
	}
	if got := LooseRefs(gitDir, "refs/heads"); !slices.Equal(got, []string{"a/loose"}) {
		t.Errorf("the loose refs are %q", got)
	}
	want := ReflogEntry{refs[1].Hash, refs[0].Hash, "commit: Second"}
	if log := ReadReflog(gitDir, refs[0].Name); len(log) != 2 || log[1] != want {
		t.Errorf("the reflog is %v", log)
	}
}

const oddConfig = "\ufeff# caf\xe9\n[User]\r\n\tName = J\xe9r\xf4me  B ; who\r\n[a.b] flag\n[a] c = \" x\" y\\\n z\n" +
	"[remote \"U]p \\\"#\"]\n\tURL = C:\\\\a\\t\"#\"\n\turl =\n\t; url = no\n[a \"\"]\nlast=1"

func TestAConfigFileAgreesWithGit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte(oddConfig), 0o644); err != nil {
		t.Fatal(err)
	}
	asked, _, askErr := Runner{}.listConfig(t.Context(), "--file", file)
	read, readErr := ReadConfig(file)
	if !slices.Equal(asked, read) || len(read.All(`remote.U]p "#.url`)) != 2 || read.Get("A.C") != " x y z" {
		t.Errorf("git reads %q, %v\nand we    %q, %v", asked, askErr, read, readErr)
	}
}
