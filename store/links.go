package store

import (
	"context"
	"path"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
)

// links are the supersession keys by which other lessons name those that are
// leaving a history. An id is made from a description, so it must leave too,
// and a lesson that was closed only in its favour is open again.
type links struct {
	store    *Store
	h        *history
	tip      string
	names    map[string]bool   // the ways to spell the leaving lessons
	heirs    []string          // their own successors, which take their place
	unlinked map[string][]byte // see lastUnlinked
}

func (s *Store) linksTo(h *history, head Revision, paths map[string]bool) *links {
	l := &links{store: s, h: h, tip: head.of(h), names: map[string]bool{}, unlinked: map[string][]byte{}}
	for _, name := range sortedKeys(paths) {
		id, _ := LessonID(name)
		l.names[id] = true
		if other, _ := s.Lookup(head, LessonPath(path.Base(id))); other.Blob == "" {
			l.names[path.Base(id)] = true
		}
		file, _ := s.Lookup(head, name)
		data, _ := s.Blob(file.Blob) // a removed lesson has no successors
		for _, ref := range parseOrEmpty(data).SupersededBy {
			if blob, _ := h.blobAt(l.tip, LessonPath(ref)); blob != "" && !paths[LessonPath(ref)] {
				l.heirs = append(l.heirs, ref)
			}
		}
	}
	return l
}

// lastUnlinked returns the last version of a file that did not name the lessons, or nil.
func (l *links) lastUnlinked(ctx context.Context, name string) ([]byte, error) {
	if data, known := l.unlinked[name]; known {
		return data, nil
	}
	versions, err := l.h.log(ctx, git.LogQuery{
		Revisions: []string{l.tip}, Options: []string{"--full-history", "--topo-order"}, Paths: []string{name},
	})
	l.unlinked[name] = nil
	for _, version := range slices.DeleteFunc(versions, Commit.isBookkeeping) {
		if data, err := l.store.Blob(version.Changes[0].New); err == nil && !l.in(data) {
			l.unlinked[name] = data
			break
		}
	}
	return l.unlinked[name], err
}

func (l *links) named(ref string) bool { return l.names[strings.TrimSuffix(ref, ".md")] }

// in reports whether a version names a leaving lesson.
func (l *links) in(data []byte) bool {
	parsed := parseOrEmpty(data)
	return slices.ContainsFunc(slices.Concat(parsed.SupersededBy, parsed.Supersedes), l.named)
}

// cut returns a version of the file at name without the links.
func (l *links) cut(ctx context.Context, name string, data []byte) ([]byte, error) {
	if !strings.HasSuffix(name, ".md") || !l.in(data) {
		return data, nil
	}
	before, err := l.lastUnlinked(ctx, name)
	if err != nil {
		return nil, err
	}
	parsed := parseOrEmpty(data)
	var changes []lesson.Change
	if slices.ContainsFunc(parsed.Supersedes, l.named) {
		changes = append(changes, lesson.SetList("supersedes", slices.DeleteFunc(parsed.Supersedes, l.named)))
	}
	if slices.ContainsFunc(parsed.SupersededBy, l.named) {
		successors := append(slices.DeleteFunc(parsed.SupersededBy, l.named), l.heirs...)
		changes = append(changes, lesson.SetList("superseded_by", successors))
		if len(successors) == 0 && parsed.Status == lesson.Superseded {
			changes = append(changes, validityOf(parseOrEmpty(before))...)
		}
	}
	data, err = lesson.Update(data, changes...)
	if err == nil && before != nil && lesson.Equivalent(before, data) {
		return before, nil
	}
	return data, err
}

// validityOf returns the changes that give a lesson the status and end that l has.
func validityOf(l *lesson.Lesson) []lesson.Change {
	status, invalidAt := lesson.Delete("status"), lesson.Delete("invalid_at")
	if l.Status != "" && l.Status != lesson.Active {
		status = lesson.Set("status", l.Status)
	}
	if !l.InvalidAt.IsZero() {
		invalidAt = lesson.SetRaw("invalid_at", lesson.FormatDate(l.InvalidAt))
	}
	return []lesson.Change{status, invalidAt}
}

// warnIfOpened tells the user of a lesson that a cut has left without a successor.
func (s *Store) warnIfOpened(name string, data, cut []byte) {
	if isLesson(name) && len(parseOrEmpty(data).SupersededBy) > 0 && len(parseOrEmpty(cut).SupersededBy) == 0 {
		s.warn(Effectf("%s has lost its successor and is open again in its history; "+
			"if it is not true, run `gitmem retire %[1]s`", nameOf(name)))
	}
}

// moveLinks cuts the links to paths from the shared files and writes them on the
// private side, where they still count on this machine.
func (tx *Tx) moveLinks(ctx context.Context, files map[string]string, paths map[string]bool) error {
	l := tx.store.linksTo(tx.store.shared, tx.head, paths)
	var supersedes, supersededBy []string
	for _, name := range sortedKeys(files) {
		e, edited := tx.edits[name]
		if !edited {
			e.data, _ = tx.store.Blob(files[name])
		}
		if e.private || tx.hidesShared(name) || !IsContent(name) || !l.in(e.data) {
			continue
		}
		cut, err := l.cut(ctx, name, e.data)
		if err != nil {
			return err
		}
		tx.store.warnIfOpened(name, e.data, cut)
		tx.set(name, cut, false)
		if isLesson(name) && slices.ContainsFunc(parseOrEmpty(e.data).SupersededBy, l.named) {
			supersedes = append(supersedes, nameOf(name))
		} else if isLesson(name) {
			supersededBy = append(supersededBy, nameOf(name))
		}
	}
	// With several lessons leaving at once, each has only its own keys to go by.
	leaving := slices.DeleteFunc(sortedKeys(paths), func(name string) bool { return tx.edits[name].data == nil })
	if len(leaving) != 1 {
		return nil
	}
	data := tx.edits[leaving[0]].data
	own := parseOrEmpty(data)
	changes := slices.Concat(lesson.Extend("supersedes", own.Supersedes, supersedes...),
		lesson.Extend("superseded_by", own.SupersededBy, supersededBy...))
	if len(changes) == 0 {
		return nil
	}
	data, err := lesson.Update(data, changes...)
	tx.set(leaving[0], data, true)
	return err
}
