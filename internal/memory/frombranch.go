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

const fromBranchKey = "from_branch"

// stampingPatience keeps a huge checkout from holding up the agent's write.
const stampingPatience = 3 * time.Second

// withWork notes in a lesson that is being added the work that it comes from.
func (m *Memory) withWork(id string, data []byte) []byte {
	l, err := lesson.Parse(id, data)
	if err != nil {
		return data
	}
	if changes := m.noteWork(l); len(changes) > 0 {
		if noted, err := lesson.Update(data, changes...); err == nil {
			return noted
		}
	}
	return data
}

// stampWork is withWork for a file written whole. A file that a person puts in
// the folder may come from anywhere, so it is left alone unless its scope asks.
func (m *Memory) stampWork(l *lesson.Lesson, old []byte) []lesson.Change {
	if l.FromBranch != "" {
		return nil
	}
	before, err := lesson.Parse(l.ID, old)
	isNew := len(old) == 0 || err != nil
	switch {
	case !isNew && before.FromBranch != "" && m.byAgent:
		return []lesson.Change{lesson.Set(fromBranchKey, before.FromBranch)} // it has written the file anew
	case l.Scope == ScopeBranch && (isNew || before.Scope != ScopeBranch), isNew && m.byAgent && !m.isCopy(l):
		return m.noteWork(l)
	}
	return nil
}

// isCopy is true of a lesson that has only been renamed.
func (m *Memory) isCopy(l *lesson.Lesson) bool {
	ix, err := m.own.open(context.Background())
	return err == nil && len(ix.WithFingerprint(l.Fingerprint())) > 0
}

func (m *Memory) noteWork(l *lesson.Lesson) []lesson.Change {
	// What is true of the user is true on every branch.
	if !m.HasCodeOf(l.Project) || l.Type == "user" && l.Scope != ScopeBranch {
		return nil
	}
	if m.currentWork == nil {
		ctx, cancel := context.WithTimeout(context.Background(), stampingPatience)
		defer cancel()
		work, err := landing.Current(ctx, m.Project)
		if err != nil {
			m.Warn(fmt.Errorf("%s does not say which branch it came from: %w", l.ID, err))
			work = landing.Work{}
		}
		m.currentWork = &work
	}
	work := *m.currentWork
	if work.Branch == "" || work.Empty() && l.Scope != ScopeBranch {
		return nil
	}
	changes := []lesson.Change{lesson.Set(fromBranchKey, work.String())}
	if l.Project == "" && m.Pooled() {
		changes = append(changes, lesson.Set("project", m.ProjectNames()[0])) // no other project would ever have the work
	}
	return changes
}

// cutFromWork frees a lesson that is confirmed where its work is lacking: it
// holds there all the same.
func (m *Memory) cutFromWork(ctx context.Context, l *lesson.Lesson) []lesson.Change {
	item, err := m.Find(ctx, l.ID, View{})
	if err != nil || item.Unlanded == "" {
		return nil
	}
	m.Warn(fmt.Errorf("%s is no longer tied to the branch %s, whose work this checkout lacks", l.ID, item.Unlanded))
	return []lesson.Change{lesson.Delete(fromBranchKey)}
}

// UpdateWorks brings the from_branch keys up to date for other clones: see
// [landing.Verdict.Update]. It also takes out the names that must not be published.
func (w *Memory) UpdateWorks(ctx context.Context) error {
	verdicts, judgeErr := w.JudgeWorks(ctx)
	if w.Project == nil || w.own.index == nil {
		return judgeErr
	}
	updates, err := w.workUpdates(ctx, verdicts)
	if err != nil || len(updates) == 0 {
		return errors.Join(judgeErr, err)
	}
	err = w.Update(ctx, "Note the branch of", func(tx *store.Tx) error {
		tx.SetAction(store.ActionTidy)
		for id, u := range updates {
			err := change(tx, id, func(l *lesson.Lesson) []lesson.Change {
				if l.FromBranch != u.from {
					return nil
				}
				return []lesson.Change{lesson.Set(fromBranchKey, u.to)}
			})
			// A file that is held or gone has its turn another time.
			if held := new(*store.Refusal); err != nil && !errors.As(err, held) && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
	if err == nil {
		_, err = w.JudgeWorks(ctx)
	}
	return err
}

type workUpdate struct{ from, to string }

// workUpdates returns the changes to from_branch, by lesson.
func (w *Memory) workUpdates(ctx context.Context, verdicts map[string]landing.Verdict) (map[string]workUpdate, error) {
	entries, updates := w.own.index.FromBranches(), map[string]workUpdate{}
	if len(entries) == 0 {
		return nil, nil
	}
	unpushed, err := w.Store.Unpushed(ctx, false)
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
			published, _ := w.Store.Blob(c.Old) // a new lesson has none
			if branch := landing.BranchOf(work); w.isUnpublished(ctx, branch, published) {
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
func (m *Memory) isUnpublished(ctx context.Context, branch string, published []byte) bool {
	return branch != "" && !landing.IsAlias(branch) && branch != branchIn(published) &&
		!m.Project.IsPushedBranch(ctx, branch)
}

func branchIn(file []byte) string {
	if l, err := lesson.Parse("lesson", file); err == nil {
		return landing.BranchOf(l.FromBranch)
	}
	return ""
}

// unpushedBranchIn is the store's [store.Options.UnpushedBranch]. The name may have been
// typed, or written by a release that had no aliases.
func (m *Memory) unpushedBranchIn(file []byte) string {
	if branch := branchIn(file); m.Project != nil && m.isUnpublished(context.Background(), branch, nil) {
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
