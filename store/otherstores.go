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
	read, label := p.readProject, " (store "+filepath.Base(other.dir)+")"
	if other.isPersonal() {
		read, label = p.readPersonal, " (personal store)"
	}
	texts, err := read(ctx, other, head)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, text := range texts {
		if !wanted(text.Path) {
			continue
		}
		p.addContent(textSource{other, label, text.public}, text.Path, text.data, seen)
		if id, isLesson := LessonID(text.Path); isLesson && !isArchive(text.Path) && text.public == nil {
			p.index.AddID(id+label, id)
			if text.Private {
				p.claims[privacy.Stem(id)] = "it has the name of the private " + id + label
			}
		}
	}
	return nil
}

// A guardedText is one version of a file in another store.
type guardedText struct {
	File
	data []byte
	// public are versions of the same lesson whose text may go all the same.
	public []string
}

// readPersonal returns all that the personal store holds or held.
func (p *privateText) readPersonal(ctx context.Context, personal *Store, head Revision) ([]guardedText, error) {
	var commits []Commit
	for _, h := range personal.histories() {
		more, err := h.log(ctx, head.of(h), "--")
		if err != nil {
			return nil, err
		}
		commits = append(commits, more...)
	}
	texts, err := personal.textsOf(head, commits, nil)
	promoted := p.door.promotedFromHere(personal, commits)
	for i, text := range texts {
		if !text.Private { // making the copy private takes it back
			texts[i].public = promoted[privacy.Stem(text.Path)]
		}
	}
	return texts, err
}

// readProject returns what is or was private in a project's store, or may be meant so.
func (p *privateText) readProject(ctx context.Context, project *Store, head Revision) ([]guardedText, error) {
	commits, err := project.private.log(ctx, head.Private, "--")
	if err != nil {
		return nil, err
	}
	unpushed, err := project.shared.diff(project.shared.pushedTip(), head.Shared)
	if err != nil {
		return nil, err
	}
	texts, err := project.textsOf(head, slices.DeleteFunc(commits, func(c Commit) bool { return c.Draft }), unpushed)
	if err != nil {
		return nil, err
	}
	texts = slices.DeleteFunc(texts, func(text guardedText) bool {
		return !text.Private && privacy.Doubt(nameOf(subjectOf(text.Path)), textOf(text.data)) == ""
	})
	public, err := project.sharedByChoice()
	for i, text := range texts {
		texts[i].public = public[privacy.Stem(text.Path)]
	}
	return texts, err
}

// textsOf reads the versions that some commits and other changes have made, and then the
// files in the folder that differ from head, held ones included.
func (s *Store) textsOf(head Revision, commits []Commit, changes []Change) (texts []guardedText, err error) {
	for _, commit := range commits {
		for _, c := range commit.Changes {
			c.Private = c.Private && !commit.Draft
			changes = append(changes, c)
		}
	}
	seen := map[File]bool{}
	for _, c := range changes {
		if f := (File{c.Path, c.New, c.Private}); c.New != "" && isContent(c.Path) && !seen[f] {
			data, err := s.Blob(c.New)
			if err != nil {
				return nil, err
			}
			texts, seen[f] = append(texts, guardedText{File: f, data: data}), true
		}
	}
	files, err := s.list()
	for _, file := range files {
		committed, err := s.Lookup(head, file.path)
		if err != nil {
			return nil, err
		}
		// A file that cannot be read has no text to compare.
		if data, err := s.ReadFile(file.path); err == nil && s.Hash(data) != committed.Blob {
			private := committed.Private || privateByPath(file.path) || parseOrEmpty(data).Private
			texts = append(texts, guardedText{File: File{Path: file.path, Private: private}, data: data})
		}
	}
	return texts, err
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
func (d *door) promotedFromHere(personal *Store, commits []Commit) map[string][]string {
	copies := map[string][]string{}
	var written map[string][]sharedVersion // nil until needed
	likeness := d.store.likenessOfVersions()
	stillShared := func(v sharedVersion) bool {
		return d.present[v.Path] != "" || slices.ContainsFunc(d.outgoing(), func(renamed string) bool {
			return likeness(v.Blob, d.present[renamed]) >= probablyEdited
		})
	}
	for _, commit := range commits {
		if commit.Action != ActionPromote {
			continue
		}
		if written == nil {
			written = d.sharedVersionsByText()
		}
		for _, c := range commit.Changes {
			isSource := func(v sharedVersion) bool { return !v.made.After(commit.madeAt()) && stillShared(v) }
			if slices.ContainsFunc(written[personal.fingerprint(c.New)], isSource) {
				copies[privacy.Stem(c.Path)] = append(copies[privacy.Stem(c.Path)], c.New)
			}
		}
	}
	return copies
}

// A sharedVersion is one that was written as shared, and has not been pushed.
type sharedVersion struct {
	File
	made time.Time
}

// sharedVersionsByText lists them by fingerprint.
func (d *door) sharedVersionsByText() map[string][]sharedVersion {
	byText := map[string][]sharedVersion{}
	for _, commit := range slices.Concat(d.commits, d.drafts) {
		for _, c := range commit.Changes {
			if text := d.store.fingerprint(c.New); text != "" {
				byText[text] = append(byText[text], sharedVersion{File{Path: c.Path, Blob: c.New}, commit.madeAt()})
			}
		}
	}
	return byText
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
