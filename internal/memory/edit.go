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
	file, err := m.committed(id)
	if err != nil {
		return Source{}, err
	}
	s := Source{ID: id, Base: file.Blob}
	s.Data, err = m.Store.ReadFile(store.LessonPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		s.Data, err = m.Store.Blob(file.Blob)
	} else if hash := m.Store.Hash(s.Data); hash != s.Base {
		s.Held = hash
	}
	return s, err
}

// Edit replaces a lesson's whole file. Of from, only the ID is required, and may be any reference.
// With a Base, the changes made since that version are merged in. If they overlap with the edit,
// the error is an [ErrConflict] that says where the text is kept.
func (m *Memory) Edit(ctx context.Context, from Source, data []byte) (Written, error) {
	w, err := only(m.Change(ctx, "Edit", []string{from.ID}, func(tx *Tx, w *Written) error {
		return m.replace(ctx, tx, w, from, data)
	}))
	if errors.Is(err, ErrNotFound) && from.Base != "" {
		if _, baseErr := m.Store.ResolveBlob(ctx, from.Base); baseErr == nil {
			kept := m.KeepRefused(from.ID, data)
			return w, fmt.Errorf("%w: %s is gone; your text is kept in %s", ErrConflict, from.ID, kept)
		}
	}
	return w, err
}

func (m *Memory) replace(ctx context.Context, tx *Tx, w *Written, from Source, data []byte) error {
	path := store.LessonPath(w.ID)
	var unseen []byte // held text that the edit replaces, though it was not made from it
	if now, err := m.Source(ctx, w.ID); err == nil && now.Held != "" && now.Held != from.Held {
		unseen = now.Data
	}
	if err := tx.Discard(path); err != nil {
		return err
	}
	current, err := tx.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	w.Merged = current != nil && !strings.HasPrefix(m.Store.Hash(current), from.Base)
	if w.Merged {
		data, err = m.merge(ctx, w.ID, from.Base, data, current)
		if err != nil {
			return err
		}
		if err := m.checkBaseIsShared(ctx, tx, w.ID, from.Base); err != nil {
			return fmt.Errorf("%w; your text is kept in %s", err, m.KeepRefused(w.ID, data))
		}
	}
	err = tx.put(w.ID, m.amend(path, current, data), false)
	if err == nil && len(unseen) > 0 {
		m.Warn(store.Effectf("the file of %s had changes that could not be committed; they are kept in %s",
			w.ID, m.KeepRefused(w.ID, unseen)))
	}
	return err
}

// merge returns a text that was made from the version base, with the changes that led to current.
func (m *Memory) merge(ctx context.Context, id, base string, ours, current []byte) ([]byte, error) {
	if _, err := lesson.Parse(id, ours); err != nil {
		return nil, err
	}
	_, original, err := m.version(ctx, base)
	if err != nil {
		return nil, err
	}
	if merged, ok := lesson.Merge(original, ours, current); ok {
		return merged, nil
	}
	return nil, editConflict(fmt.Sprintf(
		"%s has changed in the same place since your base; your text is kept in %s\n%s"+
			"merge the two and edit again with base %s",
		id, m.KeepRefused(id, ours), Difference("base", "current", original, current), m.Store.Hash(current)))
}

// An editConflict is the [ErrConflict] of an edit that could not be merged with one made since its base.
type editConflict string

func (c editConflict) Error() string { return string(c) }
func (c editConflict) Unwrap() error { return ErrConflict }

// version returns the full hash and the content of a version of a file.
func (m *Memory) version(ctx context.Context, rev string) (hash string, data []byte, err error) {
	hash, err = m.Store.ResolveBlob(ctx, rev)
	if err == nil {
		data, err = m.Store.Blob(hash)
	}
	return hash, data, err
}

// checkBaseIsShared keeps an edit of a private lesson from landing in a shared
// one that has taken its name since.
func (m *Memory) checkBaseIsShared(ctx context.Context, tx *Tx, id, base string) error {
	if private, err := tx.IsPrivate(store.LessonPath(id)); err != nil || private {
		return err
	}
	if commit, err := m.Store.Commit(ctx, base); err == nil && commit.Private {
		return fmt.Errorf("%w: your base is a private version, but %s is shared now", ErrConflict, id)
	}
	return nil
}

// KeepRefused saves text that could not be committed, outside git, and returns where.
func (m *Memory) KeepRefused(id string, data []byte) string {
	file := local.Refused.At(local.Digest(id), local.Digest(string(data))+".md")
	if err := m.local.Write(file, data); err != nil {
		return fmt.Sprintf("no file (%v)", err)
	}
	return m.local.Path(file)
}

// Revise is [Memory.Edit] for an agent that no hook watches. revise makes the new file from the
// version base. New paths and commands are checked as in [Memory.Add], and a rewrite of a
// teammate's lesson is refused once.
func (m *Memory) Revise(ctx context.Context, ref, base string, revise func([]byte) ([]byte, error)) (Written, error) {
	base, old, err := m.version(ctx, base)
	if err != nil {
		return Written{}, err
	}
	data, err := revise(old)
	if err == nil {
		data, err = m.checkRevised(ctx, ref, old, data)
	}
	if err == nil {
		err = m.pauseRewrite(ctx, ref, old, data)
	}
	if err != nil {
		return Written{}, err
	}
	return m.Edit(ctx, Source{ID: ref, Base: base}, data)
}

// checkRevised checks a file's paths and commands if they have changed, and makes the paths relative.
func (m *Memory) checkRevised(ctx context.Context, id string, old, data []byte) ([]byte, error) {
	l, err := lesson.Parse(id, data)
	if err != nil {
		return nil, err
	}
	before := parseOrEmpty(old)
	if !slices.Equal(l.Commands, before.Commands) {
		err = checkCommands(l.Commands)
	}
	if err != nil || slices.Equal(l.Paths, before.Paths) {
		return data, err
	}
	paths := m.patternsFrom(ctx, "", l.Paths)
	if err := checkPaths(paths); err != nil || slices.Equal(paths, l.Paths) {
		return data, err
	}
	return lesson.Update(data, lesson.SetList("paths", paths))
}

// parseOrEmpty returns a lesson without any keys for a file that cannot be read.
func parseOrEmpty(data []byte) *lesson.Lesson {
	if l, err := lesson.Parse("lesson", data); err == nil {
		return l
	}
	return &lesson.Lesson{}
}

// ErrEndsBeforeStart refuses a date by which a lesson would never have held.
var ErrEndsBeforeStart = errors.New("a lesson cannot end before it starts")

// RetiredReasonKey says why a lesson was retired.
const RetiredReasonKey = "retired_reason"

// Retire closes a lesson that has stopped being true: today, if invalidAt is zero. The reason
// may be empty. It is written into the lesson, and told to the sessions that were shown it.
func (m *Memory) Retire(ctx context.Context, ref string, invalidAt time.Time, reason string) (Written, error) {
	var why []lesson.Change
	if reason = textutil.Squeeze(reason); reason != "" {
		why = append(why, lesson.Set(RetiredReasonKey, reason))
	}
	return only(m.Change(ctx, "Retire", []string{ref}, func(tx *Tx, w *Written) error {
		item, _ := m.Find(ctx, w.ID, View{}) // SetKeys reports a lesson that cannot be read
		if !invalidAt.IsZero() && invalidAt.Before(time.Time(item.ValidAt).Truncate(day)) {
			return fmt.Errorf("%w: %s holds from %s, which is after %s",
				ErrEndsBeforeStart, w.ID, item.ValidAt, Date(invalidAt))
		}
		return tx.SetKeys(w.ID, func(l *lesson.Lesson) []lesson.Change {
			status := lesson.Retired
			// A file that says "superseded" still holds where its successor's work is lacking.
			if l.Status == lesson.Superseded && !lesson.Closed(item.Status) {
				l.InvalidAt = time.Time(item.InvalidAt)
			} else if lesson.Closed(l.Status) {
				status = l.Status
			}
			if invalidAt.IsZero() {
				return append(closingKeys(l, status, Today()), why...)
			}
			l.InvalidAt = time.Time{} // a date that the user gives corrects an earlier one
			return append(closingKeys(l, status, invalidAt), why...)
		})
	}))
}

// closingKeys ends a lesson's valid time at the given date, unless it ended before.
func closingKeys(l *lesson.Lesson, status string, at time.Time) []lesson.Change {
	changes := []lesson.Change{lesson.Set("status", status)}
	if l.InvalidAt.IsZero() || at.Before(l.InvalidAt) {
		changes = append(changes, lesson.SetRaw("invalid_at", lesson.FormatDate(at)))
	}
	return changes
}

// Remove deletes lessons in one commit. They stay in history.
func (m *Memory) Remove(ctx context.Context, refs ...string) ([]Written, error) {
	removed, err := m.Change(ctx, "Remove", refs, func(tx *Tx, w *Written) error {
		path := store.LessonPath(w.ID)
		if err := tx.Discard(path); err != nil {
			return err
		}
		return errors.Join(tx.Remove(path), m.dropConflicts(tx, path))
	})
	if err != nil {
		return nil, err
	}
	if err := m.dropFromCore(ctx, removed); err != nil {
		m.Warn(fmt.Errorf("update MEMORY.md: %w", err))
	}
	return removed, nil
}
