package cue

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/index/words"
)

// The length of a name, in bytes. A shorter one is everywhere, and a longer one is data.
const minName, maxName = 4, 80

// Names yields what may be a name in code, with repeats: each identifier or
// flag, and each dotted pair of them, as settings are written.
func Names(code string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous, end := 0, -2 // where the last identifier lay
		for at := 0; at < len(code); {
			length := identifierLength(code[at:])
			if length == 0 {
				_, size := utf8.DecodeRuneInString(code[at:])
				at += size
				continue
			}
			if name := code[at : at+length]; isName(name) && !yield(name) {
				return
			}
			if pair := code[previous : at+length]; end+1 == at && code[end] == '.' && isName(pair) && !yield(pair) {
				return
			}
			previous, end = at, at+length
			at = end
		}
	}
}

func isName(text string) bool {
	return len(text) >= minName && len(text) <= maxName && (text[0] < '0' || text[0] > '9')
}

// identifierLength measures the identifier, kebab-case word or long flag that text starts with.
func identifierLength(text string) int {
	at := 0
	if strings.HasPrefix(text, "--") && letterLength(text[2:]) > 0 {
		at = 2
	}
	for {
		if size := letterLength(text[at:]); size > 0 {
			at += size
		} else if at > 0 && at < len(text) && text[at] == '-' && letterLength(text[at+1:]) > 0 {
			at++
		} else {
			return at
		}
	}
}

// letterLength measures the letter, digit or underscore that text starts with.
// Scripts without case are left out: they have no spaces to end a word.
func letterLength(text string) int {
	if text == "" {
		return 0
	}
	if c := text[0]; c < utf8.RuneSelf {
		if c|0x20-'a' < 26 || c-'0' < 10 || c == '_' {
			return 1
		}
		return 0
	}
	if r, size := utf8.DecodeRuneInString(text); unicode.IsLower(r) || unicode.IsUpper(r) {
		return size
	}
	return 0
}

func humps(name string) int {
	n, afterLower := 0, false
	for _, r := range name {
		if afterLower && unicode.IsUpper(r) {
			n++
		}
		afterLower = unicode.IsLower(r) || afterLower && unicode.IsDigit(r)
	}
	return n
}

// isCoined reports whether a name is spelled as no word of a language is.
func isCoined(name string) bool {
	isJoined := strings.HasPrefix(name, "--") || strings.Contains(strings.Trim(name, "_"), "_")
	return !strings.Contains(name, ".") && (isJoined || humps(name) > 0)
}

// isPlainWord reports whether a name may also be an ordinary word.
func isPlainWord(name string) bool { return !isCoined(name) && !strings.ContainsAny(name, "-.") }

// readPlain reads prose, in which a name must be told from a word by its
// spelling. One hump after a capital or a short prefix is a brand: GitHub, macOS.
func (m *mentions) readPlain(text string, weight float64) {
	m.readUnquotedCommand(text, weight)
	for word := range m.withoutFiles(text, weight, false) {
		for name := range Names(word) {
			first, _ := utf8.DecodeRuneInString(name)
			brand := humps(name) == 1 && !strings.Contains(name, "_") && (unicode.IsUpper(first) || len(name) < 7)
			if isCoined(name) && (!brand || strings.Contains(word, name+"(")) {
				m.names[name] += weight
			}
		}
	}
}

// readCode reads a sample of code, where most plain words are the language's own.
func (m *mentions) readCode(code string, weight float64) {
	for word := range m.withoutFiles(code, weight, true) {
		for name := range Names(word) {
			if isCoined(name) || strings.Contains(name, "-") && !strings.Contains(name, ".") {
				m.names[name] += weight
			}
		}
	}
}

// readSpan reads a code span. One that holds a single name names it however it is spelled.
func (m *mentions) readSpan(span string, weight float64) {
	m.readCode(span, weight)
	name := subjectOf(span)
	counted := isCoined(name) || strings.Contains(name, "-") && !strings.Contains(name, ".")
	if name != "" && !counted && (strings.Contains(name, ".") || !isEveryday(name)) {
		m.names[name] += weight
	}
}

// readForbidden reads a code span that the lesson says not to use. Of a statement such as
// `import pandas`, what is forbidden is its one name that is not an everyday word.
func (m *mentions) readForbidden(span string, isCommand bool, weight float64) {
	if name := subjectOf(span); name != "" {
		m.warned[name] = true
		return
	}
	if _, isFile := asFile(span, true); isFile || isCommand {
		return
	}
	names := slices.DeleteFunc(slices.Collect(Names(span)), func(name string) bool {
		return isPlainWord(name) && isEveryday(name)
	})
	if len(names) == 1 {
		m.names[names[0]] = max(m.names[names[0]], weight)
		m.warned[names[0]] = true
	}
}

// subjectOf returns the one name of a span such as `flush()` or `pool.size = 4`.
func subjectOf(span string) string {
	span = strings.TrimLeft(span, "@.$:#")
	if end := strings.IndexAny(span, "(=:<"); end >= 0 {
		span = strings.TrimSpace(span[:end])
	}
	if _, isFile := asFile(span, true); isFile || strings.ContainsAny(span, " /") {
		return ""
	}
	last := ""
	for name := range Names(span) {
		last = name
	}
	if !strings.HasSuffix(span, last) {
		return ""
	}
	if _, member, _ := strings.Cut(last, "."); isCoined(member) {
		return member
	}
	return last
}

const keywords = " async await break case catch class const continue default defer elif else enum except export" +
	" extends false finally from func function import interface lambda none null number object private public" +
	" raise return self static string struct super switch this throw true type undefined unknown void while with" +
	" yield bool boolean float "

func isEveryday(word string) bool {
	terms := words.Analyze(word)
	if len(terms) == 0 || inList(keywords, strings.ToLower(word)) {
		return true
	}
	return words.Commonness(terms[0].Text) >= 0.5 || words.IsChatter(terms[0].Text)
}

// inList looks a word up in a list that has a space on each side of every word.
func inList(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}
