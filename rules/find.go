package rules

import (
	"regexp/syntax"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/textutil"
)

// This file looks for a trigger's text in whole files, and outside its own.

// Anywhere returns a trigger on edits as it would be if it named every file, but for those after "except".
func (t *Trigger) Anywhere() *Trigger {
	anywhere := *t
	anywhere.kind, anywhere.include = Edit, []pattern{{kind: globPattern, source: "**"}}
	return &anywhere
}

// LinesAdded returns, in order, the numbers of the lines at which the text that an edit adds matches
// the trigger's "adding". There are none if the trigger is not about the edit's file.
func (t *Trigger) LinesAdded(s *Subject, paths glob.Case) (numbers []int) {
	for i := range t.adding {
		numbers = append(numbers, t.adding[i].lines(&s.added)...)
	}
	if len(numbers) == 0 {
		return nil
	}
	included, _ := firstMatch(t.include, s.texts, paths)
	if excepted, _ := firstMatch(t.except, s.texts, paths); included == nil || excepted != nil {
		return nil
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// lines returns the number of the line on which each match has its first character other than a space.
func (p *pattern) lines(whole *text) (numbers []int) {
	number, counted := 1, 0
	for _, passage := range p.passages(whole) {
		part := whole.slice(passage[0], passage[1])
		for match := range p.matches(part) {
			matched := part.normal()[match[0]:match[1]]
			at := passage[0] + match[1] - len(strings.TrimLeft(matched, " \t\n"))
			number, counted = number+strings.Count(whole.normal()[counted:max(at, counted)], "\n"), max(at, counted)
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// maxReach is how many lines from its needle a match is looked for.
const maxReach = 4

// reach returns how many lines from its needle a regexp's match may reach.
func (p *pattern) reach() int {
	c := p.compiled
	c.reachOnce.Do(func() {
		tree, err := syntax.Parse(p.source, syntax.Perl)
		// A passage's own start and end must not pass for those of the text.
		hasEnds := textutil.ContainsAny(p.source, `\A`, `\z`) || !p.byLine && strings.ContainsAny(p.source, "^$")
		if err != nil || hasEnds || crossesLines(tree) {
			c.reach = maxReach
		}
	})
	return c.reach
}

// crossesLines reports whether a regexp may match a line break.
func crossesLines(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar:
		return true
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '\n')
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if bounds[0] <= '\n' && '\n' <= bounds[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(re.Sub, crossesLines)
}

// passages returns the start and end of each run of lines in which the pattern may match.
// A regexp is many times slower than the search for its needles, so it is tried only around those.
func (p *pattern) passages(t *text) (passages [][2]int) {
	if p.kind != regexpPattern || len(p.needles) == 0 {
		return [][2]int{{0, len(t.normal())}}
	}
	folded := t.folded()
	var hits []int
	for _, needle := range p.needles {
		if !t.mayHave(needle) {
			continue
		}
		for from := 0; from < len(folded); {
			at := strings.Index(folded[from:], needle)
			if at < 0 {
				break
			}
			hits, from = append(hits, from+at), nextLine(folded, from+at)
		}
	}
	slices.Sort(hits)
	for _, at := range hits {
		start, end := strings.LastIndexByte(folded[:at], '\n')+1, nextLine(folded, at)
		for range p.reach() {
			start, end = strings.LastIndexByte(folded[:max(start-1, 0)], '\n')+1, nextLine(folded, end)
		}
		if last := len(passages) - 1; last >= 0 && start <= passages[last][1] {
			passages[last][1] = end
		} else {
			passages = append(passages, [2]int{start, end})
		}
	}
	return passages
}

// nextLine returns where the line after the one with this offset starts.
func nextLine(s string, offset int) int {
	if at := strings.IndexByte(s[offset:], '\n'); at >= 0 {
		return offset + at + 1
	}
	return len(s)
}

// slice returns a part of the text, without making its forms again.
func (t *text) slice(start, end int) *text {
	if end-start == len(t.normal()) {
		return t
	}
	part := normalText(t.normal()[start:end])
	part.foldedForm = t.folded()[start:end]
	return &part
}
