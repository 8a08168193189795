package setup

import (
	"fmt"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/setup/jsonedit"
)

// settings is a client's JSON file, edited so that each edit can be undone.
type settings struct {
	*jsonedit.Doc
	*file
}

// editSettings lets change edit a JSON file of the checkout. A file that gitmem
// made goes when nothing is left in it.
func (p *plan) editSettings(name string, change func(settings) error) error {
	f, err := p.open(name)
	if err != nil {
		return err
	}
	text := string(f.wanted)
	blank := strings.Trim(text, "\uFEFF \t\r\n") == ""
	if blank {
		text = "{}\n"
	}
	doc, err := jsonedit.Parse([]byte(text), name == geminiFile)
	if err == nil {
		err = change(settings{doc, f})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.path(name), err)
	}
	if string(doc.Bytes()) == text {
		return nil
	}
	if blank && f.wanted != nil {
		f.undo.Blank = new(string(f.wanted))
	}
	f.wanted = doc.Bytes()
	switch emptied := isEmpty(string(f.wanted)); {
	case emptied && f.undo.Created:
		f.wanted = nil
	case emptied && f.undo.Blank != nil:
		f.wanted = append([]byte{}, *f.undo.Blank...)
	}
	return nil
}

// isEmpty reports whether JSON text holds neither a value nor a comment.
func isEmpty(text string) bool {
	text = strings.Join(strings.Fields(text), "")
	return text == "{}" || text == "[]" || text == "null"
}

func settingName(path []string) string { return strings.Join(path, "/") }

// add puts value under key in the object at path, or last in the list there if
// key is "". It makes the objects and the list that are missing.
func (s settings) add(path []string, key string, value any) error {
	raw := s.Raw(path...)
	if isEmpty(raw) {
		setKey(&s.undo.Empty, settingName(path), raw)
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
	return s.add(path[:len(path)-1], path[len(path)-1], container)
}

// remove deletes the value at path and the containers that add made for it.
func (s settings) remove(path ...string) error {
	if err := s.Delete(path...); err != nil {
		return err
	}
	parent := path[:len(path)-1]
	if !isEmpty(s.Raw(parent...)) {
		return nil
	}
	if raw, ok := s.undo.Empty[settingName(parent)]; ok {
		return s.SetRaw(parent, raw)
	}
	if len(parent) == 0 {
		return nil
	}
	return s.remove(parent...)
}

// replace sets a value and remembers the user's, the first time.
func (s settings) replace(value any, path ...string) error {
	raw := s.Raw(path...)
	if !s.replaced(path...) {
		setKey(&s.undo.Replaced, settingName(path), raw)
	}
	if raw == "" {
		return s.add(path[:len(path)-1], path[len(path)-1], value)
	}
	return s.Set(path, value)
}

func (s settings) replaced(path ...string) bool {
	_, ok := s.undo.Replaced[settingName(path)]
	return ok
}

// putBack undoes replace.
func (s settings) putBack(path ...string) error {
	if raw := s.undo.Replaced[settingName(path)]; raw != "" {
		return s.SetRaw(path, raw)
	}
	return s.remove(path...)
}

// text returns the string at path, or "".
func (s settings) text(path ...string) string {
	var value string
	s.Decode(&value, path...)
	return value
}

// peekSettings is for reading only.
func peekSettings(path string) settings {
	data, _ := fsutil.ReadTracked(path)
	doc, err := jsonedit.Parse(data, true)
	if err != nil {
		doc, _ = jsonedit.Parse([]byte("{}"), true)
	}
	return settings{Doc: doc}
}
