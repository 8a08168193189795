package shell

import (
	"slices"
	"strings"
)

// substituteIn records an edit in place by sed or perl, with the text that its scripts name.
func (s *scope) substituteIn(files, scripts []word) {
	var removed, added strings.Builder
	for _, script := range scripts {
		sedText(script.text, &removed, &added)
	}
	for _, i := range s.change(Alter, files...) {
		if s.spend(removed.Len() + added.Len()) {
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

func sedArguments(words []word) arguments {
	return optionSpec{short: "efl", attached: "iI", long: "expression file"}.parse(withoutBSDSuffix(words))
}

// withoutBSDSuffix drops the backup suffix that macOS's sed wants after -i.
func withoutBSDSuffix(words []word) []word {
	for i := 1; i < len(words); i++ {
		option, suffix := words[i-1].value, words[i].value
		if strings.HasPrefix(option, "-") && strings.HasSuffix(option, "i") && (suffix == "" || suffix[0] == '.' && !strings.Contains(suffix, "/") && i < len(words)-2) {
			return slices.Concat(words[:i], words[i+1:])
		}
	}
	return words
}
