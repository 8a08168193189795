package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
)

// Commits arrive by sync, from plain git and from earlier releases, and may break two
// rules that gitmem's own writes keep: no two files have one name, and every private
// lesson has the mark. Each write starts by putting that right.

// disorder is what breaks those rules in a revision.
type disorder struct {
	clashes  []clash
	unmarked []File
}

// A clash is two files with one name, or with names that are twins; see spelling.go.
type clash struct{ stays, moves File }

func (d disorder) empty() bool { return len(d.clashes)+len(d.unmarked) == 0 }

// tidy commits what it takes to keep the rules, and returns the new head.
func (s *Store) tidy(ctx context.Context, head Revision) (_ Revision, err error) {
	if s.local.Has(local.PrivateFiles) {
		if head, err = s.convertPrivateList(ctx, head); err != nil {
			return head, err
		}
	}
	found, err := s.disorder(head)
	if err != nil || found.empty() {
		return head, err
	}
	tx := s.begin(head, "Move aside", s.ownTrailers(ActionTidy))
	for _, c := range found.clashes {
		if err := tx.separate(ctx, c); err != nil {
			return head, err
		}
	}
	if head, err = tx.commit(ctx); err != nil {
		return head, err
	}
	return s.markAll(ctx, head, found.unmarked)
}

// disorder looks only at what has changed since the last revision that had none.
func (s *Store) disorder(head Revision) (found disorder, err error) {
	key, _ := s.local.ReadCache(local.Tidy)
	if key == head.key() {
		return found, nil
	}
	var added []string
	// This reads each history itself, since Diff hides a shared file behind a private one.
	for _, h := range s.histories() {
		since := revisionOf(key).of(h)
		if !h.has(since) { // a rewrite may have removed it
			since = ""
		}
		changes, err := h.diff(since, head.of(h))
		if err != nil {
			return found, err
		}
		for _, c := range changes {
			if c.Old == "" {
				added = append(added, c.Path)
			}
			if h.private && c.New != "" {
				if data, err := s.Blob(c.New); err == nil && !bytes.Equal(marked(c.Path, data), data) {
					found.unmarked = append(found.unmarked, File{c.Path, c.New, true})
				}
			}
		}
	}
	if found.clashes, err = s.clashes(head, added); err == nil && found.empty() {
		s.local.WriteCache(local.Tidy, head.key(), nil)
	}
	return found, err
}

// clashes finds those of some paths. It chooses as every clone would: a shared file keeps
// its name before a private one, then one that the remote has, then the first by name.
func (s *Store) clashes(head Revision, paths []string) (clashes []clash, err error) {
	groups, err := s.sameNamed(head, paths)
	for _, folded := range sortedKeys(groups) {
		group := groups[folded]
		if len(group) == 1 {
			continue
		}
		stays := max(0, slices.IndexFunc(group, func(f File) bool {
			fetched, _ := s.shared.blobAt(git.ReadRef(s.shared.gitDir, incomingRef), f.Path)
			return !f.Private && s.shared.pushedBlob(f.Path)+fetched != ""
		}))
		for i, f := range group {
			if i != stays {
				clashes = append(clashes, clash{group[stays], f})
			}
		}
	}
	return clashes, err
}

// separate gives the file that moves another name, with any edits that were made to it in
// the folder. It leaves alone a file that cannot be committed.
func (tx *Tx) separate(ctx context.Context, c clash) error {
	s := tx.store
	data, err := s.Blob(c.moves.Blob)
	if err != nil {
		return err
	}
	onDisk, err := s.ReadFile(c.moves.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// If the checkout of the file that moves found its place taken, any edits are to its twin.
	base, movesWaits := tx.behind[c.moves.Path]
	_, staysWaits := tx.behind[c.stays.Path]
	neverCheckedOut := movesWaits && base == "" && !staysWaits
	blob := s.Hash(onDisk)
	edited := err == nil && blob != c.stays.Blob && blob != c.moves.Blob && !neverCheckedOut
	if edited {
		data = onDisk
	}
	// A private version that is committed moves as it is; all else must be fit to commit.
	saysPrivate, refusal := screen(c.moves.Path, data)
	if refusal != nil && (edited || !c.moves.Private) || saysPrivate && !c.moves.Private {
		return nil
	}
	if edited {
		tx.seen[c.moves.Path] = blob
	}
	if twin, err := s.ReadFile(c.stays.Path); c.stays.Path != c.moves.Path && err == nil && bytes.Equal(twin, onDisk) {
		tx.seen[c.stays.Path] = "" // the two may be one file, which is about to be deleted
	}
	return tx.moveAside(ctx, c, data)
}

// moveAside writes data under a free name, and takes the file's conflicts along. A private lesson moves to private/.
func (tx *Tx) moveAside(ctx context.Context, c clash, data []byte) error {
	s, private := tx.store, c.moves.Private
	conflicts, err := s.conflictsOf(tx.head, c.moves.Path)
	if err != nil {
		return err
	}
	conflicts = slices.DeleteFunc(conflicts, func(f File) bool { return f.Private != private })
	tx.edits[c.moves.Path] = edit{}
	if same, err := tx.needsNoCopy(ctx, c, data); err != nil || same && len(conflicts) == 0 {
		return err
	}
	aside, err := tx.freePath(c.stays.Path, private)
	if err != nil {
		return err
	}
	tx.set(aside, data, private)
	for _, f := range conflicts {
		other, err := s.Blob(f.Blob)
		if err != nil {
			return err
		}
		tx.edits[f.Path] = edit{}
		tx.set(conflictPath(aside, strings.TrimSuffix(path.Base(f.Path), ".md")), other, private)
	}
	if private && !c.stays.Private {
		s.warn(Effectf("a shared file has taken the name %s; your private one is now %s", c.moves.Path, aside))
	} else {
		s.warn(Effectf("%s is now %s, since it would be one file with %s on macOS and Windows",
			c.moves.Path, aside, c.stays.Path))
	}
	return nil
}

// needsNoCopy reports whether the file that stays is the same lesson as the one that moves.
func (tx *Tx) needsNoCopy(ctx context.Context, c clash, data []byte) (bool, error) {
	stays, _ := tx.store.Blob(c.stays.Blob)
	public, err := lesson.Public(data)
	same := bytes.Equal(data, stays) || err == nil && lesson.Equivalent(public, stays)
	if !same || c.moves.Private == c.stays.Private {
		return same, nil
	}
	// The user may have shared it on another machine. But if a teammate has restored
	// one that the user had unshared, the user's own must stay private.
	query := git.LogQuery{Revisions: []string{tx.head.Shared}, Paths: []string{c.stays.Path}, Limit: 1}
	last, err := tx.store.shared.log(ctx, query)
	return len(last) > 0 && last[0].Action == ActionShare, err
}

func (tx *Tx) freePath(name string, private bool) (string, error) {
	if private {
		name = asidePath(name)
	}
	for n := 1; ; n++ {
		free := numbered(name, n)
		file, err := tx.store.Lookup(tx.head, free)
		if err != nil || file.Blob == "" && tx.edits[free].data == nil && !tx.store.exists(free) {
			return free, err
		}
	}
}

// asidePath returns the first choice of name for a private file that must move.
func asidePath(name string) string {
	return LessonPath("private/" + strings.TrimSuffix(strings.TrimPrefix(name, lessonsDir), ".md"))
}
