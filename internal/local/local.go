// Package local keeps what gitmem knows on this machine alone, and runs what it
// does there in the background. Nothing here is ever synced.
//
// Every name is declared in names.go, as one of five kinds:
//
//	File   a decision, a setting or a record: [Load], [Dir.Save], [Update]
//	Cache  derived data, which may vanish at any time: [Cached]
//	Log    records that are only appended: [Dir.Append], [Records]
//	Lock   held by one process at a time: [Dir.Lock], [Dir.TryLock]
//	Job    work for a detached process: [Start], [Dir.Serve]
//
// A hook tells another process what its session is about to do with a [Claim].
//
// # Compatibility
//
// A File or a Log keeps its name, or names the files that it replaces, and fields are
// only ever added to its content. One that is missing or cannot be read counts as empty.
package local

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"gitmem/internal/fsutil"
)

// A Dir is a folder of local state. It is made by the first write.
type Dir string

// OfStore returns the local state of the store with this git directory.
func OfStore(gitDir string) Dir { return Dir(filepath.Join(gitDir, "local")) }

// BeforeInit returns the local state of a project that has no store, given its common git directory.
func BeforeInit(commonDir string) Dir {
	dir, err := Projects.Path(Digest(commonDir))
	if err != nil {
		dir = filepath.Join(commonDir, "gitmem-local")
	}
	return Dir(dir)
}

// A Name is a [File], a [Cache], a [Log] or a [Lock].
type Name interface{ relative() string }

// A name is a path within a Dir, with forward slashes.
type name string

func (n name) relative() string { return string(n) }

// Path returns where a name is kept, for code that reads and writes a format of its own.
func (d Dir) Path(n Name) string { return filepath.Join(string(d), n.relative()) }

// Has reports whether anything is kept under a name.
func (d Dir) Has(n Name) bool { return fsutil.Exists(d.Path(n)) }

// Remove deletes whatever is kept under a name, a folder too.
func (d Dir) Remove(n Name) error { return os.RemoveAll(d.Path(n)) }

// Digest returns a short hash of a text, which is safe in a file's name whatever the text is.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// A Data is a folder in gitmem's data folder: $XDG_DATA_HOME/gitmem, or else the system's usual place.
type Data string

// Path returns the path of elem in the folder, without creating it.
func (folder Data) Path(elem ...string) (string, error) {
	base := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(base) && runtime.GOOS == "windows" {
		base = os.Getenv("LOCALAPPDATA")
	}
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find the data directory: %w", err)
		}
		base = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(append([]string{base, "gitmem", string(folder)}, elem...)...), nil
}
