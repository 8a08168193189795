package store

import (
	"bytes"
	"os"
	"testing"

	"gitmem/internal/local"
)

func keptBackIn(t *testing.T, s *Store) []KeptBack {
	t.Helper()
	kept, err := s.KeptBack(t.Context())
	check(t, err)
	return kept
}

const plans = "The merger with the northern office is announced on the first of May.\n"

func TestAnUnchangedHistoryIsJudgedOnce(t *testing.T) {
	s := team(t, 1)[0]
	writePrivate(t, s, "plans", plans)
	write(t, s, "copy", "Note this. "+plans)
	if kept := keptBackIn(t, s); len(kept) != 1 {
		t.Fatalf("kept back: %v", kept)
	}
	first, err := os.Stat(s.local.Path(local.Outlook))
	check(t, err)
	kept := keptBackIn(t, s)
	second, err := os.Stat(s.local.Path(local.Outlook))
	check(t, err)
	if len(kept) != 1 || !os.SameFile(first, second) {
		t.Errorf("it was judged again, and keeps back %v", kept)
	}
	check(t, s.Update(t.Context(), "Pass", func(tx *Tx) error { return tx.Pass(LessonPath("copy")) }))
	if kept := keptBackIn(t, s); len(kept) != 0 {
		t.Errorf("kept back after a pass: %v", kept)
	}
}

func TestTheOutlookFollowsTheProjectsBranches(t *testing.T) {
	s, unpushed := team(t, 1)[0], ""
	s.opts.UnpushedBranch = func(string) string { return unpushed }
	write(t, s, "a", "---\nfrom_branch: work\n---\nDrain the queue.\n")
	for _, unpushed = range []string{"", "work", ""} {
		if kept := keptBackIn(t, s); (len(kept) > 0) != (unpushed != "") {
			t.Errorf("with the unpushed branch %q, kept back: %v", unpushed, kept)
		}
	}
}

func TestAPurgeReachesTheOutlookOfAnotherStore(t *testing.T) {
	project, personal := team(t, 1)[0], team(t, 1)[0]
	project.opts.Personal, personal.opts.Personal = personal.dir, personal.dir
	personal.opts.Projects = func() []string { return []string{project.dir} }
	write(t, project, "copy", "Note this. "+plans)
	keptBackIn(t, project)
	write(t, personal, "northern-plans", plans)
	namesIt := func() bool {
		_, data := project.local.ReadCache(local.Outlook)
		return bytes.Contains(data, []byte("northern-plans"))
	}
	if kept := keptBackIn(t, project); len(kept) != 1 || !namesIt() {
		t.Fatalf("kept back: %v", kept)
	}
	check(t, personal.Purge(t.Context(), LessonPath("northern-plans"), nil))
	if namesIt() {
		t.Error("the outlook still names the purged lesson")
	}
}
