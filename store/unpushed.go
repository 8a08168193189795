package store

import (
	"context"
	"slices"
	"time"

	"gitmem/internal/git"
)

// This file compares a history with its remote, as that was last seen. It uses no network.

// pushedTip returns the newest commit known to be on the remote, or "".
func (h *history) pushedTip() string {
	r, _ := h.remote()
	return git.ReadRef(h.gitDir, r.trackingRef())
}

// pushedBlob returns the remote's version of a file, or "".
func (h *history) pushedBlob(path string) string {
	blob, _ := h.blobAt(h.pushedTip(), path)
	return blob
}

// pushedBase returns the newest commit that tip shares with the remote, or "".
func (h *history) pushedBase(ctx context.Context, tip string) (string, error) {
	if pushed := h.pushedTip(); pushed != "" {
		return h.git.MergeBase(ctx, tip, pushed)
	}
	return "", nil
}

// unpushed lists the commits up to tip that the remote lacks, newest first.
func (h *history) unpushed(ctx context.Context, tip string) ([]Commit, error) {
	return h.logSince(ctx, tip, h.pushedTip())
}

func (h *history) unpushedChanges(ctx context.Context, tip string) ([]Change, error) {
	base, err := h.pushedBase(ctx, tip)
	if err != nil {
		return nil, err
	}
	changes, err := h.diff(base, tip)
	return slices.DeleteFunc(changes, func(c Change) bool { return !IsContent(c.Path) }), err
}

// Unpushed lists the files of one history whose changes the remote lacks.
func (s *Store) Unpushed(ctx context.Context, private bool) ([]Change, error) {
	h := s.history(private)
	return h.unpushedChanges(ctx, h.tip())
}

// Common returns the shared files as every clone can have them, and the time of that commit: the remote's,
// or without a remote those that a first push would send. unsynced counts the lessons that have changed since.
func (s *Store) Common(ctx context.Context) (files []File, at time.Time, unsynced int, err error) {
	remote, err := s.Remote(false)
	if err != nil {
		return nil, at, 0, err
	}
	tip := s.shared.pushedTip()
	var keptBack []KeptBack
	if remote.URL == "" {
		tip = s.shared.tip()
		keptBack, err = s.KeptBack(ctx)
	} else {
		var unsent []Change
		unsent, _, err = s.Unsent(ctx)
		unsynced = len(unsent)
	}
	if err != nil || tip == "" {
		return nil, at, unsynced, err
	}
	commit, err := s.Commit(ctx, tip)
	if err != nil {
		return nil, at, 0, err
	}
	files, err = s.Files(Revision{Shared: tip})
	return slices.DeleteFunc(files, func(f File) bool {
		return slices.ContainsFunc(keptBack, func(k KeptBack) bool { return k.Path == f.Path })
	}), commit.Time, unsynced, err
}

// Ahead reports whether the shared history differs from the remote's. It starts no process.
func (s *Store) Ahead() bool { return s.shared.tip() != s.shared.pushedTip() }

// Unsent lists the changes to lessons that wait for nothing but a sync, and says since when the
// oldest has. Those that are kept back, or out for review, wait for something else.
func (s *Store) Unsent(ctx context.Context) (unsent []Change, since time.Time, err error) {
	changes, err := s.Unpushed(ctx, false)
	if err != nil || len(changes) == 0 {
		return nil, since, err
	}
	review, err := s.reviewOf(ctx, s.shared.tip(), changes)
	if err != nil {
		return nil, since, err
	}
	o, err := s.outlook(ctx)
	if err != nil {
		return nil, since, err
	}
	waitsLonger := newVersions(review.Changes)
	for _, k := range o.KeptBack {
		waitsLonger[k.Path] = ""
	}
	// A lesson that has been written since the first look has not been judged as it is listed.
	unsent = slices.DeleteFunc(changes, func(c Change) bool {
		_, waits := waitsLonger[c.Path]
		return waits || !isLesson(c.Path) || c.New != o.Outgoing[c.Path]
	})
	since = time.Now()
	for _, c := range unsent {
		if oldest, found := o.Since[c.Path]; found && oldest.Before(since) {
			since = oldest
		}
	}
	return unsent, since, nil
}
