package store

import (
	"fmt"

	"gitmem/internal/lesson"
	"gitmem/internal/privacy"
)

// whyPrivate says why a new file in the folder is private although it has no
// mark, or returns "". It may add a mark to data.
func (tx *Tx) whyPrivate(f found, data []byte, origins *origins) (cause string, marked []byte, err error) {
	id, isLesson := LessonID(f.Path)
	if isLesson && f.Blob == "" && !origins.renamed[tx.seen[f.Path]] {
		old, err := tx.privatePredecessor(parseOrEmpty(data).Supersedes)
		if err != nil {
			return "", nil, err
		}
		if old != nil && old.Sensitive && !parseOrEmpty(data).Sensitive {
			data, err = lesson.Update(data, lesson.SetRaw("sensitive", "true"))
		}
		if old != nil {
			return "it supersedes the private " + old.ID, data, err
		}
		if cause := privacy.Doubt(id, textOf(data)); cause != "" {
			return cause, data, nil
		}
	}
	if origin := origins.of(f); origin != "" {
		return fmt.Sprint("it seems to come from the private ", origin), data, nil
	}
	return "", data, nil
}

// privatePredecessor returns a private lesson that one of refs names, a
// sensitive one if there is any, or nil.
func (tx *Tx) privatePredecessor(refs []string) (*lesson.Lesson, error) {
	if len(refs) == 0 {
		return nil, nil
	}
	files, err := tx.store.Files(tx.head)
	if err != nil {
		return nil, err
	}
	resolver, private := lesson.NewResolver(), map[string]*lesson.Lesson{}
	for _, f := range files {
		id, isLesson := LessonID(f.Path)
		if isLesson && f.Private {
			data, err := tx.store.Blob(f.Blob)
			if err != nil {
				return nil, err
			}
			private[id] = parseOrEmpty(data)
			private[id].ID = id
			resolver.Add(id, private[id].Name)
		} else if isLesson {
			resolver.Add(id, "")
		}
	}
	var predecessor *lesson.Lesson
	for _, ref := range refs {
		for _, id := range resolver.Resolve(ref) {
			if l := private[id]; l != nil && (predecessor == nil || l.Sensitive) {
				predecessor = l
			}
		}
	}
	return predecessor, nil
}
