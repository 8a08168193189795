package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
)

// A checkout that a container mounts has a store on each side. The pointer names
// the one that init saw last, and a second file lists those it displaced.

// StoreLink is the link from the top of a checkout to its store, for people.
const StoreLink = ".gitmem"

// storePointer is the file that names the clone's store.
func (p *Project) storePointer() string { return filepath.Join(p.CommonDir, "gitmem") }

func (p *Project) otherStoresFile() string { return filepath.Join(p.CommonDir, "gitmem-other-stores") }

// stores lists the pointer's store, if any, and then the others.
func (p *Project) stores() []string {
	data, _ := fsutil.ReadTracked(p.otherStoresFile())
	lines := readPointer(p.storePointer(), "") + "\n" + string(data)
	return strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' })
}

// isHere reports whether a store is on this machine. The folder alone is no sign: a client
// may have made an empty lessons folder at a path from the other machine's settings.
func isHere(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// StoreDir returns the folder of the clone's store, or "" before init.
func (p *Project) StoreDir() string {
	dir := readPointer(p.storePointer(), "")
	if dir == "" || isHere(dir) {
		return dir
	}
	for _, other := range p.stores() {
		if isHere(other) {
			return other
		}
	}
	return dir
}

// AbsentStores lists the clone's stores that are not on this machine.
func (p *Project) AbsentStores() []string { return slices.DeleteFunc(p.stores(), isHere) }

// SetStoreDir ties every worktree of the clone to the store in dir. A store that
// is not on this machine stays tied too, for the machine that has it.
func (p *Project) SetStoreDir(dir string) error {
	others := slices.DeleteFunc(p.AbsentStores(), func(other string) bool { return other == dir })
	if len(others) > 0 || fsutil.Exists(p.otherStoresFile()) {
		list := strings.Join(others, "\n") + "\n"
		if err := fsutil.ReplaceDurably(p.otherStoresFile(), []byte(list), 0o644); err != nil {
			return err
		}
	}
	return fsutil.ReplaceDurably(p.storePointer(), []byte(dir+"\n"), 0o644)
}
