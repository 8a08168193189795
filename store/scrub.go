package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/gitcmd"
)

// about reports whether file is one of paths or another side of its conflict.
func about(paths map[string]bool, file string) bool {
	subject, isConflict := ConflictOf(file)
	return paths[file] || isConflict && paths[subject]
}

// A scrubber rewrites unpushed commits as if they had never touched some files.
type scrubber struct {
	store  *Store
	h      *history
	files  map[string]bool
	links  *links
	linked []string // the files whose links no push has carried yet
	signed bool

	// A solo user never pushes, so this may be the whole history: the new
	// objects go to git in a few large packs, not two processes a commit.
	pack      *pack
	cut       map[string]string // a version, to the same without links
	rewritten map[string]string
	// source maps a commit to the untouched one whose versions of files it gets.
	source map[string]string
}

// packLimit bounds the memory that a rewrite takes.
const packLimit = 32 << 20

// scrub rewrites commits, given newest first, and returns the new tip. Pushed
// commits stay as they are.
func (s *Store) scrub(ctx context.Context, h *history, tip string, commits []Commit, paths map[string]bool, l *links) (string, error) {
	settings, err := s.settings(ctx)
	if err != nil {
		return "", err
	}
	r := &scrubber{
		store: s, h: h, files: maps.Clone(paths), links: l, signed: gitcmd.True(lastValue(settings, "commit.gpgsign")),
		pack: newPack(formatOf(tip)), cut: map[string]string{"": ""}, rewritten: map[string]string{}, source: map[string]string{},
	}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			if about(paths, c.Path) {
				r.files[c.Path] = true
			}
		}
	}
	for name := range l.before {
		if published, err := h.blobAt(h.pushedTip(), name); err != nil {
			return "", err
		} else if !l.in(published) {
			r.linked = append(r.linked, name)
		}
	}
	for _, commit := range slices.Backward(commits) {
		if len(commit.Parents) == 0 {
			continue
		}
		if err := r.rewrite(ctx, commit); err != nil {
			return "", err
		}
	}
	return or(r.rewritten, tip), r.flush(ctx)
}

// or returns what m maps key to, or else key.
func or(m map[string]string, key string) string {
	if value, ok := m[key]; ok {
		return value
	}
	return key
}

func (r *scrubber) flush(ctx context.Context) error {
	full := r.pack
	r.pack = newPack(full.format)
	return full.store(ctx, r.h)
}

func (r *scrubber) rewrite(ctx context.Context, commit Commit) error {
	d, err := r.draft(commit)
	if err != nil || len(d.blobs) == 0 && slices.Equal(d.parents, commit.Parents) {
		return err
	}
	var rest draft
	for _, c := range commit.Changes {
		if !r.files[c.Path] && (!slices.Contains(r.linked, c.Path) || or(r.cut, c.Old) != or(r.cut, c.New)) {
			rest.link(c.Path, c.New)
		}
	}
	if len(d.parents) == 1 && len(commit.Parents) == 1 && len(rest.blobs) == 0 {
		r.rewritten[commit.Hash] = d.parents[0]
		return nil
	}
	if len(commit.Parents) == 1 && len(rest.blobs) < len(commit.Changes) {
		d.message = commit.reworded(rest) // the old one may name a scrubbed lesson
	}
	top, err := r.h.editTree(r.pack, commit.Hash, d.blobs)
	if err != nil {
		return err
	}
	if r.signed || r.pack.objects.Len() > packLimit {
		if err := r.flush(ctx); err != nil {
			return err
		}
	}
	if r.signed {
		r.rewritten[commit.Hash], err = r.store.commitTree(ctx, r.h, top, d)
		return err
	}
	ident := fmt.Sprintf("%s <%s> %s", commit.Author, commit.Email, commit.gitDate())
	r.rewritten[commit.Hash] = r.pack.add(commitObject, fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s",
		top, strings.Join(d.parents, "\nparent "), ident, d.message))
	return nil
}

// draft returns the commit's new parents, and what must change in its files.
func (r *scrubber) draft(commit Commit) (draft, error) {
	d := draft{base: commit.Hash, message: commit.message, author: commit.authorEnv()}
	for _, parent := range commit.Parents {
		parent = or(r.rewritten, parent)
		if !slices.Contains(d.parents, parent) {
			d.parents = append(d.parents, parent)
		}
	}
	// The last parent of a merge is the remote's side.
	source := or(r.source, commit.Parents[len(commit.Parents)-1])
	r.source[commit.Hash] = source
	for _, name := range slices.Concat(sortedKeys(r.files), r.linked) {
		own, err := r.h.blobAt(commit.Hash, name)
		if err != nil {
			return d, err
		}
		var wanted string
		if r.files[name] {
			wanted, err = r.h.blobAt(source, name)
		} else {
			wanted, err = r.withoutLinks(name, own)
		}
		if err != nil {
			return d, err
		}
		if wanted != own {
			d.link(name, wanted)
		}
	}
	return d, nil
}

func (r *scrubber) withoutLinks(name, blob string) (string, error) {
	if _, done := r.cut[blob]; !done {
		data, err := r.store.Blob(blob)
		if err == nil {
			data, err = r.links.cut(name, data)
		}
		if err != nil {
			return "", err
		}
		r.cut[blob] = r.pack.add(blobObject, data)
	}
	return r.cut[blob], nil
}

func (c Commit) gitDate() string { return fmt.Sprintf("%d %s", c.Time.Unix(), c.Time.Format("-0700")) }

func (c Commit) authorEnv() []string {
	return []string{"GIT_AUTHOR_NAME=" + c.Author, "GIT_AUTHOR_EMAIL=" + c.Email, "GIT_AUTHOR_DATE=@" + c.gitDate()}
}

// reworded returns a message for the part of the commit that is in d.
func (c Commit) reworded(d draft) string {
	var kept []Change
	for _, change := range c.Changes {
		if _, inDraft := d.blobs[change.Path]; inDraft {
			kept = append(kept, change)
		}
	}
	return signature{c.Session, c.Client, c.Write, c.Action}.message(d.subject(verbFor(c.Action, kept)))
}
