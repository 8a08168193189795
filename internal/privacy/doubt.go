package privacy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/markdown"
	"gitmem/internal/textutil"
)

// Doubt says why a lesson may be meant as private although it has none of the
// marks that make it so, or returns "". text is its whole file.
func Doubt(id, text string) string {
	var key, kind string
	for n, line := range markdown.PossibleProse(text) {
		line = strings.ToLower(strings.TrimSpace(line))
		value, isItem := strings.CutPrefix(line, "- ")
		if !isItem || strings.Contains(value, ":") {
			key, value = splitKey(line)
		}
		if key == "type" {
			kind = value
		}
		if keySaysPrivate(key, value) || n <= openingLines && isNotice(line) || hasPrivateTag(line) {
			return fmt.Sprintf("line %d seems to say that it is private", n)
		}
		if value != "" && !isItem {
			key = "" // only a key without a value is followed by its items
		}
	}
	if nameSaysPrivate(strings.ToLower(id), kind) {
		return "its name suggests that it is private"
	}
	return ""
}

// openingLines is where a notice about the whole file would stand.
const openingLines = 20

// splitKey reads "key: value" and "key = value", also in bold, quoted or in a comment.
func splitKey(line string) (key, value string) {
	at := strings.IndexAny(line, ":=")
	if at < 0 {
		return "", ""
	}
	const decoration = " \t*_\"'<!->"
	value, _, _ = strings.Cut(line[at+1:], " # ")
	return strings.Trim(line[:at], decoration), strings.Trim(value, decoration+",.")
}

func keySaysPrivate(key, value string) bool {
	if slices.Contains([]string{"true", "yes", "y", "on", "1", "да"}, value) {
		marks := []string{"private", "sensitive", "personal", "confidential", "is_private", "local_only", "local-only"}
		return slices.Contains(marks, key) || textutil.IsTypo(key, "private") || textutil.IsTypo(key, "sensitive")
	}
	switch key {
	case "shared", "share", "shareable", "public", "publish", "sync", "team":
		return slices.Contains([]string{"false", "no", "n", "off", "0", "never", "нет"}, value)
	case "visibility", "audience", "privacy", "sharing":
		return isPrivateWord(value) ||
			slices.Contains([]string{"me", "only me", "self", "user", "local", "hidden", "secret"}, value)
	case "type", "scope", "category", "kind", "access", "classification", "sensitivity", "status":
		return isPrivateWord(value) || key == "type" && value == "user"
	case "tags", "tag", "labels", "categories":
		tags := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" ,;[]\"'#", r) })
		return slices.ContainsFunc(tags, isPrivateWord)
	case "description", "title":
		return isNotice(value)
	}
	return false
}

func isPrivateWord(word string) bool {
	switch word {
	case "private", "personal", "confidential", "sensitive",
		"личное", "приватное", "приватно", "конфиденциально":
		return true
	}
	return false
}

// isNotice recognises a line such as "PRIVATE", "[private] ..." or "Do not share this".
func isNotice(line string) bool {
	line = strings.TrimLeftFunc(line, func(r rune) bool { return !unicode.IsLetter(r) })
	opening := line
	if end := strings.IndexAny(line, ":.,!])*>—–"); end >= 0 {
		opening = line[:end]
	}
	opening, _, _ = strings.Cut(opening, " - ")
	opening = strings.Trim(opening, " -_")
	if strings.HasPrefix(strings.TrimPrefix(line, opening), ": ") && strings.Count(line, " ") == 1 {
		return false // a key with its value, such as "private: false"
	}
	return isPrivateWord(opening) || slices.Contains([]string{
		"do not share", "do not share this", "don't share", "do not publish", "not for the team",
		"private note", "private notes", "personal note", "personal notes", "не публиковать",
	}, opening)
}

// hasPrivateTag recognises the inline marks of Obsidian and of claude-mem.
func hasPrivateTag(line string) bool {
	if strings.Contains(line, "<private>") {
		return true
	}
	// "#private" inside a sentence is usually about JavaScript's private fields.
	if !strings.HasPrefix(line, "#") {
		return false
	}
	words := strings.Fields(line)
	onlyTags := !slices.ContainsFunc(words, func(word string) bool { return word[0] != '#' })
	return onlyTags && slices.ContainsFunc(words, func(word string) bool { return isPrivateWord(word[1:]) })
}

func nameSaysPrivate(id, kind string) bool {
	name := path.Base(id)
	// Claude Code names a file after its type, and the type "user" is private.
	if strings.HasPrefix(name, "user_") && !slices.Contains([]string{"project", "feedback", "reference"}, kind) {
		return true
	}
	isPrivatePart := func(part string) bool { return isPrivateWord(strings.Trim(part, "_")) }
	return slices.ContainsFunc(strings.Split(id, "/"), isPrivatePart) ||
		strings.HasPrefix(name, "personal_") || strings.HasPrefix(name, "private_") ||
		slices.Contains([]string{".local", ".private", ".personal"}, path.Ext(name))
}
