package hooks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/templates"
)

// An upkeeper reports what the detached upkeep found, and starts it.
type upkeeper struct {
	event  *client.Event
	memory *memory.Memory
	say    templates.Messages

	given given
}

// maxDoubtsNamed keeps the summary to a line or two.
const maxDoubtsNamed = 5

// sumUpStale says what the check after the last session found.
func (u upkeeper) sumUpStale(context.Context) (a answer, err error) {
	if !u.given.first("stale") {
		return a, nil
	}
	doubts := upkeep.Doubts(u.memory)
	var named []string
	// Changed code misleads most, and an expired archive least.
	for _, reason := range []struct{ kind, message string }{
		{upkeep.KindReverted, "stale.reverted"}, {upkeep.KindAnchor, "stale.anchor"}, {upkeep.KindOverdue, "stale.overdue"}, {upkeep.KindPath, "stale.path"},
		{upkeep.KindLink, "stale.link"}, {upkeep.KindRetention, "stale.retention"},
	} {
		for i := range doubts {
			if len(named) < maxDoubtsNamed && slices.Contains(doubts[i].Kinds, reason.kind) {
				named = append(named, doubts[i].ID+" ("+u.say.Text(reason.message)+")")
				doubts[i].Kinds = nil
			}
		}
	}
	if len(doubts) > len(named) {
		named = append(named, "…")
	}
	if len(doubts) > 0 {
		a.notify(u.say.Text("start.stale", "count", len(doubts), "lessons", strings.Join(named, ", ")))
	}
	return a, nil
}

// catchUp starts the upkeep if none has run for a day: a client that is killed,
// or has no such event, never reports a session's end.
func (u upkeeper) catchUp(context.Context) (a answer, err error) {
	checked := upkeep.LastChecked(u.memory)
	if last := cmp.Or(checked, u.memory.Created()); !last.IsZero() && time.Since(last) > 24*time.Hour {
		a.add(job(local.RefreshJob, local.UpkeepJob, local.AnalyzeJob, local.MaintainJob))
	}
	return a, err
}

func (u upkeeper) mentionDream(ctx context.Context) (a answer, err error) {
	plan, tell, err := upkeep.Mention(ctx, u.memory)
	if tell {
		a.notify(u.say.Text("start.dream", "changes", plan.Changes, "questions", plan.Questions))
	}
	return a, err
}

// afterSession leaves all slow work to another process: clients allow the hook a second or so.
func (u upkeeper) afterSession(context.Context) (answer, error) {
	return job(local.SyncJob, local.RefreshJob, local.UpkeepJob, local.AnalyzeJob, local.MaintainJob), nil
}
