package lesson

import "strings"

// MarkPrivate returns the change that makes a file say that it is private, under
// any name, or none if it does.
func MarkPrivate(data []byte) []Change {
	if l, err := Parse("", data); err == nil && l.Private {
		return nil
	}
	return []Change{SetRaw("private", "true")}
}

// hides reports whether the entry makes the lesson private.
func (e entry) hides() bool {
	private, _ := e.privacy()
	return private
}

// privacy fails closed: a key counts wherever it stands, inside list items
// too, and a value that is not plainly false is true.
func (e entry) privacy() (private, sensitive bool) {
	switch e.key {
	case "private", "sensitive":
		on, ok := parseBool(e.word())
		private = on || !ok
		return private, private && e.key == "sensitive"
	case "type", "visibility":
		for _, word := range strings.FieldsFunc(strings.ToLower(e.word()), func(r rune) bool {
			return strings.ContainsRune(" \t,;|/[]()\"'`*.", r)
		}) {
			sensitive = sensitive || word == "sensitive"
			private = private || sensitive || word == "user" || word == "private"
		}
		return private, sensitive
	}
	if e.row.kind != unknownKey {
		return false, false
	}
	if e.depth >= maxDepth {
		return true, false // what lies deeper is not read
	}
	for _, item := range e.rawItems() {
		for _, field := range item.fields() {
			field.depth = e.depth + 1
			p, s := field.privacy()
			private, sensitive = private || p, sensitive || s
		}
	}
	return private, sensitive
}
