package cue

import (
	"math"
	"path"
	"strings"

	"gitmem/internal/lesson"
)

// topRank is that of a lesson on how to work which nothing else would call up.
const topRank = 30

// StartRank says how much a lesson needs a line at a session's start: from 1 for a lesson on how
// to work, and 0 for any other. The more cues it has, the likelier it is to arrive without that line.
func StartRank(l *lesson.Lesson, cues []Cue) int {
	if l.Pinned || l.Sensitive || lesson.Closed(l.Status) || len(l.Paths)+len(l.Commands) > 0 || !isOnHowToWork(l, cues) {
		return 0
	}
	focus := 0.0
	for _, c := range cues {
		focus += c.Focus * c.Focus
	}
	return max(1, int(math.Round(topRank/(1+focus))))
}

// isOnHowToWork goes by a lesson's type. One without a type must give an order, and name nothing in the code.
func isOnHowToWork(l *lesson.Lesson, cues []Cue) bool {
	kind := strings.ToLower(l.Type)
	if kind == "" {
		kind, _, _ = strings.Cut(strings.ReplaceAll(path.Base(l.ID), "-", "_"), "_")
	}
	if inList(" feedback user preference preferences convention workflow ", kind) {
		return true
	}
	first, _, _ := strings.Cut(strings.ToLower(l.Description), " ")
	return l.Type == "" && len(cues) == 0 &&
		inList(" always never don't don’t do avoid prefer ask всегда никогда не ", first)
}
