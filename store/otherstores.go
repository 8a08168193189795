package store

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/privacy"
)

// One user's stores guard each other's text. All of the personal store is private to a
// project's remote, and a project's private history is private to the personal store's.

func (s *Store) isPersonal() bool { return fsutil.SameFile(s.dir, s.opts.Personal) }

// eachOther visits the stores whose text this one guards, which also guard this one's.
func (s *Store) eachOther(visit func(other *Store) error) (failed error) {
	var dirs []string
	if !s.isPersonal() && s.opts.Personal != "" {
		dirs = []string{s.opts.Personal}
	} else if s.opts.Projects != nil {
		dirs = s.opts.Projects()
	}
	for _, dir := range dirs {
		if err := s.withOther(dir, visit); !errors.Is(err, ErrNotStore) {
			failed = errors.Join(failed, err)
		}
	}
	return failed
}

func (s *Store) withOther(dir string, visit func(other *Store) error) error {
	opts := s.opts
	opts.Project, opts.Amend, opts.UnpushedBranch = "", nil, nil
	other, err := Open(dir, opts)
	if err != nil {
		return err
	}
	defer other.Close()
	return visit(other)
}

// An otherStore is another store's part in a [situation].
type otherStore struct {
	Dir         string
	Head        Revision
	Pushed      string
	Passed      map[string]string
	Uncommitted map[string][]byte // the files in its folder that differ from Head, held ones included
}

func (s *Store) asOther() (state otherStore, err error) {
	state = otherStore{Dir: s.dir, Pushed: s.shared.pushedTip(), Passed: s.passes(), Uncommitted: map[string][]byte{}}
	if state.Head, err = s.Head(); err != nil {
		return state, err
	}
	paths, err := s.differing(state.Head)
	for _, path := range paths {
		// A file that cannot be read has no text to compare.
		if data, err := s.ReadFile(path); err == nil {
			state.Uncommitted[path] = data
		}
	}
	return state, err
}

// gatherOther adds to the evidence the text that another store guards.
func (s *Store) gatherOther(ctx context.Context, state otherStore, e *evidence) error {
	return s.withOther(state.Dir, func(other *Store) error {
		commits, err := other.private.logSince(ctx, state.Head.Private, "")
		if err != nil {
			return err
		}
		var texts []privateText
		if other.isPersonal() {
			texts, err = other.personalTexts(ctx, state, commits, e)
		} else {
			texts, err = other.projectTexts(state, commits)
		}
		e.otherTexts = append(e.otherTexts, texts...)
		return err
	})
}

// personalTexts returns all that the personal store holds or held. commits are its private ones.
func (s *Store) personalTexts(ctx context.Context, state otherStore, commits []Commit, project *evidence) (
	[]privateText, error,
) {
	shared, err := s.shared.logSince(ctx, state.Head.Shared, "")
	if err != nil {
		return nil, err
	}
	commits = append(shared, commits...)
	texts, err := s.textsOf(state, commits, " (personal store)")
	promoted := project.promotedFromHere(commits, s.Blob)
	for i, t := range texts {
		if !t.reservesName { // making the copy private takes it back
			texts[i].public = promoted[privacy.Stem(t.path)]
		}
	}
	return texts, err
}

// promotedFromHere returns, by stem, the versions in the personal store's commits that are
// copies of lessons which are shared here. A lesson that was promoted first and written here
// later does not count: it came from another project.
func (e *evidence) promotedFromHere(personal []Commit, read func(blob string) ([]byte, error)) map[string][][]byte {
	promotions := slices.DeleteFunc(slices.Clone(personal), func(c Commit) bool { return c.Action != ActionPromote })
	if len(promotions) == 0 {
		return nil
	}
	firstWritten, stillThere := map[string]time.Time{}, map[string]bool{} // by fingerprint
	for _, commit := range slices.Concat(e.commits, e.privateCommits) {
		for _, c := range commit.Changes {
			if c.New == "" || commit.Private && !commit.WasShared {
				continue
			}
			text := parseOrEmpty(e.allowing(c.New)).Fingerprint()
			if first, known := firstWritten[text]; !known || commit.MadeAt().Before(first) {
				firstWritten[text] = commit.MadeAt()
			}
			stillThere[text] = stillThere[text] || e.present[c.Path] != ""
		}
	}
	copies := map[string][][]byte{}
	for _, promotion := range promotions {
		for _, c := range promotion.Changes {
			data, _ := read(c.New) // one that cannot be read frees no text
			text := parseOrEmpty(data).Fingerprint()
			first, known := firstWritten[text]
			if known && !first.After(promotion.MadeAt()) && (stillThere[text] || e.hasOutgoingLike(data)) {
				copies[privacy.Stem(c.Path)] = append(copies[privacy.Stem(c.Path)], data)
			}
		}
	}
	return copies
}

// hasOutgoingLike reports whether an outgoing file has most of a lesson's text, as after a rename.
func (e *evidence) hasOutgoingLike(data []byte) bool {
	phrases := phrasesOf(data)
	for path, blob := range e.present {
		if e.isOutgoing(path) && phrases.ShareIn(phrasesOf(e.allowing(blob))) >= privacy.Most {
			return true
		}
	}
	return false
}

// projectTexts returns what is or was private in a project's store, or may be meant so.
// commits are its private ones.
func (s *Store) projectTexts(state otherStore, commits []Commit) ([]privateText, error) {
	unpushed, err := s.shared.diff(state.Pushed, state.Head.Shared)
	if err != nil {
		return nil, err
	}
	published, err := s.shared.blobs(state.Pushed)
	if err != nil {
		return nil, err
	}
	commits = append(slices.DeleteFunc(commits, func(c Commit) bool { return c.WasShared }), Commit{Changes: unpushed})
	texts, err := s.textsOf(state, commits, " (store "+filepath.Base(s.dir)+")")
	texts = slices.DeleteFunc(texts, func(t privateText) bool {
		return !t.reservesName && !meantAsPrivate(t.path, t.data)
	})

	public := map[string][]string{} // by stem, the versions that the remote has or that a person has passed
	for _, files := range []map[string]string{published, state.Passed} {
		for path, blob := range files {
			public[privacy.Stem(path)] = append(public[privacy.Stem(path)], blob)
		}
	}
	for i, t := range texts {
		for _, blob := range public[privacy.Stem(t.path)] {
			data, _ := s.Blob(blob) // one that cannot be read frees no text
			texts[i].public = append(texts[i].public, data)
		}
	}
	return texts, err
}

// textsOf reads the versions that some commits have made, and the uncommitted files.
// Those that are private in this store reserve their name.
func (s *Store) textsOf(state otherStore, commits []Commit, label string) (texts []privateText, err error) {
	add := func(path string, data []byte, private bool) {
		texts = append(texts, privateText{path: path, data: data, store: s.dir, label: label, reservesName: private})
	}
	seen := map[File]bool{}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			f := File{c.Path, c.New, commit.Private && !commit.WasShared}
			if f.Blob == "" || !IsContent(f.Path) || seen[f] {
				continue
			}
			data, err := s.Blob(f.Blob)
			if err != nil {
				return nil, err
			}
			seen[f] = true
			add(f.Path, data, f.Private)
		}
	}
	for _, path := range sortedKeys(state.Uncommitted) {
		committed, err := s.Lookup(state.Head, path)
		if err != nil {
			return nil, err
		}
		data := state.Uncommitted[path]
		add(path, data, committed.Private || privateByPath(path) || parseOrEmpty(data).Private)
	}
	return texts, nil
}
