package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// A Privacy says how much of a lesson's file must stay on this machine.
type Privacy int

// A shared archive file is partly private, since it may still hold the text of a lesson that has become private.
const (
	Shared Privacy = iota
	PartlyPrivate
	Private
)

// Privacy is what everything but a push asks before it lets a lesson out. The store
// decides: a lesson is private if its path is in the private history.
func (it Item) Privacy() Privacy {
	if it.Private {
		return Private
	}
	if _, isArchive := lesson.ArchiveKind(it.ID); isArchive {
		return PartlyPrivate
	}
	return Shared
}

// Share makes private lessons shared, in one commit, and returns their ids.
// Earlier versions stay private. A lesson leaves a private folder, and so
// changes its id. For a file that is shared already, it lifts a keep-back.
func (w *Memory) Share(ctx context.Context, refs ...string) (ids []string, err error) {
	var others []string
	err = w.Update(ctx, "Share", func(tx *store.Tx) error {
		tx.SetAction(store.ActionShare)
		conflicts, err := w.Conflicts()
		if err != nil {
			return err
		}
		for _, ref := range refs {
			if file, found := w.otherSharedFile(tx.Head(), ref); found {
				others = append(others, nameOf(file))
				if err := tx.Pass(file); err != nil {
					return err
				}
				continue
			}
			id, err := w.ownID(ctx, ref)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(conflicts, func(c Conflict) bool { return c.ID == id && c.Private }) {
				return fmt.Errorf("%w: %s has two private versions; run `gitmem resolve` first", ErrConflict, id)
			}
			id, err = share(tx, id)
			if err != nil {
				return err
			}
			ids = append(ids, id)
		}
		for _, id := range ids {
			if err := errors.Join(w.hidePrivateLinks(ctx, tx, id), w.hideLocalSources(ctx, tx, id)); err != nil {
				return err
			}
		}
		return nil
	})
	return append(ids, others...), err
}

// hidePrivateLinks moves a supersession between a lesson just shared and a
// private one to the private side, since an id tells what a lesson is about.
func (w *Memory) hidePrivateLinks(ctx context.Context, tx *store.Tx, id string) error {
	var failed error
	hide := func(key string, refs []string, mirror func(*lesson.Lesson) []lesson.Change) []lesson.Change {
		kept := slices.DeleteFunc(slices.Clone(refs), func(ref string) bool {
			other, err := w.ownID(ctx, ref)
			if err != nil {
				return false
			}
			_, err = tx.Read(store.LessonPath(other))
			if private, _ := tx.IsPrivate(store.LessonPath(other)); !private || errors.Is(err, fs.ErrNotExist) {
				return false
			}
			failed = errors.Join(failed, change(tx, other, mirror))
			return true
		})
		if len(kept) == len(refs) {
			return nil
		}
		return []lesson.Change{lesson.SetList(key, kept)}
	}
	err := change(tx, id, func(l *lesson.Lesson) []lesson.Change {
		return slices.Concat(
			hide("supersedes", l.Supersedes, func(old *lesson.Lesson) []lesson.Change {
				return lesson.Extend("superseded_by", old.SupersededBy, id)
			}),
			hide("superseded_by", l.SupersededBy, func(next *lesson.Lesson) []lesson.Change {
				return lesson.Extend("supersedes", next.Supersedes, id)
			}))
	})
	return errors.Join(err, failed)
}

// hideLocalSources takes out of a lesson just shared the names of the rule files
// that it was imported from, unless the team has those files too.
func (w *Memory) hideLocalSources(ctx context.Context, tx *store.Tx, id string) error {
	return change(tx, id, func(l *lesson.Lesson) []lesson.Change {
		if len(l.ImportedFrom) == 0 || w.Project == nil {
			return nil
		}
		return []lesson.Change{lesson.SetList("imported_from", w.Project.Published(ctx, l.ImportedFrom))}
	})
}

func share(tx *store.Tx, id string) (string, error) {
	data, err := tx.Read(store.LessonPath(id))
	if err != nil {
		return "", err
	}
	l, err := lesson.Parse(id, data)
	if err != nil {
		return "", err
	}
	if l.Sensitive {
		return "", fmt.Errorf("%s is marked sensitive; take that mark out with `gitmem edit` first", id)
	}
	data, err = lesson.Public(data)
	if err != nil {
		return "", err
	}
	parts := strings.Split(id, "/")
	folders := slices.DeleteFunc(slices.Clone(parts[:len(parts)-1]), func(folder string) bool {
		return lesson.PrivatePath(folder + "/x.md")
	})
	shared := strings.Join(append(folders, parts[len(parts)-1]), "/")
	if shared != id {
		if _, err := tx.Read(store.LessonPath(shared)); !errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%w: %s would become %s, which exists; rename the file first",
				ErrConflict, id, shared)
		}
		if err := tx.Remove(store.LessonPath(id)); err != nil {
			return "", err
		}
	}
	return shared, tx.Share(store.LessonPath(shared), data)
}

// Withdrawn says what became of a lesson that was to leave a history.
type Withdrawn struct {
	ID string `json:"id"`
	// PushedTo names the remotes that already hold some version of it.
	PushedTo []string `json:"pushed_to,omitempty"`
}

// Unshare makes a lesson, present or removed, private and takes it out of the
// unpushed shared history.
func (w *Memory) Unshare(ctx context.Context, ref string) (Withdrawn, error) {
	return w.withdraw(ctx, ref, false, nil)
}

// Purge deletes a lesson, present or removed, with every unpushed version of it.
// It empties the caches too, except those that can drop just that lesson.
func (w *Memory) Purge(ctx context.Context, ref string, trimmers Trimmers) (Withdrawn, error) {
	return w.withdraw(ctx, ref, true, trimmers)
}

func (w *Memory) withdraw(ctx context.Context, ref string, purge bool, trimmers Trimmers) (out Withdrawn, err error) {
	if _, err := w.Store.Capture(ctx, false); err != nil {
		return out, err
	}
	out.ID, err = w.anyID(ctx, ref)
	if err != nil {
		return out, err
	}
	path := store.LessonPath(out.ID)
	// Asked before, for a push that was cut short, and after, for one in flight.
	notePushes := func() error {
		shared, private, err := w.Store.PushedTo(ctx, path)
		for _, r := range []*store.Remote{shared, private} {
			if r != nil && (purge || r == shared) && !slices.Contains(out.PushedTo, r.String()) {
				out.PushedTo = append(out.PushedTo, r.String())
			}
		}
		return err
	}
	if err := notePushes(); err != nil {
		return out, err
	}
	if !purge {
		err = w.Store.Unshare(ctx, path)
	} else if err = w.Store.Purge(ctx, path, func() error { return w.clearCaches(ctx, trimmers) }); err == nil {
		err = errors.Join(w.local.Remove(local.Refused.At(local.Digest(out.ID))), w.trimProjectCaches(ctx, trimmers))
	}
	if err != nil {
		return out, fmt.Errorf("%s: %w", out.ID, err)
	}
	w.afterPrune(ctx)
	if copied, err := w.Find(ctx, "personal:"+out.ID, View{}); err == nil && w.Project != nil && copied.ID == out.ID {
		w.Warn(fmt.Errorf("the personal store has a lesson %s too, which stays; add --global for that one", out.ID))
	}
	err = notePushes()
	return out, err
}

func (w *Memory) afterPrune(ctx context.Context) {
	w.own.closeIndex()
	w.afterWrite(ctx)
}

// Promote copies a lesson to the personal store, so that every project has it.
// The project keeps its own, which the team may rely on.
func (w *Memory) Promote(ctx context.Context, ref string) (Written, error) {
	if w.Project == nil {
		return Written{}, errors.New("promote copies a project's lesson to the personal store; run it in the project")
	}
	d, err := w.Get(ctx, ref, View{})
	if err != nil {
		return Written{}, err
	}
	if d.Global {
		return Written{ID: d.ID, Rev: d.Rev, Private: d.Private, Existing: true}, nil
	}
	changes := lesson.ProjectTies(d.Lesson)
	// The copy must say for itself what other lessons and the store say of it here.
	if lesson.Closed(d.Status) {
		changes = append(changes, lesson.Set("status", d.Status))
	}
	if d.Private {
		changes = append(changes, lesson.MarkPrivate(d.Raw)...)
	}
	data, err := lesson.Update(d.Raw, changes...)
	if err != nil {
		return Written{}, err
	}
	personal, err := OpenPersonal(ctx, w.opts)
	if err != nil {
		return Written{}, err
	}
	defer personal.Close()
	id, existing := d.ID, false
	err = personal.Update(ctx, "Promote", func(tx *store.Tx) error {
		tx.SetAction(store.ActionPromote)
		for n := 2; ; id, n = textutil.Numbered(d.ID, n), n+1 {
			there, err := tx.Read(store.LessonPath(id))
			if errors.Is(err, fs.ErrNotExist) {
				return tx.Write(store.LessonPath(id), data)
			} else if err != nil {
				return err
			}
			// An earlier copy may still have its ties.
			if untied, err := lesson.Update(there, changes...); err == nil && lesson.Equivalent(untied, data) {
				existing = true
				return tx.Write(store.LessonPath(id), untied)
			}
		}
	})
	if err != nil {
		return Written{}, err
	}
	written, err := personal.written(id)
	written.Existing = existing
	return written, err
}
