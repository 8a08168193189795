package learn

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/index/words"
	"gitmem/internal/textutil"
)

// This file recognises the moments of a session at which something was probably learned: the
// agent concedes a correction, or a command fails and a changed one works. It is cheap enough for a hook.
// Words of the user's such as "no" and "never" are no signal: on real turns they do no better than chance.

// opening is how much of a reply, in bytes, can concede. Later on, "you're
// right" is a quotation or an aside.
const opening = 240

// Concedes reports whether an agent's reply opens by admitting that the user knew better.
func Concedes(reply string) bool {
	reply = strings.TrimSpace(reply)
	text := " " + strings.Join(strings.FieldsFunc(strings.ToLower(reply[:min(len(reply), opening)]), func(r rune) bool {
		return !unicode.IsLetter(r) && r != '"' && r != '`'
	}), " ") + " "
	for _, filler := range [...]string{
		" absolutely ", " totally ", " completely ", " exactly ", " quite ", " совершенно ", " абсолютно ",
	} {
		text = strings.ReplaceAll(text, filler, " ")
	}
	if textutil.ContainsAny(text, " if you re right ", " whether you re right ", " if i was wrong ",
		" right to question ", " right to ask ") {
		return false
	}
	return textutil.ContainsAny(text,
		" you re right ", " you are right ", " you re correct ", " you are correct ", " you were right ",
		" i was wrong ", " my mistake ", " my bad ", " my error ", " my fault ", " i should have ",
		" i shouldn t have ", " i should not have ", " i misread ", " i misunderstood ", " i apologize ",
		" my apologies ", " i stand corrected ", " fair point ", " for the correction ",
		" ты прав ", " ты права ",
		" вы правы ", " моя ошибка ", " я ошибся ", " я ошиблась ", " виноват ") ||
		slices.ContainsFunc([]string{" sorry ", " apologies ", " извини", " прости"}, func(word string) bool {
			return strings.HasPrefix(text, word)
		})
}

// Instructs reports whether a prompt has enough in it to hold a lesson, as
// "continue" and a bare slash command have not.
func Instructs(prompt string) bool {
	prompt = strings.TrimSpace(prompt)
	start := prompt[:min(len(prompt), 200)]
	enough := len(strings.Fields(start)) >= 3 || strings.ContainsFunc(start, isUnspaced)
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
		rejected := textutil.ContainsAny(lower, "unknown ", "unrecognized ", "unrecognised ", "invalid ", "illegal ",
			"unexpected ", "no such ", "unsupported ", "missing ", "bad ") &&
			textutil.ContainsAny(lower, " flag", " option", " argument", "command", " field", " script", " switch",
				" choice", " task", " target")
		// zsh says this of an unquoted URL, and with "*" of files that are merely missing.
		rejected = rejected || strings.Contains(lower, "no matches found") && textutil.ContainsAny(lower, "?", "[", "=")
		if rejected && !strings.Contains(lower, "no such file") || textutil.ContainsAny(lower,
			"command not found", ": not found", "is not recognized as", "no module named", "no rule to make target",
			"flag provided but not defined", "is not a git command", "ignored by one of your .gitignore",
			"permission denied", "externally-managed", "must be run", "must be set", "is not set", "is required",
			"not installed", "is deprecated", "did you mean", "has no upstream", "doesn't accept argument",
			"requires an argument", "cannot be used with", "not allowed") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// Mends reports whether a command that worked is a repair of one that failed.
// misused says that [Misuse] found a cause in the failure.
func Mends(failed, worked string, misused bool) bool {
	before, after := commandWords(failed), commandWords(worked)
	if slices.Equal(before, after) || slices.Contains(after, "--help") {
		return false
	}
	o := words.NewSet(slices.Clone(before)).Overlap(words.NewSet(slices.Clone(after)))
	if misused {
		return o.OfFirst() >= 0.5 && o.OfSecond() >= 1.0/3
	}
	// With no cause to go by, only the same command with a new option or setting counts.
	return o.OfFirst() == 1 && o.Second <= o.First+3 && slices.ContainsFunc(after, func(word string) bool {
		name, _, assigns := strings.Cut(word, "=")
		isOption := strings.HasPrefix(word, "--") || assigns && name == strings.ToUpper(name)
		return isOption && !slices.Contains(before, word)
	})
}

// commandWords splits a command, without the change of folder before it and the
// pipe after it that only trims its output. Quotes stay, since adding them is a repair.
func commandWords(command string) []string {
	list := strings.Fields(command[:min(len(command), 2000)])
	if len(list) > 3 && list[0] == "cd" && list[2] == "&&" {
		list = list[3:]
	}
	for i := 0; i+1 < len(list); i++ {
		if list[i] == "|" && (list[i+1] == "head" || list[i+1] == "tail") {
			list = list[:i]
		}
	}
	return slices.DeleteFunc(list, func(word string) bool { return word == "2>&1" || word == "2>/dev/null" })
}
