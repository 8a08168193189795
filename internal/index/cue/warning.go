package cue

import (
	"strings"
	"unicode"
)

// clauseSize is how far back a warning is looked for, in bytes.
const clauseSize = 80

// lastWord returns the last word of a clause in lower case, and the text before it.
func lastWord(clause string) (word, rest string) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || r == '\'' || r == '’' || r == '❌' }
	clause = strings.TrimRightFunc(clause, func(r rune) bool { return !inWord(r) })
	rest = strings.TrimRightFunc(clause, inWord)
	return strings.ToLower(clause[len(rest):]), rest
}

const (
	forbidding = " never don't don’t dont not avoid stop no ❌ bad wrong никогда не нельзя избегайте избегай" +
		" вместо запрещено "
	// What may stand between that word and the command: "never run a bare `git stash`".
	fillers = " run running use using call calling pass passing add adding do ever just a an the bare plain raw" +
		" blind with via it this to try запускай запускайте запускать используй используйте использовать делай" +
		" делайте делать вызывай вызывайте команду флаг "
)

// warnsBefore reports whether the words before a command say not to run it.
// They are those of its own line, and of the line before if there are few.
func warnsBefore(lineBefore, text string) bool {
	if len(text) < clauseSize {
		text = lineBefore[max(0, len(lineBefore)-clauseSize):] + " " + text
	}
	text = text[max(0, len(text)-clauseSize):]
	text = text[max(0, strings.LastIndexAny(text, ".;!?|(")):]
	if dash := strings.LastIndex(text, "—"); dash >= 0 {
		text = text[dash:]
	}
	for word, rest := lastWord(text); word != ""; word, rest = lastWord(rest) {
		previous, _ := lastWord(rest)
		switch {
		case word == "not":
			// "It does not run `x`" tells what happens, and forbids nothing.
			return !inList(" does did is was are were will would could has have had ", previous)
		case word == "no":
			return previous == ""
		case inList(forbidding, word), previous+" "+word == "instead of", previous+" "+word == "rather than":
			return true
		case !inList(fillers, word):
			return false
		}
	}
	return false
}

// forbidsEditing is warnsBefore for words such as "never edit", which come before a file's name.
func forbidsEditing(lineBefore, text string) bool {
	verb, rest := lastWord(text)
	return inList(editVerbs, verb) && warnsBefore(lineBefore, rest)
}

const editVerbs = " edit modify change touch delete правь правьте править редактируй редактируйте редактировать" +
	" меняй меняйте менять трогай трогайте трогать "

// warnsAfter reports whether the words after a command say what harm it does.
func warnsAfter(text string) bool {
	text = strings.ToLower(strings.TrimLeft(text[:min(len(text), 60)], " *"))
	for _, filler := range [...]string{"will ", "can ", "silently ", "also "} {
		text = strings.TrimPrefix(text, filler)
	}
	for _, harm := range [...]string{
		"break", "destroy", "wipe", "corrupt", "hang", "clobber", "loses", "deletes", "drops", "overwrites",
		"must not be", "must never", "should not be", "should never",
		"is forbidden", "is banned", "is not allowed", "is dangerous", "is unsafe", "ломает", "запрещ", "нельзя",
	} {
		if strings.HasPrefix(text, harm) {
			return true
		}
	}
	return false
}

// continuesList reports whether the text between two commands only joins them.
func continuesList(between string) bool {
	between = strings.TrimSpace(between)
	return inList(" or nor / , или ", between) || between == ", or"
}

// labelsAsWrong reports whether a caption or comment is one such as "Wrong:" or "Never do this".
func labelsAsWrong(label string) bool {
	label = strings.ToLower(strings.TrimLeft(label, "#*->_ "))
	isSentence := strings.HasSuffix(strings.TrimRight(label, "*"), ".")
	if isSentence || strings.Contains(label, "`") || strings.Contains(label, "instead") {
		return false // a sentence of its own, often followed by the right way
	}
	for _, start := range [...]string{
		"❌", "wrong", "bad", "never run", "never do", "don't run", "don't do", "don't:", "do not run", "avoid:",
		"неправильно", "плохо",
	} {
		if strings.HasPrefix(label, start) {
			return true
		}
	}
	return false
}

// isQualified reports whether the words after a name limit a warning, as in
// "never call `flush` twice": the name itself is then not what is wrong.
func isQualified(text string) bool {
	word, _, _ := strings.Cut(strings.TrimLeft(text, " *"), " ")
	const qualifiers = " before after without twice until unless while when if inside outside from with до после" +
		" без дважды пока если "
	return inList(qualifiers, strings.TrimRight(word, ".,;:"))
}
