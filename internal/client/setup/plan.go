package setup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"gitmem/internal/fsutil"
)

// A plan works out every change to one checkout in memory, so that a malformed
// file stops them all before anything is written. File names are relative to the
// checkout, with slashes.
type plan struct {
	checkout
	footprint *footprint // of earlier runs
	files     []*file    // those opened so far
	notes     []string   // what the user should know
}

func (r *record) plan(c checkout) *plan { return &plan{checkout: c, footprint: r.footprint(c.name)} }

func (p *plan) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// A file is the content that a plan found and the content it wants; nil stands for no file.
type file struct {
	name          string
	found, wanted []byte
	undo          *undo
	untouched     bool // no earlier init has a record of it
}

func (f *file) changed() bool {
	return !bytes.Equal(f.found, f.wanted) || (f.found == nil) != (f.wanted == nil)
}

// open reads a file of the checkout, once.
func (p *plan) open(name string) (*file, error) {
	if i := slices.IndexFunc(p.files, func(f *file) bool { return f.name == name }); i >= 0 {
		return p.files[i], nil
	}
	data, err := fsutil.ReadTracked(p.path(name))
	f := &file{name: name, found: data, wanted: data, undo: p.footprint.Files[name]}
	switch {
	case errors.Is(err, fs.ErrNotExist) && fsutil.Exists(p.path(name)):
		return nil, fmt.Errorf("%s is a link to a file that does not exist", p.path(name))
	case errors.Is(err, fs.ErrNotExist):
		f.undo, f.untouched = &undo{Created: true}, true
	case err != nil:
		return nil, err
	case f.undo == nil:
		f.undo, f.untouched = &undo{}, true
	}
	if p.tracks(name) && data != nil {
		f.undo.Created = false // the team has committed it since, so uninstall must keep it
	}
	p.files = append(p.files, f)
	return f, nil
}

// edit lets change edit a file, and names that file in an error.
func (p *plan) edit(name string, change func(*file) error) error {
	f, err := p.open(name)
	if err != nil {
		return err
	}
	if err := change(f); err != nil {
		return fmt.Errorf("%s: %w", p.path(name), err)
	}
	return nil
}

// ship adds a whole file, or updates one that the user has not changed.
func (p *plan) ship(name, text string) error {
	f, err := p.open(name)
	if err == nil && (f.found == nil && !p.tracks(name) || p.isShipped(f, text)) {
		f.wanted = []byte(text)
		f.undo.Digest = digest(f.wanted)
	}
	return err
}

// withdraw undoes ship. It leaves a file that it cannot read.
func (p *plan) withdraw(name, text string) {
	if f, err := p.open(name); err == nil && p.isShipped(f, text) {
		f.wanted = nil
	}
}

// isShipped reports whether a whole file is as this or an earlier gitmem wrote
// it. Any other is the user's.
func (p *plan) isShipped(f *file, text string) bool {
	return !p.tracks(f.name) && (f.undo.Digest == digest(f.wanted) || string(f.wanted) == text)
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// changes lists the files that apply will write or delete.
func (p *plan) changes() []string {
	var names []string
	for _, f := range p.files {
		if f.changed() {
			names = append(names, f.name)
		}
	}
	return names
}

// enterInFootprint notes how to undo each change, and the folders that will be made.
func (p *plan) enterInFootprint() {
	p.footprint.Tracked = p.tracked
	for _, f := range p.files {
		if !f.changed() {
			continue
		}
		setKey(&p.footprint.Files, f.name, f.undo)
		for dir := path.Dir(f.name); dir != "." && !fsutil.Exists(p.path(dir)); dir = path.Dir(dir) {
			if !slices.Contains(p.footprint.Folders, dir) {
				p.footprint.Folders = append(p.footprint.Folders, dir)
			}
		}
	}
}

// apply writes and deletes the files, and deletes the folders that gitmem made and that are now empty.
func apply(plans ...*plan) error {
	for _, p := range plans {
		for _, f := range p.files {
			var err error
			switch {
			case !f.changed():
			case f.wanted == nil:
				err = fsutil.Remove(p.path(f.name))
			default:
				err = fsutil.Rewrite(p.path(f.name), f.wanted)
			}
			if err != nil {
				return err
			}
		}
		for _, dir := range slices.Backward(slices.Sorted(slices.Values(p.footprint.Folders))) {
			if info, err := os.Lstat(p.path(dir)); err == nil && info.IsDir() && filepath.IsLocal(dir) {
				_ = os.Remove(p.path(dir))
			}
		}
	}
	return nil
}
