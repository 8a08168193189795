// Package rules reads gitmem's rule language: settings, the phrases that close
// a session, and rules that tie lessons to what an agent does. It is pure: no
// git, files or clients.
//
// Call [Compile], report its [Set.Problems], then ask [Set.Match] what fires on a
// [Subject]. One "on" line is a [Trigger], which can also be parsed and matched alone.
// [OfLesson] gives a lesson's triggers, and keys.go says how an index can file them.
//
// # Failure
//
// Compile never fails. A broken statement becomes a [Problem] and is left out;
// a broken setting keeps its default; everything else works.
//
// # Speed
//
// Parsing takes milliseconds, too long for a hook. Cache the result of
// [Set.MarshalBinary] under the files' content: loading it builds no parser,
// and a regular expression is compiled only when a subject holds text that
// every match needs. A Set is safe for concurrent use.
package rules

import (
	"slices"
	"strings"

	"gitmem/internal/glob"
)

// A File is the content of one rules file.
type File struct {
	Name string
	Data []byte
	// Untrusted marks a file that travels with the store and so is not reviewed
	// with the code. It may not deny or set, and its close phrases only add.
	Untrusted bool
}

// An Action is what a rule does. A greater action is a stronger one.
type Action int

// The actions.
const (
	Show  Action = iota // add context
	Pause               // refuse the call once and let the retry pass
	Deny                // always refuse the call
)

var actionWords = []string{"show", "pause", "deny"}

// String returns the action's word in the language.
func (a Action) String() string { return actionWords[a] }

// MarshalText makes an action its word in JSON.
func (a Action) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// A Firing is one action of a rule that matched.
type Firing struct {
	Rule    string   `json:"rule"`
	Action  Action   `json:"action"`
	Lessons []string `json:"lessons,omitempty"`
	Text    string   `json:"text,omitempty"`
	Pattern string   `json:"pattern"` // the glob, phrase or /pattern/ that matched
	File    string   `json:"file"`
	Line    int      `json:"line"` // where the rule starts
}

// A Set is compiled rules and settings.
type Set struct {
	Settings Settings
	Problems []Problem
	// Case says whether globs mind case. The caller sets it; it is not cached.
	Case glob.Case

	rules       []rule
	close       []pattern
	assignments []assignment // the valid set statements, in order
	sources     []source
}

type source struct{ name, text string }

type rule struct {
	name     string
	at       Position
	triggers []Trigger
	actions  []action
	tests    []Test
}

type action struct {
	kind    Action
	lessons []Reference
	text    string
}

// A Reference is a glob or a lesson id, and where it was written.
type Reference struct {
	Position
	Text string
}

// A Test is one subject of a "fires" or "quiet" line.
type Test struct {
	Position
	Kind    Kind   `json:"trigger"`
	Subject string `json:"subject"`
	Fires   bool   `json:"fires"` // false for "quiet"
	// Added and Removed are the text of an edit, after "adding" and "removing".
	Added   string `json:"added,omitempty"`
	Removed string `json:"removed,omitempty"`
	// Arguments are a tool's, after "with".
	Arguments string `json:"arguments,omitempty"`
	// After is what has happened before, for a rule with "without".
	After []Test `json:"after,omitempty"`
}

// About returns the test's subject.
func (t Test) About() *Subject {
	switch {
	case t.Kind.IsChange():
		return AboutChange(Change{Path: t.Subject, Kind: t.Kind, Removed: t.Removed, Added: t.Added})
	case t.Kind == Tool:
		return AboutTool(ToolCall{Name: t.Subject, Arguments: t.Arguments})
	}
	return About(t.Kind, t.Subject)
}

// A Rule describes a working rule to tools that check it against a project.
type Rule struct {
	Position
	Name      string
	Kinds     []Kind
	Globs     []Reference // not those after "except"
	Lessons   []Reference
	Tests     []Test
	NeedsText bool // it has "adding" or "removing"
}

// Caused reports whether f is a firing of this rule.
func (r Rule) Caused(f Firing) bool { return f.Rule == r.Name && f.File == r.File && f.Line == r.Line }

// Rules lists the working rules in file order.
func (s *Set) Rules() []Rule {
	list := make([]Rule, len(s.rules))
	for i, r := range s.rules {
		out := Rule{Position: r.at, Name: r.name, Tests: slices.Clone(r.tests)}
		for _, t := range r.triggers {
			if !slices.Contains(out.Kinds, t.kind) {
				out.Kinds = append(out.Kinds, t.kind)
			}
			out.NeedsText = out.NeedsText || t.limitsText() || t.without != nil && t.without.limitsText()
			for _, p := range t.include {
				if p.kind == globPattern {
					out.Globs = append(out.Globs, Reference{p.at, p.source})
				}
			}
		}
		for _, a := range r.actions {
			out.Lessons = append(out.Lessons, a.lessons...)
		}
		list[i] = out
	}
	return list
}

// AllTriggers lists the rules' triggers.
func (s *Set) AllTriggers() (triggers []*Trigger) {
	for _, r := range s.rules {
		for i := range r.triggers {
			triggers = append(triggers, &r.triggers[i])
		}
	}
	return triggers
}

// TriggersOf returns the triggers of the rule with this name. There are none if there is no such rule.
func (s *Set) TriggersOf(name string) (triggers []*Trigger) {
	for _, r := range s.rules {
		for i := 0; r.name == name && i < len(r.triggers); i++ {
			triggers = append(triggers, &r.triggers[i])
		}
	}
	return triggers
}

// Triggers lists the rules' triggers of the kinds that this one covers.
func (s *Set) Triggers(kind Kind) []*Trigger {
	return slices.DeleteFunc(s.AllTriggers(), func(t *Trigger) bool { return !kind.Covers(t.kind) })
}

// Denies reports whether any rule denies a call of a kind that one of these covers.
func (s *Set) Denies(kinds ...Kind) bool {
	isWanted := func(t Trigger) bool {
		return slices.ContainsFunc(kinds, func(kind Kind) bool {
			return kind.Covers(t.kind) || t.kind == Step && (kind == Command || kind == Tool)
		})
	}
	return slices.ContainsFunc(s.rules, func(r rule) bool {
		return slices.ContainsFunc(r.triggers, isWanted) &&
			slices.ContainsFunc(r.actions, func(a action) bool { return a.kind == Deny })
	})
}

// sourceLine returns the text of a line of a compiled file.
func (s *Set) sourceLine(at Position) string {
	for _, src := range s.sources {
		if src.name != at.File {
			continue
		}
		n := 0
		for line := range strings.SplitSeq(src.text, "\n") {
			n++
			if n == at.Line {
				return line
			}
		}
	}
	return ""
}
