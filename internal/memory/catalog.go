package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/index"
	"gitmem/internal/local"
	"gitmem/internal/memory/catalog"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// catalogState is what CATALOG.md was last made from. Its key in [local.Catalog] names the settings.
type catalogState struct {
	Head store.Revision `json:"head"`
	Size int64          `json:"size"` // tells a file that someone else has replaced since
	// Listed is the day of the last whole listing. Lessons expire without changing, so one is made each day that any changes.
	Listed string `json:"listed"`
}

// CatalogFile returns the path of CATALOG.md.
func (m *Memory) CatalogFile() string { return filepath.Join(m.LessonsDir(), "CATALOG.md") }

// Catalog brings CATALOG.md up to date, and returns its lessons in order and its text.
func (m *Memory) Catalog(ctx context.Context) (entries []catalog.Entry, text string, err error) {
	err = m.read(ctx, View{}, func(shelves, time.Time) error {
		entries = m.catalogEntries(m.own.index)
		return nil
	})
	if err == nil {
		text, err = m.writeCatalog(func(old string) (string, error) { return catalog.Render(old, entries, &m.Rules().Settings), nil })
	}
	return entries, text, err
}

func (m *Memory) catalogEntries(ix *index.Index) []catalog.Entry {
	entries, now := make([]catalog.Entry, 0, ix.Len()), time.Now()
	for _, e := range ix.Entries() {
		if entry := m.catalogEntry(e, now); entry != nil {
			entries = append(entries, *entry)
		}
	}
	return entries
}

func (m *Memory) catalogEntry(e index.Entry, now time.Time) *catalog.Entry {
	if !e.CurrentAt(now) && !e.HoldsOnTrunk || e.Sensitive || !m.appliesHere(e.Project, false) {
		return nil
	}
	return &catalog.Entry{ID: e.ID, Description: e.Description, Topic: e.Topic, Subtopic: e.Subtopic}
}

// updateCatalog runs on every command, so it looks only at what has changed.
func (w *Memory) updateCatalog(ix *index.Index) error {
	// Work on a copy, since the command may yet change the settings that this would cache.
	library := *w.Library
	library.opts.Warn = nil
	view := &Memory{Library: &library, Store: w.Store}
	settings := &view.Rules().Settings
	trunk, _ := local.Last[standings](w.local, trunkStandings) // landed work closes lessons too
	key := local.Digest(fmt.Sprintf("1 %q %v %q %s", settings.Catalog, view.Pooled(), settings.Project, trunk.Has))
	last, lastKey := local.Last[catalogState](w.local, local.Catalog)
	state := catalogState{Head: w.own.head, Listed: time.Now().Format(time.DateOnly)}
	info, err := os.Stat(w.CatalogFile())
	known := err == nil && info.Size() == last.Size && lastKey == key
	if ix.Behind() || known && last.Head == state.Head {
		return nil
	}
	text, err := view.writeCatalog(func(old string) (text string, _ error) {
		amended := false
		if known && last.Listed == state.Listed {
			text, amended = view.amendCatalog(old, ix, last.Head)
		}
		if !amended {
			text = catalog.Render(old, view.catalogEntries(ix), settings)
		}
		return text, ix.Err()
	})
	state.Size = int64(len(text))
	if err == nil {
		w.local.Keep(local.Catalog, key, state)
	}
	// A read-only store can still be read, and the next read mends a damaged index.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, index.ErrDamaged) {
		return nil
	}
	return err
}

// maxAmended is about where listing every lesson becomes the cheaper way.
const maxAmended = 16

func (w *Memory) amendCatalog(text string, ix *index.Index, since store.Revision) (_ string, ok bool) {
	changes, err := w.Store.Diff(since, w.own.head)
	if err != nil || len(changes) > maxAmended {
		return "", false
	}
	for _, c := range changes {
		id, isLesson := store.LessonID(c.Path)
		if !isLesson {
			continue
		}
		// Supersession closes and reopens lessons whose files have not changed.
		versions, err := w.Store.Blobs(c.Old, c.New)
		if err != nil || slices.ContainsFunc(versions, func(data []byte) bool { return strings.Contains(strings.ToLower(textutil.Readable(data)), "supersede") }) {
			return "", false
		}
		var entry *catalog.Entry
		if e, exists := ix.Get(id); exists {
			entry = w.catalogEntry(e, time.Now())
		}
		text, ok = catalog.Amend(text, id, entry, &w.Rules().Settings)
		if !ok {
			return "", false
		}
	}
	return text, true
}

// maxCatalog is more than the lines of a hundred thousand lessons.
const maxCatalog = 64 << 20

func (m *Memory) writeCatalog(change func(old string) (string, error)) (string, error) {
	var old []byte
	if info, err := os.Lstat(m.CatalogFile()); err == nil && info.Mode().IsRegular() {
		old, err = fsutil.ReadUpTo(m.CatalogFile(), maxCatalog)
		if err != nil {
			return "", err
		}
	}
	text, err := change(textutil.Readable(old))
	if err != nil || text == string(old) || m.own.index.Behind() {
		return text, err
	}
	return text, fsutil.Replace(m.CatalogFile(), []byte(text), 0o600)
}
