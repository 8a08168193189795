package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gitmem/internal/lesson"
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

// Privacy says whether a lesson may leave this machine other than by a push, as in an export.
// The store decides: a lesson is private if its path is in the private history.
func (it Item) Privacy() Privacy {
	if it.Private {
		return Private
	}
	if _, isArchive := lesson.ArchiveKind(it.ID); isArchive {
		return PartlyPrivate
	}
	return Shared
}

// Share makes private lessons shared, in one commit. Earlier versions stay private. A lesson
// leaves a private folder, and so changes its id. A file that is shared already, but was
// kept back, goes out with the next push.
func (m *Memory) Share(ctx context.Context, refs ...string) ([]Written, error) {
	return m.Update(ctx, "Share", func(tx *Tx) error {
		tx.SetAction(store.ActionShare)
		var lessons []*Written
		done := map[string]bool{}
		for _, ref := range refs {
			if file, found := m.otherSharedFile(tx.Head(), ref); found {
				tx.Report(nameOf(file))
				if err := tx.Pass(file); err != nil {
					return err
				}
				continue
			}
			id, err := m.ownID(ctx, ref)
			if err != nil {
				return err
			}
			if done[id] {
				continue
			}
			done[id] = true
			w := tx.Report(id)
			if err := m.share(tx, w); err != nil {
				return err
			}
			lessons = append(lessons, w)
		}
		for _, w := range lessons {
			if err := errors.Join(m.hidePrivateLinks(ctx, tx, w.ID), m.hideLocalSources(ctx, tx, w.ID)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m *Memory) share(tx *Tx, w *Written) error {
	conflicts, err := m.Conflicts()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(conflicts, func(c Conflict) bool { return c.ID == w.ID && c.Private }) {
		return fmt.Errorf("%w: %s has two private versions; run `gitmem resolve` first", ErrConflict, w.ID)
	}
	l, data, err := tx.Lesson(w.ID)
	if err != nil {
		return err
	}
	if l.Sensitive {
		return fmt.Errorf("%s is marked sensitive; take that mark out with `gitmem edit` first", w.ID)
	}
	data, err = lesson.Public(data)
	if err != nil {
		return err
	}
	folders := slices.DeleteFunc(strings.Split(path.Dir(w.ID), "/"), func(folder string) bool {
		return lesson.PrivatePath(folder + "/x.md")
	})
	if err := tx.Rename(w, path.Join(append(folders, path.Base(w.ID))...)); err != nil {
		return err
	}
	return tx.Share(store.LessonPath(w.ID), data)
}

// otherSharedFile returns the path of a shared file that is no lesson, such as
// README.md, if ref is its name.
func (m *Memory) otherSharedFile(head store.Revision, ref string) (string, bool) {
	candidates := []string{path.Join("lessons", ref), path.Clean(ref)}
	at := slices.IndexFunc(candidates, func(name string) bool {
		_, isLesson := store.LessonID(name)
		file, err := m.Store.Lookup(head, name)
		return !isLesson && err == nil && file.Blob != "" && !file.Private
	})
	if at < 0 {
		return "", false
	}
	return candidates[at], true
}

// hidePrivateLinks moves a supersession between a lesson just shared and a
// private one to the private side, since an id tells what a lesson is about.
func (m *Memory) hidePrivateLinks(ctx context.Context, tx *Tx, id string) error {
	var failed error
	hide := func(key string, refs []string, mirror func(*lesson.Lesson) []lesson.Change) []lesson.Change {
		kept := slices.DeleteFunc(slices.Clone(refs), func(ref string) bool {
			other, err := m.ownID(ctx, ref)
			if err != nil {
				return false
			}
			_, err = tx.Read(store.LessonPath(other))
			if private, _ := tx.IsPrivate(store.LessonPath(other)); !private || errors.Is(err, fs.ErrNotExist) {
				return false
			}
			failed = errors.Join(failed, tx.SetKeys(other, mirror))
			return true
		})
		if len(kept) == len(refs) {
			return nil
		}
		return []lesson.Change{lesson.SetList(key, kept)}
	}
	err := tx.SetKeys(id, func(l *lesson.Lesson) []lesson.Change {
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
func (m *Memory) hideLocalSources(ctx context.Context, tx *Tx, id string) error {
	return tx.SetKeys(id, func(l *lesson.Lesson) []lesson.Change {
		if len(l.ImportedFrom) == 0 || m.Project == nil {
			return nil
		}
		return []lesson.Change{lesson.SetList("imported_from", m.Project.Published(ctx, l.ImportedFrom))}
	})
}

// A KeptBack is a shared lesson, or another file, that sync leaves on this machine.
type KeptBack struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	// Command frees it. It is empty if the file must be mended instead.
	Command string `json:"command,omitempty"`
}

// KeptBack lists what the next sync would leave on this machine. Never nil.
func (m *Memory) KeptBack(ctx context.Context) ([]KeptBack, error) {
	if r, err := m.Store.Remote(false); err != nil || r.URL == "" {
		return []KeptBack{}, err
	}
	files, err := m.Store.KeptBack(ctx)
	return m.DescribeKeptBack(files), err
}

// DescribeKeptBack describes the files that a push kept back, for people and programs. Never nil.
func (m *Memory) DescribeKeptBack(files []store.KeptBack) []KeptBack {
	share := "gitmem share "
	if m.Project == nil {
		share = "gitmem --global share "
	}
	described := make([]KeptBack, len(files))
	for i, f := range files {
		described[i] = KeptBack{ID: nameOf(f.Path), Reason: f.Cause}
		if word, err := syntax.Quote(described[i].ID, syntax.LangBash); err == nil && f.Passable {
			described[i].Command = share + word
		}
	}
	return described
}

// Promote copies a lesson to the personal store, so that every project has it.
// The project keeps its own, which the team may rely on.
func (m *Memory) Promote(ctx context.Context, ref string) (Written, error) {
	if m.Project == nil {
		return Written{}, errors.New("promote copies a project's lesson to the personal store; run it in the project")
	}
	d, err := m.Get(ctx, ref, View{})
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
	personal, err := OpenPersonal(ctx, m.opts)
	if err != nil {
		return Written{}, err
	}
	defer personal.Close()
	return only(personal.Update(ctx, "Promote", func(tx *Tx) error {
		tx.SetAction(store.ActionPromote)
		for id, n := d.ID, 2; ; id, n = textutil.Numbered(d.ID, n), n+1 {
			there, err := tx.Read(store.LessonPath(id))
			if errors.Is(err, fs.ErrNotExist) {
				tx.Report(id)
				return tx.Write(store.LessonPath(id), data)
			} else if err != nil {
				return err
			}
			// An earlier copy may still have the keys that tie it to the project.
			if untied, err := lesson.Update(there, changes...); err == nil && lesson.Equivalent(untied, data) {
				tx.Report(id).Existing = true
				return tx.Write(store.LessonPath(id), untied)
			}
		}
	}))
}
