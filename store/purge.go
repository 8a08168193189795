package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/local"
	"gitmem/internal/privacy"
	"gitmem/internal/secret"
)

// ErrNeverStored means that no commit ever held a file.
var ErrNeverStored = errors.New("is in neither history")

// Purge deletes a file and removes every unpushed version of it from both histories and
// from the disk, also those in removed files with its text. clearCaches must then take
// that text out of the caches. If it is nil or fails, all that may hold a lesson go.
func (s *Store) Purge(ctx context.Context, path string, clearCaches func() error) error {
	unlock, err := s.lockSync(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	// This takes the other stores' locks, so it must come before this one's is taken.
	if err := s.eachOther(func(other *Store) error { return other.keepBackCopiesFrom(ctx, s, path) }); err != nil {
		s.warn(fmt.Errorf("another of your stores may now push what repeats this lesson: %w", err))
	}
	err = s.captured(ctx, func(head Revision) error {
		if err := s.erase(ctx, head, path); err != nil {
			return err
		}
		return s.pruneAll(ctx, clearCaches)
	})
	// Another store's outlook may name the lesson as a cause. One that cannot be opened was reported above.
	_ = s.eachOther(func(other *Store) error { return other.local.Remove(local.Outlook) })
	return err
}

// erase moves the store to a revision that never had a file.
func (s *Store) erase(ctx context.Context, head Revision, path string) error {
	if versions, err := s.Log(ctx, LogFilter{Path: path, Limit: 1}); err != nil || len(versions) == 0 {
		return cmp.Or(err, ErrNeverStored)
	}
	// The judge must see this text while it is still known to be private.
	reduced, err := s.reduce(ctx, head, forWithdrawal)
	if err != nil {
		return err
	}
	head = reduced.head
	paths, unpushed, err := s.filesHolding(ctx, head, path)
	if err != nil {
		return err
	}
	to := head
	for _, h := range s.histories() {
		e := &eraser{s.newBatch(h), paths, s.linksTo(h, head, paths), map[File]string{}}
		tip, err := e.run(ctx, head.of(h), unpushed[h])
		if err != nil {
			return err
		}
		to = to.with(h, tip)
	}
	copies := reduced.verdict.keptFor(func(t privateText) bool { return t.store == "" && paths[t.path] })
	for name := range copies {
		if paths[subjectOf(name)] {
			delete(copies, name)
		} else if blob, _ := s.shared.blobAt(to.Shared, name); reduced.verdict.Held[name] == nil {
			copies[name], _ = s.Blob(blob) // without the keys that named the lesson
		}
	}
	if to.Private, err = s.keepBackCopies(ctx, to.Private, copies); err != nil {
		return err
	}
	if err := s.owePrune(); err != nil {
		return err
	}
	onDisk, _ := s.diskBlob(path)
	if err := s.advance(ctx, head, to, map[string]string{path: onDisk}); err != nil {
		return err
	}
	return s.savePending(s.Pending().without([]string{path}))
}

// keepBackCopies returns the private tip after a purge. Copies of the purged text must not
// go out now that nothing knows that text, so their own is recorded as private.
func (s *Store) keepBackCopies(ctx context.Context, tip string, copies map[string][]byte) (string, error) {
	for _, name := range sortedKeys(copies) {
		copies[name] = []byte(secret.Mask(textOf(copies[name])))
		s.warn(Effectf("%s still repeats or names the purged lesson, so sync will not push it", nameOf(name)))
	}
	return s.recordAsPrivate(ctx, tip, "Keep back what repeats a purged lesson", copies)
}

// keepBackCopiesFrom does the same before a file is purged from another store.
func (s *Store) keepBackCopiesFrom(ctx context.Context, other *Store, path string) error {
	return s.captured(ctx, func(head Revision) error {
		v, err := s.judge(ctx, head, head.Shared)
		if err != nil || len(v.kept)+len(v.Held) == 0 {
			return err
		}
		paths, _, err := other.filesHolding(ctx, Revision{other.shared.tip(), other.private.tip()}, path)
		if err != nil {
			return err
		}
		copies := v.keptFor(func(t privateText) bool { return paths[t.path] && fsutil.SameFile(t.store, other.dir) })
		tip, err := s.keepBackCopies(ctx, head.Private, copies)
		if err != nil {
			return err
		}
		return s.advance(ctx, head, head.with(s.private, tip), nil)
	})
}

// sameText is the share of a version in itself.
const sameText = 2

// shareOfText returns a function that tells how much of one version's text another has.
// Templates make different lessons alike, so a version with few phrases is only like itself.
func shareOfText(read func(blob string) ([]byte, error)) func(part, whole string) float64 {
	known := map[string]privacy.Phrases{}
	phrases := func(blob string) privacy.Phrases {
		if known[blob] == nil {
			data, _ := read(blob) // a version that cannot be read is like no other
			known[blob] = phrasesOf(data)
		}
		return known[blob]
	}
	return func(part, whole string) float64 {
		if part == whole {
			return sameText
		} else if !phrases(part).Telling() {
			return 0
		}
		return phrases(part).ShareIn(phrases(whole))
	}
}

// filesHolding returns path together with the removed files that hold its text, as after a
// rename, and the unpushed commits of each history. Purge erases those files too, so one
// counts only if no lesson that lives on is more like it.
func (s *Store) filesHolding(ctx context.Context, head Revision, path string) (
	paths map[string]bool, unpushed map[*history][]Commit, err error,
) {
	unpushed = map[*history][]Commit{}
	for _, h := range s.histories() {
		if unpushed[h], err = h.unpushed(ctx, head.of(h)); err != nil {
			return nil, nil, err
		}
	}
	files, err := s.Files(head)
	versions := versionsIn(interleave(unpushed[s.shared], unpushed[s.private]))
	removed := maps.Clone(versions)
	for _, f := range files {
		delete(removed, f.Path)
	}
	paths, shareIn := map[string]bool{path: true}, shareOfText(s.Blob)
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		for _, name := range sortedKeys(removed) {
			if paths[name] || !isLesson(name) || isArchive(name) {
				continue
			}
			last, best := removed[name][len(removed[name])-1], 0.0
			for _, version := range versions[queue[0]] {
				best = max(best, shareIn(last, version))
			}
			asAlike := func(f File) bool { return !paths[f.Path] && shareIn(last, f.Blob) >= best }
			if best == sameText || best >= privacy.Most && !slices.ContainsFunc(files, asAlike) {
				paths[name], queue = true, append(queue, name)
			}
		}
	}
	return paths, unpushed, err
}

// PushedTo returns the remotes that hold some version of a file, in a removed file too,
// or may after a push that was cut short, and nil for one that holds none.
func (s *Store) PushedTo(ctx context.Context, path string) (shared, private *Remote, err error) {
	own, err := s.Log(ctx, LogFilter{Path: path})
	if err != nil {
		return nil, nil, err
	}
	versions, shareIn := versionsIn(own)[path], shareOfText(s.Blob)
	holds := func(name, blob string) bool {
		if name == path || blob == "" || s.exists(name) {
			return name == path
		}
		return slices.ContainsFunc(versions, func(own string) bool { return shareIn(blob, own) >= privacy.Most })
	}
	remotes := map[*history]*Remote{}
	for _, h := range s.histories() {
		tips := []string{h.pushedTip(), string(s.local.Read(h.pushing()))}
		tips = slices.DeleteFunc(tips, func(commit string) bool { return !h.has(commit) })
		commits, err := h.log(ctx, git.LogQuery{Revisions: tips})
		if err != nil {
			return nil, nil, err
		}
		remote, _ := h.remote()
		for _, commit := range commits {
			if slices.ContainsFunc(commit.Changes, func(c Change) bool { return holds(c.Path, c.New) }) {
				remotes[h] = &remote
			}
		}
	}
	for name, blob := range s.sideBranches().Sent {
		if remotes[s.shared] == nil && holds(name, blob) {
			remote, _ := s.shared.remote()
			remote.Branch += "-review/*"
			remotes[s.shared] = &remote
		}
	}
	return remotes[s.shared], remotes[s.private], nil
}

// An eraser takes some lessons out of one history: their files, their archived
// text, their entries in MEMORY.md and the keys that name them.
type eraser struct {
	*batch
	paths   map[string]bool
	links   *links
	cleaned map[File]string // a version, to the same without those lessons
}

// run rewrites the unpushed commits, and returns the new tip. One more commit
// takes out what the pushed ones have left in the present files.
func (e *eraser) run(ctx context.Context, oldTip string, commits []Commit) (string, error) {
	tip, err := e.filter(ctx, oldTip, commits, func(c Commit) (Commit, error) { return e.erased(ctx, c) })
	if err != nil {
		return "", err
	}
	files, err := e.h.blobs(oldTip)
	if err != nil {
		return "", err
	}
	wanted := unchanged(oldTip)
	for name, blob := range files {
		cleaned, err := e.clean(ctx, name, blob)
		if err != nil {
			return "", err
		}
		if cleaned == blob {
			continue
		}
		wanted.differs[name] = cleaned
		if data, err := e.store.Blob(blob); err == nil && cleaned != "" {
			e.store.warnIfOpened(name, data, e.blobs[cleaned])
		}
	}
	if err := e.finish(&tip, wanted, e.store.newTrailers()); err != nil {
		return "", err
	}
	err = e.batch.run(ctx)
	return e.hashOf(tip.name), err
}

// erased is the predicate of a purge.
func (e *eraser) erased(ctx context.Context, commit Commit) (Commit, error) {
	var changes []Change
	for _, c := range commit.Changes {
		if c.New != "" && e.paths[subjectOf(c.Path)] {
			continue
		}
		cleaned, err := e.clean(ctx, c.Path, c.New)
		if err != nil {
			return commit, err
		}
		changes = append(changes, Change{c.Path, c.Old, cleaned, c.Private})
	}
	commit.Changes = changes
	for name := range e.paths {
		if commit.mentions(func(stem string) bool { return stem == privacy.Stem(name) }) {
			commit.message = ""
		}
	}
	return commit, nil
}

// clean returns a version without any trace of the lessons, which is "" for one of theirs.
func (e *eraser) clean(ctx context.Context, name, blob string) (string, error) {
	if blob == "" || e.paths[subjectOf(name)] {
		return "", nil
	}
	if cleaned, done := e.cleaned[File{Path: name, Blob: blob}]; done || !IsContent(name) {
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
		isErased := func(ref string) bool { return e.links.named(strings.TrimPrefix(ref, "./")) }
		data = []byte(privacy.WithoutIndexLines(string(data), isErased))
	}
	cleaned := blob
	if !bytes.Equal(data, original) {
		cleaned = e.blob(data)
	}
	e.cleaned[File{Path: name, Blob: blob}] = cleaned
	return cleaned, nil
}
