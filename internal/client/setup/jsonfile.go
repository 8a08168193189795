package setup

import (
	"strings"

	"gitmem/internal/client/jsonedit"
	"gitmem/internal/textutil"
)

// A jsonFile is a client's JSON file, edited so that each edit can be undone.
type jsonFile struct {
	*jsonedit.Doc
	undo *undo
}

// editJSON lets change edit a JSON file, in which the client may allow comments.
// A file that gitmem made is deleted once nothing is left in it.
func (p *plan) editJSON(name string, comments bool, change func(jsonFile) error) error {
	return p.edit(name, func(f *file) error {
		text := string(f.wanted)
		blank := strings.Trim(text, textutil.BOM+" \t\r\n") == ""
		if blank {
			text = "{}\n"
		}
		doc, err := jsonedit.Parse([]byte(text), comments)
		if err != nil {
			return err
		}
		if err := change(jsonFile{doc, f.undo}); err != nil || string(doc.Bytes()) == text {
			return err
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
	})
}

// isEmpty reports whether JSON text holds neither a value nor a comment.
func isEmpty(text string) bool {
	text = strings.Join(strings.Fields(text), "")
	return text == "{}" || text == "[]" || text == "null"
}

func settingName(path []string) string { return strings.Join(path, "/") }

// insert puts value under key in the object at path, or last in the list there if
// key is "". It makes the objects and the list that are missing.
func (s jsonFile) insert(path []string, key string, value any) error {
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
	return s.insert(path[:len(path)-1], path[len(path)-1], container)
}

// remove deletes the value at path and the containers that insert made for it.
func (s jsonFile) remove(path ...string) error {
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
func (s jsonFile) replace(value any, path ...string) error {
	raw := s.Raw(path...)
	if !s.replaced(path...) {
		setKey(&s.undo.Replaced, settingName(path), raw)
	}
	if raw == "" {
		return s.insert(path[:len(path)-1], path[len(path)-1], value)
	}
	return s.Set(path, value)
}

// replaced reports whether gitmem set the value at path.
func (s jsonFile) replaced(path ...string) bool {
	_, ok := s.undo.Replaced[settingName(path)]
	return ok
}

// putBack undoes replace.
func (s jsonFile) putBack(path ...string) error {
	if raw := s.undo.Replaced[settingName(path)]; raw != "" {
		return s.SetRaw(path, raw)
	}
	return s.remove(path...)
}
