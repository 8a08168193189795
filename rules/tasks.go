package rules

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

// defaultTaskPattern takes a slug ("Closes #login-bug") only without a colon,
// because "fix: #slug" is a conventional commit's subject. The character before
// the verb rules out "auto-closes".
const defaultTaskPattern = `(?i)(?:^|[^\w-])(?:clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?|` +
	`закрыва(?:ет|ю)|закры(?:ла?|т[аоы]?)|исправляет)` +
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
		needles := []string{"#", "/issues/"} // known, so most messages need no parsing of the pattern
		return pattern{kind: regexpPattern, source: source, needles: needles, compiled: new(compiledPattern)}, true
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

var (
	closeCommands = []string{"gh issue close", "glab issue close"}
	closeOptions  = []string{"-R", "--repo", "-c", "--comment", "-r", "--reason", "--duplicate-of"} // with a value
)

// closedByCommand finds the issues given to one of the closeCommands.
func closedByCommand(line string) []string {
	if !strings.Contains(line, "issue") {
		return nil
	}
	var ids []string
	for _, words := range shell.Split(line) {
		var operands []string
		for i := 0; i < len(words); i++ {
			switch word := words[i]; {
			case slices.Contains(closeOptions, word):
				i++
			case !strings.HasPrefix(word, "-") && !strings.Contains(word, "="):
				operands = append(operands, word)
			}
		}
		if len(operands) < 4 || !slices.Contains(closeCommands, strings.Join(operands[:3], " ")) {
			continue
		}
		issue := strings.TrimRight(operands[3], "/")
		if id := issue[strings.LastIndexAny(issue, "/#")+1:]; id != "" && strings.Trim(id, "0123456789") == "" {
			ids = append(ids, id)
		}
	}
	return ids
}
