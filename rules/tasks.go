package rules

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/textutil"
)

// defaultTaskPattern takes a slug ("Closes #login-bug") only without a colon,
// because "fix: #slug" is a conventional commit's subject. The character before
// the verb rules out "auto-closes".
const defaultTaskPattern = `(?i)(?:^|[^\w-])(?:clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?|закрыва(?:ет|ю)|закры(?:ла?|т[аоы]?)|исправляет)` +
	`(?:[ \t]+#(\w[\w-]*)|(?::[ \t]*|[ \t]+)(?:#|[\w.-]+/[\w.-]+#|https?://\S+/issues/)(\d+)\b)` +
	`|#(\w[\w-]*)[ \t]+закрыт[аоы]?\b`

// ClosedTasks returns the ids, without "#", of the tasks that a commit message
// or a "gh issue close" command closes, in order and once each. In a match of
// the task.pattern setting, the id is the first group that is not empty; a list
// such as ", #2 and #3" may follow it.
func (s *Set) ClosedTasks(message string) []string {
	var ids []string
	t := &text{original: message}
	if p, ok := s.taskPattern(); ok {
		for match := range p.matches(t) {
			for i := 2; i < len(match); i += 2 {
				if match[i] < match[i+1] {
					ids = append(ids, strings.TrimPrefix(t.normal()[match[i]:match[i+1]], "#"))
					ids = append(ids, listedIDs(t.normal()[match[i+1]:])...)
					break
				}
			}
		}
	}
	return textutil.Unique(append(ids, closedByCommand(message)...))
}

func (s *Set) taskPattern() (pattern, bool) {
	source := s.Settings.Task.Pattern
	if source == defaultTaskPattern {
		return pattern{kind: regexpPattern, source: source, needles: []string{"#", "/issues/"}, compiled: new(compiledPattern)}, true
	}
	p, err := newRegexp(source)
	return p, err == nil && source != ""
}

// listedIDs reads the numbers that continue a list: ", #2 and #3".
func listedIDs(rest string) []string {
	var ids []string
	for {
		rest = strings.TrimLeft(rest, " \t,&")
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "and "), "и ")
		number, ok := strings.CutPrefix(rest, "#")
		rest = strings.TrimLeftFunc(number, unicode.IsDigit)
		if !ok || rest == number || isWordRune(firstRune(rest)) {
			return ids
		}
		ids = append(ids, number[:len(number)-len(rest)])
	}
}

// closedByCommand finds the issues given to "gh issue close" and "glab issue close".
func closedByCommand(line string) []string {
	if !strings.Contains(line, "issue") {
		return nil
	}
	var ids []string
	for _, words := range splitCommands(line) {
		var operands []string
		for i := 0; i < len(words); i++ {
			switch word := words[i]; {
			case slices.Contains([]string{"-R", "--repo", "-c", "--comment", "-r", "--reason", "--duplicate-of"}, word):
				i++
			case !strings.HasPrefix(word, "-") && !strings.Contains(word, "="):
				operands = append(operands, word)
			}
		}
		if len(operands) < 4 || operands[0] != "gh" && operands[0] != "glab" || operands[1] != "issue" || operands[2] != "close" {
			continue
		}
		issue := strings.TrimRight(operands[3], "/")
		if id := issue[strings.LastIndexAny(issue, "/#")+1:]; id != "" && strings.Trim(id, "0123456789") == "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// splitCommands splits a line into commands and words, minding quotes. That is
// enough here, where the line is as often a commit message as shell code.
func splitCommands(line string) [][]string {
	commands := [][]string{nil}
	var word []rune
	var quote rune
	for _, r := range line + "\n" {
		separates := strings.ContainsRune(";&|()\n", r)
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || !separates && !unicode.IsSpace(r):
			word = append(word, r)
		default:
			last := len(commands) - 1
			if len(word) > 0 {
				commands[last], word = append(commands[last], string(word)), word[:0]
			}
			if separates && commands[last] != nil {
				commands = append(commands, nil)
			}
		}
	}
	return commands
}
