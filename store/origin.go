package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
)

// A private lesson need not say that it is private: it may have been imported
// so. This file recognises one that comes back under any name.

// ledgerFile outlives a private file, and even its history. Each line is
// "BLOB PATH" for a version committed in private, or "- PATH" once the name
// has become a shared lesson's. The last line about a path counts.
const ledgerFile = "private-ledger"

func (s *Store) notePrivate(from, to Revision) error {
	changes, err := s.private.diff(from.Private, to.Private)
	if err != nil {
		return err
	}
	shared, err := s.shared.diff(from.Shared, to.Shared)
	if err != nil {
		return err
	}
	justShared := map[string]bool{}
	for _, c := range shared {
		justShared[path.Base(c.Path)] = c.Old == ""
	}
	lines := []byte("\n") // ends a line that a full disk cut short
	for _, c := range changes {
		if c.New != "" {
			lines = fmt.Appendf(lines, "%s %s\n", c.New, c.Path)
		} else if taken, _ := s.shared.blobAt(to.Shared, c.Path); taken != "" || justShared[path.Base(c.Path)] {
			lines = fmt.Appendf(lines, "- %s\n", c.Path)
		}
	}
	file, err := os.OpenFile(s.Local(ledgerFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Sync(), file.Close())
}

// ledger returns the last private version of each path, newest first.
func (s *Store) ledger() []File {
	data, _ := fsutil.ReadUpTo(s.Local(ledgerFile), fsutil.MaxState)
	var files []File
	settled := map[string]bool{}
	for _, line := range slices.Backward(strings.Split(string(data), "\n")) {
		if blob, name, ok := strings.Cut(line, " "); ok && !settled[name] {
			settled[name] = true
			if blob != "-" {
				files = append(files, File{name, blob, true})
			}
		}
	}
	return files
}

func (s *Store) strikeFromLedger(paths map[string]bool) error {
	var kept []byte
	for _, f := range slices.Backward(s.ledger()) {
		if !about(paths, f.Path) {
			kept = fmt.Appendf(kept, "%s %s\n", f.Blob, f.Path)
		}
	}
	return fsutil.ReplaceDurably(s.Local(ledgerFile), kept, 0o600)
}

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
		// A mark in the header travels with a rename, so a twin without it is meant.
		if l, err := lesson.Parse(path.Base(id), data); err != nil || l.Private {
			continue
		}
		phrases := phrasesOf(data)
		for phrase := range phrases {
			o.phrases[phrase] = append(o.phrases[phrase], at)
		}
		o.sizes[at] = len(phrases)
	}
}

// phrasesOf returns each run of three words in what a lesson says.
func phrasesOf(data []byte) map[string]bool {
	l, err := lesson.Parse("file", data)
	if err != nil {
		return nil
	}
	words := strings.FieldsFunc(strings.ToLower(l.Description+" "+l.Body), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	phrases := make(map[string]bool, len(words))
	for ; len(words) >= 3; words = words[1:] {
		phrases[words[0]+" "+words[1]+" "+words[2]] = true
	}
	return phrases
}

// likeness is the share of old's phrases that data still has.
func likeness(old, data []byte) float64 {
	if bytes.Equal(old, data) {
		return 1
	}
	return shareOf(phrasesOf(old), phrasesOf(data))
}

func shareOf(before, after map[string]bool) float64 {
	common := 0
	for phrase := range before {
		if after[phrase] {
			common++
		}
	}
	return float64(common) / float64(max(len(before), 1))
}

// probablyEdited is the likeness from which a text is taken for an edit of another.
const probablyEdited = 0.5

func alike(old, data []byte) bool { return likeness(old, data) >= probablyEdited }
