package rules

import (
	"path"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/shell"
)

// A Subject is one thing that an agent does or meets, for triggers to be matched
// against. It keeps the forms that matching makes of it, so use one for all
// triggers, and in one goroutine.
type Subject struct {
	kind           Kind
	texts          []text
	removed, added text // of an edit

	statements func() []*shell.Statement // of a command line
	commands   []*command                // made from those when the first trigger needs them
}

// About returns the subject that has this text; see [Kind]. A [Tool] may have
// several names. An [Edit] is taken to modify its file, with unknown text.
func About(kind Kind, first string, others ...string) *Subject {
	if kind.IsChange() {
		return AboutChange(Change{Path: first, Kind: kind})
	}
	s := &Subject{kind: kind, texts: []text{{original: first}}}
	for _, other := range others {
		s.texts = append(s.texts, text{original: other})
	}
	if kind == Command {
		s.statements = func() []*shell.Statement { return shell.Parse(first, "/").Statements }
	}
	return s
}

// AboutCommands returns the subject of a command line that has been parsed.
func AboutCommands(statements []*shell.Statement) *Subject {
	return &Subject{kind: Command, statements: func() []*shell.Statement { return statements }}
}

// A Change is an edit of one file.
type Change struct {
	Path string // project-relative and slash-separated
	Kind Kind   // [Create] or [Delete]; anything else is taken as [Modify]
	// Removed and Added are the text before and after, as far as it is known: the
	// whole file, the part that is replaced, or only the lines that differ.
	Removed, Added string
	// Restores is set if the file is put back as HEAD or the trunk has it. That
	// undoes a change, so it is an [Edit] of no other kind.
	Restores bool
}

// AboutChange returns the subject of an edit whose kind or text is known.
func AboutChange(c Change) *Subject {
	s := &Subject{kind: Modify, texts: []text{{original: c.Path}}}
	if c.Restores {
		s.kind = Edit
	} else if c.Kind == Create || c.Kind == Delete {
		s.kind = c.Kind
	}
	// So that $ matches at the end of a line in any file.
	s.removed.original = strings.ReplaceAll(c.Removed, "\r\n", "\n")
	s.added.original = strings.ReplaceAll(c.Added, "\r\n", "\n")
	return s
}

// Match returns the actions of the rules that match a subject, in file order. A
// prompt or an error cannot be refused, so for those the action is always [Show].
func (s *Set) Match(subject *Subject) (firings []Firing) {
	for i := range s.rules {
		r := &s.rules[i]
		v := r.match(subject, s.Case)
		if !v.Fires {
			continue
		}
		for _, a := range r.actions {
			f := Firing{Rule: r.name, Text: a.text, Pattern: v.Pattern, File: r.at.File, Line: r.at.Line}
			if kinds[subject.kind].refusable {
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

// Excepted answers "why did it not fire?". It returns, without actions, the rules
// that would match the subject but for an "except", with that as the Pattern.
func (s *Set) Excepted(subject *Subject) (spared []Firing) {
	for i := range s.rules {
		r := &s.rules[i]
		if v := r.match(subject, s.Case); !v.Fires && v.Pattern != "" {
			spared = append(spared, Firing{Rule: r.name, Pattern: v.Pattern, File: r.at.File, Line: r.at.Line})
		}
	}
	return spared
}

// NeedsText reports whether the text of a change can matter to any rule, so that
// a caller need not read files or diffs otherwise.
func (s *Set) NeedsText(change Change) bool {
	return slices.ContainsFunc(s.Triggers(Edit), func(t *Trigger) bool { return t.NeedsText(change, s.Case) })
}

// NeedsText reports whether the trigger fires on a change if that has the right text, and only then.
func (t *Trigger) NeedsText(change Change, paths glob.Case) bool {
	if !t.limitsText() || len(t.adding) > 0 && change.Kind == Delete {
		return false
	}
	anyText := Trigger{kind: t.kind, include: t.include, except: t.except}
	change.Removed, change.Added = "", ""
	return anyText.Match(AboutChange(change), paths).Fires
}

// A Verdict says whether a trigger fires, and by which pattern. If it does not,
// Pattern is the one after "except" that spared the subject, or else "".
type Verdict struct {
	Fires   bool
	Pattern string
}

func verdict(matched, excepted *pattern) Verdict {
	if excepted != nil {
		return Verdict{Pattern: excepted.String()}
	}
	return Verdict{Fires: true, Pattern: matched.String()}
}

func (r *rule) match(s *Subject, paths glob.Case) (first Verdict) {
	for i := range r.triggers {
		if v := r.triggers[i].Match(s, paths); v.Fires {
			return v
		} else if first.Pattern == "" {
			first = v
		}
	}
	return first
}

// Match tries the trigger on a subject. paths says whether globs mind case.
func (t *Trigger) Match(s *Subject, paths glob.Case) Verdict {
	if !t.kind.Covers(s.kind) {
		return Verdict{}
	}
	if t.kind == Command {
		return t.matchCommands(s.preparedCommands())
	}
	matched := s.firstMatch(t.include, paths)
	if matched != nil && len(t.removing) > 0 {
		matched = firstSurplus(t.removing, &s.removed, &s.added)
	}
	if matched != nil && len(t.adding) > 0 {
		matched = firstSurplus(t.adding, &s.added, &s.removed)
	}
	if matched == nil {
		return Verdict{}
	}
	return verdict(matched, s.firstMatch(t.except, paths))
}

// firstMatch returns the first pattern that matches one of the subject's texts, or nil.
func (s *Subject) firstMatch(patterns []pattern, paths glob.Case) *pattern {
	for i := range s.texts {
		for j := range patterns {
			if p := &patterns[j]; p.matchesAny(&s.texts[i], paths) {
				return p
			}
		}
	}
	return nil
}

func (p *pattern) matchesAny(t *text, paths glob.Case) bool {
	switch p.kind {
	case globPattern:
		return paths.Match(p.source, t.original)
	case toolPattern:
		return matchesTool(strings.ToLower(p.source), strings.ToLower(t.original))
	}
	for range p.matches(t) {
		return true
	}
	return false
}

// matchesTool compares a name from a rule with a tool's. Clients put the server's
// name before that of an MCP tool, each in its own way, so the tool's own name is enough.
func matchesTool(name, tool string) bool {
	if ok, _ := path.Match(name, tool); ok {
		return true
	}
	rest, isMCP := strings.CutPrefix(tool, "mcp__")
	if _, own, ok := strings.Cut(rest, "__"); isMCP && ok {
		matched, _ := path.Match(name, own)
		return matched
	}
	// With single underscores, nothing shows where the server's name ends.
	matched, _ := path.Match("mcp_*_"+name, tool)
	return matched
}

// firstSurplus returns the first pattern that matches some text more often in
// one side of an edit than in the other. What the edit only carries over, or
// indents, is neither added nor removed.
func firstSurplus(patterns []pattern, side, other *text) *pattern {
	for i := range patterns {
		p := &patterns[i]
		var unpaired map[string]int
		for match := range p.matches(side) {
			if unpaired == nil {
				unpaired = map[string]int{}
				for match := range p.matches(other) {
					unpaired[p.matchedText(other, match)]++
				}
			}
			found := p.matchedText(side, match)
			if unpaired[found] == 0 {
				return p
			}
			unpaired[found]--
		}
	}
	return nil
}

func (p *pattern) matchedText(t *text, match []int) string {
	if p.kind == phrasePattern {
		return p.source
	}
	return strings.TrimSpace(t.normal()[match[0]:match[1]])
}
