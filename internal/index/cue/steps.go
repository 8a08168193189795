package cue

import (
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/rules"
)

// What the signs that a lesson is about a step add to its focus.
const (
	stepNamed    = 0.5  // by its description or its id
	stepRepeated = 0.25 // by both
	stepOrdered  = 0.25 // as in "before pushing" and "never push"
)

const (
	// momentWords come just before the step that an order is for.
	momentWords = " before after when never don't don’t перед после не "
	momentSpan  = 3 // words
)

// StepScore is the score of a lesson at its step: enough to outlast going unopened, but not a dismissal.
const StepScore = 1.5 * Enough

// Publishes reports whether a step is hard to take back, so that its lessons must come before it.
func Publishes(step string) bool { return inList(" commit push pr merge release deploy ", step) }

// stepCues returns the steps of the work that a lesson gives guidance for. A report that only
// speaks of a merge or of tests has none, nor has a lesson that names its own paths or commands.
func stepCues(l *lesson.Lesson) (cues []Cue) {
	description := strings.ReplaceAll(l.Description, "/", ", ")
	id := strings.NewReplacer("-", " ", "_", " ").Replace(path.Base(l.ID))
	moments, isConduct := momentsIn(description)+momentsIn(id), hasConductType(l)
	if len(l.Paths)+len(l.Commands) > 0 || !isConduct && moments == "" {
		return nil
	}
	inDescription, inID := rules.StepsNamed(description), rules.StepsNamed(id)
	named := slices.Concat(inDescription, inID)
	if len(named) == 0 {
		return nil
	}
	ordered := rules.StepsNamed(moments)
	slices.Sort(named)
	for _, step := range slices.Compact(named) {
		focus := stepNamed
		if slices.Contains(inDescription, step) && slices.Contains(inID, step) {
			focus += stepRepeated
		}
		if slices.Contains(ordered, step) {
			focus += stepOrdered
		}
		// Words such as "test" and "branch" are in many lessons that are about something else.
		isSure := slices.Contains(ordered, step) || isConduct && (focus > stepNamed || Publishes(step))
		if isSure && step != rules.StepFinish { // a guess is not worth holding up a stop
			cues = append(cues, Cue{Kind: Step, Text: step, Focus: focus})
		}
	}
	return cues
}

// momentsIn returns the few words after each word such as "before", a line for each.
func momentsIn(sentence string) string {
	var moments strings.Builder
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(sentence), "do not ", "don't "))
	for i, word := range words {
		if inList(momentWords, word) {
			moments.WriteString(strings.Join(words[i+1:min(len(words), i+1+momentSpan)], " ") + "\n")
		}
	}
	return moments.String()
}
