package upkeep

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// A draft is files as they would be after a plan. Printing a plan and applying
// it both build one, so the two cannot disagree.
type draft struct {
	memory *memory.Memory
	head   store.Revision
	files  map[string]draftFile
	// unsettled files have changes in the folder that wait for a person.
	unsettled map[string]bool
}

type draftFile struct {
	data    []byte // nil if there is no such file
	private bool
	was     string // the committed blob
	changed bool
}

func newDraft(m *memory.Memory) (*draft, error) {
	d := &draft{memory: m, files: map[string]draftFile{}, unsettled: map[string]bool{}}
	pending := m.Store.Pending()
	for _, held := range pending.Held {
		d.unsettled[held.Path] = true
	}
	for _, path := range pending.Missing {
		d.unsettled[path] = true
	}
	var err error
	d.head, err = m.Store.Head()
	return d, err
}

func (d *draft) read(path string) (draftFile, error) {
	if f, known := d.files[path]; known {
		return f, nil
	}
	file, err := d.memory.Store.Lookup(d.head, path)
	f := draftFile{private: file.Private, was: file.Blob}
	if err == nil && file.Blob != "" {
		f.data, err = d.memory.Store.Blob(file.Blob)
	}
	if err != nil {
		return f, fmt.Errorf("read %s: %w", path, err)
	}
	d.files[path] = f
	return f, nil
}

// edit changes a file's content. A new file is private if its path is, or private is set.
func (d *draft) edit(path string, private bool, change func(old []byte) ([]byte, error)) error {
	f, err := d.read(path)
	if err != nil {
		return err
	}
	data, err := change(f.data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if !slices.Equal(data, f.data) {
		d.files[path] = draftFile{data, f.private || private, f.was, true}
	}
	return nil
}

// editText is edit for a file that gitmem lays out. It keeps Windows line ends.
func (d *draft) editText(path string, private bool, change func(old string) string) error {
	return d.edit(path, private, func(old []byte) ([]byte, error) {
		before, err := lesson.Decode(old)
		if err != nil {
			return nil, err
		}
		after := change(before)
		if after == before {
			return old, nil
		}
		if bytes.Contains(old, []byte("\r\n")) {
			after = strings.ReplaceAll(after, "\n", "\r\n")
		}
		return []byte(after), nil
	})
}

// roomFor returns id, or id with a number, such that text of the given privacy
// can be added to that lesson: it is on the same side, settled, and not full.
func (d *draft) roomFor(id string, private bool, size int) (string, error) {
	for name, n := id, 2; ; name, n = textutil.Numbered(id, n), n+1 {
		f, err := d.read(store.LessonPath(name))
		if err != nil {
			return "", err
		}
		fits := f.data == nil || f.private == private && len(f.data)+size < lesson.MaxSize/2
		if fits && !d.unsettled[store.LessonPath(name)] {
			return name, nil
		}
	}
}

func (d *draft) changed() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.files)), func(path string) bool { return !d.files[path].changed })
}

func (d *draft) commit(tx *store.Tx) error {
	for _, path := range d.changed() {
		write := tx.Write
		if d.files[path].private {
			write = tx.WritePrivate
		}
		if err := write(path, d.files[path].data); err != nil {
			return err
		}
	}
	return nil
}
