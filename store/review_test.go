package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A commit that has most of a lesson's text is no proof that the last edit of it has been merged.
func TestAnEditUnderReviewOutlivesTheMergeOfAnEarlierVersion(t *testing.T) {
	t.Parallel()
	const first = "Sign every release tag with the key that the build machine keeps for it.\n\n" +
		"The mirror drops a tag that has no signature, and tells nobody about that.\n\n" +
		"It has cost us two evenings so far, both times just before a holiday began.\n\n" +
		"Look at the list of tags on the mirror before you announce a new version.\n"
	const addition = "\nA tag that was pushed by mistake can be withdrawn only by an administrator.\n"
	s := team(t, 1)[0]
	syncAll(t, s)
	write(t, s, "other", "Something else.\n")
	syncAll(t, s)
	host, review := sendForReview(t, s, first, first+addition)
	runGit(t, host, "", "merge", "-q", "--squash", "origin/"+review+"~")
	runGit(t, host, "", "commit", "-qm", "Lessons of the week")
	reworded := strings.Replace(first, "Sign", "Annotate and sign", 1)
	check(t, os.WriteFile(filepath.Join(host, LessonPath("tags")), []byte(reworded), 0o644))
	runGit(t, host, "", "commit", "-qa", "--amend", "--no-edit")
	runGit(t, host, "", "push", "-q")

	syncAll(t, s)
	expect(t, s, "tags", reworded+addition)
}

func TestEditUnderReviewOutlastsTheArrivalOfALaterOne(t *testing.T) {
	t.Parallel()
	const (
		published = "Sign every release tag with the team's key.\n\nThe pipeline refuses a tag that has no signature.\n"
		earlier   = "Ask the release manager before you move or delete any tag that is public.\n\n"
		later     = "\nPush the tag only after the changelog has been merged into the main branch.\n"
	)
	s := team(t, 1)[0]
	write(t, s, "tags", published)
	syncAll(t, s)
	host, _ := sendForReview(t, s, earlier+published, earlier+published+later)
	check(t, os.WriteFile(filepath.Join(host, LessonPath("tags")), []byte(published+later), 0o644))
	runGit(t, host, "", "commit", "-qam", "Say when to push a tag")
	runGit(t, host, "", "push", "-q")

	syncAll(t, s)
	expect(t, s, "tags", earlier+published+later)
}

// sendForReview sends each version of the lesson "tags". It returns a clone of the remote, and the side branch.
func sendForReview(t *testing.T, s *Store, versions ...string) (host, review string) {
	t.Helper()
	var result SyncResult
	for _, text := range versions {
		var err error
		write(t, s, "tags", text)
		result, err = s.Sync(t.Context(), SyncOptions{ForReview: true, Yes: true})
		check(t, err)
	}
	host = tempDir(t)
	runGit(t, host, "", "clone", "-q", "-b", result.Remote.Branch, result.Remote.URL, ".")
	return host, result.Review
}
