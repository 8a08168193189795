package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/lesson"
)

// A clash is two files with one name, or with names that are twins.
type clash struct{ stays, moves File }

// apartFile names the last revision that had no clash. Only a name that has been
// added since can make one.
const apartFile = "cache/apart"

// clashes chooses as every clone would: a shared file keeps its name before a
// private one, then one that the remote has, then the first by name.
func (s *Store) clashes(head Revision) ([]clash, error) {
	text, _ := fsutil.ReadTracked(s.Local(apartFile))
	apart := parseRevision(string(text))
	if apart == head {
		return nil, nil
	}
	added, err := s.addedNames(apart, head)
	if err != nil { // a rewrite has removed that revision
		added, err = s.addedNames(Revision{}, head)
	}
	if err != nil {
		return nil, err
	}
	groups, err := s.sameNamed(head, added)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(groups, func(_ string, group []File) bool { return len(group) == 1 })
	if len(groups) == 0 {
		_ = fsutil.Replace(s.Local(apartFile), []byte(head.text()), 0o600) // only a cache
	}
	var clashes []clash
	for _, folded := range sortedKeys(groups) {
		group := groups[folded]
		stays := max(0, slices.IndexFunc(group, func(f File) bool {
			pushed, _ := s.shared.blobAt(s.shared.pushedTip(), f.Path)
			fetched, _ := s.shared.blobAt(git.ReadRef(s.shared.gitDir, incomingRef), f.Path)
			return !f.Private && pushed+fetched != ""
		}))
		for i, f := range group {
			if i != stays {
				clashes = append(clashes, clash{group[stays], f})
			}
		}
	}
	return clashes, nil
}

// addedNames reads each history itself, since Diff hides a shared file behind a private one.
func (s *Store) addedNames(from, to Revision) (paths []string, err error) {
	for _, h := range s.histories() {
		changes, err := h.diff(from.of(h), to.of(h))
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if c.Old == "" {
				paths = append(paths, c.Path)
			}
		}
	}
	return paths, nil
}

// separate gives a file another name when a teammate's arrives under its own,
// since one file cannot hold both. A private lesson moves to private/.
func (s *Store) separate(ctx context.Context, head Revision) (Revision, error) {
	clashes, err := s.clashes(head)
	if err != nil || len(clashes) == 0 {
		return head, err
	}
	tx := s.begin(head, "Move aside")
	tx.sign.session, tx.sign.action = "", ActionTidy
	tx.behind = s.behind()
	for _, c := range clashes {
		if err := tx.separate(ctx, c); err != nil {
			return head, err
		}
	}
	return tx.commit(ctx)
}

// separate leaves alone a file that cannot be committed.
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
	blob := s.Hash(onDisk)
	// Edits that are not yet committed were made to the one that was checked out.
	edited := err == nil && blob != c.stays.Blob && blob != c.moves.Blob && !tx.onlyTwinCheckedOut(c)
	if edited {
		data = onDisk
	}
	// A private version that is committed moves as it is; all else must be fit to commit.
	if saysPrivate, refusal := screen(c.moves.Path, data); refusal != nil && (edited || !c.moves.Private) || saysPrivate && !c.moves.Private {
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

// onlyTwinCheckedOut reports whether the file that moves found its place taken.
func (tx *Tx) onlyTwinCheckedOut(c clash) bool {
	base, movesWaits := tx.behind[c.moves.Path]
	_, staysWaits := tx.behind[c.stays.Path]
	return movesWaits && base == "" && !staysWaits
}

func (tx *Tx) moveAside(ctx context.Context, c clash, data []byte) error {
	s, private := tx.store, c.moves.Private
	conflicts, err := s.ConflictFiles(tx.head)
	if err != nil {
		return err
	}
	conflicts = slices.DeleteFunc(conflicts, func(f File) bool {
		subject, _ := ConflictOf(f.Path)
		return f.Private != private || subject != c.moves.Path
	})
	tx.edits[c.moves.Path] = edit{}
	// The same lesson, shared on another machine of this user, needs no copy.
	kept, _ := s.Blob(c.stays.Blob)
	public, err := lesson.Public(data)
	if len(conflicts) == 0 && (bytes.Equal(data, kept) || err == nil && lesson.Equivalent(public, kept)) {
		if private == c.stays.Private {
			return nil
		}
		// Only a share says that the user wants it shared. A teammate may have restored one that they unshared.
		log, err := s.shared.log(ctx, "--max-count=1", tx.head.Shared, "--", c.stays.Path)
		if err != nil || len(log) > 0 && log[0].Action == ActionShare {
			return err
		}
	}
	aside, err := tx.freePath(c.stays.Path, private)
	if err != nil {
		return err
	}
	tx.edits[aside] = edit{data, private}
	for _, f := range conflicts {
		other, err := s.Blob(f.Blob)
		if err != nil {
			return err
		}
		tx.edits[f.Path] = edit{}
		tx.edits[conflictPath(aside, strings.TrimSuffix(path.Base(f.Path), ".md"))] = edit{other, private}
	}
	if private && !c.stays.Private {
		s.warn(fmt.Errorf("a shared file has taken the name %s; your private one is now %s", c.moves.Path, aside))
	} else {
		s.warn(fmt.Errorf("%s is now %s, since it would be one file with %s on macOS and Windows", c.moves.Path, aside, c.stays.Path))
	}
	return nil
}

func (tx *Tx) freePath(name string, private bool) (string, error) {
	if private {
		name = asidePath(name)
	}
	for free, n := name, 2; ; free, n = numbered(name, n), n+1 {
		file, err := tx.store.Lookup(tx.head, free)
		if err != nil || file.Blob == "" && tx.edits[free].data == nil && !fsutil.Exists(filepath.Join(tx.store.dir, free)) {
			return free, err
		}
	}
}

// asidePath returns the first choice of name for a private file that must move.
func asidePath(name string) string {
	return LessonPath("private/" + strings.TrimSuffix(strings.TrimPrefix(name, lessonsDir), ".md"))
}

func numbered(name string, n int) string {
	extension := path.Ext(name)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
}
