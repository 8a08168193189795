package setup

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"gitmem/internal/client/settings"
	"gitmem/internal/fsutil"
)

// A plan is the changes to one checkout.
type plan struct {
	*settings.Plan
	checkout  checkout
	footprint *footprint
}

func (r *record) plan(c checkout) *plan {
	footprint := r.footprint(c.name)
	return &plan{&settings.Plan{Root: c.root, Tracked: c.tracked, Undo: footprint.Files}, c, footprint}
}

// carryOut saves the record, hides the new files from git and then writes them.
func (r *record) carryOut(gitDir string, plans ...*plan) error {
	for _, p := range plans {
		p.enter()
	}
	if err := errors.Join(r.write(gitDir), writeExclude(gitDir, r.hidden())); err != nil {
		return err
	}
	for _, p := range plans {
		if err := p.apply(); err != nil {
			return err
		}
	}
	return nil
}

// takeBack applies plans made by unregister, and then forgets the setup.
func takeBack(gitDir string, plans ...*plan) error {
	for _, p := range plans {
		if err := p.apply(); err != nil {
			return err
		}
	}
	return errors.Join(writeExclude(gitDir, nil), fsutil.Remove(filepath.Join(gitDir, recordName)))
}

// enter notes the changes in the footprint, which must be saved before apply
// so that a crash between the two can still be undone.
func (p *plan) enter() {
	p.footprint.Tracked = p.Tracked
	for _, f := range p.Files {
		if !f.Changed() {
			continue
		}
		settings.SetKey(&p.footprint.Files, f.Name, f.Undo)
		for dir := path.Dir(f.Name); dir != "." && !fsutil.Exists(p.Path(dir)); dir = path.Dir(dir) {
			if !slices.Contains(p.footprint.Folders, dir) {
				p.footprint.Folders = append(p.footprint.Folders, dir)
			}
		}
	}
}

// apply writes the changes, and deletes the folders that gitmem made and that are now empty.
func (p *plan) apply() error {
	if err := p.Apply(); err != nil {
		return err
	}
	for _, dir := range slices.Backward(slices.Sorted(slices.Values(p.footprint.Folders))) {
		if info, err := os.Lstat(p.Path(dir)); err == nil && info.IsDir() && filepath.IsLocal(dir) {
			_ = os.Remove(p.Path(dir))
		}
	}
	return nil
}

// created lists the files of a footprint that would not exist without gitmem.
func (f *footprint) created() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Files)), func(name string) bool {
		return f.Files[name] == nil || !f.Files[name].Created
	})
}
