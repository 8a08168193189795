package store

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"gitmem/internal/privacy"
)

// An eraser takes some lessons out of one history: their files, their archived
// text, their entries in MEMORY.md and the keys that name them.
type eraser struct {
	*rewriter
	paths   map[string]bool
	links   *links
	cleaned map[File]string // a version, to the same without those lessons
}

// erase rewrites commits, given newest first, and returns the new tip.
func (e *eraser) erase(ctx context.Context, oldTip string, commits []Commit) (string, error) {
	stems := map[string]bool{}
	for name := range e.paths {
		stems[privacy.Stem(name)] = true
	}
	tip, err := e.rewrite(ctx, oldTip, commits, filter{
		version: func(_ Commit, c Change) (string, bool, error) {
			if c.New == "" || about(e.paths, c.Path) {
				return "", c.New == "", nil
			}
			blob, err := e.clean(ctx, c.Path, c.New)
			return blob, true, err
		},
		reword: func(c Commit) bool { return mentionsAny(c.ownWords(), func(stem string) bool { return stems[stem] }) },
	})
	if err != nil {
		return "", err
	}
	return e.eraseFromPresent(ctx, oldTip, tip)
}

// eraseFromPresent deals with what the pushed commits hold, in one more commit.
func (e *eraser) eraseFromPresent(ctx context.Context, oldTip, tip string) (string, error) {
	s := e.store
	wanted, err := e.h.blobs(oldTip)
	if err != nil {
		return "", err
	}
	for name, blob := range wanted {
		if about(e.paths, name) {
			delete(wanted, name)
			continue
		}
		wanted[name], err = e.clean(ctx, name, blob)
		if err == nil && wanted[name] != blob {
			err = e.warnIfOpened(ctx, name, blob, wanted[name])
		}
		if err != nil {
			return "", err
		}
	}
	have, err := e.h.blobs(tip)
	if err != nil {
		return "", err
	}
	for name := range have {
		if _, stays := wanted[name]; !stays {
			wanted[name] = ""
		}
	}
	d := draft{base: tip}
	var changes []Change
	for _, name := range sortedKeys(wanted) {
		if have[name] != wanted[name] {
			d.link(name, wanted[name])
			changes = append(changes, Change{name, have[name], wanted[name], e.h.private})
		}
	}
	d.message = s.sign().message(describe(ActionWrite, changes))
	return s.write(ctx, e.h, d)
}

func (e *eraser) warnIfOpened(ctx context.Context, name, old, cleaned string) error {
	if err := e.flush(ctx); err != nil {
		return err
	}
	versions, err := e.store.Blobs(old, cleaned)
	if err == nil {
		e.store.warnIfOpened(name, versions[0], versions[1])
	}
	return err
}

// clean returns a version of another file without any trace of the lessons.
func (e *eraser) clean(ctx context.Context, name, blob string) (string, error) {
	if cleaned, done := e.cleaned[File{Path: name, Blob: blob}]; done || !isContent(name) {
		return cmp.Or(cleaned, blob), nil
	}
	original, err := e.store.Blob(blob)
	if err != nil {
		return "", err
	}
	data, err := e.links.cut(ctx, name, original)
	if err != nil {
		return "", err
	}
	if rest, _ := withoutCards(name, data, nil, func(id string) bool { return e.paths[LessonPath(id)] }); rest != nil {
		data = rest
	}
	if name == CorePath {
		data = []byte(privacy.WithoutIndexLines(string(data), func(ref string) bool { return e.links.named(strings.TrimPrefix(ref, "./")) }))
	}
	cleaned := blob
	if !bytes.Equal(data, original) {
		cleaned = e.pack.add(blobObject, data)
	}
	e.cleaned[File{Path: name, Blob: blob}] = cleaned
	return cleaned, nil
}
