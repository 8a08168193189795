package rules

import (
	"fmt"
	"strings"
	"unicode"

	"gitmem/internal/textutil"
)

// A Position is a place in a rules file. Lines and columns count from 1, and
// columns count characters.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns "file:line:column".
func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// A Problem is something wrong in a rules file.
type Problem struct {
	Position
	Message    string `json:"message"`
	Source     string `json:"source,omitempty"`     // the line at fault
	Suggestion string `json:"suggestion,omitempty"` // how to mend it, such as `did you mean "edit"?`
	Warning    bool   `json:"warning,omitempty"`    // the statement works all the same
}

// Error returns one line: "file:line:column: message; suggestion".
func (p Problem) Error() string {
	line := p.Position.String() + ": "
	if p.Warning {
		line += "warning: "
	}
	line += p.Message
	if p.Suggestion != "" {
		line += "; " + p.Suggestion
	}
	return strings.Map(printable, line)
}

// String is Error, so that a Problem does not print as its position alone.
func (p Problem) String() string { return p.Error() }

// Detail is Error followed by the source line with a mark under the column.
func (p Problem) Detail() string {
	if strings.TrimSpace(p.Source) == "" {
		return p.Error()
	}
	const before, after = 80, 60
	line := []rune(strings.Map(printable, p.Source))
	column := min(max(p.Column-1, 0), len(line))
	from, to := max(column-before, 0), min(column+after, len(line))
	return fmt.Sprintf("%s\n    %s\n    %*s", p.Error(), string(line[from:to]), column-from+1, "^")
}

// printable replaces a control character with a space, so that a rules file cannot
// send escape sequences to the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// ProblemAt makes a Problem, with its source line, for a fault that only the
// caller can see: a missing lesson, say, or an unknown message id.
func (s *Set) ProblemAt(at Position, message, suggestion string) Problem {
	return Problem{Position: at, Message: message, Source: s.sourceLine(at), Suggestion: suggestion}
}

// oneOf suggests the word that was probably meant, or else lists them all.
func oneOf(word string, words []string) string {
	if hint := textutil.DidYouMean(word, words); hint != "" {
		return hint
	}
	return "use " + strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
