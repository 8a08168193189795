package rules

import (
	"path"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/textutil"
)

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
	return slices.ContainsFunc(s.AllTriggers(), func(t *Trigger) bool { return t.NeedsText(change, s.Case) })
}

// NeedsText reports whether a change matters to the trigger if it has the right text, and only then.
func (t *Trigger) NeedsText(change Change, paths glob.Case) bool {
	if t.without != nil && t.without.NeedsText(change, paths) {
		return true
	}
	if !t.limitsText() || len(t.adding) > 0 && change.Kind == Delete {
		return false
	}
	anyText := Trigger{kind: t.kind, include: t.include, except: t.except}
	change.Removed, change.Added = "", ""
	return anyText.Match(AboutChange(change), paths).Fires
}

// A Verdict says whether a trigger fires, and by which pattern. If it does not,
// Pattern is what spared the subject, after "except" or "without", or else "".
type Verdict struct {
	Fires   bool
	Pattern string
	Text    string // what it matched: some of the subject's text, a path, a command or a step
}

func verdict(matched *pattern, found string, excepted *pattern) Verdict {
	if excepted != nil {
		return Verdict{Pattern: excepted.String()}
	}
	return Verdict{Fires: true, Pattern: matched.String(), Text: found}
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
	if s.owed != "" {
		return t.matchOwed(s, paths)
	}
	v := t.matchAlone(s, paths)
	if v.Fires && t.without != nil && t.isSpared(s, paths) {
		return Verdict{Pattern: t.without.String()}
	}
	return v
}

// matchAlone tries the part of the trigger that stands before "without".
func (t *Trigger) matchAlone(s *Subject, paths glob.Case) Verdict {
	switch {
	case s.kind == Command && (t.kind == Command || t.kind == Step):
		v, _ := t.matchCommands(s.preparedCommands())
		return v
	case t.kind == Step:
		for i := range t.include {
			if p := &t.include[i]; s.Takes(p.source) {
				return verdict(p, p.source, nil)
			}
		}
		return Verdict{}
	case !t.kind.Covers(s.kind) && (!t.atRead || s.kind != Read):
		return Verdict{}
	}
	matched, found := firstMatch(t.include, s.texts, paths)
	if matched != nil && len(t.removing) > 0 {
		matched, found = firstSurplus(t.removing, &s.removed, &s.added, false)
	}
	if matched != nil && len(t.adding) > 0 {
		matched, found = firstSurplus(t.adding, &s.added, &s.removed, t.key == WhenKey)
	}
	if matched != nil && len(t.with) > 0 {
		matched, found = firstMatch(t.with, s.argumentTexts(), paths)
	}
	if matched == nil {
		return Verdict{}
	}
	excepted, _ := firstMatch(t.except, s.texts, paths)
	return verdict(matched, found, excepted)
}

// firstMatch returns the first pattern that matches one of the texts, or nil, and what it matches.
func firstMatch(patterns []pattern, texts []text, paths glob.Case) (*pattern, string) {
	for i := range texts {
		for j := range patterns {
			if found, ok := patterns[j].find(&texts[i], paths); ok {
				return &patterns[j], found
			}
		}
	}
	return nil, ""
}

func (p *pattern) find(t *text, paths glob.Case) (found string, ok bool) {
	switch p.kind {
	case globPattern:
		return t.original, paths.Match(p.source, t.original)
	case toolPattern:
		return t.original, matchesTool(strings.ToLower(p.source), strings.ToLower(t.original))
	case stemPattern:
		return p.source, textutil.ContainsAny(t.stems(), p.needles...)
	}
	for match := range p.matches(t) {
		return p.matchedText(t, match), true
	}
	return "", false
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
// indents, is neither added nor removed. With values, a setting that gets a new value is added.
func firstSurplus(patterns []pattern, side, other *text, values bool) (*pattern, string) {
	for i := range patterns {
		p := &patterns[i]
		textOf := p.matchedText
		if values && p.kind == regexpPattern {
			textOf = matchWithValue
		}
		var unpaired map[string]int
		for match := range p.matches(side) {
			if unpaired == nil {
				unpaired = map[string]int{}
				for match := range p.matches(other) {
					unpaired[textOf(other, match)]++
				}
			}
			found := textOf(side, match)
			if unpaired[found] == 0 {
				return p, found
			}
			unpaired[found]--
		}
	}
	return nil, ""
}

// matchWithValue returns a regexp's match, with the rest of the value that it stops before or in.
// Whoever writes /version:/ or /VERSION = \d/ in a lesson means any new value.
func matchWithValue(t *text, match []int) string {
	const maxValue = 80
	whole := t.normal()
	found := strings.TrimSpace(whole[match[0]:match[1]])
	rest := whole[match[1]:min(len(whole), match[1]+maxValue)]
	var after string
	switch {
	case strings.HasSuffix(found, ":"), strings.HasSuffix(found, "="):
		after = strings.TrimLeftFunc(strings.TrimLeft(rest, " \t"), func(r rune) bool { return r > ' ' && r != ',' })
	case strings.TrimRight(found, "0123456789") != found:
		after = strings.TrimLeft(rest, "0123456789.")
	default:
		return found
	}
	return strings.TrimSpace(strings.ToValidUTF8(whole[match[0]:match[1]+len(rest)-len(after)], ""))
}

func (p *pattern) matchedText(t *text, match []int) string {
	if p.kind == phrasePattern {
		return p.source
	}
	return strings.TrimSpace(t.normal()[match[0]:match[1]])
}

// Excess counts in a file's content the matches of "adding", less those of "removing".
// An edit that sets the trigger off raises it, and one that amends that edit lowers it again.
func (t *Trigger) Excess(content string) int {
	whole := &AboutChange(Change{Added: content}).added
	count := func(patterns []pattern) (n int) {
		for i := range patterns {
			for range patterns[i].matches(whole) {
				n++
			}
		}
		return n
	}
	return count(t.adding) - count(t.removing)
}
