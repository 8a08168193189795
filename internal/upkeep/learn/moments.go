package learn

import (
	"slices"
	"strings"

	"gitmem/internal/index/words"
	"gitmem/internal/textutil"
)

// This file recognises a command that was called wrongly, and the changed one that works.
// It is cheap enough for a hook.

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
