package importer

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// inProject makes the source folder a project with one commit, and the store its memory.
func (f *fixture) inProject() *fixture {
	f.git("init", "-q", "-b", "main")
	f.commit(nil)
	p, err := project.Find(f.src)
	f.must(err)
	f.m.Project = p
	return f
}

func (f *fixture) git(args ...string) {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-C", f.src, "-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

func (f *fixture) commit(source files) {
	f.write(source)
	f.git("add", "-A")
	f.git("commit", "-qm", "Notes")
}

// An oldImport is a lesson as an import wrote it before lessons named their source.
type oldImport struct {
	origin, id, text string
	private          bool
}

func (f *fixture) importAsBefore(withReceipts bool, lessons ...oldImport) {
	receipts, split := map[string]map[string]string{}, map[string]bool{}
	f.must(f.m.Store.Update(f.Context(), "Import", func(tx *store.Tx) error {
		tx.SetAction(store.ActionImport)
		for _, l := range lessons {
			if !l.private {
				f.must(tx.Write(store.LessonPath(l.id), []byte(l.text)))
			}
			origin := filepath.Join(f.src, l.origin)
			receipts[origin] = map[string]string{"id": l.id, "source": f.st.Hash([]byte(l.text))}
			if file, _, isPart := strings.Cut(origin, "#"); isPart {
				split[file] = true
			}
		}
		return nil
	}))
	f.importUnmarked(slices.DeleteFunc(lessons, func(l oldImport) bool { return !l.private }))
	if withReceipts {
		f.must(f.st.Local().Save(local.Imports, map[string]any{
			"version": 1, "lessons": receipts, "lines": map[string]bool{}, "split": split,
		}))
	}
}

// importUnmarked commits lessons to the private history without the mark that the store now writes.
func (f *fixture) importUnmarked(lessons []oldImport) {
	if len(lessons) == 0 {
		return
	}
	private := []string{"-C", f.st.Dir(), "--git-dir=.git/private", "--work-tree=."}
	f.git(append(private, "read-tree", "gitmem")...)
	for _, l := range lessons {
		f.must(fsutil.Replace(filepath.Join(f.st.Dir(), store.LessonPath(l.id)), []byte(l.text), 0o644))
		f.git(append(private, "add", store.LessonPath(l.id))...)
	}
	f.git(append(private, "commit", "-qm", "Import\n\nGitmem-Change: 1\nGitmem-Action: import")...)
}

func note(description, body string) string {
	return "---\ndescription: " + description + "\n---\n" + body + "\n"
}

func TestUnstampedLessonsAreRecognised(t *testing.T) {
	for _, withReceipts := range []bool{true, false} { // without, as on a teammate's clone
		f := newFixture(t, files{"docs/lessons/deploy.md": note("Deploy from master", "By hand.")}).inProject()
		f.commit(files{"lessons.md": "## Ports clash\n\nUse 80.\n\n## Clocks drift\n\nAsk.\n"})
		f.git("branch", "old")
		f.commit(files{
			"docs/lessons/deploy.md": note("Deploy from release", "By hand."), "docs/lessons/same.md": "Same.\n",
			"docs/lessons/deleted.md": "Deleted.\n", "lessons.md": "## Ports clash\n\nUse 0.\n\n## Clocks drift\n\nAsk.\n",
		})
		f.importAsBefore(withReceipts,
			oldImport{origin: "docs/lessons/deploy.md", id: "deploy", text: note("Deploy from release", "By hand.")},
			oldImport{origin: "docs/lessons/same.md", id: "same", text: "Same.\n"},
			oldImport{origin: "docs/lessons/deleted.md", id: "deleted", text: "Deleted.\n"},
			oldImport{origin: "lessons.md#ports-clash", id: "lessons/ports-clash", text: note("Ports clash", "Use 0.")},
			oldImport{origin: "lessons.md#clocks-drift", id: "lessons/clocks-drift", text: note("Clocks drift", "Ask.")})
		f.change("deleted", "")
		f.change("same", "Same, and edited.\n")
		want := f.stored()

		f.git("switch", "-q", "old")
		f.wantSkips(f.run("", Options{}), map[string]Reason{"docs/lessons/deploy.md": Older, "lessons.md": Older})
		f.want(want)
		f.git("switch", "-q", "main")
		f.commit(files{
			"docs/lessons/deploy.md": note("Deploy from tags", "CI does it."),
			"lessons.md":             "## Ports clash\n\nUse port 0.\n\n## One clock\n\nAsk.\n",
		})
		want["deploy"] = note("Deploy from tags", "CI does it.")
		want["lessons/ports-clash"], want["lessons/clocks-drift"] = note("Ports clash", "Use port 0."), note("One clock", "Ask.")
		for run := range 2 {
			report := f.run("", Options{})
			f.want(want)
			if report.Imported != 0 || report.Updated != 3*(1-run) {
				t.Errorf("with receipts: %v, run %d: %+v", withReceipts, run, report)
			}
		}
		if data, _ := f.st.ReadFile(store.LessonPath("same")); readStamp(data).source != "docs/lessons/same.md" {
			t.Errorf("an unchanged lesson got no stamp: %s", data)
		}
	}
}

func TestAnUnstampedLessonIsFollowedThroughRenames(t *testing.T) {
	const text = "# Deploys\n\nThe pipeline builds the image once.\nIt then promotes it.\n"
	f := newFixture(t, files{"docs/lessons/deploy.md": text}).inProject()
	f.importAsBefore(false, oldImport{origin: "docs/lessons/deploy.md", id: "deploy", text: text})
	f.change("deploy", "")
	f.change("shipping", text)
	f.git("mv", "docs/lessons/deploy.md", "docs/lessons/releases.md")
	f.commit(files{"docs/lessons/releases.md": text + "Sign the tag.\n"})
	f.run("", Options{})
	f.want(files{"shipping": text + "Sign the tag.\n"})
}

func TestAnUnstampedPrivateImportStaysPrivate(t *testing.T) {
	f := newFixture(t, files{"log.md": "## One\n\na\n\n## Two\n\nb\n\n## Three\n\nc\n", "purged.md": "p\n"})
	f.importAsBefore(true,
		oldImport{"log.md#one", "log/one", note("One", "a"), true}, oldImport{"log.md#two", "log/two", note("Two", "b"), true},
		oldImport{"purged.md", "purged", "p\n", true})
	_, err := f.m.Purge(t.Context(), "purged", nil)
	f.must(err)
	for range 2 {
		f.run("", Options{})
		f.wantIDs("log/one (private)", "log/three (private)", "log/two (private)")
	}
	f.write(files{"log.md": "## Four\n\nd\n"})
	f.run("", Options{})
	f.wantIDs("log/four (private)", "log/one (private)", "log/three (private)", "log/two (private)")
}

func FuzzStamp(f *testing.F) {
	f.Add("docs/a #1%23.md", "Billing: #2")
	f.Add(" ", "a ")
	f.Fuzz(func(t *testing.T, source, section string) {
		if source == "" {
			t.Skip()
		}
		want := stamp{source: source, section: section, text: "0a", commit: "1b", modified: true}
		if got := readStamp(lesson.New("Body", want.changes()...)); got != want {
			t.Errorf("%+v became %+v", want, got)
		}
	})
}
