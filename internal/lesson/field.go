package lesson

import (
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/textutil"
)

// A field is a header key's meaning, free of its spelling, quoting and place.
type field struct {
	name   string   // as written
	values []string // one for a scalar; none if the key is absent or empty
	set    bool     // the values are a list of plain items, whose order does not matter
	at     int      // index of its entry
}

// strayLines is the key under which lines that are no "key: value" are compared.
const strayLines = "?"

// fields returns the header by folded key, without the client's stamps. A map
// other than metadata is one value.
func (d *document) fields() map[string]field {
	fields := map[string]field{}
	for i, e := range d.entries {
		kind := e.row.kind
		if e.parent != "" || e.key == "metadata" && (e.empty() || e.isMapping()) || kind == stampKey {
			continue
		}
		f := field{name: e.name, at: i}
		switch items, nested := e.rawItems(), d.nested(i); {
		case len(nested) > 0:
			var flat []string
			for _, n := range nested {
				if !n.isMapping() {
					flat = append(flat, n.parent+n.key+"="+strings.Join(collect(n.list(false), value.text), "\x00"))
				}
			}
			slices.Sort(flat)
			f.values = []string{strings.Join(flat, "\n")}
		case e.empty():
			continue
		case kind.isList():
			f.values, f.set = textutil.Unique(e.strings()), true
		case kind == unknownKey && items != nil:
			f.values = collect(items, value.text)
			f.set = !slices.ContainsFunc(items, func(v value) bool { return v.fields() != nil })
		default:
			f.values = []string{e.normal()}
		}
		switch old, repeated := fields[e.key]; {
		case repeated && old.set && f.set:
			old.values = textutil.Unique(append(old.values, f.values...))
			fields[e.key] = old
		case len(f.values) > 0 && (!repeated || !d.entries[old.at].hides() && (e.hides() || e.depth < d.entries[old.at].depth)):
			fields[e.key] = f
		}
	}
	if len(d.warnings) > 0 {
		var stray field
		for _, w := range d.warnings {
			stray.values = append(stray.values, strings.TrimSpace(d.lines[w.Line-1]))
		}
		fields[strayLines] = stray
	}
	return fields
}

// normal spells a scalar one way.
func (e entry) normal() string {
	s := oneLine(e.text())
	kind := e.row.kind
	if kind == textKey {
		return s
	}
	if kind.isWord() {
		s = oneLine(e.word())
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
	e := d.entries[f.at]
	switch {
	case f.set:
		return SetList(f.name, f.values)
	case e.inline || d.extent(f.at) == e.start+1:
		return SetRaw(f.name, e.raw)
	}
	var lines []string
	for _, line := range d.lines[e.start:d.extent(f.at)] {
		indent, _ := splitIndent(line)
		lines = append(lines, strings.TrimPrefix(line, line[:min(indent, e.indent)]))
	}
	return Change{name: f.name, copied: lines}
}

func (d *document) text() string {
	return terminated(strings.TrimRight(trimBlankLines(d.body), " \t\n"))
}
