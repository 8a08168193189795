package lesson

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gitmem/internal/textutil"
)

// Update replaces the lines of the given keys where they stand, under metadata or in
// another case, and adds the missing ones at the end of the header. Every other byte
// stays, except that UTF-16 becomes UTF-8. An unreadable file is refused with a *Problem.
func Update(data []byte, changes ...Change) ([]byte, error) {
	return editFile(data, func(ed *editor) {
		for _, c := range changes {
			if e := splitKey(c.name + ":"); e == nil || e.name != c.name {
				ed.problem = &Problem{Cause: fmt.Sprintf("%q cannot be a header key", clip(c.name))}
			}
			ed.apply(c)
		}
	})
}

// SetBody replaces the text below the header.
func SetBody(data []byte, body string) ([]byte, error) {
	return editFile(data, func(ed *editor) {
		body := withoutBlankStart(textutil.ToLF(body))
		if body == ed.bodyText() {
			return
		}
		head := strings.Join(ed.lines, "") + strings.TrimSuffix(ed.body, withoutBlankStart(ed.body))
		if head != "" && !strings.ContainsAny(head[len(head)-1:], "\r\n") {
			head += ed.lineEnd
		}
		ed.replace(head + strings.ReplaceAll(terminated(body), "\n", ed.lineEnd))
	})
}

// An editor is a document that is read again after each edit, so that what it
// writes is known to be readable. The first problem ends all editing.
type editor struct {
	*document
	lineEnd string // the file's first
	problem *Problem
}

func editFile(data []byte, edit func(*editor)) ([]byte, error) {
	d, problem := read(data)
	if problem != nil {
		return nil, problem
	}
	ed := &editor{document: d, lineEnd: "\n"}
	before := ed.String()
	if first, _ := cutLine(before); strings.ContainsAny(first, "\r\n") {
		ed.lineEnd = first[strings.IndexAny(first, "\r\n"):]
	}
	edit(ed)
	if after := ed.String(); after != before {
		if bytes.HasPrefix(data, []byte(textutil.BOM)) {
			after = textutil.BOM + after
		}
		data = []byte(after)
	}
	if ed.problem == nil {
		_, ed.problem = read(data)
	}
	if ed.problem != nil {
		return nil, &Problem{Cause: "the change was not made: " + ed.problem.Cause}
	}
	return data, nil
}

func (d *document) String() string { return strings.Join(d.lines, "") + d.body }

func (ed *editor) replace(text string) {
	if ed.problem != nil {
		return
	}
	var d *document
	if d, ed.problem = readText(text); d != nil {
		ed.document = d
	}
}

// rewrite replaces the lines of each entry with those that with returns, which have no
// line ends. The entries are in order, and one that lies within the one before is skipped.
func (ed *editor) rewrite(entries []*entry, with func(*entry) []string) {
	if len(entries) == 0 {
		return
	}
	var text strings.Builder
	at := 0
	for _, e := range entries {
		if e.start < at {
			continue
		}
		text.WriteString(strings.Join(ed.lines[at:e.start], ""))
		for _, line := range with(e) {
			text.WriteString(line + ed.lineEnd)
		}
		at = e.end
	}
	ed.replace(text.String() + strings.Join(ed.lines[at:], "") + ed.body)
}

// linesOf returns the lines from start up to end, without their line ends.
func (d *document) linesOf(start, end int) []string {
	lines := slices.Clone(d.lines[start:end])
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r\n")
	}
	return lines
}

// pick returns the entries that match. It first gives lines of their own to those in braces.
func (ed *editor) pick(matches func(*entry) bool) []*entry {
	for {
		var picked, braces []*entry
		for _, e := range ed.entries {
			if matches(e) && e.braces != nil {
				braces = append(braces, e.braces)
			} else if matches(e) {
				picked = append(picked, e)
			}
		}
		if braces == nil || ed.problem != nil {
			return picked
		}
		ed.rewrite(braces, ed.unfolded)
	}
}

// unfolded returns a {flow: mapping} with a key a line.
func (d *document) unfolded(e *entry) (lines []string) {
	indent := d.lines[e.start][:e.indent]
	if e.name != "" {
		lines, indent = []string{d.lines[e.start][:e.column]}, indent+"  "
	}
	for _, pair := range e.keys {
		lines = append(lines, indent+pair.name+": "+pair.first)
	}
	return lines
}

func (ed *editor) apply(c Change) {
	key := foldKey(c.name)
	holders := ed.pick(func(e *entry) bool { return e.key == key && (e.path == "" || e.row.reach == anyDepth) })
	if len(holders) == 0 && !c.deletes() {
		ed.add(c)
	}
	ed.rewrite(holders, func(e *entry) []string {
		// Repeats of the key go: they would override the new value or add to it.
		if c.deletes() || e != holders[0] {
			return nil
		}
		return ed.changed(e, c)
	})
}

// add puts a new key at the end of the header.
func (ed *editor) add(c Change) {
	if ed.lines == nil {
		lines := slices.Concat([]string{"---"}, c.render("", c.name+":", ""), []string{"---", ed.body})
		ed.replace(strings.Join(lines, ed.lineEnd))
		return
	}
	// A header that is all in braces cannot take a line after them.
	ed.pick(func(e *entry) bool { return e.braces != nil && e.braces.name == "" })
	indent := ""
	for i, e := range ed.entries {
		if e.depth == 0 && (i == 0 || e.indent < len(indent)) {
			indent = ed.lines[e.start][:e.indent]
		}
	}
	closing := &entry{start: len(ed.lines) - 1, end: len(ed.lines) - 1}
	ed.rewrite([]*entry{closing}, func(*entry) []string { return c.render(indent, indent+c.name+":", "") })
}

// changed returns an entry's lines with a new value. A comment after the old one stays.
func (d *document) changed(e *entry, c Change) []string {
	if c.literal != "" && e.items == nil && e.keys == nil && e.text() == (&entry{first: c.literal}).text() ||
		c.values != nil && slices.Equal(e.strings(), c.values) {
		return d.linesOf(e.start, e.end)
	}
	if c.values != nil && e.items != nil {
		return d.relisted(e, c.values)
	}
	line := d.linesOf(e.start, e.start+1)[0]
	comment := ""
	switch kind, rest := e.row.kind, strings.TrimRight(line[e.column:], " \t"); {
	case e.first == "":
		_, comment = cutComment(rest)
	case kind.isWord() || e.isQuoted() || e.isBlock() || kind.isList() && e.listed() != nil:
		_, comment = cutComment(e.first)
	case kind.isList():
		_, comment = cutRemark(e.first)
	}
	if comment != "" && c.literal != "" && !isQuote(c.literal[0]) && !e.row.kind.isWord() {
		c.literal = strconv.Quote(c.literal) // or the comment would be read as more text
	}
	return c.render(line[:e.indent], line[:e.column], comment)
}

// relisted returns a block list's lines with new values. An item that stays keeps
// its own lines and the comments above it.
func (d *document) relisted(e *entry, values []string) []string {
	kept, from := map[string][]string{}, e.start+1
	for _, item := range e.items {
		if read := (&entry{key: e.key, row: e.row, items: []*entry{item}}).strings(); len(read) == 1 {
			kept[read[0]] = d.linesOf(from, item.end)
		}
		from = item.end
	}
	last := e.items[len(e.items)-1]
	lines := d.linesOf(e.start, e.start+1)
	for _, v := range values {
		if own, stays := kept[v]; stays {
			lines = append(lines, own...)
		} else {
			lines = append(lines, d.lines[last.start][:last.indent]+"- "+e.row.quoteItem(v))
		}
	}
	return lines
}
