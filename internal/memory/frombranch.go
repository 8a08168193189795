package memory

import (
	"context"
	"fmt"
	"slices"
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
	m.expectWorks()
	changes := []lesson.Change{lesson.Set(fromBranchKey, work.String())}
	if l.Project == "" && m.Pooled() {
		changes = append(changes, lesson.Set("project", m.ProjectNames()[0])) // no other project would ever have the work
	}
	return changes
}

// cutFromWork frees a lesson that is confirmed where its work is lacking: it
// holds there all the same.
func (m *Memory) cutFromWork(ctx context.Context, l *lesson.Lesson) []lesson.Change {
	if item, err := m.Find(ctx, l.ID, View{}); err != nil || item.Unlanded == "" {
		return nil
	}
	m.Warn(fmt.Errorf("%s is no longer tied to the branch %s, whose work this checkout lacks", l.ID, landing.BranchOf(l.FromBranch)))
	return []lesson.Change{lesson.Delete(fromBranchKey)}
}

// RecordLandings rewrites the from_branch of lessons whose branch changed beyond
// recognition before it landed. Only a clone that had the branch can tell, and
// every other would mark them unlanded for ever.
func (w *Writer) RecordLandings(ctx context.Context) error {
	verdicts, err := w.JudgeWorks(ctx)
	if err != nil || len(verdicts) == 0 {
		return err
	}
	items, err := w.List(ctx, Filter{})
	items = slices.DeleteFunc(items, func(it Item) bool { return !w.Owns(it) || verdicts[it.entry.FromBranch].Landed == "" })
	if err != nil || len(items) == 0 {
		return err
	}
	err = w.Update(ctx, "Note the landed work of", func(tx *store.Tx) error {
		tx.SetAction(store.ActionArchive) // it teaches nothing, so no session need read the lesson again
		for _, item := range items {
			err := change(tx, item.ID, func(l *lesson.Lesson) []lesson.Change {
				if landed := verdicts[l.FromBranch].Landed; landed != "" {
					return []lesson.Change{lesson.Set(fromBranchKey, landed)}
				}
				return nil
			})
			if err != nil {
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
