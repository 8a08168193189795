package rulecheck

import (
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/textutil"
	"gitmem/rules"
)

// An Annotation is a remark that GitHub shows beside a line of a change.
type Annotation struct {
	Level          string // error, warning or notice
	At             rules.Position
	Title, Message string
}

// Command writes a line for GitHub Actions, of the form
//
//	::error file=F,line=1,col=2,title=T::message
//
// The escapes are those that the runner undoes.
func (a Annotation) Command() string {
	text := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := func(s string) string { return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(text.Replace(s)) }
	place := ""
	if a.At.File != "" {
		place = "file=" + property(a.At.File) + ","
	}
	if a.At.Line > 0 {
		place += fmt.Sprintf("line=%d,col=%d,", a.At.Line, a.At.Column)
	}
	return fmt.Sprintf("::%s %stitle=%s::%s", a.Level, place, property(a.Title), text.Replace(a.Message))
}

// String writes one line for people.
func (a Annotation) String() string {
	place := a.At.File
	if a.At.Line > 0 {
		place += fmt.Sprint(":", a.At.Line)
	}
	return textutil.OneLine(fmt.Sprintf("%s: %s: %s: %s", a.Level, place, a.Title, a.Message))
}

// perLevel is how many annotations of each level GitHub keeps of a step. It drops the rest without a word.
const perLevel = 10

// Fit divides annotations into those that GitHub will keep and the rest. A count of the
// rest comes first, so that it is kept even if the step has made other annotations.
func Fit(all []Annotation) (kept, rest []Annotation) {
	for _, level := range []string{"error", "warning", "notice"} {
		some := slices.DeleteFunc(slices.Clone(all), func(a Annotation) bool { return a.Level != level })
		if len(some) > perLevel {
			message := fmt.Sprintf("Not all of the %d %ss fit here; the job's summary lists them.", len(some), level)
			kept = append(kept, Annotation{Level: level, Title: "gitmem", Message: message})
			some, rest = some[:perLevel-1], append(rest, some[perLevel-1:]...)
		}
		kept = append(kept, some...)
	}
	return kept, rest
}

// maxSummary leaves room for a step's other commands, since GitHub drops a summary of over 1 MiB.
const maxSummary = 300 << 10

// Summary returns Markdown for a job's summary. The annotations are a block of code, in which no text is markup.
func Summary(outcome string, all []Annotation) string {
	var text strings.Builder
	text.WriteString("\n### gitmem\n\n    " + textutil.Squeeze(outcome) + "\n")
	for i, a := range all {
		if text.Len() > maxSummary {
			fmt.Fprintf(&text, "    and %d more in the step's log\n", len(all)-i)
			break
		}
		text.WriteString("    " + a.String() + "\n")
	}
	return text.String()
}

// Annotations returns one for each problem, and for what applies to a change if diff is not nil.
func Annotations(problems []rules.Problem, diff *Diff) (out []Annotation) {
	for _, p := range problems {
		level := "error"
		if p.Warning {
			level = "warning"
		}
		message := strings.TrimSuffix(p.Message+"; "+p.Suggestion, "; ")
		out = append(out, Annotation{level, p.Position, "gitmem rules", message})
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
			out = append(out, Annotation{level, at, "gitmem rule " + f.Rule, Advice(f.Firing)})
		}
	}
	for _, l := range diff.Lessons {
		if !l.Private && len(l.Files) > 0 {
			text := l.Description
			if l.Line > 0 {
				text += " [" + l.Why + "]"
			}
			at := rules.Position{File: l.Files[0], Line: l.Line, Column: 1}
			out = append(out, Annotation{"notice", at, "gitmem lesson " + l.ID, text})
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
