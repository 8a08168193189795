// Package jsonedit changes single values in a JSON file that belongs to
// someone else. Every other byte stays: order, spacing, comments, line ends.
//
// Call [Parse], edit, then [Doc.Bytes]. A value is named by its path: object
// keys, and array indexes in decimal.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"gitmem/internal/fsutil"
	"gitmem/internal/textutil"
)

const blanks = " \t\r\n"

// A Doc is a JSON object and its text.
type Doc struct {
	prefix  string // a byte order mark, or nothing
	text    string
	root    hujson.Value
	newline string
	indent  string // one level; "" when the whole file is on one line
}

// Parse reads a JSON object, with comments if they are allowed.
func Parse(data []byte, comments bool) (*Doc, error) {
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		return nil, errors.New("line 1: the file is saved as UTF-16, and JSON must be UTF-8")
	}
	d := &Doc{newline: "\n", indent: "  "}
	text, marked := strings.CutPrefix(string(data), textutil.BOM)
	if marked {
		d.prefix = textutil.BOM
	}
	if err := d.load(text); err != nil {
		return nil, err
	}
	if d.root.Value.Kind() != '{' {
		return nil, d.errorAt(d.root.StartOffset, "the file must hold an object")
	}
	if err := d.checkDialect(comments); err != nil {
		return nil, err
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	if members := children(&d.root); len(members) > 0 {
		d.indent = d.indentAt(members[0].start)
	}
	return d, nil
}

// Read opens a file in dir for a look at its values. A missing or malformed one reads as empty.
func Read(dir, name string) *Doc {
	data, _ := fsutil.ReadTracked(filepath.Join(dir, name))
	d, err := Parse(data, true)
	if err != nil {
		d, _ = Parse([]byte("{}"), true)
	}
	return d
}

func (d *Doc) load(text string) error {
	// The parser wants a line end after a last comment.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d.text, d.root = text, root
	return nil
}

// checkDialect refuses what hujson reads but the file's owner would not.
func (d *Doc) checkDialect(comments bool) error {
	for v := range d.root.All() {
		if all := children(v); len(all) > 0 {
			last := all[len(all)-1].value
			if comma := last.EndOffset + len(last.AfterExtra); d.text[comma] == ',' {
				return d.errorAt(comma, "a comma follows the last item")
			}
		}
	}
	if comments {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.text), new(json.RawMessage))); ok {
		return d.errorAt(int(syntax.Offset)-1, "this file may not hold comments")
	}
	return nil
}

func (d *Doc) errorAt(offset int, problem string) error {
	return fmt.Errorf("line %d: %s", 1+strings.Count(d.text[:max(offset, 0)], "\n"), problem)
}

// Bytes returns the file as edited.
func (d *Doc) Bytes() []byte { return []byte(d.prefix + d.text) }

// A child is a member of an object or an element of an array.
type child struct {
	key   string
	start int // of the member's name, or of the element
	value *hujson.Value
}

func children(v *hujson.Value) []child {
	var all []child
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			name, _ := m.Name.Value.(hujson.Literal)
			all = append(all, child{name.String(), m.Name.StartOffset, &m.Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, child{strconv.Itoa(i), c.Elements[i].StartOffset, &c.Elements[i]})
		}
	}
	return all
}

// indexOf finds the last of a repeated key, which is the one JavaScript reads.
func indexOf(all []child, key string) int {
	for i, c := range slices.Backward(all) {
		if c.key == key {
			return i
		}
	}
	return -1
}

func (d *Doc) find(path []string) *hujson.Value {
	v := &d.root
	for _, key := range path {
		all := children(v)
		i := indexOf(all, key)
		if i < 0 {
			return nil
		}
		v = all[i].value
	}
	return v
}

// Raw returns the text of the value at path, or "" if there is none.
func (d *Doc) Raw(path ...string) string {
	if v := d.find(path); v != nil {
		return d.text[v.StartOffset:v.EndOffset]
	}
	return ""
}

// Text returns the string at path, or "".
func (d *Doc) Text(path ...string) string {
	var text string
	d.Decode(&text, path...)
	return text
}

// Keys lists the keys of the object, or the indexes of the array, at path.
func (d *Doc) Keys(path ...string) []string {
	var keys []string
	if v := d.find(path); v != nil {
		for _, c := range children(v) {
			keys = append(keys, c.key)
		}
	}
	return keys
}

// Decode unmarshals the value at path and reports whether it is there and fits.
func (d *Doc) Decode(into any, path ...string) bool {
	v := d.find(path)
	if v == nil {
		return false
	}
	plain := v.Clone()
	plain.Minimize()
	return json.Unmarshal(plain.Pack(), into) == nil
}

// SetRaw puts text in place of the value at path.
func (d *Doc) SetRaw(path []string, text string) error {
	v := d.find(path)
	if v == nil {
		return errMissing(path)
	}
	return d.load(d.text[:v.StartOffset] + text + d.text[v.EndOffset:])
}

// Set puts value in place of the one at path.
func (d *Doc) Set(path []string, value any) error {
	v := d.find(path)
	if v == nil {
		return errMissing(path)
	}
	text, err := d.render(value, d.indentAt(v.StartOffset), d.indent)
	if err != nil {
		return err
	}
	return d.SetRaw(path, text)
}

// Add puts value last in the object at path, under key, or last in the array
// at path if key is "". [Doc.Delete] takes out exactly what was put in, but
// for the line break that opens up an empty {} or [].
func (d *Doc) Add(path []string, key string, value any) error {
	parent := d.find(path)
	if parent == nil {
		return errMissing(path)
	}
	if kind := parent.Value.Kind(); key == "" && kind != '[' {
		return d.errorAt(parent.StartOffset, strings.Join(path, ".")+" must be a list")
	} else if key != "" && kind != '{' {
		return d.errorAt(parent.StartOffset, strings.Join(path, ".")+" must be an object")
	}
	siblings := children(parent)
	closer := parent.EndOffset - 1
	at := len(strings.TrimRight(d.text[:closer], blanks))
	margin := d.indentAt(parent.StartOffset)
	inner, step, before, after := margin+d.indent, d.indent, "", ""
	if n := strings.IndexByte(d.text[at:closer], '\n'); n >= 0 {
		// A line of its own, below any comment on the last one.
		at = len(strings.TrimSuffix(d.text[:at+n], "\r"))
		if len(siblings) > 0 {
			inner = d.indentAt(siblings[len(siblings)-1].start)
		}
		before = d.newline + inner
	} else if at == parent.StartOffset+1 && step != "" {
		before, after = d.newline+inner, d.newline+margin
	} else {
		step = ""
	}
	text, err := d.render(value, inner, step)
	if err != nil {
		return err
	}
	if key != "" {
		text = hujson.Value{Value: hujson.String(key)}.String() + ": " + text
	}
	head := d.text[:at]
	if len(siblings) > 0 {
		end := siblings[len(siblings)-1].value.EndOffset
		head = head[:end] + "," + head[end:]
	}
	return d.load(head + before + text + after + d.text[at:])
}

// Delete removes the value at path, with its key, its comma and its line.
func (d *Doc) Delete(path ...string) error {
	if len(path) == 0 || d.find(path) == nil {
		return errMissing(path)
	}
	siblings := children(d.find(path[:len(path)-1]))
	i := indexOf(siblings, path[len(path)-1])
	head, tail := d.text[:siblings[i].start], d.text[siblings[i].value.EndOffset:]
	if i < len(siblings)-1 {
		comma := len(siblings[i].value.AfterExtra)
		tail = tail[:comma] + strings.TrimLeft(tail[comma+1:], " \t")
	} else if i > 0 {
		previous := siblings[i-1].value
		comma := previous.EndOffset + len(previous.AfterExtra)
		head = head[:comma] + head[comma+1:]
	}
	above, startsLine := strings.CutSuffix(strings.TrimRight(head, " \t"), "\n")
	if rest := strings.TrimLeft(tail, " \t\r"); startsLine && strings.HasPrefix(rest, "\n") {
		head = strings.TrimSuffix(above, "\r")
	}
	return d.load(head + tail)
}

// indentAt returns the indentation of the line that holds offset.
func (d *Doc) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// render encodes value on one line if step is "".
func (d *Doc) render(value any, margin, step string) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // shell commands are full of > and &
	if step != "" {
		encoder.SetIndent(margin, step)
	}
	if err := encoder.Encode(value); err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", d.newline), nil
}

func errMissing(path []string) error {
	return fmt.Errorf("no value at %s", cmp.Or(strings.Join(path, "."), "the top"))
}
