package importer

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/store"
)

// A history says which lesson each source has become, on any clone. It is read
// from the stamps in the store's commits, and not only in its present files, so
// that a lesson keeps its identity when it is deleted or loses its keys.
type history struct {
	store   *store.Store
	pooled  bool                  // other projects import into this store too
	present map[string]store.File // by path

	lessons       []*storedLesson
	byPath        map[string]*storedLesson // the last one to lie there
	byDeletedBlob map[string]*storedLesson
	byKey         map[string]*record
	byName        map[string][]*record // of their source
	hasSections   bool                 // some lesson came from a part of a file

	// byText gives the lessons that say a text now, or were imported with it, by its digest.
	byText func() map[string][]*storedLesson
}

// A storedLesson is one lesson through its edits, renames and moves between the two histories.
type storedLesson struct {
	versions   []*version // oldest first
	now        *version   // nil if it has been deleted
	lastImport *version
	records    []*record

	deletedBy  string // the write that removed its last version
	wasPrivate bool
	// privateFrom names the source that it came from, if that was private as a whole.
	privateFrom string
}

// A version is a lesson as one commit left it.
type version struct {
	store.File
	stamp    stamp
	imported bool // its stamp was written for it by an import
	isNew    bool // there was no file at its path
	time     time.Time
	order    int
}

// A record is the last import of one section of one source.
type record struct {
	*version
	lesson *storedLesson
	// replaced means that the lesson has since been imported under another heading or file name.
	replaced bool
}

func (l *storedLesson) id() string {
	id, _ := store.LessonID(l.now.Path)
	return id
}

func readHistory(ctx context.Context, st *store.Store, head store.Revision, pooled bool) (*history, error) {
	files, err := st.Files(head)
	if err != nil {
		return nil, err
	}
	commits, err := st.Log(ctx, store.LogFilter{})
	if err != nil {
		return nil, err
	}
	stamps, err := readStamps(st, commits)
	if err != nil {
		return nil, err
	}
	h := &history{
		store: st, pooled: pooled, present: map[string]store.File{},
		byPath: map[string]*storedLesson{}, byDeletedBlob: map[string]*storedLesson{},
		byKey: map[string]*record{}, byName: map[string][]*record{},
	}
	h.byText = sync.OnceValue(h.readTexts)
	for _, f := range files {
		h.present[f.Path] = f
	}
	h.replay(commits, stamps)
	for _, l := range h.lessons {
		l.now = h.presentVersion(l)
	}
	return h, nil
}

// readStamps returns the stamp of every version of a lesson, by its blob.
func readStamps(st *store.Store, commits []store.Commit) (map[string]stamp, error) {
	var blobs []string
	for _, commit := range commits {
		for _, c := range commit.Changes {
			if _, isLesson := store.LessonID(c.Path); isLesson && c.New != "" {
				blobs = append(blobs, c.New)
			}
		}
	}
	stamps, faults := make([]stamp, len(blobs)), make([]error, len(blobs))
	local.InParts(len(blobs), func(from, to int) {
		for i := from; i < to; i++ {
			data, err := st.Blob(blobs[i])
			stamps[i], faults[i] = readStamp(data), err
		}
	})
	byBlob := make(map[string]stamp, len(blobs))
	for i, blob := range blobs {
		byBlob[blob] = stamps[i]
	}
	return byBlob, cmp.Or(faults...)
}

// replay gives each version in the commits, which are newest first, to its lesson.
func (h *history) replay(commits []store.Commit, stamps map[string]stamp) {
	seen, order := map[stamp]bool{}, 0
	for _, commit := range slices.Backward(commits) {
		// The deletions come first, so that a renamed file is known by its content.
		slices.SortStableFunc(commit.Changes, func(a, b store.Change) int { return len(a.New) - len(b.New) })
		for _, c := range commit.Changes {
			if _, isLesson := store.LessonID(c.Path); !isLesson {
				continue
			}
			// Shared versions that were never pushed are kept in the private history.
			private, write := c.Private && !commit.WasShared, cmp.Or(commit.Write, commit.Hash)
			if c.New == "" {
				if l := h.byPath[c.Path]; l != nil && l.versions[len(l.versions)-1].Private == private {
					l.deletedBy, h.byDeletedBlob[c.Old] = write, l
				}
				continue
			}
			order++
			v := &version{
				File: store.File{Path: c.Path, Blob: c.New, Private: private}, stamp: stamps[c.New],
				isNew: c.Old == "", time: commit.Time, order: order,
			}
			// A squash hides that a commit was an import, and an undo or a copy only repeats a stamp.
			v.imported = commit.Action == store.ActionImport || v.stamp.source != "" && !seen[v.stamp]
			seen[v.stamp] = true
			l := h.lessonOf(v, write)
			l.versions, l.deletedBy, l.wasPrivate = append(l.versions, v), "", l.wasPrivate || private
			h.byPath[v.Path] = l
			if v.imported && v.stamp.source != "" {
				h.addRecord(l, v)
			}
		}
	}
}

// lessonOf returns the lesson that has a version's stamp, else the deleted one that it brings
// back, else the one at its path, else a new one.
func (h *history) lessonOf(v *version, write string) *storedLesson {
	if r := h.byKey[v.stamp.key()]; r != nil && !r.replaced {
		return r.lesson
	}
	if l := h.byDeletedBlob[v.Blob]; l != nil && v.isNew && l.deletedBy != "" {
		return l
	}
	// A move to the other history deletes the file and adds it in one write.
	l := h.byPath[v.Path]
	if l == nil || v.isNew && (v.imported || l.deletedBy != "" && l.deletedBy != write) {
		l = &storedLesson{}
		h.lessons = append(h.lessons, l)
	}
	return l
}

// addRecord notes that an import wrote a version.
func (h *history) addRecord(l *storedLesson, v *version) {
	now := v.stamp
	for _, r := range l.records {
		// Two people's copies of a file that is not in the project's git both remain its source.
		if r.stamp.name() == now.name() {
			r.replaced = r.replaced || r.stamp.section != now.section
		} else {
			r.replaced = r.replaced || now.project != ""
		}
	}
	r := h.byKey[now.key()]
	if r == nil || r.lesson != l {
		r = &record{lesson: l}
		h.byKey[now.key()], h.byName[now.name()], l.records = r, append(h.byName[now.name()], r), append(l.records, r)
	}
	r.version, r.replaced, l.lastImport = v, false, v
	h.hasSections = h.hasSections || now.section != ""
	if v.isNew && v.Private && lesson.ReadHeader(h.read(v)).Has("private") {
		l.privateFrom = now.name()
	}
}

// presentVersion returns the one of a lesson's versions that the store has now, or
// nil. If it has been copied, that is the one at the path of its last import.
func (h *history) presentVersion(l *storedLesson) (now *version) {
	for _, v := range l.versions {
		file := h.present[v.Path]
		isBetter := now == nil || l.lastImport == nil || now.Path != l.lastImport.Path || v.Path == now.Path
		if file.Blob == v.Blob && file.Private == v.Private && isBetter {
			now = v
		}
	}
	return now
}

// recordsOf returns the records of a file, the latest first.
func (h *history) recordsOf(f *file) (records []*record) {
	for _, name := range f.names() {
		for _, r := range h.byName[name] {
			// A file that is committed now may have been anyone's before.
			sameOwner := f.stamp.owner == "" || f.stamp.owner == r.stamp.owner
			if sameOwner && (!h.pooled || f.stamp.project == r.stamp.project) {
				records = append(records, r)
			}
		}
	}
	slices.SortFunc(records, func(a, b *record) int { return b.order - a.order })
	return records
}

// read returns a version's content, which readStamps has shown to be readable.
func (h *history) read(v *version) []byte {
	data, _ := h.store.Blob(v.Blob)
	return data
}

func (h *history) readTexts() map[string][]*storedLesson {
	texts := make([][]string, len(h.lessons))
	local.InParts(len(h.lessons), func(from, to int) {
		for i, l := range h.lessons[from:to] {
			for _, v := range l.versions {
				if v.imported && v.stamp.text != "" {
					texts[from+i] = append(texts[from+i], v.stamp.text)
				} else if v.imported || v == l.now {
					texts[from+i] = append(texts[from+i], textDigest(h.read(v)))
				}
			}
		}
	})
	byText := map[string][]*storedLesson{}
	for i, l := range slices.Backward(h.lessons) {
		for _, text := range texts[i] {
			byText[text] = append(byText[text], l)
		}
	}
	return byText
}

// sourceText returns what the source gave at a record's import, or nil if that cannot be told.
func (h *history) sourceText(r *record) []byte {
	known := map[string][]byte{} // by digest
	var before, given []byte
	for _, v := range r.lesson.versions {
		data := h.read(v)
		if text := textDigest(data); known[text] == nil {
			known[text] = data
		}
		if v.imported && v.stamp.text != "" {
			// If the import merged it with edits made in the store, taking those out again leaves it.
			if known[v.stamp.text] == nil && given != nil {
				rebuilt, _ := lesson.Merge(before, data, given)
				known[textDigest(rebuilt)] = rebuilt
			}
			given = known[v.stamp.text]
		}
		before = data
	}
	return known[r.stamp.text]
}
