package learn

import (
	"context"
	"slices"
	"strings"

	"gitmem/internal/glob"
	"gitmem/internal/index/words"
	"gitmem/internal/memory"
	"gitmem/internal/memory/triggercheck"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// This file finds the lesson that a correction says again, and the edit or command that went against it.

// A Repeat is a correction that the memory already had.
type Repeat struct {
	Lesson memory.Item
	// Mistake is the session's edit or command that the correction is most likely about. It may be zero.
	Mistake Mistake
	// Trigger is the one of the lesson's that fires on the mistake, or nil.
	Trigger *rules.Trigger

	forbidden string // the mistake's word that the lesson or the correction warns against, if any
	paths     glob.Case
}

// A Mistake is an edit or a simple command.
type Mistake struct {
	Edit    rules.Change
	Command string
	Line    string // the one of an edit's that tells most, if it has text
}

func (m Mistake) subject() *rules.Subject {
	if m.Command != "" {
		return rules.About(rules.Command, m.Command)
	}
	return rules.AboutChange(m.Edit)
}

// FindRepeat returns the lesson that a correction repeats, or nil. The correction must say much of the
// lesson's description, or share a word with it while one of its triggers fires on the session's attempts.
// It reads only the index.
func FindRepeat(
	ctx context.Context, lib *memory.Library, correction string, attempts triggercheck.Attempts,
) (*Repeat, error) {
	items, err := bestLessons(ctx, lib, correction)
	said, mistakes := subjectOf(correction), mistakesOf(attempts)
	for _, item := range items {
		r := &Repeat{Lesson: item, paths: lib.Rules().Case}
		fired := r.findFired(mistakes)
		if !saysAgain(item, said) && (!fired || !r.isAbout(said)) {
			continue
		}
		if !fired {
			r.findSlipped(mistakes, correction)
		}
		return r, err
	}
	return nil, err
}

// Covering returns the lesson that is about a failed command and its cause, or nil.
func Covering(ctx context.Context, lib *memory.Library, commands, cause string) (*memory.Item, error) {
	items, err := bestLessons(ctx, lib, commands)
	said := subjectOf(commands + "\n" + cause)
	if at := slices.IndexFunc(items, func(item memory.Item) bool { return saysAgain(item, said) }); at >= 0 {
		return &items[at], err
	}
	return nil, err
}

func bestLessons(ctx context.Context, lib *memory.Library, text string) ([]memory.Item, error) {
	return lib.Search(ctx, memory.Query{Filter: memory.Filter{Unasked: true}, Text: text, Limit: bestMatches})
}

// saysAgain reports whether half of a lesson's description has been said, or a third for a confident
// match. To be on the same subject is not enough.
func saysAgain(item memory.Item, said words.Set) bool {
	o := subjectOf(item.Description).Overlap(said)
	return o.Common >= 2 && (o.OfFirst() >= 0.5 || item.Confident && o.OfFirst() >= 1.0/3)
}

// mistakesOf lists a session's attempts, edits before commands and each latest first.
func mistakesOf(attempts triggercheck.Attempts) (all []Mistake) {
	for _, e := range slices.Backward(attempts.Edits) {
		all = append(all, Mistake{Edit: e.Made()})
	}
	for _, line := range slices.Backward(attempts.Corrected) {
		for _, command := range slices.Backward(shell.Parse(line, "/").Commands) {
			all = append(all, Mistake{Command: command})
		}
	}
	return all
}

// findFired looks for a mistake on which one of the lesson's triggers fires.
func (r *Repeat) findFired(mistakes []Mistake) bool {
	for _, m := range mistakes {
		for _, t := range r.Lesson.Triggers() {
			if verdict := t.Match(m.subject(), r.paths); verdict.Fires {
				m.Line = lineWith(m.Edit, verdict.Text)
				r.Mistake, r.Trigger = m, t
				return true
			}
		}
	}
	return false
}

// isAbout reports whether what was said has a word of the description of a lesson that fired. A trigger
// on a place or a step fires on much else, so then the mistake must have that word too.
func (r *Repeat) isAbout(said words.Set) bool {
	inMistake := subjectOf(r.Mistake.Command + "\n" + r.Mistake.Line + "\n" + r.Mistake.Edit.Path)
	return slices.ContainsFunc(subjectOf(r.Lesson.Description), func(term string) bool {
		return slices.Contains(said, term) && (namesMistake(r.Trigger) || slices.Contains(inMistake, term))
	})
}

// namesMistake reports whether a trigger describes a mistake, and not just where one can be made.
func namesMistake(t *rules.Trigger) bool {
	return t.Adds() || t.Removes() || t.Kind() == rules.Command || t.Kind() == rules.Step && t.Without() != nil
}

// findSlipped picks the mistake that has most to do with the lesson and the correction, and else the latest.
func (r *Repeat) findSlipped(mistakes []Mistake, correction string) {
	texts := correction + "\n" + r.Lesson.Description
	named, forbidden := subjectOf(texts), forbiddenTerms(texts)
	best := -1
	if r.Lesson.Always() { // it is about manner, so the latest call need have nothing to do with it
		best = 0
	}
	consider := func(m Mistake, text string, score int) {
		word := firstWordIn(text, forbidden)
		if word != "" {
			score += 4
		}
		if score += min(3, named.Overlap(subjectOf(text)).Common); score > best {
			best, r.Mistake, r.forbidden = score, m, word
		}
	}
	triggers := r.Lesson.Triggers()
	onCommands := slices.ContainsFunc(triggers, func(t *rules.Trigger) bool {
		return t.Kind() == rules.Command || t.Kind() == rules.Step
	})
	for _, m := range mistakes {
		if m.Command != "" {
			score := 0
			if onCommands {
				score = 1
			}
			consider(m, m.Command, score)
			continue
		}
		// The very text that a trigger looks for, in a file that it does not name, is the best evidence.
		for _, t := range triggers {
			if t.Adds() {
				if verdict := t.Anywhere().Match(m.subject(), r.paths); verdict.Fires {
					m.Line = lineWith(m.Edit, verdict.Text)
					consider(m, m.Line, 8)
				}
			}
		}
		for _, line := range slices.Backward(strings.Split(m.Edit.Added, "\n")) { // a name's use follows its import
			if m.Line = strings.TrimSpace(line); m.Line != "" {
				consider(m, m.Line, 0)
			}
		}
		m.Line = ""
		consider(m, m.Edit.Path, 0)
	}
}

// lineWith returns the first line of an edit that has the start of a text, or "".
func lineWith(edit rules.Change, text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	for line := range strings.Lines(edit.Added + "\n" + edit.Removed) {
		if text != "" && strings.Contains(line, text) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// forbiddenTerms returns what a text warns against: the names right after "never", "instead of" and the like.
func forbiddenTerms(text string) (terms []string) {
	const (
		warnings = " not never dont avoid stop instead than used не нельзя вместо "
		verbs    = " of use using call calling run running add edit editing touch change modify import write again " +
			"pass put set make create используй использовать вызывай запускай трогай правь пиши надо "
	)
	warned, named := false, false
	for word := range strings.FieldsSeq(sentences(text)) {
		own := words.Terms(word)
		switch {
		case strings.Contains(warnings, " "+word+" "):
			warned, named = true, false
		case word == "," || named && len(own) == 0:
			warned = false
		case warned && len(own) > 0 && !strings.Contains(verbs, " "+word+" "):
			terms, named = append(terms, own[len(own)-1]), true // of an identifier, the whole
		}
	}
	return terms
}

// firstWordIn returns, as it is written, the first word of a text that has one of some terms for its own.
func firstWordIn(text string, terms []string) string {
	for word := range words.Split(text) {
		if own := words.Terms(word); len(own) > 0 && slices.Contains(terms, own[len(own)-1]) {
			return word
		}
	}
	return ""
}
