package anchor

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/index/cue"
	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
)

// A name is an identifier, or a file's path or the end of one, as a lesson spells it.
type name struct {
	text   string
	isFile bool
	focus  float64 // see [cue.Cue]
}

// namesOf returns the files and identifiers that a lesson mentions and does not plainly warn
// against, the most telling first.
func namesOf(l *lesson.Lesson) (names []name) {
	text := *l
	text.NoCues = false
	for _, c := range cue.Derive(&text, false) {
		// Code that no longer spells "pool.size" may still have both.
		isIdentifier := c.Kind == cue.Name && !strings.Contains(c.Text, ".")
		// A name such as README.md is only guessed to be at the top of the project.
		isFile := c.Kind == cue.File && !strings.HasPrefix(c.Text, "./")
		if (isIdentifier || isFile) && !c.Warned && !slices.Contains(l.KnownGone, c.Text) {
			names = append(names, name{c.Text, !isIdentifier, c.Focus})
		}
	}
	return names
}

// isAside reports whether a lesson that is not about a name can do without it. Documents and tests are
// cited as evidence, samples of code are full of made-up names, and programs often compute the names of options.
func (n name) isAside(l *lesson.Lesson) bool {
	switch {
	case n.focus >= centralFocus:
		return false
	case n.isFile:
		return cue.IsProse(n.text) || cue.IsTest(n.text)
	}
	return strings.HasPrefix(n.text, "--") || !hasName(markdown.WithoutFences(wording(l)), n.text)
}

// wording returns the parts of a lesson in which it names things.
func wording(l *lesson.Lesson) string {
	return strings.Join(slices.Concat([]string{l.Description, l.Action, l.Body}, l.Keywords, l.Symptoms), "\n\n")
}

// ReliesOn reports whether a lesson mentions a file or an identifier as something that is there:
// it does not warn against it or call it gone, and it has not been confirmed without it.
func ReliesOn(l *lesson.Lesson, name string) bool {
	if slices.Contains(l.KnownGone, name) {
		return false
	}
	mentioned := false
	for before, after := range mentions(wording(l), name) {
		if warnsOf(before) || callsGone(before, after) {
			return false
		}
		mentioned = true
	}
	return mentioned
}

// mentions yields the text of its sentence before and after each whole mention of a name.
func mentions(text, name string) iter.Seq2[string, string] {
	const reach = 200 // bytes; no sentence is read further
	return func(yield func(string, string) bool) {
		for at := range places(text, name) {
			before, after := text[max(0, at-reach):at], text[at+len(name):min(len(text), at+len(name)+reach)]
			for _, end := range [...]string{". ", ".\n", "! ", "? ", "; ", "\n\n", "\n-", "\n*", "\n#", "\n|"} {
				if i := strings.LastIndex(before, end); i >= 0 {
					before = before[i+len(end):]
				}
				after, _, _ = strings.Cut(after, end)
			}
			// The start of a path or of a qualified name is no word of the sentence.
			if !yield(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) }), after) {
				return
			}
		}
	}
}

// places yields the offsets at which a text has a name that is no part of a longer one.
func places(text, name string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(name) {
			i := strings.Index(text[at:], name)
			if i < 0 {
				return
			}
			at += i
			previous, _ := utf8.DecodeLastRuneInString(text[:at])
			next, _ := utf8.DecodeRuneInString(text[at+len(name):])
			if !inIdentifier(previous) && !inIdentifier(next) && !yield(at) {
				return
			}
		}
	}
}

func inIdentifier(r rune) bool {
	return r == '_' || unicode.IsDigit(r) || unicode.IsLower(r) || unicode.IsUpper(r)
}

func hasName(text, name string) bool {
	for range places(text, name) {
		return true
	}
	return false
}

func lowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !inIdentifier(r) && r != '\'' && r != '’'
	})
}

// nearby is how many words may stand between a name and a word that is about it.
const nearby = 4

// warnsOf reports whether the words before a name deny it. Two denials, as in
// "never commit without" and "do not skip", ask for it.
func warnsOf(before string) bool {
	clause := lowerWords(before[strings.LastIndexAny(before, ",:(—")+1:])
	denials, distance := 0, 0
	for _, word := range clause {
		distance++
		switch word {
		case "skip", "forget", "bypass", "omit", "except", "unless", "забывай", "забудь", "пропускай", "кроме":
			if denials > 0 {
				denials++
			}
		case "не":
			denials, distance = 1, 0 // "никогда не" is one denial
		default:
			if words.Denies(word) {
				denials, distance = denials+1, 0
			}
		}
	}
	return denials%2 == 1 && distance <= nearby
}

// callsGone reports whether the words around a name say that it is of the past.
func callsGone(before, after string) bool {
	earlier, later := lowerWords(before), lowerWords(after)
	earlier, later = earlier[max(0, len(earlier)-nearby):], later[:min(len(later), nearby+1)]
	startsWith := func(stems ...string) func(string) bool {
		return func(word string) bool {
			return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(word, stem) })
		}
	}
	usedOnce := len(earlier) > 0 && earlier[len(earlier)-1] == "used"
	return usedOnce || slices.Contains(earlier, "old") ||
		slices.ContainsFunc(earlier, startsWith(
			"former", "previous", "originally", "legacy", "replac", "стар", "прежн", "бывш", "раньше")) ||
		slices.ContainsFunc(slices.Concat(earlier, later), startsWith(
			"removed", "deleted", "renamed", "replaced", "dropped", "retired", "deprecated", "obsolete", "gone", "longer",
			"удалён", "удален", "удалил", "переименова", "заменён", "заменен", "устарел"))
}

// key returns the text under which a step's removal of the name is recorded.
func (n name) key() string {
	if n.isFile {
		return fileKey(n.text)
	}
	return n.text
}

func fileKey(file string) string { return "/" + path.Base(file) }

func endsIn(file, tail string) bool { return file == tail || strings.HasSuffix(file, "/"+tail) }

// declares reports whether a line of code gives a name its meaning: as a function, type, variable, key or
// option. A line that only uses a name may have it from a library or from another program.
func declares(line, name string) bool {
	for at := range places(line, name) {
		before, after := strings.TrimSpace(line[:at]), strings.TrimLeft(line[at+len(name):], `"'? `)
		earlier := lowerWords(before)
		inParentheses := strings.Count(before, "(") > strings.Count(before, ")")
		switch {
		case strings.HasPrefix(name, "--"):
			return inParentheses && slices.ContainsFunc(earlier, func(word string) bool {
				return strings.HasSuffix(word, "argument") || strings.HasSuffix(word, "option") || word == "flag"
			})
		case strings.Trim(before, `"'-#/ `) == "":
			opensBody := strings.HasPrefix(after, "(") && strings.HasSuffix(strings.TrimSpace(after), " {")
			return opensBody || strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=")
		case len(earlier) > 0 && !strings.ContainsAny(before, "={:.") && !inParentheses:
			return strings.Contains(declaring, " "+earlier[0]+" ") && !slices.Contains(earlier, "extends")
		}
	}
	return false
}

// declaring holds the words with which a declaration starts in common languages.
const declaring = " abstract async class const create data def define defmodule defp enum export extern final" +
	" fn fun func function int interface internal let local module object override private protected pub public" +
	" readonly record static struct sub trait type typedef val var void функция процедура "

// isCompound reports whether a name is spelled like max_size or maxSize, and so is no word, brand or option.
func isCompound(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return strings.Contains(name, "_") || unicode.IsLower(first) && strings.ContainsFunc(name, unicode.IsUpper)
}
