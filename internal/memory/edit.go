package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// An Overlap is an edit that could not be merged with one made since its base.
type Overlap struct {
	ID    string
	Rev   string // the current version, to use as the next base
	Diff  string // what the other edit changed
	Saved string // the file that holds the refused text
}

func (o *Overlap) Error() string {
	return fmt.Sprintf("%s has changed in the same place since your base; your text is kept in %s\n%s"+
		"merge the two and edit again with base %s", o.ID, o.Saved, o.Diff, o.Rev)
}

// Is makes an Overlap an [ErrConflict].
func (o *Overlap) Is(target error) bool { return target == ErrConflict }

// A Source is a lesson's file as an editor should start from it.
type Source struct {
	ID   string
	Data []byte
	Base string // the committed version
	// Held is the hash of Data if that is not committed, as when it has a secret.
	Held string
}

// Source returns a lesson's file as it is in the folder, even one that cannot be read as a lesson.
func (m *Memory) Source(ctx context.Context, ref string) (Source, error) {
	id, err := m.ownID(ctx, ref)
	if err != nil {
		return Source{}, err
	}
	current, err := m.written(id)
	if err != nil {
		return Source{}, err
	}
	s := Source{ID: id, Base: current.Rev}
	s.Data, err = m.Store.ReadFile(store.LessonPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		s.Data, err = m.Store.Blob(current.Rev)
	} else if hash := m.Store.Hash(s.Data); hash != s.Base {
		s.Held = hash
	}
	return s, err
}

// Edit replaces a lesson's whole file. If base names the version that data was
// made from, changes since then are merged in, or the error is an *Overlap.
func (w *Memory) Edit(ctx context.Context, ref, base string, data []byte) (Written, error) {
	return w.EditSource(ctx, Source{ID: ref, Base: base}, data)
}

// EditSource is [Memory.Edit] for a text that was made from a [Memory.Source].
func (w *Memory) EditSource(ctx context.Context, from Source, data []byte) (Written, error) {
	ref, base := from.ID, from.Base
	var unseen []byte // held text that the edit replaces, though it was not made from it
	var id string
	var merged bool
	err := w.Update(ctx, "Edit", func(tx *store.Tx) (err error) {
		id, err = w.ownID(ctx, ref)
		if errors.Is(err, ErrNotFound) && base != "" {
			if _, baseErr := w.Store.ResolveBlob(ctx, base); baseErr == nil {
				return fmt.Errorf("%w: %s is gone; your text is kept in %s", ErrConflict, ref, w.KeepRefused(ref, data))
			}
		}
		if err != nil {
			return err
		}
		path := store.LessonPath(id)
		if now, err := w.Source(ctx, id); err == nil && now.Held != "" && now.Held != from.Held {
			unseen = now.Data
		}
		if err := tx.Discard(path); err != nil {
			return err
		}
		current, err := tx.Read(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if base != "" && current != nil && !strings.HasPrefix(w.Store.Hash(current), base) {
			data, err = w.rebase(ctx, id, base, data, current)
			if err != nil {
				return err
			}
			if err := w.checkBaseIsShared(ctx, tx, id, base); err != nil {
				return fmt.Errorf("%w; your text is kept in %s", err, w.KeepRefused(id, data))
			}
			merged = true
		}
		if err := tx.Write(path, w.amend(path, current, data)); err != nil || len(unseen) == 0 {
			return err
		}
		w.Warn(fmt.Errorf("the file of %s had changes that could not be committed; they are kept in %s",
			id, w.KeepRefused(id, unseen)))
		return nil
	})
	if err != nil {
		return Written{}, err
	}
	written, err := w.linted(ctx, id)
	written.Merged = merged
	return written, err
}

// checkBaseIsShared keeps an edit of a private lesson from landing in a shared
// one that has taken its name since.
func (w *Memory) checkBaseIsShared(ctx context.Context, tx *store.Tx, id, base string) error {
	if private, err := tx.IsPrivate(store.LessonPath(id)); err != nil || private {
		return err
	}
	if commit, err := w.Store.Commit(ctx, base); err == nil && commit.Private {
		return fmt.Errorf("%w: your base is a private version, but %s is shared now", ErrConflict, id)
	}
	return nil
}

func (w *Memory) rebase(ctx context.Context, id, base string, ours, current []byte) ([]byte, error) {
	if _, err := lesson.Parse(id, ours); err != nil {
		return nil, err
	}
	hash, err := w.Store.ResolveBlob(ctx, base)
	if err != nil {
		return nil, err
	}
	original, err := w.Store.Blob(hash)
	if err != nil {
		return nil, err
	}
	if merged, ok := lesson.Merge(original, ours, current); ok {
		return merged, nil
	}
	return nil, &Overlap{ID: id, Rev: w.Store.Hash(current), Diff: Difference("base", "current", original, current), Saved: w.KeepRefused(id, ours)}
}

// KeepRefused saves text that could not be committed, outside git, and returns where.
func (w *Memory) KeepRefused(id string, data []byte) string {
	file := local.Refused.At(local.Digest(id), local.Digest(string(data))+".md")
	if err := w.local.Write(file, data); err != nil {
		return fmt.Sprintf("no file (%v)", err)
	}
	return w.local.Path(file)
}

// Difference returns a unified diff of two versions of a file.
func Difference(oldName, newName string, old, current []byte) string {
	return textutil.Diff(oldName, newName, textutil.Readable(old), textutil.Readable(current))
}

// Change commits new values for some keys of one lesson, and keeps every other
// byte. keys sees the lesson as it is under the lock.
func (w *Memory) Change(ctx context.Context, ref, verb string, keys func(*lesson.Lesson) []lesson.Change) (Written, error) {
	var id string
	err := w.Update(ctx, verb, func(tx *store.Tx) (err error) {
		id, err = w.ownID(ctx, ref)
		if err != nil {
			return err
		}
		return change(tx, id, keys)
	})
	if err != nil {
		return Written{}, err
	}
	return w.written(id)
}

func change(tx *store.Tx, id string, keys func(*lesson.Lesson) []lesson.Change) error {
	path := store.LessonPath(id)
	data, err := tx.Read(path)
	if err != nil {
		return err
	}
	l, err := lesson.Parse(id, data)
	if err != nil {
		return err
	}
	data, err = lesson.Update(data, keys(l)...)
	if err != nil {
		return err
	}
	return tx.Write(path, data)
}

// Retire closes a lesson that has stopped being true: today, if invalidAt is zero.
func (w *Memory) Retire(ctx context.Context, ref string, invalidAt time.Time) (Written, error) {
	if err := w.checkEnd(ctx, ref, invalidAt); err != nil {
		return Written{}, err
	}
	return w.Change(ctx, ref, "Retire", func(l *lesson.Lesson) []lesson.Change {
		status := lesson.Retired
		// A file that says "superseded" still holds where its successor's work is lacking.
		item, err := w.Find(ctx, l.ID, View{})
		if err == nil && l.Status == lesson.Superseded && !lesson.Closed(item.Status) {
			l.InvalidAt = time.Time(item.InvalidAt)
		} else if lesson.Closed(l.Status) {
			status = l.Status
		}
		if invalidAt.IsZero() {
			return closing(l, status, Today())
		}
		l.InvalidAt = time.Time{} // a date that the user gives corrects an earlier one
		return closing(l, status, invalidAt)
	})
}

// closing ends a lesson's valid time at the given date, unless it ended before.
func closing(l *lesson.Lesson, status string, at time.Time) []lesson.Change {
	changes := []lesson.Change{lesson.Set("status", status)}
	if l.InvalidAt.IsZero() || at.Before(l.InvalidAt) {
		changes = append(changes, lesson.SetRaw("invalid_at", lesson.FormatDate(at)))
	}
	return changes
}

// Remove deletes lessons in one commit and returns their ids. They stay in history.
func (w *Memory) Remove(ctx context.Context, refs ...string) (ids []string, err error) {
	err = w.Update(ctx, "Remove", func(tx *store.Tx) error {
		for _, ref := range refs {
			id, err := w.ownID(ctx, ref)
			if err != nil {
				return err
			}
			if slices.Contains(ids, id) {
				continue
			}
			ids = append(ids, id)
			if err := tx.Discard(store.LessonPath(id)); err != nil {
				return err
			}
			if err := errors.Join(tx.Remove(store.LessonPath(id)), w.dropConflicts(tx, store.LessonPath(id))); err != nil {
				return err
			}
		}
		return nil
	})
	return ids, err
}

// CommitWrite commits one file of the store that the agent's client has just
// written. sent is the text that the agent asked it to write, if known.
func (w *Memory) CommitWrite(ctx context.Context, path, sent string) error {
	if l, err := lesson.Parse("sent", []byte(sent)); err == nil {
		w.sentName = l.Name
		defer func() { w.sentName = "" }()
	}
	w.byAgent = true
	defer func() { w.byAgent = false }()
	if err := w.Store.CaptureFile(ctx, path); err != nil {
		return err
	}
	w.afterWrite(ctx)
	return nil
}

// amend mends a lesson that was written as a whole file, before it is committed.
func (m *Memory) amend(path string, old, written []byte) []byte {
	id, _ := store.LessonID(path)
	l, err := lesson.Parse(id, written)
	if err != nil {
		return written
	}
	changes := append(m.stampWritten(l, old), m.stampWork(l, old)...)
	changes = append(changes, m.stampOrigin(path, l, old)...)
	// Claude Code blanks a name that has no Latin letters when it stamps a file.
	if name := m.nameBefore(id, old); l.Name == "" && name != "" && strings.Contains(string(written), "originSessionId") {
		changes = append(changes, lesson.Set("name", name))
	}
	if len(changes) == 0 {
		return written
	}
	if amended, err := lesson.Update(written, changes...); err == nil {
		return amended
	}
	return written
}

func (m *Memory) nameBefore(id string, old []byte) string {
	if l, err := lesson.Parse(id, old); err == nil && m.sentName == "" {
		return l.Name
	}
	return m.sentName
}
