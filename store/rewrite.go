package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// A rewriter makes new commits out of old ones. A solo user never pushes, so
// that may be the whole history: the new objects go to git in a few large
// packs, not in two processes a commit.
type rewriter struct {
	store  *Store
	h      *history
	signed bool
	pack   *pack
}

// packLimit bounds the memory that a rewrite takes.
const packLimit = 16 << 20

func (s *Store) rewriter(ctx context.Context, h *history) (*rewriter, error) {
	settings, err := s.settings(ctx)
	signed := git.True(lastValue(settings, "commit.gpgsign"))
	return &rewriter{s, h, signed, newPack(formatOf(h.tip()))}, err
}

// flush stores what has been made so far, so that it can be read.
func (r *rewriter) flush(ctx context.Context) error {
	full := r.pack
	r.pack = newPack(full.format)
	return full.store(ctx, r.h)
}

// A filter says what becomes of the commits that are rewritten.
type filter struct {
	// version returns what a change sets its file to from now on, or false if
	// the change is left out.
	version func(Commit, Change) (blob string, keep bool, err error)
	// reword reports whether a commit must lose its message.
	reword func(Commit) bool
}

// rewrite applies f to commits, given newest first, and returns the new tip. A
// commit that is left with nothing to do goes. One that f leaves alone keeps its
// name, if its parents do.
func (r *rewriter) rewrite(ctx context.Context, tip string, commits []Commit, f filter) (string, error) {
	rewritten := map[string]string{}
	altered := map[string]bool{} // the files that may differ between a commit and its rewrite
	for _, commit := range slices.Backward(commits) {
		if len(commit.Parents) == 0 {
			continue
		}
		d := draft{message: commit.message}
		for _, parent := range commit.Parents {
			d.parents = append(d.parents, or(rewritten, parent))
		}
		for _, c := range commit.Changes {
			blob, keep, err := f.version(commit, c)
			if err != nil {
				return "", err
			}
			if keep {
				d.link(c.Path, blob)
			}
			if !keep || blob != c.New {
				altered[c.Path] = true
			}
		}
		var err error
		if len(commit.Parents) == 1 {
			rewritten[commit.Hash], err = r.repeat(ctx, commit, d, f.reword(commit))
		} else {
			rewritten[commit.Hash], err = r.repeatMerge(ctx, commit, d, altered, f.reword(commit))
		}
		if err != nil {
			return "", err
		}
	}
	return or(rewritten, tip), r.flush(ctx)
}

// or returns what m maps key to, or else key.
func or(m map[string]string, key string) string {
	if value, ok := m[key]; ok {
		return value
	}
	return key
}

// unchangedBy reports whether d would only make the commit again.
func (c Commit) unchangedBy(d draft) bool {
	return slices.Equal(d.parents, c.Parents) && d.message == c.message && len(d.blobs) == len(c.Changes) &&
		!slices.ContainsFunc(c.Changes, func(change Change) bool { return d.blobs[change.Path] != change.New })
}

// repeat commits d, which is all or a part of the original, on its one parent.
func (r *rewriter) repeat(ctx context.Context, original Commit, d draft, reword bool) (string, error) {
	if !reword && original.unchangedBy(d) {
		return original.Hash, nil
	}
	d.base = d.parents[0]
	changes, err := r.changesOf(d)
	if err != nil || len(changes) == 0 {
		return d.base, err
	}
	// The old message may tell of a file that has been left out.
	if reword || len(changes) != len(original.Changes) || len(original.Parents) > 1 {
		d.message = original.signature().message(describe(original.Action, changes))
	}
	return r.commit(ctx, original, d)
}

func (r *rewriter) changesOf(d draft) ([]Change, error) {
	var changes []Change
	for _, path := range sortedKeys(d.blobs) {
		old, err := blobIn(r.pack.treesOver(r.h), d.base, path)
		if err != nil {
			return nil, err
		}
		if old != d.blobs[path] {
			changes = append(changes, Change{path, old, d.blobs[path], r.h.private})
		}
	}
	return changes, nil
}

// repeatMerge makes a merge of the rewritten parents. Each altered file comes
// from the parent that it came from before.
func (r *rewriter) repeatMerge(ctx context.Context, original Commit, d draft, altered map[string]bool, reword bool) (string, error) {
	if !reword && original.unchangedBy(d) {
		return original.Hash, nil
	}
	if err := r.flush(ctx); err != nil {
		return "", err
	}
	if reword || len(d.blobs) != len(original.Changes) {
		d.message = original.signature().message(mergeSubject)
	}
	d.base = original.Hash
	for path := range altered {
		if _, set := d.blobs[path]; set {
			continue
		}
		side, err := r.h.sideOf(original, path)
		if err != nil {
			return "", err
		}
		blob, err := r.h.blobAt(d.parents[side], path)
		if err != nil {
			return "", err
		}
		d.link(path, blob)
	}
	if parent, err := r.wholeParent(ctx, d); err != nil || parent != "" {
		return parent, err
	}
	return r.commit(ctx, original, d)
}

// sideOf returns which parent a merge took a file from. In doubt it is the
// last, which is the remote's side.
func (h *history) sideOf(merge Commit, path string) (int, error) {
	merged, err := h.blobAt(merge.Hash, path)
	if err != nil {
		return 0, err
	}
	for side, parent := range slices.Backward(merge.Parents) {
		if blob, err := h.blobAt(parent, path); err != nil || blob == merged {
			return side, err
		}
	}
	return len(merge.Parents) - 1, nil
}

// wholeParent returns the parent that already holds all that a merge would, or "".
func (r *rewriter) wholeParent(ctx context.Context, merge draft) (string, error) {
	if len(merge.parents) != 2 {
		return "", nil
	}
	scratch := newPack(r.pack.format)
	top, err := r.h.editTree(scratch, merge.base, merge.blobs)
	if err != nil {
		return "", err
	}
	for side, parent := range merge.parents {
		if own, err := r.h.editTree(scratch, parent, nil); err != nil {
			return "", err
		} else if own != top {
			continue
		}
		other := merge.parents[1-side]
		if base, err := r.h.mergeBase(ctx, parent, other); err != nil || base == other {
			return parent, err
		}
	}
	return "", nil
}

// commit makes d a commit with the author and date of the original.
func (r *rewriter) commit(ctx context.Context, original Commit, d draft) (string, error) {
	if r.pack.size > packLimit {
		if err := r.flush(ctx); err != nil {
			return "", err
		}
	}
	top, err := r.h.editTree(r.pack, d.base, d.blobs)
	if err != nil {
		return "", err
	}
	date := fmt.Sprintf("%d %s", original.Time.Unix(), original.Time.Format("-0700"))
	if r.signed {
		if err := r.flush(ctx); err != nil {
			return "", err
		}
		d.author = []string{"GIT_AUTHOR_NAME=" + original.Author, "GIT_AUTHOR_EMAIL=" + original.Email, "GIT_AUTHOR_DATE=@" + date}
		return r.store.commitTree(ctx, r.h, top, d)
	}
	ident := fmt.Sprintf("%s <%s> %s", original.Author, original.Email, date)
	hash := r.pack.add(commitObject, fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s",
		top, strings.Join(d.parents, "\nparent "), ident, d.message))
	r.pack.trees[hash] = r.pack.trees[top]
	return hash, nil
}

func (c Commit) signature() signature {
	return signature{c.Session, c.Client, c.Write, c.Action, c.Draft}
}
