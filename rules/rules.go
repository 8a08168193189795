// Package rules reads gitmem's rule language: settings, the phrases that close
// a session, and rules that tie lessons to what an agent does. It is pure: no
// git, files or clients.
//
// Call [Compile], report its [Set.Problems], then ask [Set.Match] what fires.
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

// A Trigger is a kind of thing an agent does or meets.
type Trigger int

// The triggers, each with the subject that it is matched against.
const (
	Read    Trigger = iota // a project-relative, slash-separated path
	Edit                   // likewise; any of Create, Modify and Delete
	Command                // a shell command line
	Prompt                 // what the user typed
	Error                  // the output of a failed command
	Create                 // the path of a file that did not exist
	Modify                 // the path of a file that exists before and after
	Delete                 // the path of a file that is removed or moved away
	Tool                   // a tool's name, as the client gives it
)

var triggerWords = []string{"read", "edit", "command", "prompt", "error", "create", "modify", "delete", "tool"}

// String returns the trigger's word in the language.
func (t Trigger) String() string { return triggerWords[t] }

// TriggerNamed returns the trigger that has this word in the language.
func TriggerNamed(word string) (Trigger, bool) {
	at := slices.Index(triggerWords, word)
	return Trigger(max(at, 0)), at >= 0
}

// MarshalText makes a trigger its word in JSON.
func (t Trigger) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// IsChange reports whether the trigger is [Edit] or one of its kinds.
func (t Trigger) IsChange() bool { return t == Edit || t == Create || t == Modify || t == Delete }

func (t Trigger) takesPaths() bool { return t == Read || t.IsChange() }

// refusable reports whether the trigger comes before a call that can be refused.
func (t Trigger) refusable() bool { return t != Prompt && t != Error }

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
	name       string
	at         Position
	conditions []condition
	actions    []action
	tests      []Test
}

// A condition is one "on" line.
type condition struct {
	trigger          Trigger
	include, except  []pattern
	adding, removing []pattern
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
	Trigger Trigger `json:"trigger"`
	Subject string  `json:"subject"`
	Fires   bool    `json:"fires"` // false for "quiet"
	// Added and Removed are the text of an edit, after "adding" and "removing".
	Added   string `json:"added,omitempty"`
	Removed string `json:"removed,omitempty"`
}

// A Rule describes a working rule to tools that check it against a project.
type Rule struct {
	Position
	Name      string
	Triggers  []Trigger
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
		for _, c := range r.conditions {
			if !slices.Contains(out.Triggers, c.trigger) {
				out.Triggers = append(out.Triggers, c.trigger)
			}
			out.NeedsText = out.NeedsText || c.needsText()
			for _, p := range c.include {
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

// Denies reports whether any rule denies a call for one of these triggers. [Edit] stands for its kinds too.
func (s *Set) Denies(triggers ...Trigger) bool {
	isWanted := func(on condition) bool {
		return slices.Contains(triggers, on.trigger) || on.trigger.IsChange() && slices.Contains(triggers, Edit)
	}
	return slices.ContainsFunc(s.rules, func(r rule) bool {
		return slices.ContainsFunc(r.conditions, isWanted) &&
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
