package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

func TestLostBranchIsRecovered(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "purged", "Purged.\n")
	write(t, s, "kept", "Kept.\n")
	write(t, s, "private/own", "Own.\n")
	survives := func(damage func(gitDir string) error) {
		t.Helper()
		before := headOf(t, s)
		check(t, errors.Join(damage(s.shared.gitDir), damage(s.private.gitDir)))
		capture(t, s)
		if after := headOf(t, s); after != before {
			t.Fatalf("the head is %v, want %v", after, before)
		}
	}
	survives(func(gitDir string) error { return os.Remove(filepath.Join(gitDir, branchRef)) })
	survives(func(gitDir string) error { return os.WriteFile(filepath.Join(gitDir, branchRef), nil, 0o644) })
	check(t, s.Purge(t.Context(), LessonPath("purged"), nil)) // packs the refs and empties the reflog
	survives(func(gitDir string) error { return os.Remove(filepath.Join(gitDir, "packed-refs")) })
	expect(t, s, "kept", "Kept.\n")
}

func TestScanSeesAnEditThatKeepsSizeAndTime(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "a", "One.\n")
	time.Sleep(30 * time.Millisecond) // old enough to be cached
	capture(t, s)
	before, err := os.Stat(fileOf(s, "a"))
	check(t, err)
	save(t, s, "a", "Two.\n")
	check(t, os.Chtimes(fileOf(s, "a"), before.ModTime(), before.ModTime()))
	if after, _ := os.Stat(fileOf(s, "a")); changeTime(after).Equal(before.ModTime()) {
		t.Skip("this system has no change time")
	}
	capture(t, s)
	expect(t, s, "a", "Two.\n")
}

func TestDamagedStatCacheIsNotTrusted(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "a", "One.\n")
	save(t, s, "a", "Two.\n")
	time.Sleep(30 * time.Millisecond)
	_, err := s.differing(headOf(t, s))
	check(t, err)
	cache, err := os.ReadFile(s.local.Path(local.Stamps))
	check(t, err)
	folder, err := s.list()
	check(t, err)
	// The worst damage says that the edited file is the committed one.
	lying := bytes.ReplaceAll(cache, []byte(unverified+" "+LessonPath("a")+"\n"), []byte(folder[0].line))
	if bytes.Equal(lying, cache) {
		t.Fatal("the file was not cached")
	}
	check(t, os.WriteFile(s.local.Path(local.Stamps), lying, 0o600))
	capture(t, s)
	expect(t, s, "a", "Two.\n")
}

func TestScanSeesTheBranchMoveUnderUnchangedFiles(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "a", "One.\n")
	write(t, s, "a", "Two.\n")
	write(t, s, "b", "New.\n")
	time.Sleep(30 * time.Millisecond) // old enough to be cached
	capture(t, s)
	runGit(t, s.dir, "", "reset", "-q", "--soft", "HEAD~2")
	paths, err := s.differing(headOf(t, s))
	check(t, err)
	if want := []string{LessonPath("a"), LessonPath("b")}; !slices.Equal(paths, want) {
		t.Errorf("%v differ, want %v", paths, want)
	}
}

func TestWriteThatLosesToPlainGitKeepsTheFile(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	save(t, s, "a", "Typed.\n")
	s.opts.Amend = func(_ string, _, written []byte) []byte {
		runGit(t, s.dir, "", "commit", "-q", "--allow-empty", "-m", "In between")
		s.opts.Amend = nil
		return written
	}
	if _, err := s.Capture(t.Context(), false); !errors.Is(err, errRaced) {
		t.Fatalf("got %v, want a lost race", err)
	}
	capture(t, s)
	expect(t, s, "a", "Typed.\n")
}

func TestFileEditedDuringAWriteIsMerged(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "a", "One.\n\nTwo.\n")
	check(t, s.Update(t.Context(), "Edit", func(tx *Tx) error {
		save(t, s, "a", "One.\n\nTwo, by hand.\n")
		return tx.Write(LessonPath("a"), []byte("One, by command.\n\nTwo.\n"))
	}))
	capture(t, s)
	expect(t, s, "a", "One, by command.\n\nTwo, by hand.\n")
}

// A share moves both branches and then the files. It may stop after any step.
func TestInterruptedShareIsFinished(t *testing.T) {
	t.Parallel()
	for _, stop := range []string{"before the branches", "between the branches", "between, and git commits", "before the files"} {
		s := create(t, "sha1")
		write(t, s, "private/a", "Text.\n")
		from := headOf(t, s)
		check(t, s.Update(t.Context(), "Share", func(tx *Tx) error {
			return errors.Join(tx.Remove(LessonPath("private/a")), tx.Share(LessonPath("a"), []byte("Text.\n")))
		}))
		to := headOf(t, s)
		check(t, s.checkout(to, from, nil))
		if stop != "before the files" {
			runGit(t, s.private.gitDir, "", "update-ref", branchRef, from.Private)
		}
		switch stop {
		case "before the branches":
			runGit(t, s.dir, "", "update-ref", branchRef, from.Shared)
		case "between, and git commits":
			runGit(t, s.dir, "", "commit", "-q", "--allow-empty", "-m", "On top")
		}
		check(t, s.local.Save(local.Intent, intent{From: from, To: to}))

		capture(t, s)
		t.Log(stop)
		expect(t, s, "a", "Text.\n")
		expect(t, s, "private/a", "")
	}
}

func TestStaleLocksAreCleared(t *testing.T) {
	t.Parallel()
	s := team(t, 1)[0]
	remote, err := s.Remote(false)
	check(t, err)
	locks := []string{filepath.Join(remote.URL, branchRef), filepath.Join(s.private.gitDir, branchRef)}
	for _, name := range []string{"index", "HEAD", "config", "packed-refs", branchRef, incomingRef, remote.trackingRef()} {
		locks = append(locks, filepath.Join(s.shared.gitDir, name))
	}
	for _, file := range locks {
		old := time.Now().Add(-time.Minute)
		check(t, errors.Join(fsutil.Replace(file+".lock", nil, 0o644), os.Chtimes(file+".lock", old, old)))
	}
	write(t, s, "a", "Shared.\n")
	write(t, s, "private/b", "Private.\n")
	syncAll(t, s)
	check(t, fsutil.Replace(filepath.Join(s.shared.gitDir, "packed-refs.new"), nil, 0o644))
	check(t, s.Purge(t.Context(), LessonPath("private/b"), nil))
	runGit(t, remote.URL, "", "cat-file", "-e", "gitmem:lessons/a.md")
}

func TestMaintenanceFinishesAPurge(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "a", "zebra\n")
	check(t, s.erase(t.Context(), headOf(t, s), LessonPath("a")))
	if !s.NeedsMaintenance() {
		t.Error("no maintenance is due")
	}
	check(t, s.Maintain(t.Context()))
	if strings.Contains(runGit(t, s.dir, "", "cat-file", "--batch-all-objects", "--batch"), "zebra") {
		t.Error("the text is still in the repository")
	}
}

func TestPushWithoutAnAnswerCountsAsPushed(t *testing.T) {
	t.Parallel()
	s := team(t, 1)[0]
	write(t, s, "a", "Text.\n")
	check(t, s.local.Write(s.shared.pushing(), []byte(headOf(t, s).Shared)))
	for _, want := range []bool{true, false} {
		shared, _, err := s.PushedTo(t.Context(), LessonPath("a"))
		if err != nil || (shared != nil) != want {
			t.Fatalf("PushedTo gives %v, %v; want pushed = %v", shared, err, want)
		}
		_, err = s.Sync(t.Context(), SyncOptions{PullOnly: true}) // this tells
		check(t, err)
	}
}

func TestWithdrawalAcrossAMerge(t *testing.T) {
	t.Parallel()
	stores := team(t, 2)
	a, b := stores[0], stores[1]
	write(t, a, "x", "Published.\n")
	syncAll(t, a, b)
	write(t, a, "x", "Changed by a teammate.\n")
	syncAll(t, a)
	write(t, b, "x", "Changed, hush.\n")
	write(t, b, "other", "Other.\n")
	_, err := b.Sync(t.Context(), SyncOptions{PullOnly: true})
	check(t, err)

	check(t, b.Unshare(t.Context(), LessonPath("x")))
	syncAll(t, b, a)
	expect(t, a, "other", "Other.\n")
	expect(t, a, "x", "")
	if objects := runGit(t, b.dir, "", "cat-file", "--batch-all-objects", "--batch"); strings.Contains(objects, "hush") {
		t.Error("the unpushed side of the conflict is still in the shared repository")
	}
	if conflicts, _ := b.ConflictFiles(headOf(t, b)); len(conflicts) != 1 || !conflicts[0].Private {
		t.Errorf("the conflict is now %v, want it kept in private", conflicts)
	}
}

func TestReplayedCommitNamesOnlyItsOwnLessons(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	save(t, s, "stays", "One.\n")
	save(t, s, "leaves", "Two.\n")
	check(t, s.Unshare(t.Context(), LessonPath("leaves")))
	for dir, want := range map[string]string{s.shared.gitDir: "Add stays", s.private.gitDir: "Unshare leaves\nAdd leaves"} {
		if got := runGit(t, dir, "", "log", "--min-parents=1", "--no-merges", "--format=%s"); got != want {
			t.Errorf("the subjects are %q, want %q", got, want)
		}
	}
}

func TestPurgeLetsTheSuccessorTakeOver(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "a", "---\nstatus: superseded\nsuperseded_by: [b]\n---\nFirst.\n")
	write(t, s, "b", "---\nsupersedes: [a]\nsuperseded_by: [c]\n---\nSecond.\n")
	write(t, s, "c", "---\nsupersedes: [b]\ntopic: x\n---\nThird.\n")
	check(t, s.Purge(t.Context(), LessonPath("b"), nil))
	expect(t, s, "a", "---\nstatus: superseded\nsuperseded_by: [c]\n---\nFirst.\n")
	expect(t, s, "c", "---\ntopic: x\n---\nThird.\n")
}

// Both readers must give the same bytes, wherever git keeps an object.
func TestObjectReaders(t *testing.T) {
	t.Parallel()
	for _, reader := range []struct {
		name, format string
		read         func(*objectPool, string) ([]byte, error)
	}{
		{"go-git", "sha1", func(p *objectPool, hash string) ([]byte, error) { p.close(); return p.readInProcess(hash) }},
		{"cat-file", "sha1", (*objectPool).readWithGit},
		{"either, kept open", "sha1", (*objectPool).read},
		{"either, SHA-256", "sha256", (*objectPool).read},
	} {
		t.Run(reader.name, func(t *testing.T) {
			s := create(t, reader.format)
			texts := []string{"x", "No line end", "Строка\r\n", strings.Repeat("A long line.\n", 70000)}
			for len(texts) <= 100 { // enough for a pack, and alike, so that a repack makes deltas
				texts = append(texts, fmt.Sprint(strings.Repeat("Much the same.\n", 50), len(texts)))
			}
			var stored []string
			verify := func(when string) {
				if _, err := reader.read(s.shared.objects, s.Hash([]byte("absent"))); err == nil {
					t.Errorf("%s: read an object that does not exist", when)
				}
				for _, text := range stored {
					if got, err := reader.read(s.shared.objects, s.Hash([]byte(text))); err != nil || string(got) != text {
						t.Errorf("%s: read %.20q, %v; want %.20q", when, got, err, text)
					}
				}
			}
			for _, step := range []struct {
				when  string
				texts []string
			}{{"loose", texts[:4]}, {"packed", texts}} {
				check(t, s.Update(t.Context(), "Add", func(tx *Tx) (err error) {
					for i, text := range step.texts {
						err = errors.Join(err, tx.Write(LessonPath(fmt.Sprint(step.when, i)), []byte(text)))
					}
					return err
				}))
				stored = step.texts
				verify(step.when)
			}
			runGit(t, s.dir, "", "repack", "-adfq")
			verify("repacked")
			write(t, s, "last", "Last.\n")
			stored = append(stored, "Last.\n")
			runGit(t, s.dir, "", "maintenance", "run", "--task=loose-objects")
			runGit(t, s.dir, "", "prune-packed")
			if reader.name != "go-git" { // it does not see such packs, which is why there are two
				verify("after maintenance")
			}
			runGit(t, s.dir, "", "fsck", "--strict")
		})
	}
}

func FuzzParseTree(f *testing.F) {
	f.Add("100644 a.md\x00"+strings.Repeat("h", 20)+"40000 dir\x00"+strings.Repeat("\x00", 20), uint8(20))
	f.Add("100644 cut\x00short", uint8(32))
	f.Fuzz(func(t *testing.T, data string, hashSize uint8) {
		entries, err := parseTree(data, int(hashSize))
		var again strings.Builder
		for _, e := range entries {
			again.WriteString(e.mode + " " + e.name + "\x00" + e.rawHash)
		}
		if err == nil && again.String() != data {
			t.Errorf("%q is read as %q", data, again.String())
		}
	})
}
