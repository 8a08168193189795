package lesson

import (
	"path"
	"slices"
	"strings"

	"gitmem/internal/textutil"
)

// PrivatePath reports whether a path under lessons/ is private whatever the
// file says: MEMORY.md, and all in a user/ or private/ folder at any depth.
func PrivatePath(file string) bool {
	return path.Base(file) == "MEMORY.md" || strings.EqualFold(file, "MEMORY.md") || inFolder(file, "user", "private")
}

// MarkPrivate returns the change that makes a file say that it is private, under
// any name, or none if it does.
func MarkPrivate(data []byte) []Change {
	if l, err := Parse("", data); err == nil && l.Private {
		return nil
	}
	return []Change{SetRaw("private", "true")}
}

// Public removes the keys that make a lesson private. It cannot help with a
// private folder; see [PrivatePath].
func Public(data []byte) ([]byte, error) {
	return editFile(data, func(ed *editor) {
		// Removing a key can bring another to light, as when it was the last of a first header.
		for round := 0; ed.problem == nil; round++ {
			marks := ed.pick((*entry).hides)
			if len(marks) == 0 {
				return
			}
			for _, e := range marks {
				if e.row.kind == unknownKey || round > maxDepth {
					ed.problem = &Problem{Cause: e.name + " holds a mark of privacy; remove that by hand"}
				}
			}
			ed.rewrite(marks, func(*entry) []string { return nil })
		}
	})
}

// privacy returns what a file's keys say, wherever they stand.
func (d *document) privacy() (private, sensitive bool) {
	for _, e := range slices.Concat(d.entries, d.tomlEntries()) {
		p, s := e.privacy()
		private, sensitive = private || p, sensitive || s
	}
	return private, sensitive
}

// tomlEntries reads a header between "+++" lines, as Hugo writes it. It stays
// part of the body, but its privacy keys must count.
func (d *document) tomlEntries() (entries []*entry) {
	header, ok := strings.CutPrefix(strings.TrimLeft(d.body, padding), "+++")
	if !ok {
		return nil
	}
	header, _, _ = strings.Cut(textutil.ToLF(header), "\n+++")
	for line := range strings.Lines(header) {
		// Each line is read alone, so that one which cannot be read does not cost the others.
		s := splitter{lines: []string{line}}
		s.readKeys(nil)
		entries = append(entries, s.entries...)
	}
	return entries
}

// hides reports whether the entry makes the lesson private.
func (e *entry) hides() bool {
	private, _ := e.privacy()
	return private
}

// privacy fails closed: a key counts inside the items of a list too, and a value
// that is not plainly false is true.
func (e *entry) privacy() (private, sensitive bool) {
	switch {
	case e.row.kind == privacyKey:
		on, ok := parseBool(e.word())
		private = on || !ok
		return private, private && e.key == "sensitive"
	case e.key == "type" || e.key == "visibility":
		words := strings.FieldsFunc(strings.ToLower(e.word()), func(r rune) bool {
			return strings.ContainsRune(" \t,;|/[]()\"'`*.", r)
		})
		sensitive = slices.Contains(words, "sensitive")
		return sensitive || slices.Contains(words, "user") || slices.Contains(words, "private"), sensitive
	case e.row.kind != unknownKey:
		return false, false
	case e.depth >= maxDepth:
		return true, false // what lies deeper is not read
	}
	for _, item := range e.listed() {
		for _, pair := range item.pairs() {
			pair.depth = e.depth + 1
			p, s := pair.privacy()
			private, sensitive = private || p, sensitive || s
		}
	}
	return private, sensitive
}
