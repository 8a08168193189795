package shell

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// unknown stands in a value for what only running the command would tell.
	unknown = "\x00"
	// maxPath is PATH_MAX: no program can open a longer path.
	maxPath = 4096
)

// A word is one argument, unquoted.
type word struct {
	value string // may hold unknown
	text  string // with the expansions that are unknown as they were written

	at          int // its index in its command
	roleSize    int
	role        Role // of the last roleSize bytes of text: "--message=a b" is not all data
	substitutes bool // text holds a command substitution as it was written
	verbatim    bool // it is displayed without quotes
	isOperator  bool
}

func plainWord(s string) word { return word{value: s, text: s} }

func (w word) from(offset int) word {
	return word{value: w.value[min(offset, len(w.value)):], text: w.text[min(offset, len(w.text)):], at: w.at}
}

func joinText(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func valuesOf(words []word) []string {
	values := make([]string, len(words))
	for i, w := range words {
		values[i] = w.value
	}
	return values
}

func tail(words []word) []word { return words[min(1, len(words)):] }

func (w word) isAllData() bool { return w.role == Data && w.roleSize == len(w.text) }

// display returns the word, in quotes if it is empty or holds spaces, quotes or operators.
func (w word) display() string {
	switch {
	case w.verbatim, w.text != "" && !strings.ContainsAny(w.text, " \t\n;&|'\""):
		return w.text
	case strings.Contains(w.text, `"`):
		return "'" + strings.ReplaceAll(w.text, "'", `'"'"'`) + "'"
	}
	return `"` + w.text + `"`
}

// words returns the arguments that a list stands for, and walks the commands inside them.
func (s *scope) words(list []*syntax.Word) []word {
	words := make([]word, 0, len(list))
	for _, w := range list {
		braced := *w // SplitBraces changes its argument, and a loop comes here again
		switch {
		case isBareExpansion(w):
			words = append(words, s.split(s.word(w))...)
		case syntax.SplitBraces(&braced):
			words = append(words, s.alternatives(&braced)...)
		default:
			words = append(words, s.word(w))
		}
	}
	return words
}

// isBareExpansion reports whether a word is $NAME or $(...) without quotes.
func isBareExpansion(w *syntax.Word) bool {
	switch w.Parts[0].(type) {
	case *syntax.ParamExp, *syntax.CmdSubst:
		return len(w.Parts) == 1
	}
	return false
}

// split cuts a value at white space, as the shell does without quotes.
func (s *scope) split(w word) []word {
	if w.value != w.text {
		return []word{w}
	}
	fields := strings.Fields(w.value)
	if !s.spend(len(fields) * costOfWord) {
		return []word{w}
	}
	words := make([]word, len(fields))
	for i, field := range fields {
		words[i] = plainWord(field)
	}
	return words
}

// word returns what w expands to, braces aside, and walks the commands inside it.
func (s *scope) word(written *syntax.Word) word {
	w := s.expand(written.Parts, false)
	if w.value == "~" || strings.HasPrefix(w.value, "~/") {
		if first, ok := written.Parts[0].(*syntax.Lit); ok && strings.HasPrefix(first.Value, "~") {
			w.value = cmp.Or(homeDir(), "~") + w.value[1:]
		}
	}
	return w
}

func homeDir() string {
	home, _ := os.UserHomeDir()
	return strings.ReplaceAll(home, `\`, "/")
}

// expand joins what the parts of a word stand for. mvdan's own expansion does not
// serve here: it has no way to leave a part unknown, and it looks users up on the disk.
func (s *scope) expand(parts []syntax.WordPart, quoted bool) word {
	pieces := make([]word, len(parts))
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			pieces[i] = plainWord(unescape(part.Value, quoted))
		case *syntax.SglQuoted:
			pieces[i] = plainWord(part.Value)
			if part.Dollar {
				pieces[i] = plainWord(known(withoutEscapes(part.Value)))
			}
		case *syntax.DblQuoted:
			pieces[i] = s.expand(part.Parts, true)
		case *syntax.CmdSubst:
			pieces[i] = s.substituteOutput(part)
		case *syntax.ProcSubst:
			// As in the shell, it stands for a file that holds what it prints.
			output := s.capture(part)
			file := "/dev/fd/" + strconv.Itoa(len(s.contents))
			s.contents[file] = []byte(output)
			pieces[i] = word{value: file, text: s.written(part), substitutes: true}
		default:
			s.within(part)
			pieces[i] = s.substitute(s.written(part))
		}
	}
	return joined(pieces...)
}

func joined(pieces ...word) (w word) {
	if len(pieces) == 1 {
		return pieces[0]
	}
	var value, text strings.Builder
	for _, piece := range pieces {
		// Two unknown parts in a row would become "**", which spans folders.
		if piece.value != unknown || !strings.HasSuffix(value.String(), unknown) {
			value.WriteString(piece.value)
		}
		text.WriteString(piece.text)
		w.substitutes = w.substitutes || piece.substitutes
	}
	w.value, w.text = value.String(), text.String()
	return w
}

// substituteOutput walks $(...) and returns what it prints, as far as that is known.
func (s *scope) substituteOutput(part *syntax.CmdSubst) word {
	output := strings.TrimRight(s.capture(part), "\n")
	if text := known(output); strings.TrimSpace(text) != "" {
		if text != output {
			output = unknown
		}
		return word{value: output, text: text}
	}
	w := s.substitute(s.written(part))
	w.substitutes = true
	return w
}

// substitute returns the value of an expansion, given as it was written.
func (s *scope) substitute(written string) word {
	name := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(written, "$"), "{"), "}")
	if value, set := s.lookUpVar(name); set && s.spend(len(value)) {
		return word{value: value, text: strings.ReplaceAll(value, unknown, written)}
	}
	value := ""
	switch name {
	case "PWD", "(pwd)", "`pwd`":
		value = s.dir
	case "HOME":
		value = homeDir()
	case "CLAUDE_PROJECT_DIR", "(git rev-parse --show-toplevel)":
		value = s.startDir // agents nearly always start there
	}
	return word{value: cmp.Or(value, unknown), text: written}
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
