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

// An editSet is files as they would be after a plan. Printing a plan and applying
// it both build one, so the two cannot disagree.
type editSet struct {
	memory *memory.Memory
	head   store.Revision
	edited map[string]version // by path
	// unsettled files have changes in the folder that wait for a person.
	unsettled map[string]bool
}

// A version is the content of a file.
type version struct {
	data    []byte // nil if there is no such file
	private bool
}

func newEditSet(m *memory.Memory) (*editSet, error) {
	head, err := m.Store.Head()
	e := &editSet{memory: m, head: head, edited: map[string]version{}, unsettled: map[string]bool{}}
	pending := m.Store.Pending()
	for _, held := range pending.Held {
		e.unsettled[held.Path] = true
	}
	for _, path := range pending.Missing {
		e.unsettled[path] = true
	}
	return e, err
}

func (e *editSet) read(path string) (version, error) {
	if v, edited := e.edited[path]; edited {
		return v, nil
	}
	file, err := e.memory.Store.Lookup(e.head, path)
	v := version{private: file.Private}
	if err == nil && file.Blob != "" {
		v.data, err = e.memory.Store.Blob(file.Blob)
	}
	if err != nil {
		return v, fmt.Errorf("read %s: %w", path, err)
	}
	return v, nil
}

// edit changes a file's content. A new file is private if its path is, or private is set.
func (e *editSet) edit(path string, private bool, change func(old []byte) ([]byte, error)) error {
	old, err := e.read(path)
	if err != nil {
		return err
	}
	data, err := change(old.data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if !bytes.Equal(data, old.data) {
		e.edited[path] = version{data, old.private || private}
	}
	return nil
}

// editText is edit for a file that gitmem lays out. It keeps Windows line ends.
func (e *editSet) editText(path string, private bool, change func(old string) string) error {
	return e.edit(path, private, func(old []byte) ([]byte, error) {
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
func (e *editSet) roomFor(id string, private bool, size int) (string, error) {
	for name, n := id, 2; ; name, n = textutil.Numbered(id, n), n+1 {
		f, err := e.read(store.LessonPath(name))
		if err != nil {
			return "", err
		}
		fits := f.data == nil || f.private == private && len(f.data)+size < lesson.MaxSize/2
		if fits && !e.unsettled[store.LessonPath(name)] {
			return name, nil
		}
	}
}

func (e *editSet) write(tx *memory.Tx) error {
	for _, path := range slices.Sorted(maps.Keys(e.edited)) {
		if err := tx.WriteAs(path, e.edited[path].data, e.edited[path].private); err != nil {
			return err
		}
	}
	return nil
}
