package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// Written is the answer to a write, about one lesson.
type Written struct {
	ID      string `json:"id"`
	Rev     string `json:"rev"` // empty if the lesson was removed
	Private bool   `json:"private"`
	// Existing means that the text was stored already, and nothing was added.
	Existing bool `json:"existing,omitempty"`
	// Merged means that the lesson also holds changes made since the base.
	Merged bool `json:"merged,omitempty"`
	// Advice is what [Library.Lint] has to say of a lesson that was given a new text.
	Advice []string `json:"advice,omitempty"`
}

// A Tx is a write in progress: the store's transaction, with the steps that work on lessons.
type Tx struct {
	*store.Tx

	answers []*Written
	newText map[string]bool // by id
}

// Update is the one write. It runs change under the store's lock, makes one commit of what that
// wrote, and brings the derived files up to date. Then it answers for each lesson that change
// has reported, and lints those that have a new text. verb starts the commit's subject.
//
// Look-ups made inside change see the revision that it starts from.
func (m *Memory) Update(ctx context.Context, verb string, change func(*Tx) error) ([]Written, error) {
	tx := &Tx{newText: map[string]bool{}}
	err := m.Store.Update(ctx, verb, func(inStore *store.Tx) error {
		tx.Tx = inStore
		m.writes = append(m.writes, tx.ID())
		return change(tx)
	})
	if err != nil {
		return nil, err
	}
	m.updateDerived(ctx)
	m.warnOfReopened(ctx, tx.Head())
	answers := make([]Written, len(tx.answers))
	for i, w := range tx.answers {
		file, err := m.committed(w.ID)
		if err != nil {
			return nil, err
		}
		w.Rev, w.Private = file.Blob, file.Private
		if tx.newText[w.ID] {
			w.Advice = m.adviceOn(ctx, w)
		}
		answers[i] = *w
	}
	return answers, nil
}

// Change is [Memory.Update] for lessons that exist. It looks each one up, and passes change
// its answer, which has its id. Two references to one lesson count once.
func (m *Memory) Change(
	ctx context.Context, verb string, refs []string, change func(*Tx, *Written) error,
) ([]Written, error) {
	return m.Update(ctx, verb, func(tx *Tx) error {
		done := map[string]bool{}
		for _, ref := range refs {
			id, err := m.ownID(ctx, ref)
			if err == nil && !done[id] {
				done[id] = true
				err = change(tx, tx.Report(id))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// only returns the answer of a write about one lesson.
func only(answers []Written, err error) (Written, error) {
	if err != nil {
		return Written{}, err
	}
	return answers[0], nil
}

// Writes returns the ids of the writes made through m so far; see [UndoQuery].
func (m *Memory) Writes() []string { return m.writes }

// Report adds a lesson to the write's answers.
func (tx *Tx) Report(id string) *Written {
	w := &Written{ID: id}
	tx.answers = append(tx.answers, w)
	return w
}

// put gives a lesson a new text. One that is private, or says so, stays private whatever private is.
func (tx *Tx) put(id string, data []byte, private bool) error {
	tx.newText[id] = true
	return tx.WriteAs(store.LessonPath(id), data, private)
}

// WriteAs is [store.Tx.WritePrivate] if private is set, and else [store.Tx.Write].
func (tx *Tx) WriteAs(path string, data []byte, private bool) error {
	if private {
		return tx.WritePrivate(path, data)
	}
	return tx.Write(path, data)
}

// Lesson returns a lesson and its file, with this write's changes so far.
func (tx *Tx) Lesson(id string) (*lesson.Lesson, []byte, error) {
	data, err := tx.Read(store.LessonPath(id))
	if err != nil {
		return nil, nil, err
	}
	l, err := lesson.Parse(id, data)
	return l, data, err
}

// SetKeys gives some keys of a lesson new values, and keeps every other byte.
func (tx *Tx) SetKeys(id string, keys func(*lesson.Lesson) []lesson.Change) error {
	l, data, err := tx.Lesson(id)
	if err != nil {
		return err
	}
	data, err = lesson.Update(data, keys(l)...)
	if err != nil {
		return err
	}
	return tx.Write(store.LessonPath(id), data)
}

// Rename removes a lesson's file and gives its answer a new id, which must be free.
// The caller then writes the file of that id.
func (tx *Tx) Rename(w *Written, id string) error {
	if id == w.ID {
		return nil
	}
	if !tx.isFree(id) {
		return fmt.Errorf("%w: %s would become %s, which exists; rename the file first", ErrConflict, w.ID, id)
	}
	err := tx.Remove(store.LessonPath(w.ID))
	w.ID = id
	return err
}

// isFree reports whether there is no lesson with this id, not even a held one.
func (tx *Tx) isFree(id string) bool {
	_, err := tx.Read(store.LessonPath(id))
	return errors.Is(err, fs.ErrNotExist)
}

// committed returns the present version of a lesson's file. Its Blob is empty if there is none.
func (lib *Library) committed(id string) (store.File, error) {
	head, err := lib.own.store.Head()
	if err != nil {
		return store.File{}, err
	}
	return lib.own.store.Lookup(head, store.LessonPath(id))
}

func (m *Memory) adviceOn(ctx context.Context, w *Written) (texts []string) {
	var advice []Advice
	data, err := m.Store.Blob(w.Rev)
	if err == nil {
		advice, err = m.Lint(ctx, w.ID, data)
	}
	if err != nil {
		m.Warn(err) // the write itself has succeeded
	}
	for _, a := range advice {
		texts = append(texts, a.Text)
	}
	return texts
}

// updateDerived brings the index, CATALOG.md and MEMORY.md up to date, so that the next hook need not.
func (m *Memory) updateDerived(ctx context.Context) {
	if ix, err := m.own.open(ctx); err != nil {
		m.Warn(fmt.Errorf("update the index: %w", err))
	} else if err := m.updateCatalog(ix); err != nil {
		m.Warn(fmt.Errorf("update CATALOG.md: %w", err))
	} else if err := m.updateCore(ctx, ix); err != nil {
		m.Warn(fmt.Errorf("update MEMORY.md: %w", err))
	}
}

// warnOfReopened names the lessons that hold again because the one that
// superseded them has been deleted since a revision.
func (m *Memory) warnOfReopened(ctx context.Context, since store.Revision) {
	head, err := m.Store.Head()
	if err != nil || head == since || since == (store.Revision{}) {
		return
	}
	changes, _ := m.Store.Diff(since, head) // a purge may have removed that revision
	for _, c := range changes {
		id, isLesson := store.LessonID(c.Path)
		if !isLesson || c.New != "" {
			continue
		}
		data, _ := m.Store.Blob(c.Old)
		removed, err := lesson.Parse(id, data)
		if err != nil {
			continue
		}
		var reopened []string
		for _, ref := range removed.Supersedes {
			if old, err := m.Find(ctx, ref, View{}); err == nil && old.Current() && m.Owns(old) {
				reopened = append(reopened, old.ID)
			}
		}
		if len(reopened) > 0 {
			m.Warn(store.Effectf("without %s, %s counts again; if it is not true, run `gitmem retire %s`",
				id, strings.Join(reopened, " and "), reopened[0]))
		}
	}
}
