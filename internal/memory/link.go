package memory

import (
	"cmp"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/project"
	"gitmem/store"
)

// A link is what a store remembers of the project that it serves.
type link struct {
	Root    string    `json:"root"`
	Created time.Time `json:"created,omitzero"`
	Pool    bool      `json:"pool,omitempty"`    // other projects may share the remote
	Apart   bool      `json:"apart,omitempty"`   // the team keeps its memory out of the code's remote
	Applied string    `json:"applied,omitempty"` // the remote that the settings last asked for
	Guest   bool      `json:"guest,omitempty"`   // see [Library.OpenAsGuest]
}

const linkFile = "link.json"

func readLink(s *store.Store) link { return fsutil.ReadState[link](s.Local(linkFile)) }

func (ws *Workspace) link() link { return fsutil.ReadState[link](ws.Local(linkFile)) }

func (m *Memory) changeLink(change func(*link)) error {
	old := readLink(m.Store)
	changed := old
	change(&changed)
	if changed == old {
		return nil
	}
	return fsutil.WriteJSON(m.Store.Local(linkFile), changed)
}

// NoteProject records where the project is now, for commands run inside the store.
func (m *Memory) NoteProject() error {
	if m.Project == nil {
		return nil
	}
	return m.changeLink(func(l *link) {
		l.Root = m.Project.MainRoot()
		if l.Created.IsZero() {
			l.Created = time.Now()
		}
	})
}

// Created returns when init was first run here, or the zero time.
func (ws *Workspace) Created() time.Time { return ws.link().Created }

func owner(s *store.Store) *project.Project {
	root := readLink(s).Root
	if p, err := project.Find(cmp.Or(root, s.Dir())); err == nil && p.StoreDir() == s.Dir() {
		return p
	}
	return nil
}
