package rules

import (
	"slices"
	"strings"
)

// A Change is an edit of one file.
type Change struct {
	Path string  // project-relative and slash-separated
	Kind Trigger // [Create] or [Delete]; anything else is taken as [Modify]
	// Removed and Added are the text before and after, as far as it is known: the
	// whole file, the part that is replaced, or only the lines that differ.
	Removed, Added string
	// Restores is set if the file is put back as HEAD or the trunk has it. That
	// undoes a change, so it is an [Edit] of no kind.
	Restores bool
}

// MatchChanges is [Set.Match] for edits whose kind or text is known.
func (s *Set) MatchChanges(changes ...Change) []Firing {
	return s.firings(s.aboutChanges(changes))
}

// ExceptedChange is [Set.Excepted] for such an edit.
func (s *Set) ExceptedChange(change Change) []Firing {
	return s.excepted(s.aboutChanges([]Change{change}))
}

// NeedsText reports whether the text of a change can matter, so that a caller
// need not read files or diffs otherwise.
func (s *Set) NeedsText(change Change) bool {
	return slices.ContainsFunc(s.rules, func(r rule) bool {
		return slices.ContainsFunc(r.conditions, func(on condition) bool { return s.needsTextFor(&on, change) })
	})
}

func (s *Set) needsTextFor(on *condition, change Change) bool {
	if !on.needsText() || len(on.adding) > 0 && change.Kind == Delete {
		return false
	}
	anyText := condition{trigger: on.trigger, include: on.include, except: on.except}
	change.Removed, change.Added = "", ""
	return anyText.match(s.aboutChanges([]Change{change})).fires != nil
}

func (on *condition) needsText() bool { return len(on.adding)+len(on.removing) > 0 }

// An edit is a Change prepared for matching.
type edit struct {
	kind                 Trigger
	path, removed, added text
}

func (s *Set) aboutChanges(changes []Change) *question {
	q := &question{trigger: Edit, edits: make([]edit, len(changes))}
	for i, c := range changes {
		e := &q.edits[i]
		e.kind = Modify
		if c.Kind == Create || c.Kind == Delete {
			e.kind = c.Kind
		}
		if c.Restores {
			e.kind = Edit
		}
		e.path = text{original: c.Path, pathCase: s.Case}
		// So that $ matches at the end of a line in any file.
		e.removed.original = strings.ReplaceAll(c.Removed, "\r\n", "\n")
		e.added.original = strings.ReplaceAll(c.Added, "\r\n", "\n")
	}
	return q
}

func (on *condition) matchEdits(edits []edit) (v verdict) {
	for i := range edits {
		e := &edits[i]
		if on.trigger != Edit && on.trigger != e.kind {
			continue
		}
		matched := firstMatch(on.include, &e.path)
		if matched == nil {
			continue
		}
		if len(on.removing) > 0 {
			matched = firstSurplus(on.removing, &e.removed, &e.added)
		}
		if matched != nil && len(on.adding) > 0 {
			matched = firstSurplus(on.adding, &e.added, &e.removed)
		}
		if matched == nil {
			continue
		}
		v.excepted = firstMatch(on.except, &e.path)
		if v.excepted == nil {
			return verdict{fires: matched}
		}
	}
	return v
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
