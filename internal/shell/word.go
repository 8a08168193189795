package shell

import (
	"os"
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

	at          int  // its index in its command
	role        Role // of the last roleSize bytes of text: "--message=a b" is not all data
	roleSize    int
	output      string // for <(...), what it prints
	substitutes bool   // text holds a command substitution as it was written
	verbatim    bool   // it is displayed without quotes
	isOperator  bool
}

func plainWord(s string) word { return word{value: s, text: s} }

func (w word) from(offset int) word {
	return word{value: w.value[min(offset, len(w.value)):], text: w.text[min(offset, len(w.text)):], at: w.at}
}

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
		expanded := s.word(w)
		if !isBareExpansion(w) {
			words = append(words, expanded...)
			continue
		}
		for _, e := range expanded {
			words = append(words, s.split(e)...)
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
	if len(fields) > s.budget.words {
		return []word{w}
	}
	s.budget.words -= max(len(fields)-1, 0)
	words := make([]word, len(fields))
	for i, field := range fields {
		words[i] = plainWord(field)
	}
	return words
}

// word returns what w may expand to, at least one word, and walks the commands inside it.
func (s *scope) word(w *syntax.Word) []word {
	words := s.expand([]word{{}}, w.Parts, false)
	first, ok := w.Parts[0].(*syntax.Lit)
	if home, err := os.UserHomeDir(); ok && err == nil && (first.Value == "~" || strings.HasPrefix(first.Value, "~/")) && len(w.Parts) <= maxValues {
		for i := range words {
			words[i].value = strings.ReplaceAll(home, `\`, "/") + words[i].value[1:]
		}
	}
	s.budget.words -= len(words) - 1
	if !hasBraceList(w) {
		return words
	}
	var expanded []word
	for _, w := range words {
		expanded = append(expanded, s.expandBraces(w)...)
	}
	return expanded
}

// expandBraces returns the words that {a,b} stands for. Past the limits it
// returns one word, with a "*" for each pair of braces.
func (s *scope) expandBraces(w word) []word {
	count := 1
	for _, group := range strings.SplitN(w.value, "{", maxValues) {
		count = min(count*(strings.Count(group, ",")+1), maxValues+1)
	}
	if count <= min(maxValues, s.budget.words) && len(w.value) <= maxPath && s.budget.spend(count*len(w.value)) {
		alternatives, err := glob.Expand(w.value)
		if err != nil {
			return []word{w}
		}
		s.budget.words -= len(alternatives) - 1
		words := make([]word, len(alternatives))
		for i, a := range alternatives {
			words[i] = word{value: a, text: strings.ReplaceAll(a, unknown, "*")}
		}
		return words
	}
	var value strings.Builder
	depth := 0
	for i := range len(w.value) {
		switch c := w.value[i]; {
		case c == '{':
			if depth == 0 && !strings.HasSuffix(value.String(), "*") {
				value.WriteByte('*')
			}
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth == 0:
			value.WriteByte(c)
		}
	}
	w.value = value.String()
	return []word{w}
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
		for _, part := range parts {
			s.within(&syntax.Word{Parts: []syntax.WordPart{part}})
		}
		return s.product(words, []word{{value: unknown, text: "..."}})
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
		case *syntax.CmdSubst:
			endings = s.substituteOutput(part)
		case *syntax.ProcSubst:
			endings = []word{{value: unknown, text: s.written(part), output: s.capture(part), substitutes: true}}
		default:
			s.within(part)
			endings = s.substitute(s.written(part))
		}
		words = s.product(words, endings)
	}
	return words
}

func (s *scope) product(starts, endings []word) []word {
	var words []word
	for _, start := range starts {
		for _, end := range endings {
			if len(words) > 0 && !s.budget.spend(len(start.text)+len(end.text)) {
				return words
			}
			end.value = start.value + end.value
			end.text = start.text + end.text
			end.substitutes = start.substitutes || end.substitutes
			words = append(words, end)
			if len(words) == maxValues {
				return words
			}
		}
	}
	return words
}

// substituteOutput walks $(...) and returns what it prints, as far as that is known.
func (s *scope) substituteOutput(part *syntax.CmdSubst) []word {
	output := strings.TrimRight(s.capture(part), "\n")
	if text := known(output); strings.TrimSpace(text) != "" {
		if text != output {
			output = unknown
		}
		return []word{{value: output, text: text}}
	}
	words := s.substitute(s.written(part))
	words[0].substitutes = true
	return words
}

// substitute returns the values of an expansion, given as it was written.
func (s *scope) substitute(written string) []word {
	name := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(written, "$"), "{"), "}")
	if values := s.vars[name]; len(values) == 1 || len(values) > 1 && s.budget.words > 0 {
		size := 0
		for _, v := range values {
			size += len(v)
		}
		if s.budget.spend(size) {
			words := make([]word, len(values))
			for i, v := range values {
				words[i] = word{value: v, text: strings.ReplaceAll(v, unknown, written)}
			}
			return words
		}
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
	return []word{{value: value, text: written}}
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
