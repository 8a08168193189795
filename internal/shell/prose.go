package shell

import (
	"slices"
	"strings"
)

// HideCommands blanks, in data, what may be the mention of a command: options,
// and a well-known program's name with the word after it. Offsets do not move.
func HideCommands(data string) string {
	out := []byte(data)
	afterProgram := false
	for start := 0; start < len(data); {
		size := strings.IndexFunc(data[start:], func(r rune) bool { return !isNameByte(r) })
		if size < 0 {
			size = len(data) - start
		}
		if size == 0 {
			afterProgram = afterProgram && data[start] == ' '
			start++
			continue
		}
		name := data[start : start+size]
		isProgram := IsProgram(name)
		if isProgram || isOption(name) || afterProgram && isSubcommand(name) {
			copy(out[start:], strings.Repeat("_", size))
		}
		afterProgram = isProgram
		start += size
	}
	return string(out)
}

// LooksLikeCommand tells "terraform destroy", "--force" and "DROP TABLE" from
// "Co-Authored-By", "WIP" and "do not merge". It decides whether a rule that
// matches inside a message is about a command, or about the message's text.
func LooksLikeCommand(text string) bool {
	words := strings.Fields(strings.Trim(text, "\"'`( \t\n"))
	if len(words) == 0 {
		return false
	}
	first := words[0]
	lower := strings.ToLower(first)
	switch {
	case slices.ContainsFunc(words, isOption), slices.Contains(words, "|"), first[0] == '|', first[0] == '>':
		return true
	case strings.HasPrefix(first, "./"), strings.HasSuffix(first, ".sh"):
		return true
	case len(words) == 1:
		return IsProgram(lower) || among(lower, commandWords) || isVariable(first)
	case among(lower, "drop truncate alter delete insert update grant revoke create select"):
		return true
	case strings.Contains(first, "=") && IsProgram(words[1]):
		return true
	case among(strings.ToLower(words[1]), proseWords):
		return false
	}
	return IsProgram(lower) || isVariable(first) ||
		isSubcommand(first) && isSubcommand(words[1]) && !among(first, messageWords)
}

const (
	// proseWords are neither programs nor subcommands.
	proseWords = "a an the this that it is are was be not no do does don't never to of in on by for with without " +
		"from and or as at"
	// messageWords start the texts that rules look for, such as "skip ci" and "private key".
	messageWords = "skip wip todo fixme temp temporary quick minor generated signed private secret api breaking"
	// commandWords, alone, are written to catch what a command does or where.
	commandWords = "prod production staging main master deploy migrate migration publish release rollback seed " +
		"push force reset destroy delete drop purge prune wipe flush flushall flushdb install uninstall kill " +
		"reboot shutdown"
)

func isSubcommand(name string) bool {
	return name[0] >= 'a' && name[0] <= 'z' && name[len(name)-1] != ':' && !among(name, proseWords) &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_:./") == ""
}

// isVariable recognises a setting for a command, such as HUSKY=0.
func isVariable(text string) bool {
	name, value, _ := strings.Cut(text, "=")
	return name != "" && name == strings.ToUpper(name) && isLetter(name[0]) && among(value, "0 1 true false")
}

func isOption(text string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(text, "-"), "-")
	return name != text && name != "" && isLetter(name[0])
}

func isNameByte(r rune) bool { return r < 0x80 && (isAlphanumeric(byte(r)) || r == '-' || r == '_') }
