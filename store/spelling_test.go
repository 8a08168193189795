package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/fsutil"
)

// onBothKinds runs a test with a teammate and the user, who keeps the store in
// the usual temporary folder and then on a file system that ignores case.
func onBothKinds(t *testing.T, test func(t *testing.T, mate, user *Store)) {
	t.Parallel()
	for name, parent := range map[string]string{"temporary": os.TempDir(), "folding": os.Getenv("GITMEM_TEST_FOLDING")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if parent == "" {
				t.Skip("run this under .ci/with-folding-fs")
			}
			dir, err := os.MkdirTemp(parent, "gitmem-test-")
			check(t, err)
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			user, err := Create(t.Context(), dir, "sha1", Options{})
			check(t, err)
			t.Cleanup(user.Close)
			if name == "folding" && !folds(user) {
				t.Fatalf("%s does not ignore case", parent)
			}
			mate := team(t, 1)[0]
			remote, _ := mate.shared.remote()
			check(t, user.SetRemote(t.Context(), false, remote))
			test(t, mate, user)
		})
	}
}

func folds(s *Store) bool { return fsutil.Exists(filepath.Join(s.dir, "format")) }

func writePrivate(t failer, s *Store, id, text string) {
	t.Helper()
	check(t, s.Update(t.Context(), "Add", func(tx *Tx) error { return tx.WritePrivate(LessonPath(id), []byte(text)) }))
}

// expectOnly requires exactly these lessons, at rest.
func expectOnly(t *testing.T, s *Store, lessons map[string]string) {
	t.Helper()
	before := headOf(t, s)
	capture(t, s)
	files, err := s.Files(before)
	check(t, err)
	files = slices.DeleteFunc(files, func(f File) bool { return !IsContent(f.Path) })
	if len(files) != len(lessons) || headOf(t, s) != before || !s.Pending().empty() {
		t.Fatalf("the store has %v, with %v pending, and then moves from %v to %v; want %v", files, s.Pending(), before, headOf(t, s), lessons)
	}
	for id, text := range lessons {
		expect(t, s, id, text)
	}
}

func expectUnpublished(t *testing.T, s *Store, text string) {
	t.Helper()
	if strings.Contains(runGit(t, s.dir, "", "cat-file", "--batch-all-objects", "--batch"), text) {
		t.Fatalf("the shared repository holds %q", text)
	}
}

// pushUnchecked publishes files as a clone without gitmem could.
func pushUnchecked(t *testing.T, s *Store, files map[string]string) {
	t.Helper()
	syncAll(t, s)
	b, c := s.newBatch(s.shared), pendingCommit{parents: []string{headOf(t, s).Shared}, message: "Add"}
	c.files = map[string]string{}
	for path, text := range files {
		c.files[path] = b.blob([]byte(text))
	}
	commit, err := b.write(t.Context(), c)
	check(t, err)
	runGit(t, s.dir, "", "push", "-q", "origin", commit+":"+branchRef)
}

func TestPrivateTwinMovesAside(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		// This keeps the folder: FUSE remembers a removed one under its other spellings.
		writePrivate(t, user, "Team/other", "Salary.\n")
		shared, own := map[string]string{}, map[string]string{"Team/other": "Salary.\n"}
		for mine, theirs := range map[string]string{"Notes": "notes", "Team/plan": "team/plan", "Учет": "учет", "cafe\u0301": "café"} {
			writePrivate(t, user, mine, "Salary in "+mine+".\n")
			write(t, mate, theirs, "Team "+theirs+".\n")
			shared[theirs], own[theirs], own["private/"+theirs] = "Team "+theirs+".\n", "Team "+theirs+".\n", "Salary in "+mine+".\n"
		}
		syncAll(t, mate, user, user, mate)
		expectOnly(t, user, own)
		expectOnly(t, mate, shared)
		expectUnpublished(t, user, "Salary")
	})
}

func TestUncommittedEditFollowsThePrivateTwin(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		writePrivate(t, user, "Notes", "Salary.\n")
		save(t, user, "Notes", "---\ndescription: Salary, unfinished\n")
		write(t, mate, "notes", "Team.\n")
		syncAll(t, mate, user)
		save(t, user, "Notes", "Salary, finished.\n")
		syncAll(t, user)
		expectOnly(t, user, map[string]string{"notes": "Team.\n", "private/notes": "Salary, finished.\n"})
		expectUnpublished(t, user, "Salary")
	})
}

func TestUnpushedTwinIsRenamed(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		write(t, mate, "cache", "Theirs.\n")
		write(t, user, "Cache", "Ours.\n")
		write(t, mate, "Same", "Same.\n")
		write(t, user, "same", "Same.\n")
		syncAll(t, mate, user, mate)
		for _, s := range []*Store{mate, user} {
			expectOnly(t, s, map[string]string{"cache": "Theirs.\n", "cache-2": "Ours.\n", "Same": "Same.\n"})
		}
	})
}

func TestTwinsFromTheRemoteAreSeparatedAlike(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		pushUnchecked(t, mate, map[string]string{"lessons/API.md": "One.\n", "lessons/Api.md": "Two.\n", "lessons/api.md": "Three.\n"})
		for _, s := range []*Store{mate, user} {
			_, err := s.Sync(t.Context(), SyncOptions{PullOnly: true})
			check(t, err)
		}
		syncAll(t, mate, user, mate)
		for _, s := range []*Store{mate, user} {
			expectOnly(t, s, map[string]string{"API": "One.\n", "API-2": "Two.\n", "API-3": "Three.\n"})
		}
	})
}

func TestFolderInTwoSpellingsMakesNoCopies(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		write(t, user, "Team/a", "A.\n")
		write(t, mate, "team/b", "B.\n")
		syncAll(t, mate, user)
		save(t, user, "team/b", "B, edited.\n")
		syncAll(t, user, mate)
		for _, s := range []*Store{mate, user} {
			expectOnly(t, s, map[string]string{"Team/a": "A.\n", "team/b": "B, edited.\n"})
		}
	})
}

func TestWriteUnderAnotherSpelling(t *testing.T) {
	onBothKinds(t, func(t *testing.T, _, user *Store) {
		writePrivate(t, user, "notes", "Old.\n")
		save(t, user, "Notes", "Salary.\n")
		err := user.CaptureFile(t.Context(), LessonPath("Notes"))
		expectUnpublished(t, user, "Salary")
		if folds(user) {
			check(t, err)
			expectOnly(t, user, map[string]string{"notes": "Salary.\n"})
			return
		}
		var held *Refusal
		if !errors.As(err, &held) || !strings.Contains(held.Cause, "one file with lessons/notes.md") {
			t.Fatalf("got %v, want the file held as a twin", err)
		}
		check(t, os.Rename(fileOf(user, "Notes"), fileOf(user, "pay")))
		capture(t, user)
		expectOnly(t, user, map[string]string{"notes": "Old.\n", "pay": "Salary.\n"})
	})
}

func TestRenameThatChangesOnlyCase(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		write(t, mate, "Cache", "Text.\n")
		syncAll(t, mate, user)
		if folds(mate) {
			t.Skip("such a rename goes unseen here")
		}
		check(t, os.Rename(fileOf(mate, "Cache"), fileOf(mate, "cache")))
		syncAll(t, mate, user)
		expectOnly(t, user, map[string]string{"cache": "Text.\n"})
	})
}

func TestRemoteCannotReachOwnFilesByAnotherSpelling(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		check(t, os.WriteFile(filepath.Join(user.dir, catalogFile), []byte("Salary\n"), 0o644))
		pushUnchecked(t, mate, map[string]string{"lessons/catalog.md": "List.\n", "Lessons/MEMORY.md": "Planted.\n"})
		syncAll(t, user, user)
		expectOnly(t, user, nil)
		expectUnpublished(t, user, "Salary")
		if fsutil.Exists(filepath.Join(user.dir, "Lessons/MEMORY.md")) {
			t.Fatal("the remote's core is checked out")
		}
	})
}

func TestFileAgainstFolderDoesNotStallSync(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		write(t, mate, "a", "Their file.\n")
		write(t, user, "a.md/x", "In our folder.\n")
		write(t, mate, "b.md/x", "In their folder.\n")
		write(t, user, "b", "Our file.\n")
		syncAll(t, mate, user, mate)
		for _, s := range []*Store{mate, user} {
			expectOnly(t, s, map[string]string{"a": "Their file.\n", "a-2.md/x": "In our folder.\n", "b.md/x": "In their folder.\n", "b-2": "Our file.\n"})
		}
	})
}

func TestNameThatTheFileSystemRefuses(t *testing.T) {
	onBothKinds(t, func(t *testing.T, mate, user *Store) {
		ids := []string{"why?", "10:30/standup", strings.Repeat("long", 70)}
		files := map[string]string{}
		for _, id := range ids {
			files[LessonPath(id)] = "Text.\n"
		}
		pushUnchecked(t, mate, files)
		syncAll(t, user, user)
		write(t, user, "next", "Next.\n")
		syncAll(t, user, mate)
		expect(t, mate, "next", "Next.\n")
		for _, id := range ids {
			held := slices.ContainsFunc(user.Pending().Held, func(r Refusal) bool { return r.Path == LessonPath(id) })
			if text, _ := committed(t, mate, id); text != "Text.\n" || held == fsutil.Exists(fileOf(user, id)) {
				t.Errorf("%.20s is committed as %q, and held: %v", id, text, held)
			}
		}
	})
}
