package shell

import (
	"os"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gitmem/internal/glob"
)

const (
	// unknown stands in a value for what only running the command would tell.
	unknown = "\x00"
	// maxPath is PATH_MAX. It also stops x=$x$x from doubling without end.
	maxPath = 4096
)

// A word is one argument, unquoted.
type word struct {
	value string // may hold unknown
	text  string // with the expansions that are unknown as they were written
}

func plainWord(s string) word { return word{s, s} }

func (w word) from(offset int) word {
	return word{w.value[offset:], w.text[min(offset, len(w.text)):]}
}

// display returns the word, in quotes if it is empty or holds spaces, quotes or operators.
func (w word) display() string {
	switch {
	case w.text != "" && !strings.ContainsAny(w.text, " \t\n;&|'\""):
		return w.text
	case strings.Contains(w.text, `"`):
		return "'" + strings.ReplaceAll(w.text, "'", `'"'"'`) + "'"
	}
	return `"` + w.text + `"`
}

func valuesOf(words []word) []string {
	var values []string
	for _, w := range words[:min(len(words), maxValues)] {
		if len(w.value) > maxPath {
			w.value = unknown
		}
		values = append(values, w.value)
	}
	return values
}

func (s *scope) words(list []*syntax.Word) []word {
	var words []word
	for _, w := range list {
		words = append(words, s.word(w)...)
	}
	return words
}

// word returns what w may expand to, at least one word, and walks the commands inside it.
func (s *scope) word(w *syntax.Word) []word {
	s.within(w)
	words := s.expand([]word{{}}, w.Parts, false)
	first, ok := w.Parts[0].(*syntax.Lit)
	if home, err := os.UserHomeDir(); ok && err == nil && (first.Value == "~" || strings.HasPrefix(first.Value, "~/")) {
		for i := range words {
			words[i].value = strings.ReplaceAll(home, `\`, "/") + words[i].value[1:]
		}
	}
	*s.extra += len(words) - 1
	if len(words) > 1 || *s.extra > maxExtra || !hasBraceList(w) || len(words[0].value) > maxPath {
		return words
	}
	alternatives, err := glob.Expand(words[0].value)
	if err != nil || len(alternatives) > maxValues {
		return words
	}
	words, *s.extra = words[:0], *s.extra+len(alternatives)-1
	for _, a := range alternatives {
		words = append(words, word{a, strings.ReplaceAll(a, unknown, "*")})
	}
	return words
}

func hasBraceList(w *syntax.Word) bool {
	for _, part := range w.Parts {
		if literal, ok := part.(*syntax.Lit); ok && strings.Contains(literal.Value, "{") && strings.Contains(literal.Value, ",") {
			return true
		}
	}
	return false
}

// expand appends parts to each of the words.
func (s *scope) expand(words []word, parts []syntax.WordPart, quoted bool) []word {
	// Appending takes quadratic time, so treat a word with this many parts as unknown.
	if len(parts) > maxValues {
		return product(words, []word{{unknown, "..."}})
	}
	for _, part := range parts {
		var endings []word
		switch part := part.(type) {
		case *syntax.Lit:
			endings = []word{plainWord(unescape(part.Value, quoted))}
		case *syntax.SglQuoted:
			text := part.Value
			if decoded, err := strconv.Unquote(`"` + text + `"`); part.Dollar && err == nil {
				text = decoded
			}
			endings = []word{plainWord(text)}
		case *syntax.DblQuoted:
			endings = s.expand([]word{{}}, part.Parts, true)
		default:
			endings = s.substitute(s.written(part))
		}
		words = product(words, endings)
	}
	return words
}

func product(starts, endings []word) []word {
	var words []word
	for _, start := range starts {
		for _, end := range endings {
			words = append(words, word{start.value + end.value, start.text + end.text})
			if len(words) == maxValues {
				return words
			}
		}
	}
	return words
}

// substitute returns the values of an expansion, given as it was written.
func (s *scope) substitute(written string) []word {
	name := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(written, "$"), "{"), "}")
	if values := s.vars[name]; len(values) == 1 || len(values) > 1 && *s.extra <= maxExtra {
		words := make([]word, len(values))
		for i, v := range values {
			words[i] = word{v, strings.ReplaceAll(v, unknown, written)}
		}
		return words
	}
	value := ""
	switch name {
	case "PWD", "(pwd)", "`pwd`":
		value = s.dir
	case "HOME":
		home, _ := os.UserHomeDir()
		value = strings.ReplaceAll(home, `\`, "/")
	case "CLAUDE_PROJECT_DIR", "(git rev-parse --show-toplevel)":
		value = s.startDir // agents nearly always start there
	}
	if value == "" {
		value = unknown
	}
	return []word{{value, written}}
}

// written returns a node's source, unless that holds a here-document or is very long.
func (s *scope) written(node syntax.Node) string {
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if start > end || end > len(s.source) || end-start > maxPath || strings.Contains(s.source[start:end], "<<") {
		return "$(...)"
	}
	return s.source[start:end]
}

// unescape drops the backslashes that quote. Before a letter or digit inside a
// word one stays: there it is a Windows separator far more often than a
// needless escape.
func unescape(s string, quoted bool) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) {
			next := s[i+1]
			if strings.IndexByte("$`\"\\", next) >= 0 || !quoted && (i == 0 || !isAlphanumeric(next)) {
				i++
			}
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

func isLetter(c byte) bool       { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlphanumeric(c byte) bool { return isLetter(c) || c >= '0' && c <= '9' }

func hasDrive(p string) bool {
	return len(p) >= 3 && isLetter(p[0]) && p[1] == ':' && (p[2] == '/' || p[2] == '\\')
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
		p = strings.ReplaceAll(p, `\`, "/")
		if len(p) >= 3 && p[0] == '/' && isLetter(p[1]) && p[2] == '/' { // Git Bash's /c/Users
			p = strings.ToUpper(p[1:2]) + ":" + p[2:]
		}
	}
	switch {
	case p[0] == '/' || hasDrive(p):
		return cleanPath(p)
	case s.dir == "" || len(s.dir) > maxPath:
		return ""
	}
	return cleanPath(s.dir + "/" + p)
}

func (s *scope) edit(words ...word) { s.record(&s.effects.Edits, words) }
func (s *scope) read(words ...word) { s.record(&s.effects.Reads, words) }

func (s *scope) record(list *[]string, words []word) {
	for _, w := range words {
		if p := s.resolve(w); p != "" && w.value != "-" && !strings.HasPrefix(p, "/dev/") {
			*list = append(*list, p)
		}
	}
}
