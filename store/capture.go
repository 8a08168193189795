package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"

	"gitmem/internal/local"
)

// A capture commits what people and agents have changed directly in the folder.

// Capture commits every file that was added, changed or deleted in the folder.
// The commit names the session only if bySession is set, since undoing a
// session must not undo a person's edits. With nothing to do it takes no lock.
func (s *Store) Capture(ctx context.Context, bySession bool) (Pending, error) {
	if s.atRest() {
		return Pending{}, nil
	}
	err := s.locked(ctx, func(head Revision) error {
		_, err := s.captureAll(ctx, head, bySession)
		return err
	})
	if err != nil {
		return Pending{}, err
	}
	return s.Pending(), nil
}

// atRest reports whether a capture would have nothing to do.
func (s *Store) atRest() bool {
	head, err := s.Head()
	if err != nil || s.unsettled() || !s.Pending().empty() || s.local.Has(local.Behind) {
		return false
	}
	paths, scanErr := s.differing(head)
	found, err := s.disorder(head)
	return scanErr == nil && err == nil && len(paths) == 0 && found.empty()
}

// captured runs work as the only writer, after a capture. Every write but [Store.CaptureFile] starts so.
func (s *Store) captured(ctx context.Context, work func(head Revision) error) error {
	return s.locked(ctx, func(head Revision) error {
		head, err := s.captureAll(ctx, head, false)
		if err != nil {
			return err
		}
		return work(head)
	})
}

// CaptureFile commits one file that this session wrote, without scanning the
// folder. A file that must be held gives a *Refusal.
func (s *Store) CaptureFile(ctx context.Context, path string) error {
	if !IsContent(path) && !misnamedLesson(path) {
		return nil
	}
	// Another writer may commit the file while this one waits for its turn, or
	// after it has given up.
	if err := s.Claim(path); err != nil {
		return err
	}
	return s.locked(ctx, func(head Revision) error {
		head, err := s.tidy(ctx, head)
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

func (s *Store) captureAll(ctx context.Context, head Revision, bySession bool) (Revision, error) {
	head, err := s.tidy(ctx, head)
	if err != nil {
		return head, err
	}
	paths, err := s.differing(head)
	if err != nil {
		return head, err
	}
	// A file that has been brought up to date by hand is behind no more.
	behind := s.behind()
	maps.DeleteFunc(behind, func(path, _ string) bool { return !inSorted(paths, path) })
	if err := s.saveBehind(behind); err != nil {
		return head, err
	}
	head, pending, err := s.capture(ctx, head, paths, bySession)
	if err != nil {
		return head, err
	}
	return head, s.savePending(pending)
}

// capture commits the files at some paths, which are sorted, in one commit for each author.
func (s *Store) capture(ctx context.Context, head Revision, paths []string, bySession bool) (Revision, Pending, error) {
	if len(paths) == 0 {
		return head, Pending{}, nil
	}
	claims := s.local.Claims()
	changed, held, err := s.inspect(head, paths)
	if err != nil {
		return head, Pending{}, err
	}
	twins, err := s.holdTwins(head, &changed)
	if err != nil {
		return head, Pending{}, err
	}
	pending := Pending{Held: append(held, twins...)}
	fallback := author{client: "editor"}
	if bySession {
		fallback = author{s.opts.Session, s.opts.Client}
	}
	others := changed
	parts, err := s.takeConsolidated(ctx, &others, claims)
	if err != nil {
		return head, pending, err
	}
	for _, part := range append(parts, s.byAuthor(others, claims, fallback)...) {
		if head, err = s.commitChanges(ctx, head, part, &pending); err != nil {
			return head, pending, err
		}
	}
	s.release(slices.DeleteFunc(claims, func(c local.Claim) bool {
		// Another session's claim on a file that has not changed is for a write that is still to come.
		path, isWrite := strings.CutPrefix(c.On, writeClaim)
		return !isWrite || !changed.has(path) && (c.Session != fallback.session || !inSorted(paths, path))
	}))
	return head, pending, nil
}

// A changedFile is one whose content in the folder is not what is committed.
type changedFile struct {
	File        // the committed version
	data []byte // nil if deleted
}

// folderChanges are the changes in the folder, or those that one author made.
type folderChanges struct {
	author           author
	written, deleted []changedFile

	// These are set for a consolidation.
	change  string        // the id of its commits
	putBack []changedFile // teammates' lessons
}

func (c folderChanges) has(path string) bool {
	isIt := func(f changedFile) bool { return f.Path == path }
	return slices.ContainsFunc(c.written, isIt) || slices.ContainsFunc(c.deleted, isIt)
}

// inspect reads the files at some paths, and returns those that have changed or cannot be read.
func (s *Store) inspect(head Revision, paths []string) (changed folderChanges, held []Refusal, err error) {
	for _, path := range paths {
		file, err := s.Lookup(head, path)
		if err != nil {
			return changed, nil, err
		}
		data, err := s.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			if file.Blob != "" {
				changed.deleted = append(changed.deleted, changedFile{File: file})
			}
		case err != nil && runtime.GOOS == "windows" && file.Blob != "" && checkPortable(path) != nil:
			// An earlier release has shared it from another system. It cannot be in this folder, so it has no edits.
		case err != nil:
			held = append(held, *refuse(path, err))
		case path == CorePath && len(data) == 0 && file.Blob == "": // see EnsureCore
		case s.Hash(data) != file.Blob:
			changed.written = append(changed.written, changedFile{file, data})
		}
	}
	return changed, held, nil
}

// commitChanges commits one author's changes, and adds to pending what it cannot.
func (s *Store) commitChanges(ctx context.Context, head Revision, c *folderChanges, pending *Pending) (
	Revision, error,
) {
	tx := s.begin(head, "", s.newTrailers())
	tx.trailers.session, tx.trailers.client = c.author.session, c.author.client
	tx.trailers.change = cmp.Or(c.change, tx.trailers.change)
	deletedBlobs := map[string]bool{}
	for _, f := range c.deleted {
		deletedBlobs[f.Blob] = !f.Private
	}
	for _, f := range c.written {
		var refusal *Refusal
		if err := tx.captureWritten(ctx, f, deletedBlobs[s.Hash(f.data)]); errors.As(err, &refusal) {
			delete(tx.seen, f.Path)
			pending.Held = append(pending.Held, *refusal)
		} else if err != nil {
			return head, err
		}
	}
	missing, restored, err := tx.captureDeleted(c.deleted)
	if err != nil {
		return head, err
	}
	pending.Missing = append(pending.Missing, missing...)
	for _, f := range c.putBack {
		var refusal *Refusal
		if err := tx.putBack(f); errors.As(err, &refusal) {
			pending.Held = append(pending.Held, *refusal)
		} else if err != nil {
			return head, err
		}
	}
	tx.pending = *pending
	if head, err = tx.commit(ctx); err != nil {
		return head, err
	}
	for _, path := range restored {
		if s.exists(path) {
			s.warn(Effectf("%s is back as it was last committed; delete it again to remove it", path))
		} else {
			const cause = "cannot have that name on this file system; rename it on another machine"
			pending.Held = append(pending.Held, Refusal{Path: path, Cause: cause})
		}
	}
	return head, nil
}

// captureWritten adds a new or edited file. renamed means that it is a shared file under another name.
func (tx *Tx) captureWritten(ctx context.Context, f changedFile, renamed bool) error {
	s, data := tx.store, f.data
	// Refuse first, so that a line number is one of the file as typed.
	saysPrivate, refusal := screen(f.Path, data)
	if refusal != nil {
		return refusal
	}
	if err := checkPortable(f.Path); err != nil && f.Blob == "" {
		return refuse(f.Path, fmt.Errorf("%w; rename the file", err))
	}
	tx.seen[f.Path] = s.Hash(data)
	if !isLesson(f.Path) {
		return tx.Write(f.Path, data)
	}
	committed, err := s.Blobs(f.Blob)
	if err != nil {
		return err
	}
	if refusal := tx.refuseOverwrite(f, committed[0]); refusal != nil {
		return refusal
	}
	if s.opts.Amend != nil {
		data = s.opts.Amend(f.Path, committed[0], data)
	}
	if f.Blob != "" {
		return tx.Write(f.Path, data)
	}
	return tx.writeNew(ctx, f.Path, data, saysPrivate, renamed)
}

// An author is who a captured change is recorded for.
type author struct{ session, client string }

// writeClaim starts what a claim on a file is on.
const writeClaim = "write:"

// claimTime outlasts a long queue for the write lock. It is short because a refused
// tool call leaves its claim behind, and a person may edit the file next.
const claimTime = 5 * lockWait

// Claim announces that this session is about to change files in the folder, so
// that the commit names it even if another process makes that commit. It starts
// no process and takes no lock.
func (s *Store) Claim(paths ...string) (err error) {
	for _, path := range paths {
		if s.opts.Session != "" && IsContent(path) {
			claim := local.Claim{On: writeClaim + path, Session: s.opts.Session, Client: s.opts.Client}
			err = errors.Join(err, s.local.Claim(claim))
		}
	}
	return err
}

// release ends some claims, except one that has been made again since it was read.
func (s *Store) release(claims local.Claims) {
	if len(claims) == 0 {
		return
	}
	for _, now := range s.local.Claims() {
		same := func(c local.Claim) bool { return c.On == now.On && c.Session == now.Session && c.Made.Equal(now.Made) }
		if slices.ContainsFunc(claims, same) {
			_ = s.local.Release(now) // it would expire anyway
		}
	}
}

// byAuthor sorts changes by the session that has claimed them. A rename stays in one
// piece, and so do deletions that are many enough to be an accident.
func (s *Store) byAuthor(changed folderChanges, claims local.Claims, fallback author) (parts []*folderChanges) {
	partOf := func(a author) *folderChanges {
		at := slices.IndexFunc(parts, func(part *folderChanges) bool { return part.author == a })
		if at < 0 {
			at, parts = len(parts), append(parts, &folderChanges{author: a})
		}
		return parts[at]
	}
	authorOf := func(path string) author {
		if latest := claims.On(writeClaim+path, claimTime); len(latest) > 0 {
			return author{latest[0].Session, latest[0].Client}
		}
		return fallback
	}
	byVersion := map[string]*folderChanges{}
	for _, f := range changed.written {
		part := partOf(authorOf(f.Path))
		part.written, byVersion[s.Hash(f.data)] = append(part.written, f), part
	}
	for _, f := range changed.deleted {
		part := byVersion[f.Blob]
		if part == nil && len(changed.deleted) < fewDeletions {
			part = partOf(authorOf(f.Path))
		} else if part == nil {
			part = partOf(fallback)
		}
		part.deleted = append(part.deleted, f)
	}
	// Deletions go first, since a new file may take a name that differs only in case.
	slices.SortStableFunc(parts, func(a, b *folderChanges) int { return len(b.deleted) - len(a.deleted) })
	return parts
}
