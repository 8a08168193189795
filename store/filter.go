package store

import (
	"context"
	"maps"
	"slices"

	"gitmem/internal/git"
)

// The filter is the one way in which commits are rewritten. It has three predicates:
//
//	sync     [verdict.pushable]  leaves out what is dropped or kept back
//	unshare  [verdict.shared]    leaves out what is dropped
//	purge    [eraser.erased]     leaves out one lesson, and cuts it out of other files

// A predicate returns a commit as it should be: without some of its changes, with other
// versions in them, or without its message. It must not modify the commit's own changes.
type predicate func(Commit) (Commit, error)

// A rewritten commit has the files of an original one, except where it differs. Knowing
// that spares reading trees, and those of a batch cannot be read before it has run.
type rewritten struct {
	name     string // a hash, or a mark in the batch
	original string
	differs  map[string]string
}

// unchanged returns a commit as the start of a rewrite.
func unchanged(hash string) rewritten { return rewritten{hash, hash, map[string]string{}} }

// versionIn returns the version of a file in a rewritten commit, or "".
func (b *batch) versionIn(r rewritten, path string) (string, error) {
	if blob, differs := r.differs[path]; differs {
		return blob, nil
	}
	return b.h.blobAt(r.original, path)
}

// filter adds commits, given newest first, to the batch as keep wants them, and returns the
// new tip. A commit that is left with nothing to do goes. One that keep leaves alone keeps
// its hash, if its parents do.
func (b *batch) filter(ctx context.Context, tip string, commits []Commit, keep predicate) (rewritten, error) {
	done := map[string]rewritten{}
	rewriteOf := func(hash string) rewritten {
		if r, ok := done[hash]; ok {
			return r
		}
		return unchanged(hash)
	}
	for _, old := range slices.Backward(commits) {
		if old.isFirst() {
			continue
		}
		wanted, err := keep(old)
		if err != nil {
			return rewritten{}, err
		}
		parents, moved := make([]rewritten, max(1, len(old.Parents))), false
		for i, hash := range old.Parents {
			parents[i] = rewriteOf(hash)
			moved = moved || parents[i].name != hash
		}
		switch {
		case !moved && wanted.message == old.message && slices.Equal(wanted.Changes, old.Changes):
		case len(parents) == 1:
			done[old.Hash] = b.filterCommit(parents[0], old, wanted)
		default:
			if done[old.Hash], err = b.filterMerge(ctx, parents, old, wanted); err != nil {
				return rewritten{}, err
			}
		}
	}
	result := rewriteOf(tip)
	result.differs = cloneOf(result.differs)
	return result, nil
}

func cloneOf(files map[string]string) map[string]string {
	clone := make(map[string]string, len(files))
	maps.Copy(clone, files)
	return clone
}

func (b *batch) filterCommit(parent rewritten, old, wanted Commit) rewritten {
	next, isClone := rewritten{original: old.Hash, differs: parent.differs}, false
	versions := newVersions(wanted.Changes)
	var changes []Change
	for _, c := range old.Changes {
		have, differed := parent.differs[c.Path]
		if !differed {
			have = c.Old
		}
		want, stays := versions[c.Path]
		if !stays {
			want = have
		}
		if want != have {
			changes = append(changes, Change{c.Path, have, want, c.Private})
		}
		// Most commits differ as their parent does, and share its map.
		if (differed || want != c.New) && !isClone {
			next.differs, isClone = cloneOf(next.differs), true
		}
		if want != c.New {
			next.differs[c.Path] = want
		} else if differed {
			delete(next.differs, c.Path)
		}
	}
	old.message = wanted.message
	next.name = b.repeat(parent.name, old, changes)
	return next
}

// repeat makes some changes on a parent, with the author, date and trailers of a commit. It
// returns the parent if there are none, and the commit's own hash if it would be the same.
func (b *batch) repeat(parent string, as Commit, changes []Change) string {
	if len(changes) == 0 && parent != "" {
		return parent
	}
	c := pendingCommit{files: newVersions(changes), message: as.message, author: authorOf(as)}
	if parent != "" {
		c.parents = []string{parent}
	}
	// The old message may tell of a file that has been left out.
	if as.message == "" || len(changes) != len(as.Changes) || len(as.Parents) > 1 {
		c.message = as.trailers().message(describe(as.Action, changes))
	} else if slices.Equal(c.parents, as.Parents) && slices.Equal(changes, as.Changes) && as.Hash != "" {
		return as.Hash
	}
	return b.add(c)
}

func authorOf(c Commit) person { return person{c.Author, c.Email, gitDate(c.Time)} }

// filterMerge makes a merge of the rewritten parents. Each file that differs comes
// from the parent that it came from before.
func (b *batch) filterMerge(ctx context.Context, parents []rewritten, old, wanted Commit) (rewritten, error) {
	next, versions := unchanged(old.Hash), newVersions(wanted.Changes)
	paths, names := newVersions(old.Changes), []string{}
	for _, parent := range parents {
		maps.Copy(paths, parent.differs)
		names = append(names, parent.name)
	}
	for path := range paths {
		merged, err := b.h.blobAt(old.Hash, path)
		want, stays := versions[path]
		if err == nil && !stays {
			want, err = b.versionIn(parents[b.h.sideOf(old, path, merged)], path)
		}
		if err != nil {
			return next, err
		}
		if want != merged {
			next.differs[path] = want
		}
	}
	// If one side has lost all its own commits, the other may hold all that the merge would.
	for side := 0; side < 2 && len(parents) == 2; side++ {
		changes, err := b.changesBetween(parents[side], next)
		if err != nil {
			return next, err
		}
		if len(changes) > 0 {
			continue
		}
		other := names[1-side]
		if other == names[side] || git.IsHash(other) && b.h.git.IsAncestor(ctx, other, old.Parents[side]) {
			next.name = names[side]
			return next, nil
		}
	}
	if wanted.message == "" || len(wanted.Changes) != len(old.Changes) {
		wanted.message = old.trailers().message(mergeSubject)
	}
	next.name = b.add(pendingCommit{slices.Compact(names), old.Hash, next.differs, wanted.message, authorOf(old)})
	return next, nil
}

// sideOf returns which parent a merge took a version from. In doubt it is the
// last, which is the remote's side.
func (h *history) sideOf(merge Commit, path, merged string) int {
	for side, parent := range slices.Backward(merge.Parents) {
		if blob, err := h.blobAt(parent, path); err == nil && blob == merged {
			return side
		}
	}
	return len(merge.Parents) - 1
}

// changesBetween lists the files that differ between two rewritten commits.
func (b *batch) changesBetween(from, to rewritten) ([]Change, error) {
	changes, err := b.h.diff(from.original, to.original)
	if err != nil {
		return nil, err
	}
	files := newVersions(changes)
	maps.Copy(files, from.differs)
	maps.Copy(files, to.differs)
	for path := range files {
		if files[path], err = b.versionIn(to, path); err != nil {
			return nil, err
		}
	}
	return b.changesTo(from, files)
}

// changesTo lists the changes that would give a rewritten commit some versions.
func (b *batch) changesTo(r rewritten, files map[string]string) (changes []Change, err error) {
	for _, path := range sortedKeys(files) {
		have, err := b.versionIn(r, path)
		if err != nil {
			return nil, err
		}
		if have != files[path] {
			changes = append(changes, Change{path, have, files[path], b.h.private})
		}
	}
	return changes, nil
}

// extend moves tip on to a commit that gives some files new versions, in the name of another commit.
func (b *batch) extend(tip *rewritten, as Commit, files map[string]string) error {
	changes, err := b.changesTo(*tip, files)
	tip.name = b.repeat(tip.name, as, changes)
	maps.Copy(tip.differs, files)
	return err
}

// finish moves tip on to a commit of gitmem's own that has the wanted files, unless it has them.
func (b *batch) finish(tip *rewritten, wanted rewritten, t trailers) error {
	changes, err := b.changesBetween(*tip, wanted)
	if len(changes) > 0 {
		message := t.message(describe(t.action, changes))
		tip.name = b.add(pendingCommit{parents: []string{tip.name}, files: newVersions(changes), message: message})
		maps.Copy(tip.differs, newVersions(changes))
	}
	return err
}
