package web

import (
	"path"
	"strings"
	"time"
	"unicode"

	"gitmem/internal/graph"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
)

// longestTitle is the limit in characters of a node's title: what three lines of a label hold.
const longestTitle = 90

// lessonTitle names a lesson in a few words, for its label in the graph. A
// description is a sentence, and so the last resort.
func lessonTitle(it memory.Item) string {
	name := withoutType(strings.ReplaceAll(it.Name, "`", ""), it.Type)
	if strings.Contains(name, " ") && len([]rune(name)) <= longestTitle {
		return name
	}
	stem := withoutType(withoutDate(path.Base(it.ID)), it.Type)
	words := strings.FieldsFunc(withoutDate(stem), func(r rune) bool { return r == '-' || r == '_' })
	if title := strings.Join(words, " "); isWordy(title) || it.Description == "" {
		return title
	}
	return textutil.Shorten(strings.ReplaceAll(it.Description, "`", ""), longestTitle)
}

// isWordy reports whether a text reads as words, and not as a serial number or a hash.
func isWordy(text string) bool {
	letters, digits := 0, 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		} else if unicode.IsDigit(r) {
			digits++
		}
	}
	return letters > 2*digits
}

// withoutType drops a leading "feedback_" and the like. "user-sessions" keeps its
// first word unless the lesson's type is user.
func withoutType(name, itsType string) string {
	end := strings.IndexAny(name, "_-:")
	if end <= 0 {
		return name
	}
	prefix, rest := strings.ToLower(strings.TrimSpace(name[:end])), strings.TrimLeft(name[end:], "_-: ")
	isType := prefix == "feedback" || prefix == "project" || prefix == "reference" || prefix == "user"
	if rest != "" && (strings.EqualFold(prefix, itsType) || isType && name[end] != '-') {
		return rest
	}
	return name
}

func withoutDate(name string) string {
	size := len(time.DateOnly)
	if len(name) > size+1 {
		if _, err := time.Parse(time.DateOnly, strings.ReplaceAll(name[:size], "_", "-")); err == nil {
			return strings.TrimLeft(name[size:], "-_ ")
		}
	}
	return name
}

func entityTitle(n graph.Node) string {
	kind, name, _ := strings.Cut(n.ID, ":")
	switch {
	case name == "":
		return n.ID
	case kind == "file":
		return path.Base(name)
	case kind == "issue" && unicode.IsDigit(rune(name[0])):
		return "#" + name
	}
	return name
}
