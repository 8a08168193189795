package store

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
)

// links are the supersession keys by which other lessons name those that are
// leaving a history. An id is made from a description, so it must leave too,
// and a lesson that was closed only in its favour is open again.
type links struct {
	store *Store
	names map[string]bool // the ways to spell the leaving lessons
	heirs []string        // their own successors, which take their place
	// before maps each file that names them to its last version that did not, or nil.
	before map[string][]byte
}

func (s *Store) linksTo(ctx context.Context, h *history, head Revision, commits []Commit, paths map[string]bool) (*links, error) {
	tip := head.of(h)
	l := &links{store: s, names: map[string]bool{}, before: map[string][]byte{}}
	var candidates []File
	for _, name := range sortedKeys(paths) {
		id, _ := LessonID(name)
		l.names[id] = true
		if other, _ := s.Lookup(head, LessonPath(path.Base(id))); other.Blob == "" {
			l.names[path.Base(id)] = true
		}
		file, _ := s.Lookup(head, name)
		leaving := l.parse(file.Blob)
		for at, ref := range slices.Concat(leaving.SupersededBy, leaving.Supersedes) {
			if blob, _ := h.blobAt(tip, LessonPath(ref)); blob != "" && !paths[LessonPath(ref)] {
				candidates = append(candidates, File{Path: LessonPath(ref), Blob: blob})
				if at < len(leaving.SupersededBy) {
					l.heirs = append(l.heirs, ref)
				}
			}
		}
	}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			candidates = append(candidates, File{Path: c.Path, Blob: c.New})
		}
	}
	for _, f := range candidates {
		if _, known := l.before[f.Path]; known || about(paths, f.Path) || !strings.HasSuffix(f.Path, ".md") || !l.in(f.Blob) {
			continue
		}
		versions, err := h.log(ctx, "--full-history", "--topo-order", tip, "--", f.Path)
		if err != nil {
			return nil, err
		}
		l.before[f.Path] = nil
		for _, version := range versions {
			if c := version.Changes; len(c) > 0 && c[0].New != "" && !l.in(c[0].New) {
				l.before[f.Path], err = s.Blob(c[0].New)
				if err != nil {
					return nil, err
				}
				break
			}
		}
	}
	return l, nil
}

// parse gives an empty lesson for a version that is missing or cannot be read.
func (l *links) parse(blob string) *lesson.Lesson {
	data, _ := l.store.Blob(blob)
	return parseOrEmpty(data)
}

func parseOrEmpty(data []byte) *lesson.Lesson {
	if parsed, err := lesson.Parse("file", data); err == nil {
		return parsed
	}
	return &lesson.Lesson{}
}

func (l *links) named(ref string) bool { return l.names[strings.TrimSuffix(ref, ".md")] }

// in reports whether a version names a leaving lesson.
func (l *links) in(blob string) bool {
	parsed := l.parse(blob)
	return slices.ContainsFunc(slices.Concat(parsed.SupersededBy, parsed.Supersedes), l.named)
}

// cut returns a version of the file at name without the links.
func (l *links) cut(name string, data []byte) ([]byte, error) {
	parsed := parseOrEmpty(data)
	var changes []lesson.Change
	if slices.ContainsFunc(parsed.Supersedes, l.named) {
		changes = append(changes, lesson.SetList("supersedes", slices.DeleteFunc(parsed.Supersedes, l.named)))
	}
	if slices.ContainsFunc(parsed.SupersededBy, l.named) {
		successors := append(slices.DeleteFunc(parsed.SupersededBy, l.named), l.heirs...)
		changes = append(changes, lesson.SetList("superseded_by", successors))
		if len(successors) == 0 && parsed.Status == lesson.Superseded {
			changes = append(changes, validityOf(parseOrEmpty(l.before[name]))...)
		}
	}
	if len(changes) == 0 {
		return data, nil
	}
	data, err := lesson.Update(data, changes...)
	if before := l.before[name]; err == nil && before != nil && lesson.Equivalent(before, data) {
		return before, nil
	}
	return data, err
}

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

// cutCurrent is cut for the present version, and tells the user of a lesson that opens.
func (l *links) cutCurrent(name string, data []byte) ([]byte, error) {
	cut, err := l.cut(name, data)
	if id, isLesson := LessonID(name); isLesson && err == nil && len(parseOrEmpty(data).SupersededBy) > 0 && len(parseOrEmpty(cut).SupersededBy) == 0 {
		l.store.warn(fmt.Errorf("%s has lost its successor and is open again in its history; if it is not true, run `gitmem retire %[1]s`", id))
	}
	return cut, err
}

// moveLinks cuts the links from the shared lessons and writes them on the
// private side, where they still count on this machine.
func (tx *Tx) moveLinks(l *links, paths map[string]bool) error {
	var supersedes, supersededBy []string
	for _, name := range sortedKeys(l.before) {
		e, edited := tx.edits[name]
		if !edited {
			blob, _ := tx.store.shared.blobAt(tx.head.Shared, name)
			e.data, _ = tx.store.Blob(blob)
		}
		if e.data == nil || e.private || tx.hidesShared(name) {
			continue
		}
		cut, err := l.cutCurrent(name, e.data)
		if err != nil {
			return err
		}
		tx.edits[name] = edit{data: cut}
		if id, isLesson := LessonID(name); isLesson && !bytes.Equal(cut, e.data) {
			if slices.ContainsFunc(parseOrEmpty(e.data).SupersededBy, l.named) {
				supersedes = append(supersedes, id)
			} else {
				supersededBy = append(supersededBy, id)
			}
		}
	}
	// With several lessons leaving at once, each has only its own keys to go by.
	leaving := slices.DeleteFunc(sortedKeys(paths), func(name string) bool { return tx.edits[name].data == nil })
	if len(leaving) != 1 {
		return nil
	}
	data := tx.edits[leaving[0]].data
	own := parseOrEmpty(data)
	changes := slices.Concat(lesson.Extend("supersedes", own.Supersedes, supersedes...), lesson.Extend("superseded_by", own.SupersededBy, supersededBy...))
	if len(changes) == 0 {
		return nil
	}
	data, err := lesson.Update(data, changes...)
	tx.edits[leaving[0]] = edit{data, true}
	return err
}
