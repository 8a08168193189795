package main

import (
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/term"
	"gitmem/internal/upkeep"
)

type reviewCmd struct {
	List bool `help:"Print the queue, as without a terminal."`
	jsonFlag
}

func (c *reviewCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	queue, err := upkeep.Queue(e.ctx, m)
	if err != nil {
		return err
	}
	if len(queue) == 0 || c.List || c.JSON || !e.interactive || !term.Is(e.stdout.Raw) {
		err = printList(e, c.jsonFlag, queue, "Nothing to review.", e.printEntry)
	} else {
		err = e.review(m, queue)
	}
	if err == nil && !c.JSON {
		e.pointToTriggers(e.lessonsLackingTriggers(m))
	}
	return err
}

func (e *env) printEntry(entry upkeep.Entry) {
	entry.CodeChanged = nil // the reasons say so
	e.printItem(entry.Item)
	for _, reason := range entry.Reasons {
		e.printf("  %s: %s\n", entry.Kind, reason)
	}
	if !entry.Added.IsZero() {
		age := "less than a day"
		if days := int(time.Since(entry.Added).Hours() / 24); days > 0 {
			age = count(days, "day")
		}
		e.stdout.Styled(term.Dim, "  written by %s, %s ago\n", entry.Author, age)
	}
}

// previewLines is how much of a lesson the review shows, so that it fits on one screen with its question.
const previewLines = 12

var (
	errQuit = errors.New("the person has had enough")
	// errAskAgain is from an action that has settled nothing, and has nothing to add.
	errAskAgain = errors.New("not settled")
)

// A choice is what one key does with an entry.
type choice struct {
	label string // with the key in brackets
	do    func() error
}

// choose asks until one of the choices has worked, or the person moves on. Its
// only error is errQuit.
func (e *env) choose(choices ...choice) (settled bool, _ error) {
	prompt := ""
	for _, c := range choices {
		prompt += c.label + "  "
	}
	for {
		key := e.readKey(prompt + "[n]ext  [q]uit")
		at := slices.IndexFunc(choices, func(c choice) bool { return strings.Contains(c.label, "["+string(key)+"]") })
		switch {
		case key == 'q':
			return false, errQuit
		case key == 'n' || key == ' ':
			return false, nil
		case at >= 0:
			if err := choices[at].do(); err == nil {
				return true, nil
			} else if !errors.Is(err, errAskAgain) {
				e.warn(err)
			}
		}
	}
}

func (e *env) review(m *memory.Memory, queue []upkeep.Entry) error {
	done := 0
	for i, entry := range queue {
		e.printf("\n[%d/%d] ", i+1, len(queue))
		settled, err := e.reviewEntry(m, entry)
		if errors.Is(err, errQuit) {
			break
		} else if err != nil {
			e.warn(err)
		}
		if settled {
			done++
		}
	}
	e.printf("\nSettled %d of %d.%s\n", done, len(queue), when(done > 0, " `gitmem undo` reverts the last change."))
	return nil
}

func (e *env) reviewEntry(m *memory.Memory, entry upkeep.Entry) (settled bool, err error) {
	switch entry.Kind {
	case upkeep.ReviewConflict:
		return e.reviewConflict(m, entry.ID)
	case upkeep.ReviewKeptBack:
		return e.reviewKeptBack(m, entry)
	case upkeep.ReviewCandidate:
		return e.reviewCandidate(m, entry.ID)
	case upkeep.ReviewDream:
		return e.reviewDream(m)
	}
	if entry.Rev == "" { // a rule, which only an edit of its file can change
		e.printEntry(entry)
		return e.choose(choice{"[k]eep", func() error { return upkeep.MarkReviewed(m, entry) }})
	}
	return e.reviewLesson(m, entry)
}

// settledMeanwhile passes over an entry that an earlier decision, or another process, has dealt with.
func (e *env) settledMeanwhile(id string) (settled bool, _ error) {
	e.printf("%s needs no decision any more.\n", id)
	return true, nil
}

func (e *env) printPreview(text string) {
	if lines := strings.Split(strings.TrimSpace(text), "\n"); lines[0] != "" {
		e.printf("\n")
		preview := strings.Join(lines[:min(len(lines), previewLines)], "\n")
		e.printIndented("    ", preview+when(len(lines) > previewLines, "\n…"))
	}
}
