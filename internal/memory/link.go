package memory

import (
	"errors"
	"reflect"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/store"
)

// A link is what a store remembers of the project that it serves.
type link struct {
	Root    string    `json:"root"`
	Origin  string    `json:"origin,omitempty"` // the URL of that checkout's remote
	Created time.Time `json:"created,omitzero"`
	Pool    bool      `json:"pool,omitempty"`    // other projects may share the remote
	Apart   bool      `json:"apart,omitempty"`   // the team keeps its memory out of the code's remote
	Applied string    `json:"applied,omitempty"` // the remote that the settings last asked for
	Guest   bool      `json:"guest,omitempty"`   // see [Library.OpenAsGuest]
	// Clones use the store, the first comer first. Earlier releases kept only Root.
	Clones     []clone `json:"clones,omitempty"`
	CopiedFrom string  `json:"copied_from,omitempty"` // see [Memory.CopiedFrom]
}

func readLink(s *store.Store) link { return local.Load[link](s.Local(), local.Link) }

func (lib *Library) link() link { return local.Load[link](lib.local, local.Link) }

func (m *Memory) changeLink(change func(*link)) error {
	old := readLink(m.Store)
	changed := old
	change(&changed)
	if reflect.DeepEqual(changed, old) {
		return nil
	}
	return m.local.Save(local.Link, changed)
}

// NoteProject records where the project is now and what its remote is. That serves
// commands run inside the store, and tells the project from its copies and later clones.
func (m *Memory) NoteProject() error {
	if m.Project == nil {
		return nil
	}
	return errors.Join(listStore(m.Store.Dir()), m.changeLink(func(l *link) {
		l.note(m.Project, m.Store)
		if l.Created.IsZero() {
			l.Created = time.Now()
		}
	}))
}

// Created returns when init was first run here, or the zero time.
func (lib *Library) Created() time.Time { return lib.link().Created }

// owner returns the project that a store serves, or nil.
func owner(s *store.Store) *project.Project {
	l := readLink(s)
	if p := userAt(l.Root, s.Dir()); p != nil && l.serves(p, s) {
		return p
	}
	return nil
}
