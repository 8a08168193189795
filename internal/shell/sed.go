package shell

import (
	"slices"
	"strings"
)

func doesAsSed(s *scope, c *call) {
	files := c.afterScript("-e -f --expression --file")
	if c.has("-i -I --in-place") {
		s.substituteIn(files, sedScripts(c))
	} else {
		s.read(files...)
	}
}

func doesAsPerl(s *scope, c *call) {
	if c.has("-i") {
		isOtherCode := func(w word) bool { return !strings.HasPrefix(w.text, "s") }
		s.substituteIn(c.afterScript("-e -E"), slices.DeleteFunc(c.values("-e -E"), isOtherCode))
	} else if c.has("-n -p") {
		s.read(c.afterScript("-e -E")...)
	}
}

// substituteIn records an edit in place by sed or perl, with the text that its scripts name.
func (s *scope) substituteIn(files, scripts []word) {
	var removed, added strings.Builder
	for _, script := range scripts {
		sedText(script.text, &removed, &added)
	}
	change := Change{Op: Alter}
	if s.spend(len(files) * (removed.Len() + added.Len())) {
		change.Removed, change.Added = removed.String(), added.String()
	}
	s.change(change, files...)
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
			written := script[:len(script)-len(rest)]
			if strings.Contains(replacement, "&") || strings.Contains(written, `\1`) ||
				strings.Contains(replacement, "$1") {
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
