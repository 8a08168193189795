package memory

import (
	"context"
	"path"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"gitmem/store"
)

// A KeptBack is a shared lesson, or another file, that sync leaves on this machine.
type KeptBack struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	// Command frees it. It is empty if the file must be mended instead.
	Command string `json:"command,omitempty"`
}

// DescribeKeptBack describes the door's verdicts for people and programs. Never nil.
func (m *Memory) DescribeKeptBack(files []store.KeptBack) []KeptBack {
	share := "gitmem share "
	if m.Project == nil {
		share = "gitmem --global share "
	}
	described := make([]KeptBack, len(files))
	for i, f := range files {
		described[i] = KeptBack{ID: nameOf(f.Path), Reason: f.Cause}
		if word, err := syntax.Quote(described[i].ID, syntax.LangBash); err == nil && f.Passable {
			described[i].Command = share + word
		}
	}
	return described
}

// KeptBack lists what the next sync would leave on this machine. Never nil.
func (m *Memory) KeptBack(ctx context.Context) ([]KeptBack, error) {
	if r, err := m.Store.Remote(false); err != nil || r.URL == "" {
		return []KeptBack{}, err
	}
	files, err := m.Store.KeptBack(ctx)
	return m.DescribeKeptBack(files), err
}

// otherSharedFile returns the path of a shared file that is no lesson, such as
// README.md, if ref is its name.
func (m *Memory) otherSharedFile(head store.Revision, ref string) (string, bool) {
	candidates := []string{path.Join("lessons", ref), path.Clean(ref)}
	at := slices.IndexFunc(candidates, func(name string) bool {
		_, isLesson := store.LessonID(name)
		file, err := m.Store.Lookup(head, name)
		return !isLesson && err == nil && file.Blob != "" && !file.Private
	})
	if at < 0 {
		return "", false
	}
	return candidates[at], true
}
