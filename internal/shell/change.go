package shell

import "strings"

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

// change records an operation on files, and returns its indexes in Effects.Changes.
func (s *scope) change(op Op, files ...word) (indexes []int) {
	for _, file := range files {
		if path := s.pathOf(file); path != "" {
			indexes = append(indexes, len(s.effects.Changes))
			s.effects.Changes = append(s.effects.Changes, Change{Path: path, Op: op, Vague: strings.Contains(file.value, unknown)})
		}
	}
	return indexes
}

// remove records that files are removed, and with a folder those of its files that reach says.
func (s *scope) remove(reach Reach, files ...word) {
	for _, i := range s.change(Remove, files...) {
		s.effects.Changes[i].Reach = reach
	}
}

// fill gives changes the text of the stream that is written to their files.
func (s *scope) fill(indexes []int, text string, appends bool) {
	added := known(text)
	for _, i := range indexes {
		if !s.spend(len(text)) {
			return
		}
		change := &s.effects.Changes[i]
		change.Added = added
		if appends {
			if s.spend(len(s.contents[change.Path])) {
				s.contents[change.Path] += text
			}
			continue
		}
		s.contents[change.Path] = text
		if added == text {
			change.Op = Replace
		}
	}
}

// apply records the changes of a patch, whose paths are as written.
func (s *scope) apply(changes []Change) {
	for _, change := range changes {
		change.Path = s.pathOf(plainWord(change.Path))
		if change.Path != "" {
			s.effects.Changes = append(s.effects.Changes, change)
		}
	}
}
