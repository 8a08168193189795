package store

import (
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/privacy"
)

// A privateText is one version of a file whose text and id must not be published.
type privateText struct {
	path string
	data []byte
	// store is the folder of the store that it is from, or "" for the one that is judged.
	// label follows its id in messages.
	store, label string
	// isCurrent means that it is the present version of a private lesson of this store.
	isCurrent bool
	// reservesName means that a new lesson with the same name belongs with it.
	reservesName bool
	// public are versions of the same lesson whose text may go all the same. With any, so may its id.
	public [][]byte
}

// ownTexts lists every version in the private history, except those that were written as shared.
func (v *verdict) ownTexts() (texts []privateText) {
	seen := map[File]bool{}
	for _, commit := range slices.Backward(v.privateCommits) {
		for _, c := range commit.Changes {
			f := File{Path: c.Path, Blob: c.New}
			if f.Blob != "" && IsContent(f.Path) && !commit.WasShared && !seen[f] {
				seen[f] = true
				isCurrent := v.private[f.Path] == f.Blob
				texts = append(texts, privateText{path: f.Path, data: v.data(f.Blob), isCurrent: isCurrent})
			}
		}
	}
	return texts
}

// A guard is what the judge compares outgoing text with: some private texts, less
// what is published or has been passed.
type guard struct {
	verdict *verdict
	texts   []privateText
	index   *privacy.Index
	// ownPaths are the files of this store that the guard began with.
	ownPaths map[string]bool
	// reserved says, by stem, why a new lesson of that name belongs with a private one.
	reserved map[string]string
	// current has, by stem, the ids of the lessons that are private now.
	current map[string]string

	seenLines        map[string]bool     // of index files, whose versions differ little
	sharedByStem     map[string][]string // see sharedVersions; nil until needed
	publishedAllowed bool
}

func (v *verdict) newGuard(texts []privateText) *guard {
	g := &guard{
		verdict: v, index: privacy.NewIndex(), ownPaths: map[string]bool{},
		reserved: map[string]string{}, current: map[string]string{}, seenLines: map[string]bool{},
	}
	for _, t := range texts {
		g.add(t)
		g.ownPaths[t.path] = g.ownPaths[t.path] || t.store == ""
	}
	return g
}

func (g *guard) add(t privateText) {
	g.texts = append(g.texts, t)
	source, stem := nameOf(t.path)+t.label, privacy.Stem(t.path)
	index := g.index.Except(comparedTexts(t.public...)...)
	switch {
	case isArchiveIndex(t.path):
	case isArchive(t.path):
		for _, card := range lesson.Cards(textOf(t.data)) {
			index.AddText(source, card.Text)
		}
	case !isLesson(t.path) && strings.HasPrefix(t.path, lessonsDir):
		g.addIndexFile(source, textOf(t.data))
	default:
		addLesson(index, source, t.data)
	}
	if !isLesson(t.path) || isArchive(t.path) || t.public != nil {
		return
	}
	index.AddID(source, t.path)
	if t.reservesName {
		g.reserved[stem] = "it has the name of the private " + source
	}
	if t.isCurrent {
		g.current[stem] = source
		for _, ref := range parseOrEmpty(t.data).SupersededBy {
			g.reserved[privacy.Stem(ref)] = "it supersedes the private " + source
		}
	}
}

func addLesson(index *privacy.Index, source string, data []byte) {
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
func (g *guard) addIndexFile(source, text string) {
	for line := range privacy.Paragraphs(text) {
		if g.seenLines[source+line] {
			continue
		}
		g.seenLines[source+line] = true
		var quoted [][]byte
		for _, stem := range privacy.Mentions(line) {
			for _, blob := range g.sharedVersions(stem) {
				quoted = append(quoted, g.verdict.allowing(blob))
			}
		}
		g.index.Except(comparedTexts(quoted...)...).AddNote(source, line)
	}
}

// sharedVersions returns the known versions that lessons with a stem had as shared ones.
func (g *guard) sharedVersions(stem string) []string {
	if g.sharedByStem == nil {
		g.sharedByStem = map[string][]string{}
		add := func(path string, blobs ...string) {
			g.sharedByStem[privacy.Stem(path)] = append(g.sharedByStem[privacy.Stem(path)], blobs...)
		}
		for _, versions := range []map[string][]string{g.verdict.versions, g.verdict.leftBehind()} {
			for path, blobs := range versions {
				add(path, blobs...)
			}
		}
		for path, blob := range g.verdict.published {
			add(path, blob)
		}
	}
	return g.sharedByStem[stem]
}

// allow takes out the ids of the lessons that are shared, and the text that a person has passed.
func (g *guard) allow() {
	v := g.verdict
	for path := range v.present {
		if !v.doubtful[path] {
			g.index.AllowID(path)
		}
	}
	for path := range v.published {
		g.index.AllowID(path)
	}
	for _, blob := range v.passed {
		g.index.Allow(comparedText(v.allowing(blob)))
	}
}

// tie says why a new lesson belongs with a private one, by its name or by what it supersedes, or returns "".
func (g *guard) tie(path string, data []byte) string {
	v := g.verdict
	if !v.isNew(path) {
		return ""
	}
	if cause := g.reserved[privacy.Stem(subjectOf(path))]; cause != "" && v.published[subjectOf(path)] == "" {
		return cause
	}
	for _, ref := range parseOrEmpty(data).Supersedes {
		// A teammate's lesson may have the same name, but the writer may not have meant that one.
		if id := g.current[privacy.Stem(ref)]; id != "" {
			return "it may supersede the private " + id
		}
	}
	return ""
}

// repeatedIn says what private text a file or a message holds, or returns "".
func (g *guard) repeatedIn(data []byte) string {
	text := comparedText(data)
	hit, found := g.index.Find(text)
	// Most pushes have no hit, and need not read all that is published.
	if found && !g.publishedAllowed {
		for _, blob := range g.verdict.published {
			g.index.Allow(comparedText(g.verdict.allowing(blob)))
		}
		g.publishedAllowed = true
		hit, found = g.index.Find(text)
	}
	switch {
	case !found:
		return ""
	case hit.ByID:
		return "it names the private " + hit.Source
	}
	return "it repeats text of the private " + hit.Source
}

// keptFor returns the files that are kept back or held on account of some of the private
// texts, whatever else they are kept back for, with their content.
func (v *verdict) keptFor(wanted func(privateText) bool) map[string][]byte {
	if v.guard == nil || len(v.kept)+len(v.Held) == 0 {
		return nil
	}
	g := v.newGuard(slices.DeleteFunc(slices.Clone(v.guard.texts), func(t privateText) bool { return !wanted(t) }))
	g.allow()
	files := map[string][]byte{}
	for path := range v.kept {
		if data := v.allowing(v.present[path]); g.tie(path, data) != "" || g.repeatedIn(data) != "" {
			files[path] = data
		}
	}
	for path, data := range v.Held {
		if IsContent(path) && v.private[path] == "" && !privateByPath(path) && g.repeatedIn(data) != "" {
			files[path] = data
		}
	}
	return files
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

func comparedTexts(versions ...[]byte) (texts []string) {
	for _, data := range versions {
		texts = append(texts, comparedText(data))
	}
	return texts
}
