package lesson

import (
	"slices"
	"strings"

	"gitmem/internal/textutil"
)

// A Header gives the top-level keys of a file as they are written, for a
// reader of another tool's format. Keys are found in any spelling.
type Header struct{ entries []*entry }

// ReadHeader returns an empty Header for a file that has none or cannot be read.
func ReadHeader(data []byte) Header {
	d, problem := read(data)
	if problem != nil {
		return Header{}
	}
	return Header{d.entries}
}

func (h Header) find(key string) *entry {
	key = foldKey(key)
	for _, e := range h.entries {
		if e.key == key && e.path == "" && !e.empty() {
			return e
		}
	}
	return &entry{row: &unknown}
}

// Has reports whether the key has a value.
func (h Header) Has(key string) bool { return h.find(key).key != "" }

// Misspelt returns an unknown key that is one slip of the pen from this one, or "".
func (h Header) Misspelt(key string) string {
	for _, e := range h.entries {
		if e.row.kind == unknownKey && e.path == "" && textutil.IsTypo(e.key, key) {
			return e.name
		}
	}
	return ""
}

// HasEmptyList reports whether the key is written as [], which some tools tell from no key.
func (h Header) HasEmptyList(key string) bool {
	return slices.ContainsFunc(h.entries, func(e *entry) bool {
		return e.key == foldKey(key) && e.path == "" && strings.HasPrefix(strings.ReplaceAll(e.first, " ", ""), "[]")
	})
}

// Word returns a value without its quotes and comment.
func (h Header) Word(key string) string { return h.find(key).word() }

// Words returns a list, which may be written as one value with commas.
func (h Header) Words(key string) []string { return collect(h.find(key).commaList(), (*entry).word) }

// Pattern returns a regular expression. YAML's escapes would turn "\b" into a
// backspace, so only a doubled backslash and an escaped quote are undone.
func (h Header) Pattern(key string) string {
	e := h.find(key)
	s := e.joined()
	if len(s) > 1 && s[0] == '"' && closingQuote(s) > 0 {
		return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(s[1:closingQuote(s)])
	}
	return e.text()
}

// Items returns the keys of each item of a list of maps.
func (h Header) Items(key string) []Header {
	var items []Header
	for _, item := range h.find(key).listed() {
		items = append(items, Header{item.pairs()})
	}
	return items
}
