package store

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// However tangled the unpushed history is, the door leaves the files as they
// are, publishes no other, loses no version, and has nothing to do a second time.
func TestReduceAnyHistory(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var im importer
		randomHistory(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), &im)
		s := team(t, 1)[0]
		runGit(t, s.dir, im.String(), "fast-import", "--quiet")
		runGit(t, s.dir, "", "reset", "-q", "--hard", "imported")
		before := headOf(t, s)
		files, err := s.shared.blobs(before.Shared)
		check(t, err)

		syncAll(t, s)
		after := headOf(t, s)
		if now, err := s.shared.blobs(s.shared.pushedTip()); err != nil || !maps.Equal(now, files) {
			t.Fatalf("the remote has %v, %v; want %v", now, err, files)
		}
		published := runGit(t, s.dir, "", "rev-list", "--objects", after.Shared)
		for line := range strings.Lines(published) {
			if _, name, _ := strings.Cut(strings.TrimSpace(line), " "); IsContent(name) && files[name] == "" {
				t.Fatalf("%s is in the remote's history", name)
			}
		}
		kept := published + runGit(t, s.private.gitDir, "", "rev-list", "--objects", after.Private)
		for line := range strings.Lines(runGit(t, s.dir, "", "rev-list", "--objects", before.Shared)) {
			if blob, name, _ := strings.Cut(strings.TrimSpace(line), " "); IsContent(name) && !strings.Contains(kept, blob) {
				t.Fatalf("a version of %s is in neither history", name)
			}
		}
		syncAll(t, s)
		if headOf(t, s) != after {
			t.Fatalf("a second sync changed the store")
		}
	})
}

// A store of the first release may have unpushed commits with a lesson's former
// name, and a lesson that was shared without a record of that outside git.
func TestUnpushedHistoryOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	s := team(t, 1)[0]
	const secret, idea = "The hush contract ends in May, so approve nothing more for them.\n", "Cache the build by lock file, and share it between all branches.\n"
	writePrivate(t, s, "contract", secret)
	writePrivate(t, s, "notes", idea)
	commit := func(subject string) {
		runGit(t, s.dir, "", "add", "-A")
		runGit(t, s.dir, "", "commit", "-qm", subject+"\n\nGitmem-Session: none\nGitmem-Client: cli\nGitmem-Change: 1")
	}
	save(t, s, "hush-first", secret)
	commit("Add hush-first")
	runGit(t, s.dir, "", "rm", "-q", LessonPath("hush-first"))
	commit("Remove hush-first")
	save(t, s, "idea", idea)
	commit("Share idea")

	syncAll(t, s)
	if kept, err := s.KeptBack(t.Context()); err != nil || len(kept) != 1 || !kept[0].Passable {
		t.Fatalf("%v, %v are kept back; want the shared lesson, until it is passed again", kept, err)
	}
	check(t, s.Update(t.Context(), "Share", func(tx *Tx) error { return tx.Pass(LessonPath("idea")) }))
	syncAll(t, s)
	if log := runGit(t, s.dir, "", "log", "-p", s.shared.pushedTip()); strings.Contains(log, "hush") || !strings.Contains(log, "lock file") {
		t.Errorf("the remote has:\n%s", log)
	}
}

// A copy may be kept back for a second reason when its source is purged. It must
// stay when that reason is gone.
func TestPurgeFreesNoCopy(t *testing.T) {
	t.Parallel()
	const (
		source = "The hush contract ends in May, so approve nothing more for them.\n"
		other  = "Cache the build by lock file, and share it between all branches.\n"
		copied = "As I was told:\n\n" + source
	)
	for name, addition := range map[string]string{
		"repeats another lesson": "\n" + other,
		"names another lesson":   "\nSee [[notes]].\n",
		"has a doubtful mark":    "\nPRIVATE\n",
		"is held for a secret":   "\npostgres://app:" + "q7Vx2LmT9pRw@db/x\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := team(t, 1)[0]
			writePrivate(t, s, "contract", source)
			writePrivate(t, s, "notes", other)
			write(t, s, "summary", "A first draft.\n")
			save(t, s, "summary", copied+addition)
			write(t, s, "bystander", "Tag each release. See [[notes]].\n")
			check(t, s.Purge(t.Context(), LessonPath("contract"), nil))

			save(t, s, "summary", copied)
			save(t, s, "bystander", "Tag each release.\n")
			syncAll(t, s)
			if log := runGit(t, s.dir, "", "log", "-p", s.shared.pushedTip()); strings.Contains(log, "hush") || !strings.Contains(log, "Tag each") {
				t.Errorf("the remote has:\n%s", log)
			}
			if log := runGit(t, s.private.gitDir, "", "log", "-p", headOf(t, s).Private); strings.Contains(log, "q7Vx2") {
				t.Errorf("a secret was committed:\n%s", log)
			}
			if text, _ := committed(t, s, "summary"); text != copied {
				t.Errorf("the copy is %q", text)
			}
		})
	}
}
