package store

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/secret/privacy"
)

// One user's stores guard each other's text. All of the personal store is private to a
// project's remote, and a project's private history is private to the personal store's.

func (s *Store) isPersonal() bool { return fsutil.SameFile(s.dir, s.opts.Personal) }

// eachOther visits the stores whose text this one guards, which also guard this one's.
func (s *Store) eachOther(visit func(other *Store) error) error {
	var dirs []string
	if !s.isPersonal() && s.opts.Personal != "" {
		dirs = []string{s.opts.Personal}
	} else if s.opts.Projects != nil {
		dirs = s.opts.Projects()
	}
	opts := s.opts
	opts.Project, opts.Amend = "", nil
	var errs []error
	for _, dir := range dirs {
		other, err := Open(dir, opts)
		if err == nil {
			err = visit(other)
			other.Close()
		}
		if err != nil && !errors.Is(err, ErrNotStore) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// addOtherStore adds what the wanted files of another store hold or held.
func (p *privateText) addOtherStore(ctx context.Context, other *Store, wanted func(name string) bool) error {
	head, err := other.Head()
	if err != nil {
		return err
	}
	commits, err := other.private.log(ctx, head.Private, "--")
	if err != nil {
		return err
	}
	from := textSource{store: other, label: " (store " + filepath.Base(other.dir) + ")"}
	personal := other.isPersonal()
	var public map[string][]string // by stem, the versions that may be quoted
	if personal {
		from.label = " (personal store)"
		shared, err := other.shared.log(ctx, head.Shared, "--")
		if err != nil {
			return err
		}
		commits = append(commits, shared...)
		public = p.promotedFromHere(other, commits)
	} else if public, err = other.sharedByChoice(); err != nil {
		return err
	}
	seen := map[string]bool{}
	add := func(f File, data []byte) {
		if !wanted(f.Path) {
			return
		}
		// Making a promoted lesson private in the personal store takes it back.
		from.quoted = public[privacy.Stem(f.Path)]
		if personal && f.Private {
			from.quoted = nil
		}
		p.addContent(from, f.Path, data, seen)
		if id, isLesson := LessonID(f.Path); isLesson && !isArchive(f.Path) && from.quoted == nil {
			p.index.AddID(id+from.label, id)
			if f.Private {
				p.claims[privacy.Stem(id)] = "it has the name of the private " + id + from.label
			}
		}
	}
	added := map[File]bool{}
	for _, commit := range commits {
		for _, c := range commit.Changes {
			f := File{c.Path, c.New, commit.Private && !commit.Draft}
			if c.New == "" || !isContent(c.Path) || added[f] || !personal && !f.Private {
				continue
			}
			data, err := other.Blob(c.New)
			if err != nil {
				return err
			}
			add(f, data)
			added[f] = true
		}
	}
	return other.eachUncommitted(head, func(f File, data []byte) {
		if personal || f.Private {
			add(f, data)
		}
	})
}

// eachUncommitted visits the files in the folder that differ from head, held ones included.
func (s *Store) eachUncommitted(head Revision, visit func(f File, data []byte)) error {
	files, err := s.list()
	if err != nil {
		return err
	}
	for _, file := range files {
		committed, err := s.Lookup(head, file.path)
		if err != nil {
			return err
		}
		// A file that cannot be read has no text to compare.
		if data, err := s.ReadFile(file.path); err == nil && s.Hash(data) != committed.Blob {
			private := committed.Private || privateByPath(file.path) || parseOrEmpty(data).Private
			visit(File{Path: file.path, Private: private}, data)
		}
	}
	return nil
}

// sharedByChoice returns, by stem, the versions that the remote has or that a person has passed.
func (s *Store) sharedByChoice() (map[string][]string, error) {
	published, err := s.shared.blobs(s.shared.pushedTip())
	byStem := map[string][]string{}
	for _, versions := range []map[string]string{published, fsutil.ReadState[map[string]string](s.Local(passedFile))} {
		for name, blob := range versions {
			byStem[privacy.Stem(name)] = append(byStem[privacy.Stem(name)], blob)
		}
	}
	return byStem, err
}

// promotedFromHere returns, by stem, the versions in the personal store that are copies of
// lessons which are shared here. One that was promoted first and written here later is not:
// it came from another project.
func (p *privateText) promotedFromHere(personal *Store, commits []Commit) map[string][]string {
	copies := map[string][]string{}
	var written map[string]time.Time
	for _, commit := range commits {
		if commit.Action != ActionPromote {
			continue
		}
		if written == nil {
			written = p.door.sharedTexts()
		}
		for _, c := range commit.Changes {
			if at, isHere := written[personal.fingerprint(c.New)]; isHere && !at.After(commit.madeAt()) {
				copies[privacy.Stem(c.Path)] = append(copies[privacy.Stem(c.Path)], c.New)
			}
		}
	}
	return copies
}

// sharedTexts returns, by fingerprint, when each unpushed text of the lessons that are shared now was first written.
func (d *door) sharedTexts() map[string]time.Time {
	first, alive := map[string]time.Time{}, map[string]bool{}
	for _, commit := range slices.Concat(d.commits, d.drafts) {
		for _, c := range commit.Changes {
			text := d.store.fingerprint(c.New)
			if at, seen := first[text]; !seen || commit.madeAt().Before(at) {
				first[text] = commit.madeAt()
			}
			alive[text] = alive[text] || text != "" && d.present[c.Path] != ""
		}
	}
	maps.DeleteFunc(first, func(text string, _ time.Time) bool { return !alive[text] })
	return first
}

// fingerprint returns that of a version's text, or "" if it cannot be read.
func (s *Store) fingerprint(blob string) string {
	data, err := s.Blob(blob)
	if err != nil {
		return ""
	}
	return parseOrEmpty(data).Fingerprint()
}

// keepCopiesBack makes the other stores go on keeping back what repeats a file that is about
// to be purged from this one. It takes their locks, so the caller must not hold this store's.
func (s *Store) keepCopiesBack(ctx context.Context, path string) error {
	var names map[string]bool
	return s.eachOther(func(other *Store) error {
		return other.locked(ctx, func(head Revision) error {
			head, _, err := other.captureAll(ctx, head, false)
			if err != nil {
				return err
			}
			d, err := other.judge(ctx, head, head.Shared)
			if err != nil || len(d.kept) == 0 {
				return err
			}
			if names == nil {
				_, names, err = s.unpushedNames(ctx, Revision{s.shared.tip(), s.private.tip()}, path)
				if err != nil {
					return err
				}
			}
			purged := d.newPrivateText()
			if err := purged.addOtherStore(ctx, s, func(name string) bool { return names[name] }); err != nil {
				return err
			}
			copies, err := purged.keptCopies()
			if err != nil {
				return err
			}
			tip, err := other.stillKeepBack(ctx, head.Private, copies)
			if err != nil {
				return err
			}
			return other.advance(ctx, head, head.with(other.private, tip), nil)
		})
	})
}

// keptCopies returns the files that are kept back and repeat this text.
func (p *privateText) keptCopies() (map[string][]byte, error) {
	p.allowPassed()
	copies := map[string][]byte{}
	for name := range p.door.kept {
		data, err := p.door.store.Blob(p.door.present[name])
		if err != nil {
			return nil, err
		}
		if cause, err := p.repeatedIn(data); err != nil {
			return nil, err
		} else if cause != "" {
			copies[name] = data
		}
	}
	return copies, nil
}
