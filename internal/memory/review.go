package memory

import (
	"cmp"
	"context"

	"gitmem/internal/git"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// ReviewRequired reports whether the team has set sync.review. The remote's trunk counts
// as well as this checkout, which may be of a branch that is older than that line.
func (m *Memory) ReviewRequired(ctx context.Context) bool {
	if m.Project == nil {
		return false
	}
	if m.Rules().Settings.Sync.Review {
		return true
	}
	trunk := m.Project.FetchedTrunk(m.remoteName())
	if trunk == "" {
		return false
	}
	data, found, _ := m.Project.FileOf(git.Offline(ctx), trunk, RulesFile) // a partial clone may lack it
	return found && rules.Compile(rules.File{Name: RulesFile, Data: data}).Settings.Sync.Review
}

// A SideBranch is where a sync for review has pushed to.
type SideBranch struct {
	Branch string `json:"branch"`
	Base   string `json:"base"`
	URL    string `json:"url,omitempty"` // of the page that opens the pull request
}

// SideBranchOf describes the side branch of a sync, or returns nil if it pushed to none.
func SideBranchOf(result store.SyncResult) *SideBranch {
	return sideBranchOf(result.Remote, result.Review)
}

func sideBranchOf(remote store.Remote, branch string) *SideBranch {
	if branch == "" {
		return nil
	}
	return &SideBranch{branch, remote.Branch, remote.PullRequestURL(branch)}
}

// line tells the user of a push for review that they did not watch.
func (b *SideBranch) line(say templates.Messages) string {
	return say.Text("team.sent_for_review", "branch", b.Branch, "where", cmp.Or(b.URL, b.Branch+" -> "+b.Base))
}
