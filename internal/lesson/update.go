package lesson

import (
	"fmt"
	"slices"
	"strings"
)

// Update changes the given keys where they stand, under metadata or in another
// case, and adds the missing ones at the end of the header. Every other byte
// stays, and so do the encoding and the line ends. An unreadable file is
// refused with a *Problem.
func Update(data []byte, changes ...Change) ([]byte, error) {
	ed, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if e, ok := splitKey(c.name + ":"); !ok || e.name != c.name {
			return nil, fmt.Errorf("%q cannot be a header key", clip(c.name))
		}
		ed.apply(c)
	}
	return ed.bytes()
}

// SetBody replaces the text below the header.
func SetBody(data []byte, body string) ([]byte, error) {
	ed, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	ed.setBody(body)
	return ed.bytes()
}

// Public removes the keys that make a lesson private. It cannot help with a
// private folder; see PrivatePath.
func Public(data []byte) ([]byte, error) {
	ed, err := newEditor(data)
	if err != nil {
		return nil, err
	}
	for ed.problem == nil {
		i := slices.IndexFunc(ed.entries, entry.hides)
		if i < 0 {
			break
		}
		switch e := ed.entries[i]; {
		case e.inline:
			ed.unfold(i)
		case e.row.kind == unknownKey:
			return nil, &Problem{Line: e.start + 1, Cause: "an item of " + e.name + " marks the lesson private; remove that by hand"}
		default:
			ed.splice(e.start, ed.extent(i))
		}
	}
	return ed.bytes()
}

// An editor is a document that is read again after each edit, so that what it
// writes is known to be readable. The first problem ends all editing.
type editor struct {
	*document
	eol     string
	reread  int // bytes of header
	problem *Problem
}

// maxReread stops a header with thousands of repeats from taking minutes.
const maxReread = 16 * MaxSize

func newEditor(data []byte) (*editor, error) {
	d, problem := read(data)
	if problem != nil {
		return nil, problem
	}
	ed := &editor{document: d, eol: "\n"}
	if i := strings.IndexAny(d.raw, "\r\n"); i >= 0 {
		ed.eol = d.raw[i:ed.offset(1)]
	}
	return ed, nil
}

func (ed *editor) bytes() ([]byte, error) {
	data := ed.enc.encode(ed.raw)
	if ed.problem == nil {
		_, ed.problem = read(data)
	}
	if ed.problem != nil {
		return nil, &Problem{Cause: "the change was not made: " + ed.problem.Cause}
	}
	return data, nil
}

// offset returns where a line starts in the raw text.
func (d *document) offset(line int) int {
	at := 0
	for ; line > 0; line-- {
		i := strings.IndexAny(d.raw[at:], "\r\n")
		if i < 0 {
			return len(d.raw)
		}
		at += i + 1
		if d.raw[at-1] == '\r' && strings.HasPrefix(d.raw[at:], "\n") {
			at++
		}
	}
	return at
}

func (ed *editor) replace(raw string) {
	if ed.problem != nil {
		return
	}
	ed.reread += len(ed.raw) - len(ed.body)
	if ed.reread > maxReread {
		ed.problem = &Problem{Cause: "the header is too large to change"}
		return
	}
	d, problem := readText(raw, ed.enc)
	ed.problem = problem
	if problem == nil {
		ed.document = d
	}
}

// splice puts lines in the place of those from start up to end.
func (ed *editor) splice(start, end int, lines ...string) {
	text := ""
	if len(lines) > 0 {
		text = strings.Join(lines, ed.eol) + ed.eol
	}
	ed.replace(ed.raw[:ed.offset(start)] + text + ed.raw[ed.offset(end):])
}

func (ed *editor) setBody(body string) {
	old := trimBlankLines(ed.body)
	head := ed.raw[:ed.offset(len(ed.lines)+strings.Count(ed.body[:len(ed.body)-len(old)], "\n"))]
	body = trimBlankLines(toLF(body))
	if body == old {
		return
	}
	if head != "" && !strings.HasSuffix(head, "\n") && !strings.HasSuffix(head, "\r") {
		head += ed.eol
	}
	ed.replace(head + strings.ReplaceAll(terminated(body), "\n", ed.eol))
}

// extent returns the line past entry i and all that is nested in it.
func (d *document) extent(i int) int {
	end := d.entries[i].end
	for _, e := range d.nested(i) {
		end = max(end, e.end)
	}
	return end
}

func (d *document) nested(i int) []entry {
	n := i + 1
	for n < len(d.entries) && d.entries[n].depth > d.entries[i].depth {
		n++
	}
	return d.entries[i+1 : n]
}

// holders returns the indexes of the entries that a change of key is about.
func (d *document) holders(key string) []int {
	var found []int
	for i, e := range d.entries {
		if e.key == key && (e.parent == "" || e.row.reach == anyDepth) {
			found = append(found, i)
		}
	}
	return found
}

func (ed *editor) apply(c Change) {
	key := foldKey(c.name)
	// Remove repeats of the key: they would override the new value or add to it.
	for ed.problem == nil {
		holders := ed.holders(key)
		if i := slices.IndexFunc(holders, func(i int) bool { return ed.entries[i].inline }); i >= 0 {
			ed.unfold(holders[i])
			continue
		}
		if len(holders) == 0 || len(holders) == 1 && !c.deletes() {
			break
		}
		last := holders[len(holders)-1]
		ed.splice(ed.entries[last].start, ed.extent(last))
	}
	switch holders := ed.holders(key); {
	case c.deletes() || ed.problem != nil:
	case len(holders) > 0:
		ed.rewrite(holders[0], c)
	case ed.lines == nil:
		ed.splice(0, 0, slices.Concat([]string{"---"}, c.render("", c.name+":", ""), []string{"---"})...)
	default:
		if len(ed.entries) > 1 && ed.entries[0].name == "" {
			ed.unfold(1)
		}
		indent := ""
		for _, e := range ed.entries {
			if e.depth == 0 && e.indent < len(ed.lines[e.start]) && (e.start == ed.entries[0].start || e.indent < len(indent)) {
				indent = ed.lines[e.start][:e.indent]
			}
		}
		ed.splice(len(ed.lines)-1, len(ed.lines)-1, c.render(indent, indent+c.name+":", "")...)
	}
}

func (ed *editor) rewrite(i int, c Change) {
	e := ed.entries[i]
	line := ed.lines[e.start]
	indent, head := line[:e.indent], line[:e.column]
	scalar := e.items == nil && ed.extent(i) == e.end
	if c.literal != "" && scalar && e.value.text() == (value{raw: c.literal}).text() ||
		c.values != nil && slices.Equal(e.strings(), c.values) {
		return
	}
	rest := strings.TrimRight(line[e.column:], " \t")
	_, comment := cutComment(rest)
	if e.raw != "" {
		_, comment = cutComment(e.raw)
		if k := e.row.kind; (k == textKey || k == unknownKey) && !e.quoted() && !e.block || k.isList() && e.rawItems() == nil && !isComment(strings.TrimSpace(comment)) {
			comment = "" // it was part of the value
		}
	}
	if comment != "" && c.literal != "" && !isQuote(c.literal[0]) && !e.row.kind.isWord() {
		c.literal = fmt.Sprintf("%q", c.literal)
	}
	if c.values != nil && e.items != nil {
		ed.splice(e.start+1, e.end, ed.relist(e, c.values)...)
		return
	}
	ed.splice(e.start, ed.extent(i), c.render(indent, head, comment)...)
}

// relist returns a block list's lines for new values. An item that stays keeps
// its own lines and the comments above it.
func (d *document) relist(e entry, values []string) []string {
	kept := map[string][]string{}
	from := e.start + 1
	for _, item := range e.items {
		one := entry{key: e.key, row: e.row, items: []value{item}}
		if s := one.strings(); len(s) == 1 {
			kept[s[0]] = d.lines[from:item.past]
		}
		from = item.past
	}
	last := e.items[len(e.items)-1]
	dash := d.lines[last.past-1-len(last.more)]
	indent, _ := splitIndent(dash)
	var lines []string
	for _, v := range values {
		if own, ok := kept[v]; ok {
			lines = append(lines, own...)
		} else {
			lines = append(lines, dash[:indent]+"- "+quote(v, false))
		}
	}
	return lines
}

// unfold rewrites the {flow: mapping} that holds entry i with a key a line.
func (ed *editor) unfold(i int) {
	for ed.entries[i].inline {
		i--
	}
	e := ed.entries[i]
	indent := ed.lines[e.start][:e.indent]
	var lines []string
	if e.name != "" {
		lines = append(lines, ed.lines[e.start][:e.column])
		indent += "  "
	}
	for _, field := range e.fields() {
		lines = append(lines, indent+field.name+": "+field.raw)
	}
	ed.splice(e.start, e.end, lines...)
}
