package store

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var long = flag.Bool("long", false, "run the property tests many times over")

// TestMain keeps the user's own git setup out of the tests.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_DATE": "", "GIT_COMMITTER_DATE": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	// Each run starts dozens of processes, so the default is a few with a fixed seed.
	_ = flag.Set("rapid.checks", "4")
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	flag.Parse()
	if *long {
		_ = flag.Set("rapid.checks", "60")
	}
	os.Exit(m.Run())
}

// failer is what the helpers need of testing.T and rapid.T alike.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Context() context.Context
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func tempDir(t failer) string {
	dir, err := os.MkdirTemp("", "gitmem-test-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func create(t failer, objectFormat string) *Store {
	t.Helper()
	s, err := Create(t.Context(), tempDir(t), objectFormat, Options{})
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

// team returns stores that share one new remote.
func team(t failer, size int) []*Store {
	remote := tempDir(t)
	runGit(t, remote, "", "init", "-q", "--bare", "--template=")
	stores := make([]*Store, size)
	for i := range stores {
		stores[i] = create(t, "sha1")
		check(t, stores[i].SetRemote(t.Context(), false, Remote{URL: remote}))
	}
	return stores
}

func runGit(t failer, dir, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=Dev", "-c", "user.email=dev@example.com"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func headOf(t failer, s *Store) Revision {
	t.Helper()
	head, err := s.Head()
	check(t, err)
	return head
}

func write(t failer, s *Store, id, text string) {
	t.Helper()
	check(t, s.Update(t.Context(), "Edit", func(tx *Tx) error { return tx.Write(LessonPath(id), []byte(text)) }))
}

func syncAll(t failer, stores ...*Store) {
	t.Helper()
	for _, s := range stores {
		_, err := s.Sync(t.Context(), SyncOptions{Yes: true})
		check(t, err)
	}
}

func fileOf(s *Store, id string) string { return filepath.Join(s.dir, LessonPath(id)) }

func save(t failer, s *Store, id, text string) {
	t.Helper()
	check(t, os.WriteFile(fileOf(s, id), []byte(text), 0o644))
}

func capture(t failer, s *Store) {
	t.Helper()
	_, err := s.Capture(t.Context(), false)
	check(t, err)
}

// committed returns "" for a lesson that does not exist.
func committed(t failer, s *Store, id string) (text string, private bool) {
	t.Helper()
	file, err := s.Lookup(headOf(t, s), LessonPath(id))
	check(t, err)
	versions, err := s.Blobs(file.Blob)
	check(t, err)
	return string(versions[0]), file.Private
}

// expect requires a lesson's text, both in git and in the folder. A private one without a header has the mark too.
func expect(t failer, s *Store, id, want string) {
	t.Helper()
	onDisk, _ := os.ReadFile(fileOf(s, id))
	got, private := committed(t, s, id)
	if private && !strings.HasPrefix(want, "---") {
		want = "---\nprivate: true\n---\n" + want
	}
	if got != want || string(onDisk) != want {
		t.Fatalf("%s is committed as %q and on disk as %q, want %q", id, got, onDisk, want)
	}
}

// An importer builds a long history through `git fast-import`. Commits are
// numbered from 1, and 0 is the store's own first commit.
type importer struct {
	strings.Builder
	count int
}

// commit starts from the first parent's files; an empty text deletes a lesson.
func (im *importer) commit(date int64, parents []int, lessons map[string]string) int {
	im.count++
	fmt.Fprintf(im, "commit refs/heads/imported\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata <<END\nEdit %[1]d\nEND\n", im.count, date)
	for i, parent := range parents {
		name := fmt.Sprint(":", parent)
		if parent == 0 {
			name = branchRef + "^0"
		}
		fmt.Fprintln(im, []string{"from", "merge"}[min(i, 1)], name)
	}
	for _, id := range sortedKeys(lessons) {
		if text := lessons[id]; text == "" {
			fmt.Fprintf(im, "D %s\n", LessonPath(id))
		} else {
			fmt.Fprintf(im, "M 100644 inline %s\ndata %d\n%s\n", LessonPath(id), len(text), text)
		}
	}
	return im.count
}
