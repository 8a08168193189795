package learn

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/git"
)

func TestWhatHistoryProposes(t *testing.T) {
	messages := []string{ // the newest first
		"Revert \"Revert \"Batch the writes\"\"\n\nThis reverts commit 1.",
		"Revert \"Batch the writes\"\n\nThis reverts commit 2.\n\nIt lost orders.",
		"Batch the writes",
		"Revert \"fix: retry forever\" (#12)\n\nThis reverts commit 4. It hid outages.\n\nSigned-off-by: Dev <dev@example.com>",
		"fix: retry forever\n\nUploads failed because the proxy drops idle connections.",
		"fix(tax): round once\n\n## Root cause\n\nEach line was rounded alone.\n\n## Tests\n\nAdded, because there were none.",
		"Fix the button",
		"Reland \"Pool the workers\" (#31)",
		"Revert \"Pool the workers\"\n\nThis reverts commit 9.\n\nIt starved the mailer of connections.",
		"Fixed mypy complaint\n\nIt failed because the stub is old.",
		"fix(types): narrow the cart\n\nIt failed because the union is wide.",
		"fix: typo\n\nIt was there because I was in a hurry.",
		"feat: add export\n\nBecause people asked.",
		"Исправлен импорт\n\nПадал из-за пустой строки.",
	}
	var commits []git.Commit
	for i, message := range messages {
		commits = append(commits, git.Commit{Hash: fmt.Sprint(i), Message: message})
	}
	reverts, fixes := sortOut(commits)
	var got []string
	for _, c := range reverts {
		candidate := revertCandidate(c)
		got = append(got, candidate.Proposal.Description+" / "+candidate.Evidence[0].Quote)
	}
	for _, c := range fixes {
		if candidate, ok := fixCandidate(c); ok {
			got = append(got, candidate.Proposal.Description+" / "+candidate.Evidence[0].Quote)
		}
	}
	want := []string{
		"Tried and reverted: retry forever / It hid outages.",
		"Round once / Cause: Each line was rounded alone.",
		"Исправлен импорт / Падал из-за пустой строки.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func FuzzCommitMessage(f *testing.F) {
	f.Add("Revert \"fix: a\"\n\nThis reverts commit abc.\n## Cause\n\nbecause\n```\nKey-Name: x")
	f.Add("fix: (#1)\n\nbecause")
	f.Fuzz(func(t *testing.T, message string) {
		if c, ok := Unrecorded(git.Commit{Hash: "abc", Message: message}); ok && (len(c.Evidence) != 1 || strings.Contains(c.Proposal.Description, "\n")) {
			t.Errorf("%q gives %+v", message, c)
		}
	})
}
