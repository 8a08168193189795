package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory/landing"
	"gitmem/store"
)

// fromBranchKey holds the work that a lesson came from; see package landing.
const fromBranchKey = "from_branch"

// gitTimeout keeps a huge checkout from holding up the agent's write.
const gitTimeout = 3 * time.Second

// branchKeys notes in a new lesson the work of the branch that is checked out.
func (m *Memory) branchKeys(l *lesson.Lesson) []lesson.Change {
	// What is true of the user is true on every branch.
	if !m.HasCodeOf(l.Project) || strings.EqualFold(l.Type, "user") && l.Scope != scopeBranch {
		return nil
	}
	if m.currentWork == nil {
		ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
		defer cancel()
		work, err := landing.Current(ctx, m.Project)
		if err != nil {
			m.Warn(fmt.Errorf("%s does not say which branch it came from: %w", l.ID, err))
			work = landing.Work{}
		}
		m.currentWork = &work
	}
	work := *m.currentWork
	if work.Branch == "" || work.Empty() && l.Scope != scopeBranch {
		return nil
	}
	return append([]lesson.Change{lesson.Set(fromBranchKey, work.String())}, m.projectKeys(l)...)
}

// typedBranchKeys is branchKeys for a file written whole, whose earlier version may be nil. A file
// that a person puts in the folder may come from anywhere, so it is left alone unless its scope asks.
func (m *Memory) typedBranchKeys(l, before *lesson.Lesson) []lesson.Change {
	byAgent := m.agentWrite != nil
	switch {
	case l.FromBranch != "":
	case before != nil && before.FromBranch != "" && byAgent:
		return []lesson.Change{lesson.Set(fromBranchKey, before.FromBranch)} // the agent's new text left the key out
	case l.Scope == scopeBranch && (before == nil || before.Scope != scopeBranch),
		before == nil && byAgent && !m.isCopy(l):
		return m.branchKeys(l)
	}
	return nil
}

// isCopy is true of a lesson that has only been renamed.
func (m *Memory) isCopy(l *lesson.Lesson) bool {
	ix, err := m.own.open(context.Background())
	return err == nil && len(ix.WithFingerprint(l.Fingerprint())) > 0
}

// UpdateWorks brings the from_branch keys up to date for other clones: see
// [landing.Verdict.Update]. It also takes out the names that must not be published.
func (m *Memory) UpdateWorks(ctx context.Context) error {
	verdicts, judgeErr := m.JudgeWorks(ctx)
	if m.Project == nil || m.own.index == nil {
		return judgeErr
	}
	updates, err := m.workUpdates(ctx, verdicts)
	if err != nil || len(updates) == 0 {
		return errors.Join(judgeErr, err)
	}
	_, err = m.Update(ctx, "Note the branch of", func(tx *Tx) error {
		tx.SetAction(store.ActionTidy)
		for id, u := range updates {
			err := tx.SetKeys(id, func(l *lesson.Lesson) []lesson.Change {
				if l.FromBranch != u.from {
					return nil
				}
				return []lesson.Change{lesson.Set(fromBranchKey, u.to)}
			})
			// A file that is held or gone is left for the next sync.
			if err != nil && !isHeld(err) && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
	if err == nil {
		_, err = m.JudgeWorks(ctx)
	}
	return err
}

type workUpdate struct{ from, to string }

// workUpdates returns the changes to from_branch, by lesson.
func (m *Memory) workUpdates(ctx context.Context, verdicts map[string]landing.Verdict) (map[string]workUpdate, error) {
	entries, updates := m.own.index.FromBranches(), map[string]workUpdate{}
	if len(entries) == 0 {
		return nil, nil
	}
	unpushed, err := m.Store.Unpushed(ctx, false)
	if err != nil {
		return nil, err
	}
	outgoing := map[string]store.Change{}
	for _, c := range unpushed {
		outgoing[c.Path] = c
	}
	for _, e := range entries {
		work := cmp.Or(verdicts[e.FromBranch].Update, e.FromBranch)
		if c, goes := outgoing[store.LessonPath(e.ID)]; goes {
			published, _ := m.Store.Blob(c.Old) // a new lesson has none
			if branch := landing.BranchOf(work); m.isUnpublished(branch, published) {
				work = strings.Replace(work, branch, landing.Alias(branch), 1)
			}
		}
		if work != e.FromBranch {
			updates[e.ID] = workUpdate{e.FromBranch, work}
		}
	}
	return updates, nil
}

// isUnpublished reports whether a from_branch's branch is a name that neither the
// project's remote has, nor the published version of the lesson.
func (m *Memory) isUnpublished(branch string, published []byte) bool {
	return branch != "" && !landing.IsAlias(branch) && branch != branchIn(published) &&
		!m.Project.IsPushedBranch(branch)
}

func branchIn(file []byte) string { return landing.BranchOf(parseOrEmpty(file).FromBranch) }

// unpushedBranchIn is the store's [store.Options.UnpushedBranch]. The name may have been
// typed, or written by a release that had no aliases.
func (m *Memory) unpushedBranchIn(fromBranch string) string {
	if branch := landing.BranchOf(fromBranch); m.Project != nil && m.isUnpublished(branch, nil) {
		return branch
	}
	return ""
}

// withoutWork returns a lesson's file without its from_branch, which gitmem changes by itself.
func withoutWork(file []byte) []byte {
	if rest, err := lesson.Update(file, lesson.Delete(fromBranchKey)); err == nil {
		return rest
	}
	return file
}
