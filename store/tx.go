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
	verb     string // starts the subject; without one the changes speak for themselves
	trailers trailers
	pending  Pending
	edits    map[string]edit
	seen     map[string]string // see [intent]
	behind   map[string]string // see [Store.behind]
	passed   []string          // see [Tx.Pass]
	unshared string            // a path to withdraw even if it is private or removed already

	wasPrivate map[string]bool // see [Store.privatePaths]; nil until needed
}

// An edit is the new content of a file.
type edit struct {
	data    []byte // nil deletes
	private bool
}

// Update commits what has changed in the folder, then runs change as the only
// writer and commits what it wrote. verb starts the commit's subject, as in
// "Retire". Nothing that change wrote is kept if it returns an error.
func (s *Store) Update(ctx context.Context, verb string, change func(*Tx) error) error {
	return s.captured(ctx, func(head Revision) error {
		tx := s.begin(head, verb, s.newTrailers())
		if err := change(tx); err != nil {
			return err
		}
		if _, err := tx.commit(ctx); err != nil {
			return err
		}
		return s.savePending(s.Pending().without(sortedKeys(tx.seen)))
	})
}

func (s *Store) begin(head Revision, verb string, t trailers) *Tx {
	return &Tx{
		store: s, head: head, verb: verb, trailers: t, pending: s.Pending(),
		edits: map[string]edit{}, seen: map[string]string{}, behind: s.behind(),
	}
}

// ID returns the [Commit.Write] of this Tx's commits. Unlike their hashes, it outlasts a rewrite.
func (tx *Tx) ID() string { return tx.trailers.change }

// Head returns the revision that the changes start from.
func (tx *Tx) Head() Revision { return tx.head }

// SetAction says what kind of write this is. The default is [ActionWrite].
func (tx *Tx) SetAction(action Action) { tx.trailers.action = action }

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

// IsPrivate reports whether a file is private with this Tx's changes applied.
func (tx *Tx) IsPrivate(path string) (bool, error) {
	if e := tx.edits[path]; e.data != nil {
		return e.private, nil
	}
	file, err := tx.store.Lookup(tx.head, path)
	if subject, isConflict := ConflictOf(path); isConflict && err == nil && file.Blob == "" {
		return tx.IsPrivate(subject)
	}
	return file.Private, err
}

// held returns why a file's edits in the folder could not be committed, unless they are discarded.
func (tx *Tx) held(path string) *Refusal {
	if _, discarded := tx.seen[path]; discarded {
		return nil
	}
	return tx.pending.refusalOf(path)
}

// Discard lets a later Write or Remove of path replace edits in the folder
// that could not be committed.
func (tx *Tx) Discard(path string) error {
	if tx.held(path) == nil {
		return nil
	}
	blob, err := tx.store.diskBlob(path)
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
	_, again := tx.edits[path]
	tx.set(path, data, private || saysPrivate)
	if _, fromFolder := tx.seen[path]; fromFolder && !again {
		return tx.catchUp(path)
	}
	return nil
}

// set gives a file content that needs no screening. A private lesson gets its mark here.
func (tx *Tx) set(path string, data []byte, private bool) {
	if private {
		data = marked(path, data)
	}
	tx.edits[path] = edit{append([]byte{}, data...), private}
}

// catchUp merges into an edit what was committed while its file could not be
// checked out. If the two overlap, the committed version becomes a conflict.
func (tx *Tx) catchUp(path string) error {
	s, e := tx.store, tx.edits[path]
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
		tx.set(path, merged, e.private)
	} else {
		tx.set(conflictPath(path, file.Blob), committed, e.private)
	}
	return nil
}

// commit makes at most one commit in each history, and returns the new head.
func (tx *Tx) commit(ctx context.Context) (Revision, error) {
	s, to := tx.store, tx.head
	arriving, leaving := tx.crossings()
	if err := tx.withdraw(ctx, arriving, leaving); err != nil {
		return tx.head, err
	}
	for _, h := range s.histories() {
		commit, err := tx.write(ctx, h)
		if err != nil {
			return tx.head, err
		}
		to = to.with(h, commit)
	}
	if to != tx.head && tx.trailers.action != ActionTidy && tx.trailers.action != ActionArchive {
		if err := s.noteOwnWrite(tx.ID()); err != nil {
			return tx.head, err
		}
	}
	// A kill must not leave a shared lesson without its pass.
	if err := tx.savePasses(to); err != nil {
		return tx.head, err
	}
	if err := s.advance(ctx, tx.head, to, tx.seen); err != nil {
		return to, err
	}
	_, _ = s.disorder(to) // cached while both trees are at hand; the next writer deals with any
	if len(arriving) > 0 && len(leaving) > 0 {
		return s.reduceEarly(ctx, to)
	}
	return to, nil
}

// write makes this Tx's commit to one history.
func (tx *Tx) write(ctx context.Context, h *history) (string, error) {
	b, parent := tx.store.newBatch(h), tx.head.of(h)
	var changes []Change
	for _, path := range sortedKeys(tx.edits) {
		old, err := h.blobAt(parent, path)
		if err != nil {
			return "", err
		}
		switch e := tx.edits[path]; {
		case e.data != nil && e.private == h.private:
			changes = append(changes, Change{path, old, b.blob(e.data), h.private})
		case h.private || !tx.hidesShared(path):
			changes = append(changes, Change{path, old, "", h.private})
		}
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Old == c.New })
	message := tx.trailers.message(tx.subject(changes))
	return b.write(ctx, pendingCommit{parents: []string{parent}, files: newVersions(changes), message: message})
}

// newVersions maps each changed file to what it becomes.
func newVersions(changes []Change) map[string]string {
	files := make(map[string]string, len(changes))
	for _, c := range changes {
		files[c.Path] = c.New
	}
	return files
}

// hidesShared reports whether path was private before this Tx. A shared file
// of the same name is then a teammate's, and not ours to delete.
func (tx *Tx) hidesShared(path string) bool {
	s := tx.store
	if path == tx.unshared && s.shared.pushedBlob(path) == "" {
		return false // it was committed here, past the checks
	}
	blob, _ := s.private.blobAt(tx.head.Private, path)
	return blob != ""
}
