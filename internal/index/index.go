// Package index finds lessons: by words, path, id or name.
//
// Call Open to use the cache of a store, or Build for a throwaway view, and
// then Search or a method of Index. Reads return no errors. If one meets a
// damaged cache it returns nothing and Err says so; the caller then calls
// Discard, opens the index again and repeats the question.
//
// An index belongs to one revision of its source. The cache is a base and a
// delta (cache.go), two segments (segment.go) that are mapped and searched in
// place. Answers never depend on how the lessons are spread over the two.
package index

import (
	"cmp"
	"slices"
	"sync"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
)

// A File is one version of a lesson file.
type File struct {
	ID      string
	Rev     string // empty if the file has been deleted
	Private bool
}

// A Source is one revision of a set of lesson files. Its functions must be safe for concurrent use.
type Source struct {
	// Revision names it, for [Open]. It must not be empty there.
	Revision string
	// Changes lists once each file that differs from another revision, or all
	// files if since is empty. After an error, everything is listed instead.
	Changes func(since string) ([]File, error)
	// Read returns the content that a file's Rev names.
	Read func(rev string) ([]byte, error)
	// Mend, if set, corrects a lesson before it is indexed.
	Mend func(*lesson.Lesson)
}

// Listed returns the Changes of a source that is only a list, for [Build] and [Derive].
func Listed(files []File) func(string) ([]File, error) {
	return func(string) ([]File, error) { return files, nil }
}

// An Index is a fixed view of a Source. It is safe for concurrent use until Close.
type Index struct {
	state
	behind bool
	reach  ReachFunc

	mu         sync.Mutex
	successors map[string][]successor // by id; see successorsOf

	listOnce sync.Once
	listed   []Entry
}

// Close releases the mapped files. Entries and hits stay valid.
func (ix *Index) Close() { ix.close() }

// Behind reports whether Open had no time to add the lessons that are new or have changed
// since the cache was written. Even so the index holds none that is deleted or outdated.
func (ix *Index) Behind() bool { return ix.behind }

// Err returns ErrDamaged once a read has met a corrupt or cut-off file.
func (ix *Index) Err() error {
	for _, s := range ix.segments {
		if s.damaged.Load() {
			return ErrDamaged
		}
	}
	return nil
}

// Len returns the number of readable lessons, closed ones included.
func (ix *Index) Len() int {
	n := 0
	for _, s := range ix.segments {
		n += s.lessons
	}
	return n
}

// Get returns the lesson with exactly this id.
func (ix *Index) Get(id string) (Entry, bool) {
	for _, e := range ix.entriesWith(keyID.of(id)) {
		if e.ID == id {
			return e, true
		}
	}
	return Entry{}, false
}

// Resolve returns the ids that an id, stem or name may mean, as lesson.Resolver does.
func (ix *Index) Resolve(ref string) []string {
	return read(ix, func() []string { return ix.resolve(ref) })
}

func (ix *Index) resolve(ref string) []string {
	resolver := lesson.NewResolver()
	for _, r := range ix.recordsWith(keyName.of(slug(ref))) {
		resolver.Add(r.ID, r.Name)
	}
	return resolver.Resolve(ref)
}

// Entries returns all readable lessons, by id. Every call gives the same slice,
// which must not be changed.
func (ix *Index) Entries() []Entry {
	ix.listOnce.Do(func() { ix.listed = ix.Where(func(Entry) bool { return true }) })
	return ix.listed
}

// Where returns, by id, the lessons that keep accepts. It looks at them all, in
// no order, but holds on to no others.
func (ix *Index) Where(keep func(Entry) bool) []Entry {
	return read(ix, func() []Entry {
		var kept []*Entry // an entry is too large to move about while growing and sorting
		for _, s := range ix.segments {
			for doc := range s.liveDocs() {
				if !s.row(doc).readable() {
					continue
				}
				if e := ix.entry(s.record(doc)); keep(e) {
					kept = append(kept, new(e))
				}
			}
		}
		slices.SortFunc(kept, func(a, b *Entry) int { return cmp.Compare(a.ID, b.ID) })
		entries := slices.Grow([]Entry(nil), len(kept))
		for _, e := range kept {
			entries = append(entries, *e)
		}
		return entries
	})
}

// Pinned returns the pinned lessons, by id.
func (ix *Index) Pinned() []Entry { return ix.entriesWith(keyPinned.of("")) }

// WithFingerprint returns, by id, the lessons with this lesson.Fingerprint.
func (ix *Index) WithFingerprint(fp string) []Entry { return ix.entriesWith(keyFingerprint.of(fp)) }

// Problems returns what is wrong with unreadable lessons, and the warnings of
// the others, by file and line.
func (ix *Index) Problems() []lesson.Problem {
	return read(ix, func() []lesson.Problem {
		var problems []lesson.Problem
		for _, s := range ix.segments {
			for _, doc := range s.docsWith(keyProblem.of("")) {
				problems = append(problems, s.record(doc).problems...)
			}
		}
		slices.SortFunc(problems, func(a, b lesson.Problem) int {
			return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Cause, b.Cause))
		})
		return problems
	})
}

func (ix *Index) entriesWith(key uint64) []Entry {
	return read(ix, func() []Entry { return ix.entries(ix.recordsWith(key)) })
}

// recordsWith returns the readable lessons filed under key, by id.
func (ix *Index) recordsWith(key uint64) []record {
	var found []record
	for _, s := range ix.segments {
		for _, doc := range s.docsWith(key) {
			if s.row(doc).readable() {
				found = append(found, s.record(doc))
			}
		}
	}
	slices.SortFunc(found, func(a, b record) int { return cmp.Compare(a.ID, b.ID) })
	return found
}

func (ix *Index) entries(records []record) []Entry {
	if len(records) == 0 {
		return nil
	}
	entries := make([]Entry, len(records))
	for i := range records {
		entries[i] = ix.entry(records[i])
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.ID, b.ID) })
	return entries
}

// read runs a function that reads segments, and gives the zero value if they
// prove to be damaged.
func read[T any](ix *Index, f func() T) T {
	var result T
	if ix.Err() == nil && !guard(func() { result = f() }) {
		markDamaged(ix)
	}
	return result
}

// markDamaged makes sure that one of the indexes reports an error. A failed
// check has marked its own image, but a fault does not say whose it was.
func markDamaged(indexes ...*Index) {
	if slices.ContainsFunc(indexes, func(ix *Index) bool { return ix != nil && ix.Err() != nil }) {
		return
	}
	for _, ix := range indexes {
		if ix != nil && len(ix.segments) > 0 {
			ix.segments[0].damaged.Store(true)
		}
	}
}

// guard runs f and reports whether it ended without a failed check or a fault
// on a mapped file that was cut short meanwhile. Other panics are bugs and go on.
func guard(f func()) (intact bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (damage{}) {
			panic(cause)
		}
	}()
	return fsutil.GuardMapped(f)
}

// guarded is guard for a function that can fail in other ways too.
func guarded(f func() error) (err error) {
	if !guard(func() { err = f() }) {
		return ErrDamaged
	}
	return err
}
