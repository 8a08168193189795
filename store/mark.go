package store

import (
	"context"
	"slices"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/privacy"
)

// The mark is "private: true". Every private lesson has it, or a key that means the
// same, so privacy follows a rename or a copy without any record of names. A file
// that loses the mark gets it again, for as long as its path is in the private
// history. An unmarked copy under another name is left to the judge.

// marked returns a private file with the mark. One that is no lesson needs none, and
// one that cannot be read cannot have it.
func marked(path string, data []byte) []byte {
	if !isLesson(path) {
		return data
	}
	if mark := lesson.MarkPrivate(data); mark != nil {
		if updated, err := lesson.Update(data, mark...); err == nil && len(updated) <= lesson.MaxSize {
			return updated
		}
	}
	return data
}

// writeNew adds a lesson that has appeared in the folder, and decides whether it is
// private. renamed means that it is a shared one under another name.
func (tx *Tx) writeNew(ctx context.Context, path string, data []byte, saysPrivate, renamed bool) error {
	var cause string
	if !renamed {
		l := parseOrEmpty(data)
		old, err := tx.privatePredecessor(l.Supersedes)
		if err == nil && old != nil && old.Sensitive && !l.Sensitive {
			data, err = lesson.Update(data, lesson.SetRaw("sensitive", "true"))
		}
		if err != nil {
			return err
		}
		if cause = privacy.Doubt(nameOf(path), textOf(data)); old != nil {
			cause = "it supersedes the private " + old.ID
		}
	}
	if cause == "" && !saysPrivate {
		paths, err := tx.privatePaths(ctx)
		if err != nil {
			return err
		}
		if paths[path] {
			cause = "a private lesson had that name"
		}
	}
	if cause != "" && !saysPrivate {
		tx.store.warn(Effectf("%s is private, since %s; `gitmem share %s` shares it", path, cause, nameOf(path)))
	}
	return tx.put(path, data, cause != "")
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

// privatePaths is [Store.privatePaths] for the revision that this Tx starts from.
func (tx *Tx) privatePaths(ctx context.Context) (paths map[string]bool, err error) {
	if tx.wasPrivate == nil {
		tx.wasPrivate, err = tx.store.privatePaths(ctx, tx.head.Private)
	}
	return tx.wasPrivate, err
}

// privatePaths returns the paths that the private history has or had up to tip, except
// those that were shared since, or given up for a teammate's lesson.
func (s *Store) privatePaths(ctx context.Context, tip string) (map[string]bool, error) {
	paths, known := local.Last[map[string]bool](s.local, local.PrivatePaths)
	if known == tip {
		return paths, nil
	}
	if !s.private.has(known) {
		paths, known = map[string]bool{}, ""
	}
	commits, err := s.private.logSince(ctx, tip, known)
	if err != nil {
		return nil, err
	}
	for _, commit := range slices.Backward(commits) {
		givesUp := commit.Action == ActionShare || commit.Action == ActionTidy
		for _, c := range commit.Changes {
			if !commit.WasShared && IsContent(c.Path) {
				paths[c.Path] = c.New != "" || !givesUp
			}
		}
	}
	s.local.Keep(local.PrivatePaths, tip, paths)
	return paths, nil
}

// refuseOverwrite holds private text that was saved over a shared lesson. An editor may
// still have had the private lesson open when the shared one arrived and took its name.
func (tx *Tx) refuseOverwrite(f changedFile, committed []byte) *Refusal {
	aside := asidePath(f.Path)
	private, err := tx.Read(aside)
	if f.Private || committed == nil || err != nil {
		return nil
	}
	written := phrasesOf(f.data)
	share := phrasesOf(private).ShareIn(written)
	if share < privacy.Most || share <= phrasesOf(committed).ShareIn(written) {
		return nil
	}
	return &Refusal{Path: f.Path, Cause: "is a shared lesson, but this text is your private " + aside +
		"; move the file there, or publish it with `gitmem edit`"}
}

// phrasesOf returns the phrases of what a lesson says.
func phrasesOf(data []byte) privacy.Phrases {
	l := parseOrEmpty(data)
	return privacy.PhrasesOf(l.Description + " " + l.Body)
}

// markAll gives the mark to private lessons that an earlier release has committed without it, here
// or on another of the user's machines. A file that has changed in the folder is left to the capture.
func (s *Store) markAll(ctx context.Context, head Revision, unmarked []File) (Revision, error) {
	tx := s.begin(head, "Write the private mark into", s.ownTrailers(ActionTidy))
	for _, f := range unmarked {
		current, lookupErr := s.Lookup(head, f.Path)
		if data, err := s.ReadFile(f.Path); err == nil && lookupErr == nil && current == f && s.Hash(data) == f.Blob {
			tx.set(f.Path, data, true)
		}
	}
	return tx.commit(ctx)
}
