package store

import (
	"context"
	"fmt"
	"slices"
)

// A reduction is a shared history that has passed the door:
//
//	published ── clean commits ── kept-back commits
//	                           ↑ pushable           ↑ head.Shared
//
// Its files are as they were. The versions that it has lost are on a side branch
// of the private history, so that log and as-of views still show them.
type reduction struct {
	head     Revision
	pushable string
	verdict  *door // on the history as it was
}

// reduce rewrites the unpushed shared history as the door demands. The caller
// holds both locks, since a push in flight may be carrying the old commits.
func (s *Store) reduce(ctx context.Context, head Revision) (reduction, error) {
	d, err := s.judge(ctx, head, head.Shared)
	if err == nil && len(d.strays) > 0 {
		head, err = d.stowStrays(ctx)
		if err == nil {
			d, err = s.judge(ctx, head, head.Shared)
		}
	}
	if err != nil || d.clear() {
		return reduction{head: head, pushable: head.Shared, verdict: d}, err
	}
	result := reduction{verdict: d}
	result.pushable, result.head.Shared, err = d.rewriteShared(ctx)
	if err != nil {
		return result, err
	}
	result.head.Private, err = d.keepDropped(ctx)
	if err != nil {
		return result, err
	}
	return result, s.advance(ctx, head, result.head, nil)
}

func (d *door) stowStrays(ctx context.Context) (Revision, error) {
	tx := d.store.begin(d.head, "Tidy")
	tx.pending = d.store.Pending()
	tx.sign.session, tx.sign.action = "", ActionTidy
	for _, name := range d.strays {
		if err := tx.stow(name, d.withoutStrays); err != nil {
			return d.head, fmt.Errorf("take private text out of the shared archive: %w", err)
		}
	}
	return tx.commit(ctx)
}

func (d *door) rewriteShared(ctx context.Context) (pushable, tip string, err error) {
	r, err := d.store.rewriter(ctx, d.store.shared)
	if err != nil {
		return "", "", err
	}
	pushable, err = r.rewrite(ctx, d.tip, d.commits, filter{
		version: func(commit Commit, c Change) (string, bool, error) {
			_, kept := d.kept[c.Path]
			return c.New, !kept && !d.dropped[step{commit.Hash, c.Path}], nil
		},
		reword: func(commit Commit) bool { return d.reworded[commit.Hash] },
	})
	if err != nil {
		return "", "", err
	}
	pushable, err = d.matchTip(ctx, pushable, false)
	if err != nil {
		return "", "", err
	}
	tip = pushable
	for _, commit := range slices.Backward(d.commits) {
		part := draft{parents: []string{tip}, message: commit.message}
		for _, c := range commit.Changes {
			if _, kept := d.kept[c.Path]; kept && !d.dropped[step{commit.Hash, c.Path}] {
				part.link(c.Path, c.New)
			}
		}
		if len(part.blobs) > 0 {
			tip, err = r.repeat(ctx, commit, part, false)
			if err != nil {
				return "", "", err
			}
		}
	}
	if err := r.flush(ctx); err != nil {
		return "", "", err
	}
	tip, err = d.matchTip(ctx, tip, true)
	return pushable, tip, err
}

// matchTip makes sure that a rewritten commit has the files of the old tip. It
// adds a commit only after merges that could not be repeated exactly.
func (d *door) matchTip(ctx context.Context, commit string, withKept bool) (string, error) {
	s := d.store
	differences, err := s.shared.diff(commit, d.tip)
	if err != nil {
		return "", err
	}
	rest := draft{base: commit}
	var changes []Change
	for _, c := range differences {
		if _, kept := d.kept[c.Path]; kept && !withKept {
			c.New = d.published[c.Path]
		}
		if c.New != c.Old {
			rest.link(c.Path, c.New)
			changes = append(changes, c)
		}
	}
	rest.message = s.signMerge().message(describe(ActionWrite, changes))
	return s.write(ctx, s.shared, rest)
}

// keepDropped replays the dropped versions on a side branch of the private
// history. The merge that joins it changes no private file.
func (d *door) keepDropped(ctx context.Context) (string, error) {
	s, h := d.store, d.store.private
	if len(d.dropped) == 0 {
		return d.head.Private, nil
	}
	side, err := h.root(ctx, d.head.Private)
	if err != nil {
		return "", err
	}
	r, err := s.rewriter(ctx, h)
	if err != nil {
		return "", err
	}
	for _, commit := range slices.Backward(d.commits) {
		for _, asDraft := range []bool{true, false} {
			side, err = d.replay(ctx, r, side, commit, asDraft)
			if err != nil {
				return "", err
			}
		}
	}
	if err := r.flush(ctx); err != nil {
		return "", err
	}
	return s.joinPrivately(ctx, d.head.Private, side)
}

func (s *Store) joinPrivately(ctx context.Context, tip, side string) (string, error) {
	if base, err := s.private.mergeBase(ctx, tip, side); err != nil || base == side {
		return tip, err
	}
	return s.write(ctx, s.private, draft{base: tip, parents: []string{tip, side}, message: s.signMerge().message("Keep the versions that were never pushed")})
}

// replay repeats on side what a commit did to the dropped versions of private
// files or, with asDraft, to those of the others.
func (d *door) replay(ctx context.Context, r *rewriter, side string, commit Commit, asDraft bool) (string, error) {
	// So that the change reads as it did, side is first given the version that it
	// started from. A version that is still shared is then taken off again.
	var before, change, after draft
	for _, c := range commit.Changes {
		if isPrivate := d.private.paths[c.Path] && d.present[c.Path] == ""; isPrivate == asDraft || !isContent(c.Path) {
			continue
		}
		onSide, err := blobIn(r.pack.treesOver(r.h), side, c.Path)
		if err != nil {
			return "", err
		}
		dropped := d.dropped[step{commit.Hash, c.Path}]
		// Where the private history takes the file over, it has not ended.
		if lives, _ := r.h.blobAt(d.head.Private, c.Path); !dropped && (onSide == "" || lives != "") {
			continue
		}
		for _, blob := range []string{c.Old, c.New} {
			if data, err := d.store.Blob(blob); err == nil {
				r.pack.add(blobObject, data)
			} else if blob != "" {
				return "", err
			}
		}
		before.link(c.Path, c.Old)
		change.link(c.Path, c.New)
		if !dropped {
			after.link(c.Path, "")
		}
	}
	commit.Draft, commit.Parents = asDraft, nil // it is in another repository now
	scaffold := Commit{Time: commit.Time, Author: commit.Author, Email: commit.Email, Client: "gitmem", Write: "0", Action: ActionTidy, Draft: true}
	for _, part := range []struct {
		draft
		as Commit
	}{{before, scaffold}, {change, commit}, {after, scaffold}} {
		part.parents, part.message = []string{side}, part.as.signature().message(part.as.Subject)
		var err error
		side, err = r.repeat(ctx, part.as, part.draft, false)
		if err != nil {
			return "", err
		}
	}
	return side, nil
}
