package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// This file is the migration of lessons that were imported before lessons named
// their source. It works out the stamps that they would have, and the import then
// writes those like any other. Nothing else knows of such lessons.

// A receipt is how the importing machine recorded such a lesson.
type receipt struct {
	ID     string `json:"id"`
	Source string `json:"source"`         // blob hash of the source as last imported
	Base   string `json:"base,omitempty"` // if that is not in the store, an earlier one that is
}

// adoptUnstamped gives a record to each lesson without a stamp that came from one
// of the files: by its receipt, or because a version of the file in the project's
// git gives exactly the text that was imported.
func (im *importer) adoptUnstamped() error {
	// Such a lesson's id is the file's, perhaps followed by a number or a section.
	byFileID := map[string][]*storedLesson{}
	for _, l := range im.history.lessons {
		if v := l.unstampedImport(); v != nil {
			id, _ := store.LessonID(v.Path)
			for _, start := range startsOf(id, "-/") {
				byFileID[start] = append(byFileID[start], l)
			}
		}
	}
	receipts := map[string]map[string]receipt{} // by file, then by section
	for source, r := range im.state.Receipts {
		for _, file := range startsOf(source, "#") { // a path may hold "#" too
			if receipts[file] == nil {
				receipts[file] = map[string]receipt{}
			}
			receipts[file][strings.TrimPrefix(source[len(file):], "#")] = r
		}
	}
	for _, f := range im.files {
		versions := &fileVersions{importer: im, file: f, byText: map[string]stamp{}, byBody: map[string]stamp{}}
		for section, r := range receipts[f.path] {
			im.state.Carried[f.carriedKey(section)] = true // so that it stays away if it was purged
			l := im.history.byPath[store.LessonPath(r.ID)]
			if l == nil || l.lastImport != nil {
				continue
			}
			v := l.unstampedImport()
			isReceived := func(v *version) bool { return v.Blob == cmp.Or(r.Base, r.Source) }
			if at := slices.IndexFunc(l.versions, isReceived); at >= 0 {
				v = l.versions[at]
			}
			if v != nil {
				s, _ := versions.stampOf(textDigest(im.history.read(v)))
				s.section = section
				im.adopt(f, l, v, s)
			}
		}
		// The file may have been imported by another folder, and so under a shorter id.
		candidates := slices.Concat(byFileID[f.id], byFileID[path.Base(f.id)])
		for _, former := range f.former {
			name := strings.TrimSuffix(path.Base(former), path.Ext(former))
			candidates = append(candidates, byFileID[path.Join(path.Dir(f.id), name)]...)
		}
		for _, l := range candidates {
			if v := l.unstampedImport(); v != nil && f.committed() && f.place != "" {
				if s, found := versions.stampOfLesson(im.history.read(v)); found {
					im.adopt(f, l, v, s)
				}
			}
		}
		if versions.err != nil {
			return versions.err
		}
	}
	return nil
}

// startsOf returns a text, and what stands before each of some characters in it.
func startsOf(text, separators string) []string {
	starts := []string{text}
	for at, r := range text {
		if strings.ContainsRune(separators, r) {
			starts = append(starts, text[:at])
		}
	}
	return starts
}

// unstampedImport returns the last version that an import wrote of a lesson that has no record, or nil.
func (l *storedLesson) unstampedImport() *version {
	for _, v := range slices.Backward(l.versions) {
		if v.imported && l.lastImport == nil {
			return v
		}
	}
	return nil
}

func (im *importer) adopt(f *file, l *storedLesson, v *version, s stamp) {
	stamped := *v // the lesson's file still has no stamp
	stamped.stamp = s
	if s.blob == f.stamp.blob {
		stamped.order = 0 // it is the other sections that tell whether the file is behind
	}
	im.history.addRecord(l, &stamped)
	// If it came in private and does not say why, that was asked for.
	if first := l.versions[0]; first.Private && first.imported && lesson.MarkPrivate(im.history.read(first)) != nil {
		l.privateFrom = s.name()
	}
}

// maxVersions bounds the commits of one file that are read.
const maxVersions = 100

// fileVersions finds which version of a file gives a text, whole or split.
type fileVersions struct {
	*importer
	file   *file
	byText map[string]stamp
	byBody map[string]stamp // by bodyOf
	read   int              // how many of the places that stampOf lists
	err    error
}

// stampOf returns the stamp for a text's digest. If no version gives it, the stamp names none.
func (fv *fileVersions) stampOf(text string) (stamp, bool) {
	f := fv.file
	places := []func(){func() { fv.add(f.data, f.stamp) }}
	if f.committed() {
		places = append(places, func() { fv.addCommits() }, func() { fv.addCommits("--branches", "--remotes") })
	}
	for ; fv.byText[text].text == "" && fv.read < len(places); fv.read++ {
		places[fv.read]()
	}
	if s, found := fv.byText[text]; found {
		return s, true
	}
	return stamp{source: f.stamp.source, project: f.stamp.project, owner: f.stamp.owner, text: text}, false
}

// stampOfLesson is stampOf for a lesson that may have got other keys than a rule gets today.
func (fv *fileVersions) stampOfLesson(data []byte) (stamp, bool) {
	text := textDigest(data)
	s, found := fv.stampOf(text)
	if !found && fv.file.tool.format != nil {
		s, found = fv.byBody[bodyOf(data)]
		s.text = text
	}
	return s, found
}

// bodyOf returns a text that is equal for lessons that say the same, whatever their keys say of when.
func bodyOf(data []byte) string {
	l, err := lesson.Parse("", data)
	if err != nil {
		return string(data)
	}
	return l.Description + "\x00" + l.Fingerprint()
}

func (fv *fileVersions) addCommits(options ...string) {
	commits, err := fv.versionsOf(fv.file, options...)
	fv.err = cmp.Or(fv.err, err)
	for _, commit := range commits[:min(len(commits), maxVersions)] {
		for _, c := range commit.Changes {
			s := fv.file.stamp
			s.commit, s.blob, s.modified = short(commit.Hash), short(c.New), false
			fv.add(fv.file.repo.FileAt(fv.ctx, commit.Hash, c.Path, lesson.MaxSize), s)
		}
	}
}

func (fv *fileVersions) add(data []byte, s stamp) {
	c := fv.convert(fv.file, data)
	for _, it := range slices.Concat(c.items, c.sections(1)) {
		if _, known := fv.byText[it.text]; !known {
			s.section, s.text = it.section, it.text
			fv.byText[it.text] = s
			if body := bodyOf(it.data); fv.byBody[body].text == "" {
				fv.byBody[body] = s
			}
		}
	}
}
