package lesson

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/textutil"
)

// Equivalent reports whether two files say the same, setting aside a client's
// stamps, the encoding, and the order, nesting and quoting of keys.
func Equivalent(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	x, y := readVersion(a), readVersion(b)
	return x != nil && y != nil && x.equal(y)
}

// Digest returns a hash that is equal for [Equivalent] files, and for those that
// differ only in the given keys. It is "" for a file that cannot be read.
// Imported lessons hold digests, so a file must keep the one that it has.
func Digest(data []byte, ignoredKeys ...string) string {
	d, problem := read(data)
	if problem != nil {
		return ""
	}
	fields := d.fields()
	for _, key := range ignoredKeys {
		delete(fields, foldKey(key))
	}
	parts := []string{d.text()}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		f := fields[key]
		if e := f.entry; e != nil && e.row.kind == lineList && e.listed() == nil && e.keys == nil {
			f.values = []string{e.normal()} // as for a key that is not known, which it was in some releases
		}
		if f.set {
			slices.Sort(f.values)
		}
		parts = append(parts, key+":"+strings.Join(f.values, "\x01"))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}

// A field is a header key's meaning, free of its spelling, quoting and place.
type field struct {
	name   string   // as written
	values []string // one for a scalar; none if the key is absent or empty
	set    bool     // the values are a list of plain items, whose order does not matter
	entry  *entry   // nil if the key is absent, and for stray lines
}

// strayLines is the key under which lines that are no "key: value" are compared.
const strayLines = "?"

// fields returns the header by folded key, without the client's stamps. A map
// other than metadata is one value.
func (d *document) fields() map[string]field {
	fields := map[string]field{}
	for _, e := range d.entries {
		if e.path != "" || e.key == "metadata" && (e.empty() || e.isBraced()) || e.row.kind == stampKey {
			continue
		}
		f := e.field()
		switch old, repeated := fields[e.key]; {
		case repeated && old.set && f.set:
			old.values = textutil.Unique(append(old.values, f.values...))
			fields[e.key] = old
		case len(f.values) == 0:
		case !repeated, !old.entry.hides() && (e.hides() || e.depth < old.entry.depth):
			fields[e.key] = f
		}
	}
	if len(d.stray) > 0 {
		fields[strayLines] = field{values: d.strayLines()}
	}
	return fields
}

func (e *entry) field() field {
	f := field{name: e.name, entry: e}
	switch items := e.listed(); {
	case e.keys != nil:
		f.values = []string{strings.Join(slices.Sorted(slices.Values(flatten(e.keys))), "\n")}
	case e.empty():
	case e.row.kind.isList():
		f.values, f.set = textutil.Unique(e.strings()), true
	case e.row.kind == unknownKey && items != nil:
		f.values = collect(items, (*entry).text)
		f.set = !slices.ContainsFunc(items, func(item *entry) bool { return item.pairs() != nil })
	default:
		f.values = []string{e.normal()}
	}
	return f
}

// flatten returns "path.key=value" for nested keys at every depth.
func flatten(entries []*entry) (lines []string) {
	for _, e := range entries {
		if !e.isBraced() {
			lines = append(lines, e.path+e.key+"="+strings.Join(collect(e.list(), (*entry).text), "\x00"))
		}
		lines = append(lines, flatten(e.keys)...)
	}
	return lines
}

// line returns the index of the field's first line.
func (f field) line() int {
	if f.entry == nil {
		return 0
	}
	return f.entry.start
}

// normal spells a scalar one way.
func (e *entry) normal() string {
	s := textutil.Squeeze(e.text())
	kind := e.row.kind
	if kind == textKey {
		return s
	}
	if kind.isWord() {
		s = textutil.Squeeze(e.word())
	}
	if kind == lowerKey {
		return strings.ToLower(s)
	}
	if on, ok := parseBool(s); ok && kind != shareKey {
		return strconv.FormatBool(on)
	}
	if f, err := strconv.ParseFloat(s, 64); err == nil && kind == shareKey {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	if len(s) < 40 {
		if t, err := ParseDate(s); err == nil {
			return FormatDate(t)
		}
	}
	return s
}

func (f field) equal(g field) bool {
	if f.set && g.set {
		return slices.Equal(slices.Sorted(slices.Values(f.values)), slices.Sorted(slices.Values(g.values)))
	}
	return slices.Equal(f.values, g.values)
}

// copyOf returns the change that gives another file this file's field.
func (d *document) copyOf(f field) Change {
	e := f.entry
	switch {
	case f.set:
		return SetList(f.name, f.values)
	case e.braces != nil || e.end == e.start+1:
		return SetRaw(f.name, e.first)
	}
	var lines []string
	for _, line := range d.linesOf(e.start, e.end) {
		indent, _ := splitIndent(line)
		lines = append(lines, strings.TrimPrefix(line, line[:min(indent, e.indent)]))
	}
	return Change{name: f.name, copied: lines}
}

// text returns the body as it is compared and merged.
func (d *document) text() string {
	return terminated(strings.TrimRight(d.bodyText(), " \t\n"))
}
