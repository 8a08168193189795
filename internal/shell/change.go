package shell

import (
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

// A Change is one thing done to a file, with its text where the command shows it.
type Change struct {
	Path           string
	Op             Op
	Removed, Added string
	// Vague says that a "*" in Path is a part that is unknown, not a glob: the
	// command may mean none of the files that match it.
	Vague bool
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

// fill gives changes the text of the stream that is written to their files.
func (s *scope) fill(indexes []int, text string, appends bool) {
	added := known(text)
	for _, i := range indexes {
		if !s.budget.spend(len(text)) {
			return
		}
		change := &s.effects.Changes[i]
		change.Added = added
		if appends {
			if s.budget.spend(len(s.contents[change.Path])) {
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

// substituteIn records an edit in place by sed or perl, with the text that its scripts name.
func (s *scope) substituteIn(files, scripts []word) {
	var removed, added strings.Builder
	for _, script := range scripts {
		sedText(script.text, &removed, &added)
	}
	for _, i := range s.change(Alter, files...) {
		if s.budget.spend(removed.Len() + added.Len()) {
			s.effects.Changes[i].Removed = removed.String()
			s.effects.Changes[i].Added = added.String()
		}
	}
}

// sedText collects the text in the commands s/old/new/, /old/d, and a, i or c
// with new text. A pattern is taken as the text that it looks like.
func sedText(script string, removed, added *strings.Builder) {
	address := ""
	for script != "" {
		command, rest := script[0], script[1:]
		switch {
		case command == '/':
			address, rest = delimited(rest, '/')
		case command == 's' && rest != "":
			delimiter := rest[0]
			var old, replacement string
			old, rest = delimited(rest[1:], delimiter)
			replacement, rest = delimited(rest, delimiter)
			removed.WriteString(old + "\n")
			// The replacement keeps the old text where it says &, \1 or $1.
			if strings.Contains(replacement, "&") || strings.Contains(script[:len(script)-len(rest)], `\1`) || strings.Contains(replacement, "$1") {
				added.WriteString(old + "\n")
			}
			added.WriteString(replacement + "\n")
			rest = strings.TrimLeft(rest, "gipmIMesx")
		case command == 'd' && address != "":
			removed.WriteString(address + "\n")
			address = ""
		case command == 'a' || command == 'i' || command == 'c':
			text, _ := delimited(strings.TrimLeft(rest, "\\\n "), 0)
			added.WriteString(text + "\n")
			return
		}
		script = rest
	}
}

// delimited returns the text up to a delimiter, without its escapes, and what follows.
func delimited(s string, delimiter byte) (text, rest string) {
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c == delimiter:
			return out.String(), s[i+1:]
		case c == '\\' && i+1 < len(s):
			i++
			c = s[i]
			if c == 'n' {
				c = '\n'
			} else if c == 'b' || c == '<' || c == '>' {
				continue
			}
		}
		out.WriteByte(c)
	}
	return out.String(), ""
}
