package store

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/privacy"
	"gitmem/internal/textutil"
)

// Unpushed history is a draft. Only a push publishes, so privacy is decided
// there, from the present state and by content. This file judges what may go;
// reduce.go rewrites the history to match.

// A KeptBack is a shared file whose changes a sync leaves on this machine.
type KeptBack struct {
	Path  string
	Cause string
	// Passable means that [Tx.Pass] frees it. Otherwise the file must be mended.
	Passable bool
}

// A door holds the verdict on the unpushed commits up to one tip.
type door struct {
	store   *Store
	head    Revision
	tip     string
	pushed  string   // the newest commit known to be on the remote, or ""
	base    string   // the newest of its commits that the remote has, or ""
	commits []Commit // newest first
	drafts  []Commit // those that an earlier push moved to the private history

	published map[string]string   // path to version, at base
	present   map[string]string   // the same at tip, for the files that are still shared
	versions  map[string][]string // of each file in commits, oldest first
	holders   map[string]string   // see stillShared; nil until needed
	private   *privateText

	kept     map[string]KeptBack
	dropped  map[step]bool
	reworded map[string]bool // by commit
	// strays are archive files that hold text of lessons which are shared no more.
	strays []string
}

// A step is one commit's change to one file.
type step struct{ commit, path string }

// judge decides what of the commits up to tip may be published. It changes nothing.
func (s *Store) judge(ctx context.Context, head Revision, tip string) (*door, error) {
	d := &door{store: s, head: head, tip: tip, versions: map[string][]string{},
		kept: map[string]KeptBack{}, dropped: map[step]bool{}, reworded: map[string]bool{}}
	var err error
	d.commits, err = s.shared.unpushed(ctx, tip)
	if err != nil || len(d.commits) == 0 {
		return d, err
	}
	if err := d.survey(ctx); err != nil {
		return nil, err
	}
	d.private, err = d.readPrivateText(ctx)
	if err != nil {
		return nil, err
	}
	if err := d.judgePresent(); err != nil {
		return nil, err
	}
	d.dropDetours()
	if err := d.judgePast(); err != nil {
		return nil, err
	}
	return d, d.judgeMessages()
}

func (d *door) survey(ctx context.Context) (err error) {
	h := d.store.shared
	d.pushed = h.pushedTip()
	d.base, err = h.pushedBase(ctx, d.tip)
	if err != nil {
		return err
	}
	d.published, err = h.blobs(d.base)
	if err != nil {
		return err
	}
	d.present, err = h.blobs(d.tip)
	if err != nil {
		return err
	}
	// A plain push may send an older commit, or another branch.
	for name := range d.present {
		if blob, err := h.blobAt(d.head.Shared, name); err != nil {
			return err
		} else if blob == "" && d.present[name] != d.published[name] {
			delete(d.present, name)
		}
	}
	for _, commit := range slices.Backward(d.commits) {
		for _, c := range commit.Changes {
			if c.New != "" && c.Path != formatFile {
				d.versions[c.Path] = append(d.versions[c.Path], c.New)
			}
		}
	}
	return nil
}

// outgoing lists the shared files whose present version the remote lacks.
func (d *door) outgoing() []string {
	return slices.DeleteFunc(sortedKeys(d.versions), func(name string) bool {
		return d.present[name] == "" || d.present[name] == d.published[name]
	})
}

func (d *door) judgePresent() error {
	for _, name := range d.outgoing() {
		if _, kept := d.kept[name]; kept {
			continue
		}
		data, err := d.store.Blob(d.present[name])
		if err != nil {
			return err
		}
		if rest, _ := d.withoutStrays(name, data); rest != nil {
			d.strays = append(d.strays, name)
			data = rest
		}
		verdict, err := d.objection(name, d.present[name], data)
		if err != nil {
			return err
		}
		if verdict.Cause != "" {
			d.kept[name] = verdict
		}
	}
	return d.keepDependents()
}

// keepDependents keeps back what makes no sense without a kept lesson: the other
// side of its conflict, and the closing of the lesson that it supersedes.
func (d *door) keepDependents() error {
	waiting := map[string]string{} // by stem
	for name := range d.kept {
		if id, isLesson := LessonID(name); isLesson && d.published[name] == "" {
			waiting[privacy.Stem(id)] = id
		}
	}
	if len(d.kept) == 0 {
		return nil
	}
	for _, name := range d.outgoing() {
		if _, kept := d.kept[name]; kept {
			continue
		}
		if subject, isConflict := ConflictOf(name); isConflict && d.kept[subject].Cause != "" {
			d.kept[name] = KeptBack{name, d.kept[subject].Cause, d.kept[subject].Passable}
			continue
		}
		data, err := d.store.Blob(d.present[name])
		if err != nil {
			return err
		}
		l := parseOrEmpty(data)
		for _, ref := range slices.Concat(l.SupersededBy, l.Supersedes) {
			if id := waiting[privacy.Stem(ref)]; id != "" && !d.private.isPassed(name, d.present[name]) {
				d.kept[name] = KeptBack{name, "it names " + id + ", which is kept back", true}
			}
		}
	}
	return nil
}

// objection says why one version of a file must not be published. Its Cause is
// empty if it may be.
func (d *door) objection(name, blob string, data []byte) (KeptBack, error) {
	refusal, err := d.store.unpublishable(d.head, d.pushed, Change{Path: name, New: blob}, nil)
	switch {
	case err != nil:
		return KeptBack{}, err
	case refusal != nil && refusal.Line > 0:
		return KeptBack{name, fmt.Sprintf("line %d: %s", refusal.Line, refusal.Cause), false}, nil
	case refusal != nil:
		return KeptBack{name, "it " + refusal.Cause, false}, nil
	}
	if object := d.store.opts.Objection; object != nil {
		published, _ := d.store.Blob(d.published[subjectOf(name)]) // a new file has none
		if cause := object(data, published); cause != "" {
			return KeptBack{name, cause, false}, nil
		}
	}
	cause := d.doubt(name, data)
	if cause == "" {
		cause, err = d.private.repeatedIn(data)
	}
	return KeptBack{name, cause, true}, err
}

// doubt says why a lesson, or the other side of its conflict, may be meant as
// private, unless a person or the remote has settled that.
func (d *door) doubt(name string, data []byte) string {
	subject := subjectOf(name)
	id, isLesson := LessonID(subject)
	if !isLesson {
		return ""
	}
	settled := append([]string{d.published[subject]}, d.private.passed[name]...)
	if cause := d.private.claims[privacy.Stem(id)]; cause != "" && len(settled) == 1 && d.published[subject] == "" {
		return cause
	}
	cause := privacy.Doubt(id, textOf(data))
	if cause == "" {
		return ""
	}
	for _, blob := range settled {
		if version, err := d.store.Blob(blob); err == nil && privacy.Doubt(id, textOf(version)) != "" {
			return ""
		}
	}
	return cause
}

// dropDetours drops the versions that came to nothing: those before a file's
// deletion, and those that an undo or a later edit took back.
func (d *door) dropDetours() {
	type visit struct {
		step step
		from string
	}
	routes := map[string][]visit{}
	departures := map[File]int{} // a version, to the step of its route that replaced it
	for _, commit := range slices.Backward(d.commits) {
		for _, c := range commit.Changes {
			route := routes[c.Path]
			keep := len(route)
			if at, seen := departures[File{Path: c.Path, Blob: c.New}]; c.New == "" {
				keep = 0
			} else if seen && at < keep && route[at].from == c.New {
				keep = at
			} else if commit.Action == ActionUndo && keep > 0 {
				keep--
			}
			for _, undone := range route[keep:] {
				d.dropped[undone.step] = true
			}
			route = route[:keep]
			if c.New != "" {
				departures[File{Path: c.Path, Blob: c.Old}] = len(route)
				route = append(route, visit{step{commit.Hash, c.Path}, c.Old})
			}
			routes[c.Path] = route
		}
	}
}

// judgePast drops the versions of files that are not shared now, and the earlier
// versions that could not be published. Those keep nothing back.
func (d *door) judgePast() error {
	for _, commit := range d.commits {
		for _, c := range commit.Changes {
			at := step{commit.Hash, c.Path}
			_, kept := d.kept[c.Path]
			switch {
			case c.New == "" || c.Path == formatFile || d.dropped[at] || kept || c.New == d.published[c.Path]:
			case d.present[c.Path] == "":
				d.dropped[at] = true
			case c.New != d.present[c.Path]:
				data, err := d.store.Blob(c.New)
				if err != nil {
					return err
				}
				verdict, err := d.objection(c.Path, c.New, data)
				if err != nil {
					return err
				}
				if rest, _ := d.withoutStrays(c.Path, data); rest != nil || verdict.Cause != "" {
					d.dropped[at] = true
				}
			}
		}
	}
	return nil
}

// judgeMessages finds the commits whose message names or repeats what stays here.
func (d *door) judgeMessages() error {
	unshared := map[string]bool{}
	for name := range d.versions {
		_, kept := d.kept[name]
		if id, isLesson := LessonID(name); isLesson && d.published[name] == "" && (kept || d.present[name] == "") {
			unshared[privacy.Stem(id)] = true
		}
	}
	for _, commit := range d.commits {
		words := commit.ownWords()
		if commit.Write != "" && commit.Subject == describe(commit.Action, commit.Changes) || len(commit.Parents) == 0 {
			continue // it names nothing but the commit's own files
		}
		cause, err := d.private.repeatedIn([]byte(words))
		if err != nil {
			return err
		}
		if cause != "" || mentionsAny(words, func(stem string) bool {
			_, private := d.private.index.FindID(stem)
			return (private || unshared[stem]) && !commit.changes(stem)
		}) {
			d.reworded[commit.Hash] = true
		}
	}
	return nil
}

// ownWords returns a commit's message without gitmem's trailers.
func (c Commit) ownWords() string {
	lines := slices.Collect(strings.Lines(c.message))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Gitmem-") }), "")
}

func (c Commit) changes(stem string) bool {
	return slices.ContainsFunc(c.Changes, func(change Change) bool { return privacy.Stem(change.Path) == stem })
}

// mentionsAny takes every word of a message for an id, since a new message costs nothing.
func mentionsAny(message string, named func(stem string) bool) bool {
	return slices.ContainsFunc(strings.Fields(message), func(word string) bool {
		return named(privacy.Stem(strings.Trim(word, ".,;:!?()[]\"'`")))
	})
}

// clear reports whether the commits can be published as they are.
func (d *door) clear() bool {
	return len(d.kept)+len(d.dropped)+len(d.reworded)+len(d.strays) == 0
}

// keptBack lists each file once; the other side of a conflict counts as its lesson.
func (d *door) keptBack() []KeptBack {
	bySubject := map[string]KeptBack{}
	for _, name := range sortedKeys(d.kept) {
		verdict := d.kept[name]
		verdict.Path = subjectOf(name)
		bySubject[verdict.Path] = verdict
	}
	var all []KeptBack
	for _, name := range sortedKeys(bySubject) {
		all = append(all, bySubject[name])
	}
	return all
}

// KeptBack lists the shared files that a sync would leave on this machine. It
// takes no lock and uses no network.
func (s *Store) KeptBack(ctx context.Context) ([]KeptBack, error) {
	head, err := s.Head()
	if err != nil {
		return nil, err
	}
	d, err := s.judge(ctx, head, head.Shared)
	if err != nil {
		return nil, err
	}
	return d.keptBack(), nil
}

// refusePlainPush returns why git must not push tip. git has chosen its
// commits by then, so they cannot be rewritten.
func (s *Store) refusePlainPush(ctx context.Context, head Revision, tip string) error {
	d, err := s.judge(ctx, head, tip)
	// A later commit may have marked, or taken back, what these hold.
	if err == nil && d.clear() && len(d.commits) > 0 && tip != head.Shared {
		d, err = s.judge(ctx, head, head.Shared)
	}
	if err != nil || d.clear() {
		return err
	}
	cause := "a commit's message names or repeats private text"
	if kept := d.keptBack(); len(kept) > 0 {
		cause = kept[0].Path + " must stay here: " + kept[0].Cause
	} else if len(d.strays) > 0 {
		cause = "the shared archive holds text of a lesson that is not shared now"
	} else if len(d.dropped) > 0 {
		var names []string
		for at := range d.dropped {
			names = append(names, at.path)
		}
		cause = "the commits hold a version of " + slices.Min(names) + " that is not shared now"
	}
	return fmt.Errorf("nothing was pushed, because %s; `gitmem sync` pushes all the rest", cause)
}

// textOf also reads the versions in history that were converted since; see [lesson.Converted].
func textOf(data []byte) string {
	data, _ = lesson.Converted(data)
	return textutil.Readable(data)
}

// subjectOf returns the file whose conflict a file is a side of, or else that file.
func subjectOf(file string) string {
	if subject, isConflict := ConflictOf(file); isConflict {
		return subject
	}
	return file
}

// nameOf returns what people call a file: a lesson's id, or the path of another.
func nameOf(file string) string {
	if id, isLesson := LessonID(file); isLesson {
		return id
	}
	return strings.TrimPrefix(path.Clean(file), lessonsDir)
}
