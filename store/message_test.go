package store

import (
	"testing"

	"gitmem/internal/git"
)

func TestActionComesFromTheTrailer(t *testing.T) {
	t.Parallel()
	const firstRelease = "\n\nGitmem-Session: none\nGitmem-Client: cli\nGitmem-Change: 1\n"
	for message, want := range map[string]Action{
		"Import 3 lessons" + firstRelease:                        ActionImport,
		"Unshare pay" + firstRelease:                             ActionUnshare,
		"Auto-archive old text of deploy" + firstRelease:         ActionArchive,
		"Add deploy" + firstRelease:                              ActionWrite,
		"Unshare pay" + firstRelease + "Gitmem-Action: write\n":  ActionWrite,
		"Take notes" + firstRelease + "Gitmem-Action: import\n":  ActionImport,
		"Import my notes\n\nA person typed this in plain git.\n": "",
	} {
		if got := commitOf(git.Commit{Message: message}, false).Action; got != want {
			t.Errorf("%q has the action %q, want %q", message, got, want)
		}
	}
}

func TestActionSurvivesARewrite(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	check(t, s.Update(t.Context(), "Take in", func(tx *Tx) error {
		tx.SetAction(ActionImport)
		check(t, tx.Write(LessonPath("stays"), []byte("One.\n")))
		return tx.Write(LessonPath("leaves"), []byte("Two.\n"))
	}))
	check(t, s.Purge(t.Context(), LessonPath("leaves"), nil))
	commits, err := s.Log(t.Context(), LogFilter{})
	check(t, err)
	if len(commits) != 1 || commits[0].Action != ActionImport || commits[0].Subject != "Import stays" {
		t.Errorf("the log is %+v", commits)
	}
}
