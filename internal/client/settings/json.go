package settings

import (
	"fmt"
	"path/filepath"
	"strings"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/fsutil"
	"gitmem/internal/textutil"
)

// JSON is a client's JSON file, edited so that each edit can be undone.
type JSON struct {
	*jsonedit.Doc
	*File
}

// Edit lets change edit a JSON file of the checkout. A file that gitmem
// made is deleted once nothing is left in it.
func (p *Plan) Edit(name string, change func(JSON) error) error { return p.edit(name, false, change) }

// EditCommented is Edit for a client that allows comments in the file.
func (p *Plan) EditCommented(name string, change func(JSON) error) error {
	return p.edit(name, true, change)
}

func (p *Plan) edit(name string, comments bool, change func(JSON) error) error {
	f, err := p.Open(name)
	if err != nil {
		return err
	}
	text := string(f.Wanted)
	blank := strings.TrimSpace(textutil.FromBytes(f.Wanted)) == ""
	if blank {
		text = "{}\n"
	}
	doc, err := jsonedit.Parse([]byte(text), comments)
	if err == nil {
		err = change(JSON{doc, f})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.Path(name), err)
	}
	if string(doc.Bytes()) == text {
		return nil
	}
	if blank && f.Wanted != nil {
		f.Undo.Blank = new(string(f.Wanted))
	}
	f.Wanted = doc.Bytes()
	switch emptied := isEmpty(string(f.Wanted)); {
	case emptied && f.Undo.Created:
		f.Wanted = nil
	case emptied && f.Undo.Blank != nil:
		f.Wanted = append([]byte{}, *f.Undo.Blank...)
	}
	return nil
}

// isEmpty reports whether JSON text holds neither a value nor a comment.
func isEmpty(text string) bool {
	text = strings.Join(strings.Fields(text), "")
	return text == "{}" || text == "[]" || text == "null"
}

func settingName(path []string) string { return strings.Join(path, "/") }

// Insert puts value under key in the object at path, or last in the list there if
// key is "". It makes the objects and the list that are missing.
func (s JSON) Insert(path []string, key string, value any) error {
	raw := s.Raw(path...)
	if isEmpty(raw) {
		SetKey(&s.Undo.Empty, settingName(path), raw)
	}
	if raw != "" && raw != "null" {
		return s.Add(path, key, value)
	}
	var container any = []any{value}
	if key != "" {
		container = map[string]any{key: value}
	}
	if raw == "null" {
		return s.Set(path, container)
	}
	return s.Insert(path[:len(path)-1], path[len(path)-1], container)
}

// Remove deletes the value at path and the containers that Insert made for it.
func (s JSON) Remove(path ...string) error {
	if err := s.Delete(path...); err != nil {
		return err
	}
	parent := path[:len(path)-1]
	if !isEmpty(s.Raw(parent...)) {
		return nil
	}
	if raw, ok := s.Undo.Empty[settingName(parent)]; ok {
		return s.SetRaw(parent, raw)
	}
	if len(parent) == 0 {
		return nil
	}
	return s.Remove(parent...)
}

// Replace sets a value and remembers the user's, the first time.
func (s JSON) Replace(value any, path ...string) error {
	raw := s.Raw(path...)
	if !s.Replaced(path...) {
		SetKey(&s.Undo.Replaced, settingName(path), raw)
	}
	if raw == "" {
		return s.Insert(path[:len(path)-1], path[len(path)-1], value)
	}
	return s.Set(path, value)
}

// Replaced reports whether gitmem set the value at path.
func (s JSON) Replaced(path ...string) bool {
	_, ok := s.Undo.Replaced[settingName(path)]
	return ok
}

// PutBack undoes Replace.
func (s JSON) PutBack(path ...string) error {
	if raw := s.Undo.Replaced[settingName(path)]; raw != "" {
		return s.SetRaw(path, raw)
	}
	return s.Remove(path...)
}

// Text returns the string at path, or "".
func (s JSON) Text(path ...string) string {
	var value string
	s.Decode(&value, path...)
	return value
}

// Peek opens a file for reading only. A missing or malformed one reads as empty.
func Peek(dir, name string) JSON {
	data, _ := fsutil.ReadTracked(filepath.Join(dir, name))
	doc, err := jsonedit.Parse(data, true)
	if err != nil {
		doc, _ = jsonedit.Parse([]byte("{}"), true)
	}
	return JSON{Doc: doc}
}

// First returns a setting from the first scope that has it.
func First(scopes []JSON, path ...string) string {
	for _, s := range scopes {
		if raw := s.Raw(path...); raw != "" {
			return raw
		}
	}
	return ""
}
