package store

import (
	"context"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/privacy"
)

// privateText is what the door compares outgoing text with: every version in the
// private history and the text of the user's other stores, less what is published or has been passed.
type privateText struct {
	door  *door
	index *privacy.Index
	// paths are the files that are private, or were when they were deleted.
	paths map[string]bool
	// drafts are the versions that an earlier push left behind, by path. They
	// were written as shared, so their text is not private.
	drafts map[string][]string
	// claims says, by stem, why a new lesson of that name belongs with a private one.
	claims map[string]string
	// current has, by stem, the ids of the lessons that are private now.
	current map[string]string
	// doubtful has, by stem, the shared lessons that may be meant as private.
	doubtful map[string]string
	passed   map[string][]string // path to versions

	byStem           map[string][]string // see sharedVersions; nil until needed
	publishedAllowed bool
}

func (d *door) newPrivateText() *privateText {
	return &privateText{door: d, index: privacy.NewIndex(), paths: map[string]bool{}, drafts: map[string][]string{},
		claims: map[string]string{}, current: map[string]string{}, doubtful: map[string]string{}, passed: d.passes()}
}

func (d *door) readPrivateText(ctx context.Context) (*privateText, error) {
	p := d.newPrivateText()
	d.private = p
	all := func(string) bool { return true }
	if err := p.addHistory(ctx, all); err != nil {
		return nil, err
	}
	unread := d.store.eachOther(func(other *Store) error { return p.addOtherStore(ctx, other, all) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, step := range []func() error{p.addClaims, p.addUnsettled, p.addDoubtful, p.addFormerNames} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.allowPassed()
	if unread != nil {
		cause := "it cannot be compared with another of your stores: " + oneLine(unread.Error())
		for _, name := range d.outgoing() {
			if d.kept[name].Cause == "" && !p.isPassed(name, d.present[name]) {
				d.kept[name] = KeptBack{name, cause, true}
			}
		}
	}
	return p, nil
}

// privateTextOf returns the part of the private text that some files hold or held.
func (d *door) privateTextOf(ctx context.Context, names map[string]bool) (*privateText, error) {
	p := d.newPrivateText()
	if err := p.addHistory(ctx, func(name string) bool { return names[name] }); err != nil {
		return nil, err
	}
	for name := range d.kept {
		if names[name] && d.private.doubtful[privacy.Stem(name)] != "" {
			if err := p.addUnpushed(name); err != nil {
				return nil, err
			}
		}
	}
	p.allowPassed()
	return p, nil
}

// addHistory adds every version that the wanted files have in the private history.
func (p *privateText) addHistory(ctx context.Context, wanted func(name string) bool) error {
	commits, err := p.door.store.private.log(ctx, p.door.head.Private, "--")
	if err != nil {
		return err
	}
	p.door.drafts = slices.DeleteFunc(slices.Clone(commits), func(c Commit) bool { return !c.Draft })
	var versions []File
	for _, commit := range slices.Backward(commits) {
		for _, c := range commit.Changes {
			if c.New != "" && commit.Draft {
				p.drafts[c.Path] = append(p.drafts[c.Path], c.New)
			} else if c.New != "" && isContent(c.Path) && wanted(c.Path) {
				p.paths[c.Path] = true
				versions = append(versions, File{Path: c.Path, Blob: c.New})
			}
		}
	}
	seen := map[string]bool{} // versions, and the lines of index files
	for _, f := range versions {
		if err := p.addVersion(f, seen); err != nil {
			return err
		}
	}
	return nil
}

// addUnpushed adds every unpushed version of a shared file.
func (p *privateText) addUnpushed(name string) error {
	for _, blob := range p.door.versions[name] {
		if err := p.addVersion(File{Path: subjectOf(name), Blob: blob}, map[string]bool{}); err != nil {
			return err
		}
	}
	return nil
}

func (p *privateText) addVersion(f File, seen map[string]bool) error {
	if id, isLesson := LessonID(f.Path); isLesson && !isArchive(f.Path) {
		p.index.AddID(id, id)
	}
	if seen[f.Blob] {
		return nil
	}
	seen[f.Blob] = true
	data, err := p.door.store.Blob(f.Blob)
	if err != nil {
		return err
	}
	p.addContent(textSource{store: p.door.store}, f.Path, data, seen)
	return nil
}

// A textSource is the store that a private text is from.
type textSource struct {
	store *Store
	label string // follows a lesson's id in messages
	// quoted are versions in that store whose text is not private.
	quoted []string
}

func (p *privateText) addContent(from textSource, name string, data []byte, seen map[string]bool) {
	source := nameOf(name) + from.label
	if _, isLesson := LessonID(name); isLesson || !strings.HasPrefix(name, lessonsDir) {
		addLesson(p.index.Except(from.store.comparedTexts(from.quoted)...), source, name, data)
	} else if !isArchiveIndex(name) {
		p.addIndexFile(source, textOf(data), seen)
	}
}

// comparedTexts leaves out the versions that cannot be read.
func (s *Store) comparedTexts(blobs []string) (texts []string) {
	for _, blob := range blobs {
		if data, err := s.Blob(blob); err == nil {
			texts = append(texts, comparedText(data))
		}
	}
	return texts
}

func addLesson(index *privacy.Index, source, name string, data []byte) {
	if isArchive(name) {
		for _, card := range lesson.Cards(textOf(data)) {
			index.AddText(source, card.Text)
		}
		return
	}
	l, err := lesson.Parse("file", data)
	if err != nil {
		index.AddText(source, textOf(data))
		return
	}
	for _, note := range slices.Concat([]string{l.Description, l.Trigger, l.Action}, l.Symptoms, l.Evidence) {
		if note == l.Description && note != l.Title {
			index.AddNote(source, note)
		} else {
			index.AddText(source, note)
		}
	}
	for paragraph, fenced := range privacy.Paragraphs(l.Body) {
		// Every lesson with archived text has such a line.
		if !lesson.IsCardPointer(paragraph) {
			index.AddParagraph(source, paragraph, fenced)
		}
	}
}

// addIndexFile adds a file such as MEMORY.md. A line that links to a shared
// lesson may quote that lesson, which does not make the lesson private.
func (p *privateText) addIndexFile(source, text string, seen map[string]bool) {
	for line := range privacy.Paragraphs(text) {
		if seen[line] {
			continue
		}
		seen[line] = true
		var quoted []string
		for _, stem := range privacy.Mentions(line) {
			quoted = append(quoted, p.door.store.comparedTexts(p.sharedVersions(stem))...)
		}
		p.index.Except(quoted...).AddNote(source, line)
	}
}

// sharedVersions returns the known versions that lessons with a stem had as shared ones.
func (p *privateText) sharedVersions(stem string) []string {
	if p.byStem == nil {
		p.byStem = map[string][]string{}
		for _, versions := range []map[string][]string{p.door.versions, p.drafts} {
			for name, blobs := range versions {
				p.byStem[privacy.Stem(name)] = append(p.byStem[privacy.Stem(name)], blobs...)
			}
		}
		for name, blob := range p.door.published {
			p.byStem[privacy.Stem(name)] = append(p.byStem[privacy.Stem(name)], blob)
		}
	}
	return p.byStem[stem]
}

func (p *privateText) addClaims() error {
	s := p.door.store
	files, err := s.private.blobs(p.door.head.Private)
	if err != nil {
		return err
	}
	for _, name := range sortedKeys(files) {
		id, isLesson := LessonID(name)
		if !isLesson || isArchive(name) {
			continue
		}
		data, err := s.Blob(files[name])
		if err != nil {
			return err
		}
		p.current[privacy.Stem(id)] = id
		for _, ref := range parseOrEmpty(data).SupersededBy {
			p.claims[privacy.Stem(ref)] = "it supersedes the private " + id
		}
	}
	return nil
}

// addUnsettled looks at the files that could not be committed. What was last
// committed must not go out if the file has been marked private since, or is gone.
func (p *privateText) addUnsettled() error {
	d := p.door
	keepBack := func(name, cause string) {
		if d.present[name] != "" && d.present[name] != d.published[name] {
			d.kept[name] = KeptBack{name, cause, false}
		}
	}
	pending := d.store.Pending()
	for _, name := range pending.Missing {
		keepBack(name, "its file is missing; see `gitmem missing`")
	}
	for _, held := range pending.Held {
		data, err := d.store.ReadFile(held.Path)
		if err != nil {
			keepBack(held.Path, "its file cannot be read, and may have been marked private")
			continue
		}
		id, _ := LessonID(held.Path)
		if p.paths[held.Path] && d.present[held.Path] == "" || privateByPath(held.Path) || parseOrEmpty(data).Private || privacy.Doubt(id, textOf(data)) != "" {
			keepBack(held.Path, "its file is marked private, and cannot be committed until it is mended")
			addLesson(p.index, nameOf(held.Path), held.Path, data)
			p.claims[privacy.Stem(held.Path)] = "it has the name of the private " + nameOf(held.Path)
		}
	}
	return nil
}

// addDoubtful takes the lessons that may be meant as private for private ones,
// and their new successors too.
func (p *privateText) addDoubtful() error {
	d := p.door
	successors := map[string][]string{} // by the stem that they supersede
	for _, name := range d.outgoing() {
		data, err := d.store.Blob(d.present[name])
		if err != nil {
			return err
		}
		if cause := d.doubt(name, data); cause != "" && d.kept[name].Cause == "" {
			d.kept[name] = KeptBack{name, cause, true}
		}
		if d.published[name] == "" && len(p.passed[name]) == 0 {
			for _, ref := range parseOrEmpty(data).Supersedes {
				successors[privacy.Stem(ref)] = append(successors[privacy.Stem(ref)], name)
				// A teammate's lesson may have the same name, but the writer may not have meant that one.
				if id := p.current[privacy.Stem(ref)]; id != "" && d.kept[name].Cause == "" {
					d.kept[name] = KeptBack{name, "it may supersede the private " + id, true}
				}
			}
		}
	}
	for queue := sortedKeys(d.kept); len(queue) > 0; queue = queue[1:] {
		name := subjectOf(queue[0])
		p.doubtful[privacy.Stem(name)] = nameOf(name)
		if err := p.addUnpushed(queue[0]); err != nil {
			return err
		}
		for _, next := range successors[privacy.Stem(name)] {
			if d.kept[next].Cause == "" {
				d.kept[next] = KeptBack{next, "it supersedes " + nameOf(name) + ", which is kept back", true}
				queue = append(queue, next)
			}
		}
	}
	return nil
}

// addFormerNames takes a removed file that repeats private text for a private
// one. Its id is then private too, in whatever lesson still names it.
func (p *privateText) addFormerNames() error {
	d := p.door
	for _, name := range sortedKeys(d.versions) {
		id, isLesson := LessonID(name)
		if !isLesson || isArchive(name) || d.present[name] != "" || d.published[name] != "" || p.paths[name] {
			continue
		}
		last := d.versions[name][len(d.versions[name])-1]
		data, err := d.store.Blob(last)
		if err != nil {
			return err
		}
		if p.index.MostlyPrivate(parseOrEmpty(data).Description + "\n\n" + parseOrEmpty(data).Body) {
			p.index.AddID(id, id)
		}
	}
	return nil
}

func (p *privateText) allowPassed() {
	for name := range p.door.present {
		if p.door.kept[name].Cause == "" {
			p.index.AllowID(name)
		}
	}
	for name := range p.door.published {
		p.index.AllowID(name)
	}
	for _, versions := range p.passed {
		for _, text := range p.door.store.comparedTexts(versions) {
			p.index.Allow(text)
		}
	}
}

func (p *privateText) isPassed(name, blob string) bool { return slices.Contains(p.passed[name], blob) }

// repeatedIn says what private text a file or message holds, or returns "".
func (p *privateText) repeatedIn(data []byte) (cause string, err error) {
	text := comparedText(data)
	hit, found := p.index.Find(text)
	// Most pushes have no hit, and need not read all that is published.
	if found && !p.publishedAllowed {
		for _, blob := range p.door.published {
			// A file that cannot be read allows nothing.
			if published, err := p.door.store.Blob(blob); err == nil {
				p.index.Allow(comparedText(published))
			}
		}
		p.publishedAllowed = true
		hit, found = p.index.Find(text)
	}
	switch {
	case !found:
		return "", nil
	case hit.ByID:
		return "it names the private " + hit.Source, nil
	}
	return "it repeats text of the private " + hit.Source, nil
}

// comparedText is a whole file, followed by the values that its header may
// have quoted, escaped or folded.
func comparedText(data []byte) string {
	l := parseOrEmpty(data)
	text := textOf(data)
	// The project's file that a lesson was imported from is no private lesson, whatever their names.
	if before, source, found := strings.Cut(text, "\nimport_source: "); found {
		text = before + "\n" + source[strings.IndexAny(source+"\n", "#\n"):]
	}
	parts := []string{text, l.Description}
	for _, ref := range slices.Concat(l.Supersedes, l.SupersededBy) {
		parts = append(parts, "[["+ref+"]]")
	}
	return strings.Join(parts, "\n\n")
}

func isArchive(name string) bool {
	_, is := lesson.ArchiveKind(name)
	return is
}

func isArchiveIndex(name string) bool {
	return strings.HasPrefix(name, archiveDir) && strings.EqualFold(path.Base(name), "INDEX.md")
}
