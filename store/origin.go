package store

import (
	"path"
	"strings"

	"gitmem/internal/lesson"
)

// A private lesson need not say that it is private: it may have been imported
// so. This file recognises one that comes back under any name.

// origins knows the private files that a new file may have come from.
type origins struct {
	store   *Store
	head    Revision
	files   []File
	byName  map[string]string // a blob or a path, to the private path
	renamed map[string]bool   // shared versions that have just vanished
	gone    string            // a private file that has just vanished

	phrases map[string][]int // to positions in files; nil until needed
	sizes   map[int]int
}

func (s *Store) origins(head Revision, deleted []found) (*origins, error) {
	o := &origins{store: s, head: head, files: s.ledger(), byName: map[string]string{}, renamed: map[string]bool{}}
	for _, f := range o.files {
		o.byName[f.Blob], o.byName[f.Path] = f.Path, f.Path
	}
	current, err := s.private.diff("", head.Private)
	for _, c := range current {
		if o.byName[c.New] == "" {
			o.files = append(o.files, File{c.Path, c.New, true})
			o.byName[c.New] = c.Path
		}
	}
	for _, f := range deleted {
		if f.Private {
			o.gone = f.Path
		} else {
			o.renamed[f.Blob] = true
		}
	}
	return o, err
}

// of returns the private file that f may be under another name, or "".
func (o *origins) of(f found) string {
	if f.Blob != "" || !strings.HasPrefix(f.Path, lessonsDir) {
		return ""
	}
	blob := formatOf(o.head.Shared).blob(f.data)
	switch {
	case o.byName[f.Path] != "":
		return f.Path
	case o.renamed[blob]:
		return ""
	case o.byName[blob] != "":
		return o.byName[blob]
	case o.gone != "":
		return o.gone
	}
	return o.resembled(f.data)
}

const (
	// maxCompared bounds the reads that one new file costs a hook.
	maxCompared = 1000
	// tellingPhrases is more than two short lessons share by chance.
	tellingPhrases = 8
)

func (o *origins) resembled(data []byte) string {
	own := phrasesOf(data)
	if len(own) < tellingPhrases {
		return ""
	}
	if o.phrases == nil {
		o.readPhrases()
	}
	common := map[int]int{}
	for phrase := range own {
		for _, at := range o.phrases[phrase] {
			common[at]++
			if common[at] >= tellingPhrases && 3*common[at] >= 2*o.sizes[at] {
				return o.files[at].Path
			}
		}
	}
	return ""
}

func (o *origins) readPhrases() {
	o.phrases, o.sizes = map[string][]int{}, map[int]int{}
	for at, f := range o.files[:min(len(o.files), maxCompared)] {
		id, isLesson := LessonID(f.Path)
		if !isLesson {
			continue
		}
		data, err := o.store.private.objects.read(f.Blob)
		if err != nil {
			continue
		}
		// A mark in the header travels with a rename, so a twin without it is meant,
		// unless it may be a copy of the unmarked file that the lesson was imported from.
		l, err := lesson.Parse(path.Base(id), data)
		if err != nil || l.Private && !lesson.ReadHeader(data).Has("import_source") {
			continue
		}
		phrases := phrasesOf(data)
		for phrase := range phrases {
			o.phrases[phrase] = append(o.phrases[phrase], at)
		}
		o.sizes[at] = len(phrases)
	}
}
