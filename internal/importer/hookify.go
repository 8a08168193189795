package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/rules"
)

// A hookifyRule is a rule of Claude Code's hookify plugin, in the rule language.
type hookifyRule struct {
	file       *file
	name, text string
}

func isHookifyName(name string) bool {
	return strings.HasPrefix(name, "hookify.") && strings.HasSuffix(name, ".md")
}

func (c *conversion) addHookify(data []byte) {
	l, err := lesson.Parse(c.file.id, data)
	if !c.check(err) || !c.hasNoSecret(data) {
		return
	}
	name := cmp.Or(l.Name, c.file.id)
	text, err := convertHookify(name, lesson.ReadHeader(data), strings.TrimSpace(l.Body))
	if err != nil {
		c.skip(NoEquivalent, "this hookify rule was left out: "+err.Error())
		return
	}
	c.rules = append(c.rules, hookifyRule{c.file, name, text})
}

func convertHookify(name string, h lesson.Header, message string) (string, error) {
	if strings.EqualFold(h.Word("enabled"), "false") {
		return "", errors.New("it is disabled")
	}
	if h.Has("tool_matcher") {
		return "", errors.New("tool_matcher has no equivalent")
	}
	trigger, err := hookifyTrigger(h)
	if err != nil {
		return "", err
	}
	action := "show"
	if strings.EqualFold(h.Word("action"), "block") && !strings.HasPrefix(trigger, "prompt") {
		action = "deny"
	}
	text := fmt.Sprintf("rule %s {\n  on %s\n  %s %s\n}",
		rules.Quote(name), trigger, action, rules.Quote(cmp.Or(message, name)))
	if problems := compileOne(text).Problems; len(problems) > 0 {
		return "", errors.New(problems[0].Message)
	}
	return text, nil
}

// A condition is one test of a hookify rule. All of a rule's must hold.
type condition struct{ field, operator, pattern string }

func hookifyConditions(h lesson.Header) []condition {
	var all []condition
	for _, c := range h.Items("conditions") {
		all = append(all, condition{c.Word("field"), cmp.Or(c.Word("operator"), "regex_match"), c.Pattern("pattern")})
	}
	if all != nil {
		return all
	}
	fields := map[string]string{"bash": "command", "prompt": "prompt"}
	field := cmp.Or(fields[strings.ToLower(h.Word("event"))], "new_text")
	return []condition{{field, "regex_match", h.Pattern("pattern")}}
}

// hookifyTrigger returns what follows "on".
func hookifyTrigger(h lesson.Header) (string, error) {
	if strings.EqualFold(h.Word("event"), "stop") {
		return "", errors.New("rules do not fire at a stop")
	}
	parts := map[string]string{}
	for _, c := range hookifyConditions(h) {
		part, text, err := c.convert()
		if err != nil {
			return "", err
		}
		if parts[part] != "" && part != "except" {
			return "", fmt.Errorf("a rule cannot ask for two patterns in %s at once", c.field)
		}
		parts[part] = strings.TrimPrefix(parts[part]+", "+text, ", ")
	}
	var words []string
	take := func(part string) {
		if parts[part] != "" {
			words = append(words, part, parts[part])
			delete(parts, part)
		}
	}
	switch {
	case parts["command"] != "":
		take("command")
		take("except")
	case parts["prompt"] != "":
		take("prompt")
		take("except")
	default:
		parts["edit"] = cmp.Or(parts["edit"], `"**"`)
		take("edit")
		take("adding")
		take("removing")
	}
	if len(parts) > 0 {
		return "", errors.New("its conditions cannot be combined in one trigger")
	}
	return strings.Join(words, " "), nil
}

// convert returns the word of the rule language that the condition belongs
// after, and its pattern or glob.
func (c condition) convert() (part, text string, err error) {
	part = map[string]string{
		"command": "command", "prompt": "prompt", "user_prompt": "prompt", "file_path": "edit",
		"new_text": "adding", "new_string": "adding", "content": "adding",
		"old_text": "removing", "old_string": "removing",
	}[c.field]
	literal := regexp.QuoteMeta(c.pattern)
	pattern, known := map[string]string{"regex_match": c.pattern, "contains": literal, "not_contains": literal,
		"equals": "^" + literal + "$", "starts_with": "^" + literal, "ends_with": literal + "$"}[c.operator]
	negated := c.operator == "not_contains"
	switch {
	case c.pattern == "":
		return "", "", errors.New("it has no pattern")
	case part == "" || !known || negated && part != "command" && part != "prompt":
		return "", "", fmt.Errorf("%s on %s has no equivalent", c.operator, c.field)
	case part == "command" && strings.Contains(strings.ReplaceAll(pattern, "|&&", ""), "&&"):
		return "", "", errors.New("its pattern spans &&, and a rule is tried on each command by itself")
	case part == "edit":
		text, err = globsFor(pattern)
		return part, text, err
	case negated:
		part = "except"
	}
	text, err = goPattern(pattern)
	if c.operator == "regex_match" {
		text += "i"
	}
	return part, text, err
}

// globsFor rewrites the simple expressions that people use for a path, such as
// `\.(ts|js)x?$` or `\.env$|secrets/`.
func globsFor(pattern string) (string, error) {
	braced := regexp.MustCompile(`\((?:\?:)?[\w|]+\)`).ReplaceAllStringFunc(pattern, func(group string) string {
		return "{" + strings.ReplaceAll(strings.Trim(group, "(?:)"), "|", ",") + "}"
	})
	braced = regexp.MustCompile(`(\w)\?`).ReplaceAllString(braced, "{$1,}")
	simple := regexp.MustCompile(`^(?:\.\*)?((?:[\w/{},-]|\\[./-])+)(\$?)$`)
	var globs []string
	for alternative := range strings.SplitSeq(braced, "|") {
		match := simple.FindStringSubmatch(alternative)
		if match == nil || strings.Contains(pattern, "{") {
			return "", fmt.Errorf("the path pattern %q cannot be written as a glob", pattern)
		}
		text := strings.ReplaceAll(match[1], `\`, "")
		if !strings.HasPrefix(text, "/") {
			text = "/*" + text
		}
		if strings.HasSuffix(text, "/") {
			text += "**"
		} else if match[2] == "" {
			text += "*"
		}
		globs = append(globs, rules.Quote("**"+text))
	}
	return strings.Join(globs, ", "), nil
}
