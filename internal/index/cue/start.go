package cue

import (
	"math"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/rules"
)

// The highest ranks at a start.
const (
	alwaysRank = 31
	topRank    = 30 // of a lesson on how to work that nothing else would call up
)

// StartRank says how much a lesson needs a line at a session's start, or is 0 if it needs none.
// The more cues a lesson on how to work has, and triggers on files, commands and errors, the
// likelier it is to arrive without that line.
func StartRank(l *lesson.Lesson, triggers []*rules.Trigger, cues []Cue) int {
	hasKind := func(kind rules.Kind) bool {
		return slices.ContainsFunc(triggers, func(t *rules.Trigger) bool { return t.Kind() == kind })
	}
	concrete := 0
	for _, t := range triggers {
		if k := t.Kind(); k.IsChange() || k == rules.Read || k == rules.Command || k == rules.Error {
			concrete++
		}
	}
	switch {
	case l.Pinned || l.Sensitive || lesson.Closed(l.Status) || hasKind(rules.Never):
		return 0
	case hasKind(rules.Always):
		return alwaysRank
	case len(triggers) > 0 && concrete == len(triggers):
		return 0
	case !hasConductType(l) && (len(triggers) > 0 || !isBareOrder(l, cues)):
		return 0
	}
	if len(triggers) > 0 {
		cues = Derive(l, false) // they do not fire, but show how much the lesson is about the code
	}
	reach := float64(concrete)
	for _, c := range cues {
		reach += c.Focus * c.Focus
	}
	return max(1, int(math.Round(topRank/(1+reach))))
}

// hasConductType reports whether a lesson's type says that it is on how to work.
// Claude Code also starts a file's name with its type.
func hasConductType(l *lesson.Lesson) bool {
	if l.Type == "" {
		prefix, _, _ := strings.Cut(path.Base(l.ID), "_")
		return prefix == "feedback" || prefix == "user"
	}
	return inList(" feedback user preference preferences ", strings.ToLower(l.Type))
}

// isBareOrder reports whether a lesson without a type gives an order, and names nothing in the code.
func isBareOrder(l *lesson.Lesson, cues []Cue) bool {
	first, _, _ := strings.Cut(strings.ToLower(l.Description), " ")
	return l.Type == "" && len(cues) == 0 &&
		inList(" always never don't don’t do avoid prefer ask всегда никогда не ", first)
}
