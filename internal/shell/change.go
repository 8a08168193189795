package shell

import (
	"path"
	"strings"
)

// An Op is what a command does to a file.
type Op int

// The operations.
const (
	Write   Op = iota // creates the file, or changes it if it exists
	Replace           // the same, and Added is all that the file then holds
	Alter             // changes a file that must exist already
	Remove
)

// A Reach is the files inside a folder that a change of the folder is about.
type Reach int

// The reaches.
const (
	AllFiles    Reach = iota
	NoFiles           // as for rm without -r
	Uncommitted       // those that differ from HEAD
	Untracked         // those that git neither tracks nor ignores
	UntrackedOrIgnored
)

// A Change is one thing done to a file, with its text where the command shows it.
type Change struct {
	Path           string
	Op             Op
	Removed, Added string
	// Vague says that a "*" in Path is a part that is unknown, not a glob: the
	// command may mean none of the files that match it.
	Vague bool
	// From is the revision from which git puts the file back, if it does.
	// The index counts as HEAD.
	From string
	// IfFolder is a name or a glob for the files that are changed inside Path, if
	// that turns out to be a folder. Empty means all of them.
	IfFolder string
	// Source is what is copied or moved to Path. If it is a folder, its files are what is written.
	Source string
	// Reach says which of the files inside a folder it is done to.
	Reach Reach
}

// change records that the same is done to each of the files, and returns the indexes in Effects.Changes.
func (s *scope) change(change Change, files ...word) (indexes []int) {
	for _, file := range files {
		change.Path, change.Vague = s.pathOf(file), strings.Contains(file.value, unknown)
		if change.Path != "" {
			indexes = append(indexes, len(s.effects.Changes))
			s.effects.Changes = append(s.effects.Changes, change)
		}
	}
	return indexes
}

func (s *scope) read(files ...word) {
	for _, file := range files {
		if p := s.pathOf(file); p != "" {
			s.effects.Reads = append(s.effects.Reads, p)
		}
	}
}

func hasDrive(p string) bool {
	return len(p) >= 3 && isLetter(p[0]) && p[1] == ':' && (p[2] == '/' || p[2] == '\\')
}

// WithDrive reads a path on Windows: Git Bash's /c/Users and a URL's /c:/Users are both C:/Users.
func WithDrive(p string) string {
	if len(p) >= 3 && p[0] == '/' && isLetter(p[1]) {
		if rest := strings.TrimPrefix(p[2:], ":"); strings.HasPrefix(rest, "/") {
			return strings.ToUpper(p[1:2]) + ":" + rest
		}
	}
	return p
}

// cleanPath is path.Clean that leaves "" alone and never climbs above a drive.
func cleanPath(p string) string {
	switch {
	case p == "":
		return ""
	case hasDrive(p):
		return p[:2] + path.Clean(p[2:])
	}
	return path.Clean(p)
}

// resolve returns the absolute path that a word names, or "".
func (s *scope) resolve(w word) string {
	p := w.value
	if p == "" || len(p) > maxPath || strings.HasPrefix(p, unknown) || strings.ContainsRune(p, '\n') {
		return ""
	}
	p = strings.ReplaceAll(p, unknown, "*")
	if hasDrive(s.startDir) || hasDrive(p) {
		p = WithDrive(strings.ReplaceAll(p, `\`, "/"))
	}
	switch {
	case p[0] == '/' || hasDrive(p):
		return cleanPath(p)
	case s.dir == "":
		return ""
	case len(s.dir) > maxPath:
		s.effects.Incomplete = true
		return ""
	}
	return cleanPath(s.dir + "/" + p)
}

// pathOf returns the absolute path of a file on this machine, or "".
func (s *scope) pathOf(w word) string {
	p := s.resolve(w)
	isDevice := strings.HasPrefix(p, "/dev/") && !strings.HasPrefix(p, "/dev/shm/")
	if s.via != nil || w.value == "-" || isDevice {
		return ""
	}
	return p
}
