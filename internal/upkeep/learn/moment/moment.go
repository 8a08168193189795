// Package moment recognises the moments of a session at which something was
// probably learned: the agent concedes a correction, or a command fails and a
// changed one works. It is pure, and cheap enough for a hook.
//
// Words of the user's such as "no" and "never" are no signal: on real turns
// they do no better than chance.
package moment

import (
	"slices"
	"strings"
	"unicode"
)

// opening is how much of a reply, in bytes, can concede. Later on, "you're
// right" is a quotation or an aside.
const opening = 240

// Concedes reports whether an agent's reply opens by admitting that the user knew better.
func Concedes(reply string) bool {
	reply = strings.TrimSpace(reply)
	text := " " + strings.Join(strings.FieldsFunc(strings.ToLower(reply[:min(len(reply), opening)]), func(r rune) bool {
		return !unicode.IsLetter(r) && r != '"' && r != '`'
	}), " ") + " "
	for _, filler := range [...]string{" absolutely ", " totally ", " completely ", " exactly ", " quite ", " совершенно ", " абсолютно "} {
		text = strings.ReplaceAll(text, filler, " ")
	}
	if containsAny(text, " if you re right ", " whether you re right ", " if i was wrong ", " right to question ", " right to ask ") {
		return false
	}
	return containsAny(text,
		" you re right ", " you are right ", " you re correct ", " you are correct ", " you were right ",
		" i was wrong ", " my mistake ", " my bad ", " my error ", " my fault ", " i should have ", " i shouldn t have ", " i should not have ",
		" i misread ", " i misunderstood ", " i apologize ", " my apologies ", " i stand corrected ", " fair point ", " for the correction ",
		" ты прав ", " ты права ", " вы правы ", " моя ошибка ", " я ошибся ", " я ошиблась ", " виноват ") ||
		slices.ContainsFunc([]string{" sorry ", " apologies ", " извини", " прости"}, func(word string) bool { return strings.HasPrefix(text, word) })
}

// Instructs reports whether a prompt has enough in it to hold a lesson, as
// "continue" and a bare slash command have not.
func Instructs(prompt string) bool {
	prompt = strings.TrimSpace(prompt)
	enough := len(strings.Fields(prompt[:min(len(prompt), 200)])) >= 3 || strings.ContainsFunc(prompt[:min(len(prompt), 200)], isUnspaced)
	return enough && prompt[0] != '/' && prompt[0] != '<' && !strings.HasPrefix(prompt, "[Request interrupted")
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

// maxOutput bounds the work on a long log. A tool that was called wrongly says so at once.
const maxOutput = 4000

// Misuse returns the line of a command's output which says that the command
// was called wrongly or lacked something, or "". A failing test or a missing
// file is ordinary work, and teaches nothing about the command.
func Misuse(output string) string {
	for line := range strings.Lines(output[:min(len(output), maxOutput)]) {
		lower := strings.ToLower(line)
		rejected := containsAny(lower, "unknown ", "unrecognized ", "unrecognised ", "invalid ", "illegal ", "unexpected ", "no such ", "unsupported ", "missing ", "bad ") &&
			containsAny(lower, " flag", " option", " argument", "command", " field", " script", " switch", " choice", " task", " target")
		// zsh says this of an unquoted URL, and with "*" of files that are merely missing.
		rejected = rejected || strings.Contains(lower, "no matches found") && containsAny(lower, "?", "[", "=")
		if rejected && !strings.Contains(lower, "no such file") || containsAny(lower,
			"command not found", ": not found", "is not recognized as", "no module named", "no rule to make target",
			"flag provided but not defined", "is not a git command", "ignored by one of your .gitignore", "permission denied", "externally-managed",
			"must be run", "must be set", "is not set", "is required", "not installed", "is deprecated", "did you mean", "has no upstream",
			"doesn't accept argument", "requires an argument", "cannot be used with", "not allowed") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// Mends reports whether a command that worked is a repair of one that failed.
// misused says that [Misuse] found a cause in the failure.
func Mends(failed, worked string, misused bool) bool {
	before, after := wordsOf(failed), wordsOf(worked)
	if len(before) == 0 || len(after) == 0 || slices.Equal(before, after) || slices.Contains(after, "--help") {
		return false
	}
	kept := 0
	for _, word := range before {
		if slices.Contains(after, word) {
			kept++
		}
	}
	if misused {
		return 2*kept >= len(before) && 3*kept >= len(after) || len(before) == 2 && len(after) <= 3 && kept > 0
	}
	// With no cause to go by, only the same command with a new option or setting counts.
	return kept == len(before) && slices.ContainsFunc(after, func(word string) bool {
		name, _, assigns := strings.Cut(word, "=")
		return !slices.Contains(before, word) && (strings.HasPrefix(word, "--") || assigns && name == strings.ToUpper(name))
	}) && len(after) <= len(before)+3
}

// wordsOf splits a command, without the change of folder before it and the
// pipe after it that only trims its output. Quotes stay, since adding them is a repair.
func wordsOf(command string) []string {
	words := strings.Fields(command[:min(len(command), 2000)])
	if len(words) > 3 && words[0] == "cd" && words[2] == "&&" {
		words = words[3:]
	}
	for i := 0; i+1 < len(words); i++ {
		if words[i] == "|" && (words[i+1] == "head" || words[i+1] == "tail") {
			words = words[:i]
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "2>&1" || word == "2>/dev/null" })
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
