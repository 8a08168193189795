package rules

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"gitmem/internal/textutil"
)

const messagePrefix = "message."

// An assignment is a set statement with its values unquoted.
type assignment struct {
	at     Position
	name   string
	values []string
}

// apply makes an assignment take effect, or says what the setting takes instead.
func (s *Settings) apply(table []setting, a assignment) error {
	if id, ok := strings.CutPrefix(a.name, messagePrefix); ok {
		if len(a.values) != 1 {
			return errors.New("one text in quotes")
		}
		if s.Messages == nil {
			s.Messages = map[string]Message{}
		}
		s.Messages[id] = Message{a.at, a.values[0]}
		return nil
	}
	row, ok := findSetting(table, a.name)
	if !ok || !row.store(a.values) {
		return errors.New(row.takes())
	}
	return nil
}

func findSetting(table []setting, name string) (setting, bool) {
	if i := slices.IndexFunc(table, func(row setting) bool { return row.name == name }); i >= 0 {
		return table[i], true
	}
	return setting{}, false
}

// store sets the field if the values suit it.
func (row setting) store(values []string) bool {
	if field, ok := row.target.(*[]string); ok {
		*field = nil
		for _, v := range values {
			// Drop empty entries: as a substring, one would match every model's name.
			v = strings.TrimSpace(v)
			if v != "" {
				*field = append(*field, v)
			}
		}
		return true
	}
	if len(values) != 1 {
		return false
	}
	switch value := values[0]; field := row.target.(type) {
	case *bool:
		i := slices.Index([]string{"true", "false", "on", "off", "yes", "no"}, strings.ToLower(value))
		return setIf(field, i%2 == 0, i >= 0)
	case *int:
		n, err := strconv.Atoi(strings.ReplaceAll(value, "_", ""))
		return setIf(field, n, err == nil && n >= 0 && n <= row.most)
	case *float64:
		n, err := strconv.ParseFloat(value, 64)
		return setIf(field, n, err == nil && n >= 0 && n <= float64(row.most))
	case *string:
		if row.choices != nil {
			value = strings.ToLower(value)
		}
		return setIf(field, value, row.choices == nil || slices.Contains(row.choices, value))
	}
	return false
}

func setIf[T any](field *T, value T, ok bool) bool {
	if ok {
		*field = value
	}
	return ok
}

func (row setting) takes() string {
	switch {
	case row.choices != nil:
		return strings.Join(row.choices, " or ")
	case row.kind == flagSetting:
		return "true or false"
	case row.kind == numberSetting:
		return fmt.Sprintf("a whole number from 0 to %d, without quotes or separators", row.most)
	case row.kind == ratioSetting:
		return "a number from 0 to 1, such as 0.8"
	case row.kind == listSetting:
		return "texts in quotes, separated by commas"
	case row.kind == patternSetting:
		return "one /pattern/ with a (group) for the id"
	}
	return "one text in quotes"
}

// accepts reports whether a token is of the sort that the setting takes.
func (row setting) accepts(t lexer.Token) bool {
	switch row.kind {
	case flagSetting, numberSetting, ratioSetting:
		return t.Type == wordToken
	case patternSetting:
		return t.Type != wordToken
	}
	return t.Type != regexpToken
}

func (c *compiler) assign(node *setNode) {
	a := assignment{at: position(node.Name), name: node.Name.Value}
	if c.file.Untrusted {
		c.fail(node.Name, "a file that travels with the store may not change settings",
			"move this line to gitmem.rules")
		return
	}
	table := c.set.Settings.table()
	row, known := findSetting(table, a.name)
	if !known && !strings.HasPrefix(a.name, messagePrefix) {
		c.fail(node.Name, "unknown setting "+describe(node.Name), suggestSetting(a.name, table))
		return
	}
	at := node.Name
	wrong := func(takes string) {
		c.fail(at, fmt.Sprintf("%s takes %s", a.name, takes), "until then it stays as it was")
	}
	for _, value := range node.Values {
		at = value.Token
		text := at.Value
		switch {
		case !row.accepts(at):
			wrong(row.takes())
			return
		case row.kind == patternSetting:
			failures := c.failures
			text = c.regexp(at).source
			if c.failures > failures {
				return
			}
			if tree, err := syntax.Parse(text, syntax.Perl); err != nil || text != "" && tree.MaxCap() == 0 {
				wrong(row.takes())
				return
			}
		case at.Type == stringToken:
			text = unquote(text)
		}
		a.values = append(a.values, text)
	}
	if err := c.set.Settings.apply(table, a); err != nil {
		wrong(err.Error())
		return
	}
	if earlier := c.set.assignedAt(a.name); earlier != nil {
		c.warn(node.Name, fmt.Sprintf("%s is also set at %s; this value wins", a.name, earlier), "remove one")
	}
	c.set.assignments = append(c.set.assignments, a)
}

func suggestSetting(name string, table []setting) string {
	var names []string
	for _, row := range table {
		names = append(names, row.name)
	}
	if hint := textutil.DidYouMean(name, names); hint != "" {
		return hint
	}
	for _, known := range names {
		if strings.HasSuffix(known, "."+name) || strings.HasPrefix(known, name+".") {
			return fmt.Sprintf("did you mean %q?", known)
		}
	}
	return `"gitmem config" lists the settings`
}

func (s *Set) assignedAt(name string) *Position {
	for _, a := range slices.Backward(s.assignments) {
		if a.name == name {
			return &a.at
		}
	}
	return nil
}
