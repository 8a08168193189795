package rules

import (
	"cmp"

	"gitmem/internal/shell"
)

// Match returns the actions of the rules that match a subject, in file order.
// Given several subjects, a rule fires once if it matches any. A prompt or an
// error cannot be refused, so for those the action is always [Show].
//
// The subjects of a [Tool] are the names of one tool. A command is a whole command line.
// An [Edit] is taken to modify its file, with unknown text; [Set.MatchChanges] can say more.
func (s *Set) Match(t Trigger, subjects ...string) []Firing {
	return s.firings(s.about(t, subjects))
}

// MatchCommands is [Set.Match] for the commands of a line that has been parsed.
func (s *Set) MatchCommands(commands []*shell.Subject) []Firing {
	return s.firings(&question{trigger: Command, simple: commands})
}

// Excepted answers "why did it not fire?". It returns, without actions, the rules
// that would match the subject but for an "except", with that as the Pattern.
func (s *Set) Excepted(t Trigger, subject string) []Firing {
	return s.excepted(s.about(t, []string{subject}))
}

// A question is what the rules are asked about.
type question struct {
	trigger  Trigger // Edit for every kind of change
	subjects []string
	texts    []text
	edits    []edit
	simple   []*shell.Subject // commands that come parsed
	commands []*command       // parsed when the first rule needs them
	parsed   bool
}

func (s *Set) about(t Trigger, subjects []string) *question {
	if !t.IsChange() {
		return &question{trigger: t, subjects: subjects, texts: newTexts(subjects, s.Case)}
	}
	changes := make([]Change, len(subjects))
	for i, path := range subjects {
		changes[i] = Change{Path: path, Kind: t}
	}
	return s.aboutChanges(changes)
}

// A verdict has the pattern that makes a rule fire, or else any that excepts the subject.
type verdict struct{ fires, excepted *pattern }

func (s *Set) firings(q *question) []Firing {
	var firings []Firing
	for i := range s.rules {
		r := &s.rules[i]
		matched := r.match(q).fires
		if matched == nil {
			continue
		}
		for _, a := range r.actions {
			f := Firing{Rule: r.name, Text: a.text, Pattern: matched.String(), File: r.at.File, Line: r.at.Line}
			if q.trigger.refusable() {
				f.Action = a.kind
			}
			for _, lesson := range a.lessons {
				f.Lessons = append(f.Lessons, lesson.Text)
			}
			firings = append(firings, f)
		}
	}
	return firings
}

func (s *Set) excepted(q *question) []Firing {
	var spared []Firing
	for i := range s.rules {
		r := &s.rules[i]
		if p := r.match(q).excepted; p != nil {
			spared = append(spared, Firing{Rule: r.name, Pattern: p.String(), File: r.at.File, Line: r.at.Line})
		}
	}
	return spared
}

func (r *rule) match(q *question) verdict {
	var excepted *pattern
	for i := range r.conditions {
		v := r.conditions[i].match(q)
		if v.fires != nil {
			return v
		}
		excepted = cmp.Or(excepted, v.excepted)
	}
	return verdict{excepted: excepted}
}

func (on *condition) match(q *question) (v verdict) {
	switch {
	case q.trigger == Edit && on.trigger.IsChange():
		return on.matchEdits(q.edits)
	case q.trigger != on.trigger:
		return v
	case q.trigger == Command:
		if !q.parsed {
			for _, line := range q.subjects {
				q.simple = append(q.simple, shell.Parse(line, "/").Subjects...)
			}
			q.commands = prepareCommands(q.simple)
			q.parsed = true
		}
		return on.matchCommands(q.commands)
	case q.trigger == Tool:
		return on.matchTool(q.texts)
	}
	for i := range q.texts {
		if matched := firstMatch(on.include, &q.texts[i]); matched != nil {
			v.excepted = firstMatch(on.except, &q.texts[i])
			if v.excepted == nil {
				return verdict{fires: matched}
			}
		}
	}
	return v
}

func firstMatch(patterns []pattern, t *text) *pattern {
	for i := range patterns {
		if p := &patterns[i]; p.matchesAny(t) {
			return p
		}
	}
	return nil
}

func (p *pattern) matchesAny(t *text) bool {
	switch p.kind {
	case globPattern:
		return t.pathCase.Match(p.source, t.original)
	case toolPattern:
		return matchesTool(p.source, t.original)
	}
	for range p.matches(t) {
		return true
	}
	return false
}
