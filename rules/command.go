package rules

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/shell"
)

// A command is one simple command or pipeline of a command line, prepared for matching.
type command struct {
	statement *shell.Statement
	texts     []markedText // its own text, then its input if it has any
	via       *command

	steps      []string
	stepsKnown bool
}

func (c *command) stepsTaken() []string {
	if !c.stepsKnown {
		c.steps, c.stepsKnown = StepsOfCommands(c.statement), true
	}
	return c.steps
}

// A markedText is a text of which some stretches are data or a script.
type markedText struct {
	text
	spans  []span
	hidden *text // see withoutMentions
}

type span struct {
	start, end int // in the normal form
	role       shell.Role
}

func (s *Subject) preparedCommands() []*command {
	if s.statements == nil {
		return s.commands
	}
	byStatement := map[*shell.Statement]*command{}
	// A command comes before the one that runs it.
	for _, statement := range slices.Backward(s.statements()) {
		c := &command{statement: statement, via: byStatement[statement.Via]}
		c.texts = []markedText{newMarkedText(statement.Pieces...)}
		if statement.Input.Text != "" {
			c.texts = append(c.texts, newMarkedText(statement.Input))
		}
		s.commands, byStatement[statement] = append(s.commands, c), c
	}
	slices.Reverse(s.commands)
	s.statements = nil
	return s.commands
}

func newMarkedText(pieces ...shell.Piece) markedText {
	var t markedText
	var whole strings.Builder
	for _, piece := range pieces {
		start := whole.Len()
		whole.WriteString(normalize(piece.Text))
		if piece.Role != shell.Plain {
			t.spans = append(t.spans, span{start, whole.Len(), piece.Role})
		}
	}
	t.text = normalText(whole.String())
	return t
}

// matchCommands tries a command or step trigger on each command, and returns the index of the
// one that fires. An "except" also spares what the excepted command runs: with
// except "ssh staging", all that is sent to that host.
func (t *Trigger) matchCommands(commands []*command) (v Verdict, at int) {
	// One command may run thousands, and its text holds them all, so it is tried once.
	spared := map[*command]*pattern{}
	for i, c := range commands {
		matched := c.firstMatch(t.include, false)
		if matched == nil {
			continue
		}
		var excepted *pattern
		for outer := c; outer != nil && excepted == nil; outer = outer.via {
			var tried bool
			if excepted, tried = spared[outer]; !tried {
				excepted = outer.firstMatch(t.except, true)
				spared[outer] = excepted
			}
		}
		if v = verdict(matched, c.texts[0].original, excepted); v.Fires {
			return v, i
		}
	}
	return v, -1
}

func (c *command) firstMatch(patterns []pattern, isExcept bool) *pattern {
	for i := range patterns {
		if p := &patterns[i]; c.matches(p, isExcept) {
			return p
		}
	}
	return nil
}

func (c *command) matches(p *pattern, isExcept bool) bool {
	if p.kind == stepPattern {
		return slices.Contains(c.stepsTaken(), p.source)
	}
	if p.kind == phrasePattern {
		p.compiled.phraseOnce.Do(p.compilePhrase)
		if !c.mentions(p.compiled.phraseKey) { // most phrases end here, which is much cheaper
			return false
		}
		phrase := p.compiled.phrase
		// An exception for one file must not cover the others that are listed before it.
		phrase.Adjacent = isExcept
		if phrase.Matches(c.statement) {
			return true
		}
		if phrase.NamesProgram() {
			return false
		}
	}
	for i := range c.texts {
		if c.texts[i].has(p) {
			return true
		}
	}
	return false
}

func (c *command) mentions(folded string) bool {
	for i := range c.texts {
		if strings.Contains(c.texts[i].folded(), folded) {
			return true
		}
	}
	return false
}

func (p *pattern) compilePhrase() {
	phrase := shell.ParsePhrase(p.source)
	phrase.ExactCase = p.letterCase == exactCase
	p.compiled.phrase, p.compiled.phraseKey = phrase, fold(phrase.Key())
}

// has reports whether a phrase or a pattern matches, other than by the mention
// of a command. A match that starts in data counts if it does not look like a
// command. One that starts before the data must hold with its mentions hidden.
func (t *markedText) has(p *pattern) bool {
	startsOutside := false
	for match := range p.matches(&t.text) {
		if len(t.spans) == 0 {
			return true
		}
		found := t.normal()[match[0]:match[1]]
		if p.kind == phrasePattern {
			found = p.source
		}
		if !t.startsInSpan(match) {
			startsOutside = true
		} else if !shell.LooksLikeCommand(found) {
			return true
		}
	}
	if !startsOutside {
		return false
	}
	for match := range p.matches(t.withoutMentions()) {
		if !t.startsInSpan(match) {
			return true
		}
	}
	return false
}

// startsInSpan passes over the space that a pattern such as /\srm\s/ starts with.
func (t *markedText) startsInSpan(match []int) bool {
	found := t.normal()[match[0]:match[1]]
	start := match[1] - len(strings.TrimLeftFunc(found, unicode.IsSpace))
	next, _ := slices.BinarySearchFunc(t.spans, start+1, func(s span, offset int) int { return s.end - offset })
	return next < len(t.spans) && t.spans[next].start <= start
}

// withoutMentions returns the text with the commands that its data mentions blanked out.
func (t *markedText) withoutMentions() *text {
	if t.hidden == nil {
		hidden := []byte(t.normal())
		for _, s := range t.spans {
			if s.role == shell.Data {
				copy(hidden[s.start:], shell.HideCommands(t.normal()[s.start:s.end]))
			}
		}
		t.hidden = new(normalText(string(hidden)))
	}
	return t.hidden
}
