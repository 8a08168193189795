package store

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Stores of every release must start from this commit, or they would not merge with plain git.
func TestFirstCommitNeverChanges(t *testing.T) {
	t.Parallel()
	const first = "b27d96e31e2b83ae25e4ca29af9def6a85717108"
	if head := headOf(t, create(t, "sha1")); head != (Revision{first, first}) {
		t.Errorf("a new store is at %v", head)
	}
}

func TestNoWriteReplacesAFolderOrAFile(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	write(t, s, "a", "A file.\n")
	write(t, s, `b.md/"x"`, "In a folder.\n")
	for _, ids := range [][]string{{"a.md/x"}, {"b"}, {"c", "c.md/x"}} {
		b, c := s.newBatch(s.shared), pendingCommit{parents: []string{s.shared.tip()}, files: map[string]string{}}
		for _, id := range ids {
			c.files[LessonPath(id)] = b.blob([]byte("New.\n"))
		}
		if _, err := b.write(t.Context(), c); err == nil || !strings.Contains(err.Error(), "a file and a folder") {
			t.Errorf("writing %v gave %v", ids, err)
		}
	}
	expect(t, s, `b.md/"x"`, "In a folder.\n")
}

func TestRewrittenCommitsAreSignedAgain(t *testing.T) {
	t.Parallel()
	key := filepath.Join(t.TempDir(), "key")
	if err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run(); errors.Is(err, exec.ErrNotFound) {
		t.Skip("needs ssh-keygen")
	} else {
		check(t, err)
	}
	s := create(t, "sha1")
	for key, value := range map[string]string{"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": key} {
		check(t, s.SetConfig(t.Context(), key, value))
	}
	for _, id := range []string{"leaves", "a", "b"} {
		write(t, s, id, "About "+id+".\n")
	}
	check(t, s.Unshare(t.Context(), LessonPath("leaves")))
	for dir, want := range map[string]int{s.shared.gitDir: 2, s.private.gitDir: 3} {
		log := runGit(t, dir, "", "log", "--min-parents=1", "--format=raw")
		if strings.Count("\n"+log, "\ncommit ") != want || strings.Count(log, "\ngpgsig ") != want {
			t.Errorf("want %d commits, all signed:\n%s", want, log)
		}
	}
}

func TestUnrelatedHistoriesMergeOnAnEmptyBase(t *testing.T) {
	t.Parallel()
	stores := team(t, 2)
	a, b := stores[0], stores[1]
	runGit(t, a.dir, "", "commit", "-q", "--amend", "-m", "Another start")
	write(t, a, "theirs", "Theirs.\n")
	write(t, b, "removed", "hush\n")
	write(t, b, "ours", "Ours.\n")
	check(t, b.Update(t.Context(), "Remove", func(tx *Tx) error { return tx.Remove(LessonPath("removed")) }))
	syncAll(t, a, b, a)
	for _, s := range stores {
		expectOnly(t, s, map[string]string{"theirs": "Theirs.\n", "ours": "Ours.\n"})
	}
	expectUnpublished(t, a, "hush")
}
