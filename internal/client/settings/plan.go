// Package settings edits the agent clients' files so that each edit can be undone.
//
// The files are the user's. Only gitmem's own entries come and go, and what one
// displaced is kept in an [Undo].
package settings

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"gitmem/internal/fsutil"
)

// A Plan works out every change to a checkout in memory, so that one malformed
// file stops them all before anything is written. File names are relative to
// Root, with slashes.
type Plan struct {
	Root    string
	Tracked []string         // the files that are in git
	Undo    map[string]*Undo // from earlier runs, by file name

	Files []*File // those opened so far
	Notes []string
}

// Path returns where a file is.
func (p *Plan) Path(name string) string { return filepath.Join(p.Root, filepath.FromSlash(name)) }

// Tracks reports whether a file is in git.
func (p *Plan) Tracks(name string) bool { return slices.Contains(p.Tracked, name) }

// A File is the content that a plan found and the content it wants; nil
// stands for no file.
type File struct {
	Name      string
	Found     []byte
	Wanted    []byte
	Undo      *Undo
	Untouched bool // no earlier init has a record of it
}

// Changed reports whether the file is to be written or deleted.
func (f *File) Changed() bool {
	return !bytes.Equal(f.Found, f.Wanted) || (f.Found == nil) != (f.Wanted == nil)
}

// Open reads a file of the checkout, once.
func (p *Plan) Open(name string) (*File, error) {
	if i := slices.IndexFunc(p.Files, func(f *File) bool { return f.Name == name }); i >= 0 {
		return p.Files[i], nil
	}
	data, err := fsutil.ReadTracked(p.Path(name))
	f := &File{Name: name, Found: data, Wanted: data, Undo: p.Undo[name]}
	switch {
	case errors.Is(err, fs.ErrNotExist) && fsutil.Exists(p.Path(name)):
		return nil, fmt.Errorf("%s is a link to a file that does not exist", p.Path(name))
	case errors.Is(err, fs.ErrNotExist):
		f.Undo, f.Untouched = &Undo{Created: true}, true
	case err != nil:
		return nil, err
	case f.Undo == nil:
		f.Undo, f.Untouched = &Undo{}, true
	}
	if p.Tracks(name) && data != nil {
		f.Undo.Created = false // the team has committed it since, so uninstall must keep it
	}
	p.Files = append(p.Files, f)
	return f, nil
}

// Note adds something that the user should know.
func (p *Plan) Note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// Changes lists the files that Apply will write or delete.
func (p *Plan) Changes() []string {
	var names []string
	for _, f := range p.Files {
		if f.Changed() {
			names = append(names, f.Name)
		}
	}
	return names
}

// Apply writes and deletes the files.
func (p *Plan) Apply() error {
	for _, f := range p.Files {
		var err error
		switch {
		case !f.Changed():
		case f.Wanted == nil:
			err = fsutil.Remove(p.Path(f.Name))
		default:
			err = fsutil.Rewrite(p.Path(f.Name), f.Wanted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An Undo holds what cannot be told from a changed file itself. Settings are
// named by their path, joined with "/", and kept as their JSON text.
type Undo struct {
	Created  bool              `json:"created,omitempty"`
	Blank    *string           `json:"blank,omitempty"`    // a file that held only white space
	Empty    map[string]string `json:"empty,omitempty"`    // objects and lists that were there but empty
	Replaced map[string]string `json:"replaced,omitempty"` // earlier values; "" where there was none
	Lessons  string            `json:"lessons,omitempty"`  // the memory folder as written
	Engine   *Swap             `json:"engine,omitempty"`
	Digest   string            `json:"digest,omitempty"` // of a whole file as written
}

// SetKey adds to a map that JSON may have left nil.
func SetKey[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// A Swap is a file's hooks object before and after another tool's
// hooks were taken out of it.
type Swap struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// isShipped reports whether a whole file is as this or an earlier gitmem wrote
// it. Any other is the user's.
func (p *Plan) isShipped(f *File, text string) bool {
	return !p.Tracks(f.Name) && (f.Undo.Digest == digest(f.Wanted) || string(f.Wanted) == text)
}

// Ship adds a whole file, or updates one that the user has not changed.
func (p *Plan) Ship(name, text string) error {
	f, err := p.Open(name)
	if err == nil && (f.Found == nil && !p.Tracks(name) || p.isShipped(f, text)) {
		f.Wanted = []byte(text)
		f.Undo.Digest = digest(f.Wanted)
	}
	return err
}

// Withdraw undoes Ship. It leaves a file that it cannot read.
func (p *Plan) Withdraw(name, text string) {
	if f, err := p.Open(name); err == nil && p.isShipped(f, text) {
		f.Wanted = nil
	}
}
