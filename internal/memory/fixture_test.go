package memory_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/store"
)

const today = "2025-06-01"

// TestMain gives the parallel tests one home directory. A test that writes to the
// personal store calls [ownDataFolder], since every project would see those lessons.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "gitmem-home")
	if err != nil {
		log.Fatal(err)
	}
	home = project.RealPath(home)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": filepath.Join(home, "data"),
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_DATE": today + "T12:00:00Z",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	const config = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
	if err := errors.Join(err, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600)); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := os.RemoveAll(home); err != nil {
		log.Print(err)
	}
}

func ownDataFolder(t *testing.T) { t.Setenv("XDG_DATA_HOME", project.RealPath(t.TempDir())) }

// A fixture is a project with a memory.
type fixture struct {
	*memory.Memory
	t        *testing.T
	dir      string
	warnings []string
}

// newProject returns a project that has one commit, with db/pool.go, and no remote.
func newProject(t *testing.T) *fixture {
	f := &fixture{t: t, dir: project.RealPath(t.TempDir())}
	f.git("init", "-q")
	f.commit("db/pool.go", "package db\n\nconst poolSize = 4\n")
	return f.create()
}

// newTeam returns two clones of one remote, which belong to different people.
func newTeam(t *testing.T) (ours, theirs *fixture) {
	remote := &fixture{t: t, dir: project.RealPath(t.TempDir())}
	remote.git("init", "-q", "--bare")
	ours = &fixture{t: t, dir: project.RealPath(t.TempDir())}
	ours.git("clone", "-q", remote.dir, ".")
	ours.commit("db/pool.go", "package db\n")
	ours.git("push", "-q", "origin", "main")
	theirs = &fixture{t: t, dir: project.RealPath(t.TempDir())}
	theirs.git("clone", "-q", "-c", "user.name=Teammate", "-c", "user.email=teammate@example.com", remote.dir, ".")
	return ours.create(), theirs.create()
}

func (f *fixture) create() *fixture {
	m, _, err := memory.Create(f.t.Context(), must(project.Find(f.dir)), memory.Placement{}, memory.Options{})
	f.check(err)
	f.Memory = m
	f.t.Cleanup(func() { f.Close() })
	f.reopen()
	return f
}

// reopen starts a new request, since a Memory reads the checkout only once.
func (f *fixture) reopen() { f.reopenAs("") }

func (f *fixture) reopenAs(session string) {
	f.Close()
	warn := func(err error) { f.warnings = append(f.warnings, err.Error()) }
	f.Memory = must(memory.Open(f.dir, memory.Options{Session: session, Warn: warn}))
}

// must returns the value of a call that the test needs to succeed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) git(args ...string) string {
	f.t.Helper()
	out, err := exec.Command("git", append([]string{"-C", f.dir}, args...)...).CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (f *fixture) write(file, text string) {
	f.t.Helper()
	f.check(os.MkdirAll(filepath.Dir(file), 0o755))
	f.check(os.WriteFile(file, []byte(text), 0o644))
}

// commit changes a file of the project.
func (f *fixture) commit(name, text string) {
	f.write(filepath.Join(f.dir, name), text)
	f.git("add", name)
	f.git("commit", "-qm", "Change "+name)
}

// put writes lessons directly to the folder, given as alternating ids and texts, and commits them.
func (f *fixture) put(idsAndTexts ...string) store.Pending {
	for i := 0; i < len(idsAndTexts); i += 2 {
		f.write(filepath.Join(f.LessonsDir(), idsAndTexts[i]+".md"), idsAndTexts[i+1])
	}
	return must(f.Refresh(f.t.Context()))
}

func (f *fixture) add(l lesson.Lesson) memory.Written {
	f.t.Helper()
	w, err := f.Add(f.t.Context(), l, memory.AddOptions{})
	f.check(err)
	return w
}

// edit changes a lesson's present text.
func (f *fixture) edit(id, old, text string) memory.Written {
	f.t.Helper()
	from := must(f.Source(f.t.Context(), id))
	w, err := f.Edit(f.t.Context(), from, []byte(strings.Replace(string(from.Data), old, text, 1)))
	f.check(err)
	return w
}

func (f *fixture) get(ref string) *memory.Detail {
	f.t.Helper()
	d, err := f.Get(f.t.Context(), ref, memory.View{})
	f.check(err)
	return d
}

func (f *fixture) text(id string) string { return string(f.get(id).Raw) }

func (f *fixture) list(filter memory.Filter) []string {
	return keys(must(f.List(f.t.Context(), filter)))
}

func (f *fixture) sync() store.SyncResult {
	f.t.Helper()
	result, err := f.Sync(f.t.Context(), store.SyncOptions{Yes: true})
	f.check(err)
	return result
}

// sharedHistory returns every message and patch that a push of the memory's branch would carry.
func (f *fixture) sharedHistory() string {
	return f.git("-C", f.Store.Dir(), "log", "-p", "gitmem", "--")
}

// equal compares two values as they print.
func (f *fixture) equal(what string, got, want any) {
	f.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// contains looks for a text in a value as it prints, such as an error or a list of warnings.
func (f *fixture) contains(got any, want string) {
	f.t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		f.t.Errorf("%q is missing from: %v", want, got)
	}
}

func (f *fixture) lacks(got any, unwanted string) {
	f.t.Helper()
	if strings.Contains(fmt.Sprint(got), unwanted) {
		f.t.Errorf("%q is in: %v", unwanted, got)
	}
}

func (f *fixture) is(err, want error) {
	f.t.Helper()
	if !errors.Is(err, want) {
		f.t.Errorf("got the error %v, want %v", err, want)
	}
}

// errorOf returns the error of a call that should fail.
func errorOf[T any](_ T, err error) error { return err }

// file returns a lesson's text. Semicolons separate the keys of its header.
func file(header, body string) string {
	return "---\n" + strings.ReplaceAll(header, "; ", "\n") + "\n---\n" + body + "\n"
}

func keys(items []memory.Item) (keys []string) {
	for _, item := range items {
		keys = append(keys, item.Key())
	}
	return keys
}

func actions(changes []memory.FileChange) (actions []string) {
	for _, c := range changes {
		actions = append(actions, c.ID+":"+c.Action)
	}
	return actions
}
