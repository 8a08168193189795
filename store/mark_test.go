package store

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gitmem/internal/local"
)

// commitUnmarked commits private lessons as the released version did: without the mark, and with a line in its list.
func commitUnmarked(t *testing.T, s *Store, lessons map[string]string) {
	t.Helper()
	b, list := s.newBatch(s.private), s.local.Read(local.PrivateFiles)
	c := pendingCommit{parents: []string{s.private.tip()}, files: map[string]string{}, message: "Import"}
	for id, text := range lessons {
		save(t, s, id, text)
		c.files[LessonPath(id)] = b.blob([]byte(text))
		list = fmt.Appendf(list, "\n%s %s\n", s.Hash([]byte(text)), LessonPath(id))
	}
	commit, err := b.write(t.Context(), c)
	check(t, err)
	check(t, s.private.run(t.Context(), "update-ref", branchRef, commit))
	check(t, s.local.Write(local.PrivateFiles, list))
}

func expectPrivate(t *testing.T, s *Store, id, text string) {
	t.Helper()
	if _, private := committed(t, s, id); !private {
		t.Fatalf("%s is not private", id)
	}
	expect(t, s, id, text)
}

func TestUnmarkedLessonsOfEarlierReleasesStayPrivate(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		beforeUpgrade func(*testing.T, *Store)
		id, text      string
	}{
		"untouched": {func(*testing.T, *Store) {}, "own", "hush\n"},
		"edited":    {func(t *testing.T, s *Store) { save(t, s, "own", "hush, more\n") }, "own", "hush, more\n"},
		"copied":    {func(t *testing.T, s *Store) { save(t, s, "copy", "hush\n") }, "copy", "hush\n"},
		"renamed and edited": {func(t *testing.T, s *Store) {
			check(t, os.Remove(fileOf(s, "own")))
			save(t, s, "next", "hush, in other words\n")
		}, "next", "hush, in other words\n"},
		"without the list": {func(t *testing.T, s *Store) { check(t, s.local.Remove(local.PrivateFiles)) }, "own", "hush\n"},
		"without the private history": {func(t *testing.T, s *Store) {
			check(t, os.RemoveAll(s.private.gitDir))
			save(t, s, "own", "hush, more\n")
		}, "own", "hush, more\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := create(t, "sha1")
			commitUnmarked(t, s, map[string]string{"own": "hush\n"})
			c.beforeUpgrade(t, s)
			s, err := Create(t.Context(), s.dir, "sha1", Options{})
			check(t, err)
			defer s.Close()
			capture(t, s)
			expectPrivate(t, s, c.id, c.text)
			// Only the mark can keep it private now.
			check(t, os.Rename(fileOf(s, c.id), fileOf(s, "moved")))
			capture(t, s)
			expectPrivate(t, s, "moved", c.text)
			expectUnpublished(t, s, "hush")
			if s.local.Has(local.PrivateFiles) || !s.atRest() {
				t.Error("the conversion is not over")
			}
		})
	}
}

func TestNamesInTheListOfEarlierReleasesStayPrivate(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	blob := s.Hash([]byte("Lost with its history.\n"))
	list := fmt.Sprintf("%s lessons/deleted.md\n%[1]s lessons/shared-since.md\n\n- lessons/shared-since.md\n%.9[1]s", blob)
	check(t, s.local.Write(local.PrivateFiles, []byte(list)))
	write(t, s, "other", "Other.\n")
	expect(t, s, "deleted", "")
	save(t, s, "deleted", "hush\n")
	save(t, s, "shared-since", "For all.\n")
	capture(t, s)
	expectPrivate(t, s, "deleted", "hush\n")
	if _, private := committed(t, s, "shared-since"); private {
		t.Error("a name that was given up is private again")
	}
}

func TestAPathIsPrivateUntilItIsShared(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	saveAgain := func(text string) {
		check(t, os.Remove(fileOf(s, "a")))
		capture(t, s)
		save(t, s, "a", text)
		capture(t, s)
	}
	writePrivate(t, s, "a", "hush\n")
	save(t, s, "a", "hush, without the mark\n")
	capture(t, s)
	expectPrivate(t, s, "a", "hush, without the mark\n")
	saveAgain("hush again\n")
	expectPrivate(t, s, "a", "hush again\n")

	check(t, s.Update(t.Context(), "Share", func(tx *Tx) error {
		tx.SetAction(ActionShare)
		return tx.Share(LessonPath("a"), []byte("For all.\n"))
	}))
	saveAgain("For all, again.\n")
	if text, private := committed(t, s, "a"); private || strings.Contains(text, "private") {
		t.Errorf("after a share the name is still private: %q", text)
	}
	expectUnpublished(t, s, "hush")
}
