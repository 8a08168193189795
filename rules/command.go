package rules

import (
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/shell"
)

// A command is one simple command or pipeline of a command line, prepared for matching.
type command struct {
	subject *shell.Subject
	texts   []markedText // its own text, then its input if it has any
	via     *command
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

func prepareCommands(subjects []*shell.Subject) []*command {
	var commands []*command
	bySubject := map[*shell.Subject]*command{}
	for _, subject := range subjects {
		c := &command{subject: subject, texts: []markedText{newMarkedText(subject.Pieces...)}}
		if subject.Input.Text != "" {
			c.texts = append(c.texts, newMarkedText(subject.Input))
		}
		commands = append(commands, c)
		bySubject[subject] = c
	}
	for _, c := range commands {
		c.via = bySubject[c.subject.Via]
	}
	return commands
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
	t.text = text{original: whole.String(), normalForm: whole.String(), ascii: isASCII(whole.String()), prepared: true}
	return t
}

// matchCommands tries an "on command" line on each command. An "except" also
// spares what the excepted command runs: with except "ssh staging", all that
// is sent to that host.
func (on *condition) matchCommands(commands []*command) (v verdict) {
	for _, c := range commands {
		matched := c.firstMatch(on.include, false)
		if matched == nil {
			continue
		}
		var excepted *pattern
		for outer := c; outer != nil && excepted == nil; outer = outer.via {
			excepted = outer.firstMatch(on.except, true)
		}
		if excepted == nil {
			return verdict{fires: matched}
		}
		v.excepted = excepted
	}
	return v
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
	if p.kind == phrasePattern {
		phrase := p.commandPhrase()
		if !c.mentions(fold(phrase.Key())) { // most phrases end here, which is much cheaper
			return false
		}
		// An exception for one file must not cover the others that are listed before it.
		phrase.Adjacent = isExcept
		if phrase.Matches(c.subject) {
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

func (p *pattern) commandPhrase() shell.Phrase {
	p.compiled.phraseOnce.Do(func() {
		p.compiled.phrase = shell.ParsePhrase(p.source)
		p.compiled.phrase.ExactCase = p.letterCase == exactCase
	})
	return p.compiled.phrase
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
		t.hidden = &text{original: string(hidden), normalForm: string(hidden), ascii: t.ascii, prepared: true}
	}
	return t.hidden
}
