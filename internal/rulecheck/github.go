package rulecheck

import (
	"fmt"
	"strings"

	"gitmem/rules"
)

// annotation writes a line for GitHub Actions, of the form
//
//	::error file=F,line=1,col=2,title=T::message
//
// The escapes are those that the runner undoes.
func annotation(level string, at rules.Position, title, message string) string {
	text := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := func(s string) string { return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(text.Replace(s)) }
	place := "file=" + property(at.File)
	if at.Line > 0 {
		place += fmt.Sprintf(",line=%d,col=%d", at.Line, at.Column)
	}
	return fmt.Sprintf("::%s %s,title=%s::%s", level, place, property(title), text.Replace(message))
}

// Annotations returns a workflow command of GitHub Actions for each problem, and for
// what applies to a change if diff is not nil.
func Annotations(problems []rules.Problem, diff *Diff) (out []string) {
	for _, p := range problems {
		level := "error"
		if p.Warning {
			level = "warning"
		}
		message := strings.TrimSuffix(p.Message+"; "+p.Suggestion, "; ")
		out = append(out, annotation(level, p.Position, "gitmem rules", message))
	}
	if diff == nil {
		return out
	}
	for _, f := range diff.Rules {
		// A file that is denied must be named; advice is given once.
		level, files := "notice", f.Files[:1]
		if f.Action == rules.Deny {
			level, files = "error", f.Files
		}
		for i, file := range files {
			at := rules.Position{File: file, Line: f.Lines[i], Column: 1}
			out = append(out, annotation(level, at, "gitmem rule "+f.Rule, Advice(f.Firing)))
		}
	}
	for _, l := range diff.Lessons {
		if !l.Private && len(l.Files) > 0 {
			text := l.Description
			if l.Line > 0 {
				text += " [" + l.Why + "]"
			}
			at := rules.Position{File: l.Files[0], Line: l.Line, Column: 1}
			out = append(out, annotation("notice", at, "gitmem lesson "+l.ID, text))
		}
	}
	return out
}

// Advice writes a firing's action as the rule does: deny lesson "id" "text".
func Advice(f rules.Firing) string {
	advice := f.Action.String()
	for _, id := range f.Lessons {
		advice += " lesson " + rules.Quote(id)
	}
	if f.Text != "" {
		advice += " " + rules.Quote(f.Text)
	}
	return advice
}
