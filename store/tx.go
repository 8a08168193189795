package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// A Tx is a set of changes that are committed together or not at all.
type Tx struct {
	store    *Store
	head     Revision
	verb     string // empty lets the changes speak for themselves
	passed   []string
	edits    map[string]edit
	seen     map[string]string // see intent
	unshared string            // a path to withdraw even if it is private or removed already
	behind   map[string]string // see behindFile; nil until needed
	pending  Pending
	// unscanned means that the folder may differ from head in ways that pending does not list.
	unscanned bool
	sign      signature
}

type edit struct {
	data    []byte // nil deletes
	private bool
}

// Update commits what has changed in the folder, then runs change as the only
// writer and commits what it wrote. verb starts the commit's subject, as in
// "Add". Nothing that change wrote is kept if it returns an error.
func (s *Store) Update(ctx context.Context, verb string, change func(*Tx) error) error {
	return s.locked(ctx, func(head Revision) error {
		head, pending, err := s.captureAll(ctx, head, false)
		if err != nil {
			return err
		}
		tx := s.begin(head, verb)
		tx.pending = pending
		if err := change(tx); err != nil {
			return err
		}
		_, err = tx.commit(ctx)
		if err != nil || len(tx.seen) == 0 && len(pending.Missing) == 0 {
			return err
		}
		return s.savePending(pending.without(sortedKeys(tx.edits)))
	})
}

// Insert is Update for a change that only adds files. It spares the look at every
// file in the folder, whose edits wait for the next capture. A file there that is
// not committed yet counts as held.
func (s *Store) Insert(ctx context.Context, verb string, change func(*Tx) error) error {
	return s.locked(ctx, func(head Revision) error {
		head, err := s.separate(ctx, head)
		if err != nil {
			return err
		}
		tx := s.begin(head, verb)
		tx.unscanned = true
		if err := change(tx); err != nil {
			return err
		}
		_, err = tx.commit(ctx)
		return err
	})
}

func (s *Store) begin(head Revision, verb string) *Tx {
	return &Tx{store: s, head: head, verb: verb, edits: map[string]edit{}, seen: map[string]string{}, sign: s.sign()}
}

// ID returns the [Commit.Write] of this Tx's commits. Unlike their hashes, it outlasts a rewrite.
func (tx *Tx) ID() string { return tx.sign.change }

// Head returns the revision that the changes start from.
func (tx *Tx) Head() Revision { return tx.head }

// Read returns a file with this Tx's changes applied. The error is
// fs.ErrNotExist if there is none, and a *Refusal if the file in the folder
// has edits that could not be committed.
func (tx *Tx) Read(path string) ([]byte, error) {
	if e, edited := tx.edits[path]; edited {
		if e.data == nil {
			return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
		}
		return e.data, nil
	}
	if refusal := tx.held(path); refusal != nil {
		return nil, refusal
	}
	file, err := tx.store.Lookup(tx.head, path)
	if err != nil {
		return nil, err
	}
	if file.Blob == "" {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return tx.store.Blob(file.Blob)
}

func (tx *Tx) held(path string) *Refusal {
	if _, discarded := tx.seen[path]; discarded {
		return nil
	}
	if at := slices.IndexFunc(tx.pending.Held, func(r Refusal) bool { return r.Path == path }); at >= 0 {
		return &tx.pending.Held[at]
	}
	if tx.unscanned {
		file, lookupErr := tx.store.Lookup(tx.head, path)
		if onDisk, err := tx.store.diskBlob(path, formatOf(tx.head.Shared)); lookupErr != nil || err != nil || onDisk != file.Blob {
			return &Refusal{Path: path, Cause: "has changes that are not committed yet"}
		}
	}
	return nil
}

// Discard lets a later Write or Remove of path replace edits in the folder
// that could not be committed.
func (tx *Tx) Discard(path string) error {
	if tx.held(path) == nil {
		return nil
	}
	blob, err := tx.store.diskBlob(path, formatOf(tx.head.Shared))
	if err != nil {
		return refuse(path, err)
	}
	tx.seen[path] = blob
	return nil
}

// Write sets a file's content. The file is private if it is so already or its
// content says so. A secret, or a lesson that cannot be read, gives a *Refusal
// and leaves the Tx usable.
func (tx *Tx) Write(path string, data []byte) error {
	private, err := tx.IsPrivate(path)
	if err != nil {
		return err
	}
	return tx.put(path, data, private)
}

// WritePrivate is Write for a file that is private whatever it says. A shared
// file becomes private, and its unpushed versions move with it.
func (tx *Tx) WritePrivate(path string, data []byte) error { return tx.put(path, data, true) }

// Share is Write for a file that is to be shared from now on. Its earlier
// versions stay private. It implies [Tx.Pass].
func (tx *Tx) Share(path string, data []byte) error {
	if err := tx.WriteShared(path, data); err != nil {
		return err
	}
	return tx.Pass(path)
}

// WriteShared is [Tx.Share] without the pass, so the check at the push still applies.
func (tx *Tx) WriteShared(path string, data []byte) error {
	if private, _ := screen(path, data); private {
		return &Refusal{Path: path, Cause: "is private by its folder or its header"}
	}
	return tx.put(path, data, false)
}

func (tx *Tx) put(path string, data []byte, private bool) error {
	if refusal := tx.held(path); refusal != nil {
		return refusal
	}
	saysPrivate, refusal := screen(path, data)
	if refusal != nil {
		return refusal
	}
	if _, err := tx.store.diskPath(path); err != nil {
		return refuse(path, err)
	}
	if data == nil {
		data = []byte{}
	}
	_, again := tx.edits[path]
	tx.edits[path] = edit{data, private || saysPrivate}
	if _, fromFolder := tx.seen[path]; fromFolder && !again {
		return tx.catchUp(path)
	}
	return nil
}

// catchUp merges into an edit what was committed while its file could not be
// checked out. If the two overlap, the committed version becomes a conflict.
func (tx *Tx) catchUp(path string) error {
	s, e := tx.store, tx.edits[path]
	if tx.behind == nil {
		tx.behind = s.behind()
	}
	baseBlob, isBehind := tx.behind[path]
	file, err := s.Lookup(tx.head, path)
	if err != nil || !isBehind || file.Blob == "" {
		return err
	}
	committed, err := s.Blob(file.Blob)
	if err != nil {
		return err
	}
	base, _ := s.Blob(baseBlob) // without it both versions are kept
	if merged, ok := mergeFit(path, base, e.data, committed, e.private); ok {
		tx.edits[path] = edit{merged, e.private}
	} else {
		tx.edits[conflictPath(path, file.Blob)] = edit{committed, e.private}
	}
	return nil
}

// Remove deletes a file. It stays in history.
func (tx *Tx) Remove(path string) error {
	if _, err := tx.Read(path); err != nil {
		if _, discarded := tx.seen[path]; !discarded || !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	tx.edits[path] = edit{}
	return nil
}

// IsPrivate reports whether a file is private with this Tx's changes applied.
func (tx *Tx) IsPrivate(path string) (bool, error) {
	if e, edited := tx.edits[path]; edited && e.data != nil {
		return e.private, nil
	}
	file, err := tx.store.Lookup(tx.head, path)
	if subject, isConflict := ConflictOf(path); isConflict && err == nil && file.Blob == "" {
		return tx.IsPrivate(subject)
	}
	return file.Private, err
}

// commit makes at most one commit in each history, and returns the new head.
func (tx *Tx) commit(ctx context.Context) (Revision, error) {
	s, to := tx.store, tx.head
	withdraws := len(tx.newlyPrivate()) > 0 && len(tx.noLongerShared()) > 0
	if withdraws || tx.unshared != "" {
		if err := tx.withdraw(ctx); err != nil {
			return tx.head, err
		}
	}
	for _, h := range s.histories() {
		d, err := tx.draft(h)
		if err != nil {
			return tx.head, err
		}
		commit, err := s.write(ctx, h, d)
		if err != nil {
			return tx.head, err
		}
		to = to.with(h, commit)
	}
	if to != tx.head && tx.sign.action != ActionTidy {
		if err := s.noteOwnWrite(tx.sign.change); err != nil {
			return tx.head, err
		}
	}
	if err := s.advance(ctx, tx.head, to, tx.seen); err != nil {
		return to, err
	}
	_, _ = s.clashes(to) // now, while both trees are at hand; the next writer deals with any
	if err := tx.savePasses(to); err != nil || !withdraws {
		return to, err
	}
	return s.reduceEarly(ctx, to)
}

func (tx *Tx) draft(h *history) (draft, error) {
	d := draft{base: tx.head.of(h)}
	var changes []Change
	for _, path := range sortedKeys(tx.edits) {
		e := tx.edits[path]
		old, err := h.blobAt(d.base, path)
		switch {
		case err != nil:
			return d, err
		case e.data != nil && e.private == h.private && formatOf(d.base).blob(e.data) != old:
			d.set(path, e.data)
		case (e.data == nil || e.private != h.private) && old != "" && (h.private || !tx.hidesShared(path)):
			d.link(path, "")
		default:
			continue
		}
		changes = append(changes, Change{path, old, d.blobs[path], h.private})
	}
	d.message = tx.sign.message(tx.subject(h, changes))
	return d, nil
}

// hidesShared reports whether path was private before this Tx. A shared file
// of the same name is then a teammate's, and not ours to delete.
func (tx *Tx) hidesShared(path string) bool {
	if path == tx.unshared {
		// One that is not published was committed here, past the checks.
		if published, _ := tx.store.shared.blobAt(tx.store.shared.pushedTip(), path); published == "" {
			return false
		}
	}
	blob, _ := tx.store.private.blobAt(tx.head.Private, path)
	return blob != ""
}
