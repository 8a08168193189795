package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
)

// Pending is what is in the folder but could not be committed.
type Pending struct {
	// Held files stay exactly as they were typed until they are mended.
	Held []Refusal `json:"held,omitempty"`
	// Missing files were deleted in such numbers that it may be an accident.
	// They still count until [Store.SettleMissing].
	Missing []string `json:"missing,omitempty"`
}

const pendingFile = "pending.json"

// Pending returns what the last capture left uncommitted, without looking again.
func (s *Store) Pending() Pending { return fsutil.ReadState[Pending](s.Local(pendingFile)) }

func (p Pending) empty() bool { return len(p.Held) == 0 && len(p.Missing) == 0 }

func (p Pending) without(sortedPaths []string) Pending {
	listed := func(path string) bool { _, found := slices.BinarySearch(sortedPaths, path); return found }
	return Pending{
		Held:    slices.DeleteFunc(slices.Clone(p.Held), func(r Refusal) bool { return listed(r.Path) }),
		Missing: slices.DeleteFunc(slices.Clone(p.Missing), listed),
	}
}

func (s *Store) savePending(p Pending) error {
	if old := s.Pending(); slices.Equal(old.Held, p.Held) && slices.Equal(old.Missing, p.Missing) {
		return nil
	}
	if err := fsutil.WriteJSON(s.Local(pendingFile), p); err != nil {
		return err
	}
	head, err := s.Head()
	if err != nil {
		return err
	}
	return s.writeExclude(head)
}

// Capture commits every file that was added, changed or deleted in the folder.
// The commit names the session only if bySession is set, since undoing a
// session must not undo a person's edits. With nothing to do it takes no lock.
func (s *Store) Capture(ctx context.Context, bySession bool) (pending Pending, err error) {
	if head, err := s.Head(); err == nil && !s.unsettled() && s.Pending().empty() && !fsutil.Exists(s.Local(behindFile)) {
		paths, scanErr := s.differing(head)
		clashes, clashErr := s.clashes(head)
		if scanErr == nil && clashErr == nil && len(paths)+len(clashes) == 0 {
			return Pending{}, nil
		}
	}
	err = s.locked(ctx, func(head Revision) error {
		_, pending, err = s.captureAll(ctx, head, bySession)
		return err
	})
	return pending, err
}

// CaptureFile commits one file that this session wrote, without scanning the
// folder. A file that must be held gives a *Refusal.
func (s *Store) CaptureFile(ctx context.Context, path string) error {
	if !isContent(path) && !misnamedLesson(path) {
		return nil
	}
	// Another writer may commit the file while this one waits for its turn, or
	// after it has given up.
	if err := s.Claim(path); err != nil {
		return err
	}
	claimed := time.Now()
	return s.locked(ctx, func(head Revision) error {
		defer s.release(path, claimed)
		head, err := s.separate(ctx, head)
		if err != nil {
			return err
		}
		paths, err := s.spellings(head, path)
		if err != nil {
			return err
		}
		_, found, err := s.capture(ctx, head, paths, true)
		if err != nil {
			return err
		}
		pending := s.Pending().without([]string{path}).without(paths)
		pending.Held = append(pending.Held, found.Held...)
		if err := s.savePending(pending); err != nil || len(found.Held) == 0 {
			return err
		}
		return &found.Held[0]
	})
}

func (s *Store) captureAll(ctx context.Context, head Revision, bySession bool) (Revision, Pending, error) {
	head, err := s.separate(ctx, head)
	if err != nil {
		return head, Pending{}, err
	}
	paths, err := s.differing(head)
	if err != nil {
		return head, Pending{}, err
	}
	// A file that has been brought up to date by hand is behind no more.
	behind := s.behind()
	maps.DeleteFunc(behind, func(path, _ string) bool { _, differs := slices.BinarySearch(paths, path); return !differs })
	if err := s.saveBehind(behind); err != nil {
		return head, Pending{}, err
	}
	head, pending, err := s.capture(ctx, head, paths, bySession)
	if err != nil {
		return head, pending, err
	}
	return head, pending, s.savePending(pending)
}

// A found file is one whose content in the folder is not what head holds.
type found struct {
	File        // the committed version
	data []byte // nil if deleted
}

// A batch is the changes in the folder that one author made.
type batch struct {
	author           author
	written, deleted []found
}

func (s *Store) capture(ctx context.Context, head Revision, paths []string, bySession bool) (Revision, Pending, error) {
	started := time.Now()
	written, deleted, held, err := s.inspect(head, paths)
	if err != nil {
		return head, Pending{}, err
	}
	written, twins, err := s.holdTwins(head, written, deleted)
	pending := Pending{Held: append(held, twins...)}
	if err != nil || len(written)+len(deleted) == 0 {
		return head, pending, err
	}
	origins, err := s.origins(head, deleted)
	if err != nil {
		return head, pending, err
	}
	fallback := author{client: "editor"}
	if bySession {
		fallback = author{s.opts.Session, s.opts.Client}
	}
	for _, b := range s.batches(written, deleted, fallback) {
		head, err = s.captureBatch(ctx, head, b, origins, &pending)
		if err != nil {
			return head, pending, err
		}
	}
	for _, f := range slices.Concat(written, deleted) {
		s.release(f.Path, started)
	}
	return head, pending, nil
}

// batches sorts changes by who made them. A rename stays in one piece, and so do
// deletions that are many enough to be an accident.
func (s *Store) batches(written, deleted []found, fallback author) []*batch {
	var all []*batch
	batchOf := func(a author) *batch {
		at := slices.IndexFunc(all, func(b *batch) bool { return b.author == a })
		if at < 0 {
			at, all = len(all), append(all, &batch{author: a})
		}
		return all[at]
	}
	writers := map[string]author{} // by version
	for _, f := range written {
		a := s.authorOf(f.Path, fallback)
		writers[s.Hash(f.data)] = a
		b := batchOf(a)
		b.written = append(b.written, f)
	}
	for _, f := range deleted {
		a, renamed := writers[f.Blob]
		if !renamed && len(deleted) < fewDeletions {
			a = s.authorOf(f.Path, fallback)
		} else if !renamed {
			a = fallback
		}
		b := batchOf(a)
		b.deleted = append(b.deleted, f)
	}
	// Deletions go first, since a new file may take a name that differs only in case.
	slices.SortStableFunc(all, func(a, b *batch) int { return len(b.deleted) - len(a.deleted) })
	return all
}

// captureBatch commits b, and adds to pending what it cannot.
func (s *Store) captureBatch(ctx context.Context, head Revision, b *batch, origins *origins, pending *Pending) (Revision, error) {
	tx := s.begin(head, "")
	tx.sign.session, tx.sign.client = b.author.session, b.author.client
	tx.behind = s.behind()
	for _, f := range b.written {
		var refusal *Refusal
		if err := tx.captureWritten(f, origins); errors.As(err, &refusal) {
			delete(tx.seen, f.Path)
			pending.Held = append(pending.Held, *refusal)
		} else if err != nil {
			return head, err
		}
	}
	missing, restored, err := tx.captureDeleted(b.deleted)
	if err != nil {
		return head, err
	}
	pending.Missing = append(pending.Missing, missing...)
	tx.pending = *pending
	head, err = tx.commit(ctx)
	if err != nil {
		return head, err
	}
	for _, path := range restored {
		if fsutil.Exists(filepath.Join(s.dir, path)) {
			s.warn(fmt.Errorf("%s is back as it was last committed; delete it again to remove it", path))
		} else {
			pending.Held = append(pending.Held, Refusal{Path: path, Cause: "cannot have that name on this file system; rename it on another machine"})
		}
	}
	return head, nil
}

func (s *Store) inspect(head Revision, paths []string) (written, deleted []found, held []Refusal, err error) {
	for _, path := range paths {
		file, err := s.Lookup(head, path)
		if err != nil {
			return nil, nil, nil, err
		}
		data, err := s.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			if file.Blob != "" {
				deleted = append(deleted, found{File: file})
			}
		case err != nil:
			held = append(held, *refuse(path, err))
		case path == CorePath && len(data) == 0 && file.Blob == "": // see EnsureCore
		case formatOf(head.Shared).blob(data) != file.Blob:
			written = append(written, found{file, data})
		}
	}
	return written, deleted, held, nil
}

func (tx *Tx) captureWritten(f found, origins *origins) error {
	s, data := tx.store, f.data
	// Refuse first, so that a line number is one of the file as typed.
	private, refusal := screen(f.Path, data)
	if refusal != nil {
		return refusal
	}
	versions, err := s.Blobs(f.Blob)
	if err != nil {
		return err
	}
	if _, isLesson := LessonID(f.Path); isLesson {
		if refusal := tx.suspect(f, versions[0]); refusal != nil {
			return refusal
		}
		if s.opts.Amend != nil {
			data = s.opts.Amend(f.Path, versions[0], data)
		}
	}
	tx.seen[f.Path] = formatOf(tx.head.Shared).blob(f.data)
	if f.Private {
		return tx.Write(f.Path, data)
	}
	cause, data, err := tx.whyPrivate(f, data, origins)
	if err != nil {
		return err
	}
	if private || cause == "" {
		return tx.Write(f.Path, data)
	}
	s.warn(fmt.Errorf("%s is private, since %s; `gitmem share %s` shares it", f.Path, cause, nameOf(f.Path)))
	return tx.WritePrivate(f.Path, data)
}

// suspect holds back private text that was saved over a shared lesson.
func (tx *Tx) suspect(f found, committed []byte) *Refusal {
	if f.Private || committed == nil {
		return nil
	}
	// An editor may still have had the private lesson open when it moved aside.
	aside := asidePath(f.Path)
	if private, err := tx.Read(aside); err == nil && likeness(private, f.data) > likeness(committed, f.data) && alike(private, f.data) {
		return &Refusal{Path: f.Path, Cause: "is a shared lesson, but this text is your private " + aside +
			"; move the file there, or publish it with `gitmem edit`"}
	}
	return nil
}

// The loss of massDeletion files at once is always suspect, and that of
// fewDeletions if they are most of the store.
const (
	massDeletion = 10
	fewDeletions = 3
)

// captureDeleted removes the files, or returns them as missing if a person must
// decide. Those in restored are to be checked out again instead.
func (tx *Tx) captureDeleted(deleted []found) (missing, restored []string, err error) {
	if len(deleted) == 0 {
		return nil, nil, nil
	}
	renamed := map[string]bool{}
	for _, blob := range tx.seen {
		renamed[blob] = true
	}
	remove := func(path string) { tx.edits[path], tx.seen[path] = edit{}, "" }
	held := tx.store.Pending().Held
	for _, f := range deleted {
		_, isBehind := tx.behind[f.Path]
		if isBehind || slices.ContainsFunc(held, func(r Refusal) bool { return r.Path == f.Path }) {
			// Deleting edits that were never committed brings back what was.
			tx.seen[f.Path], restored = "", append(restored, f.Path)
		} else if renamed[f.Blob] {
			remove(f.Path)
		} else {
			missing = append(missing, f.Path)
		}
	}
	files, err := tx.store.Files(tx.head)
	if err != nil {
		return nil, nil, err
	}
	total := len(files) - 1 // FORMAT
	if len(missing) >= massDeletion || len(missing) >= fewDeletions && 2*len(missing) > total || !fsutil.Exists(filepath.Join(tx.store.dir, lessonsDir)) {
		return missing, restored, nil
	}
	for _, path := range missing {
		remove(path)
	}
	return nil, restored, nil
}

// SettleMissing ends the wait after a mass deletion, by bringing the files back
// or by committing their removal. It returns their paths.
func (s *Store) SettleMissing(ctx context.Context, restore bool) (missing []string, err error) {
	err = s.Update(ctx, "Remove", func(tx *Tx) error {
		missing = tx.pending.Missing
		if restore {
			if err := s.checkoutFiles(tx.head, missing); err != nil {
				return err
			}
			return s.savePending(Pending{Held: tx.pending.Held})
		}
		for _, path := range missing {
			tx.edits[path] = edit{}
		}
		return nil
	})
	if err == nil && restore {
		_, err = s.Capture(ctx, false)
	}
	return missing, err
}
