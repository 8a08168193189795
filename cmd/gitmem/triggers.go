package main

import (
	"fmt"

	"gitmem/internal/memory"
	"gitmem/internal/memory/triggercheck"
	"gitmem/internal/term"
)

type triggersCmd struct {
	IDs     []string `arg:"" optional:"" name:"id" help:"The lessons to check; all current ones by default."`
	Missing bool     `help:"List the lessons that have no trigger."`
	Limit   int      `placeholder:"N" help:"At most this many lessons."`
	jsonFlag
}

// A checkedLesson is one lesson with the check of its triggers.
type checkedLesson struct {
	triggercheck.Result
	Description string `json:"description"`
	File        string `json:"file"`

	item memory.Item
}

func (c *triggersCmd) Run(e *env) error {
	defer leaveRoomForGarbage()()
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	items, err := c.lessons(e, m)
	if err != nil {
		return err
	}
	total := len(items)
	if c.Limit > 0 {
		items = items[:min(c.Limit, total)]
	}
	results, err := m.CheckTriggers(e.ctx, items)
	if err != nil {
		return err
	}
	checked := make([]checkedLesson, len(items))
	for i, item := range items {
		checked[i] = checkedLesson{results[i], item.Description, item.File, item}
	}
	return e.print(c.jsonFlag, checked, func() {
		switch {
		case c.Missing:
			e.printMissingTriggers(checked, total)
		case len(c.IDs) > 0:
			for _, l := range checked {
				e.printChecked(l)
			}
		default:
			e.printAllChecked(checked)
		}
	})
}

// lessons returns those that are named, or else the store's current ones.
func (c *triggersCmd) lessons(e *env, m *memory.Memory) (items []memory.Item, err error) {
	if len(c.IDs) == 0 {
		items, err = m.List(e.ctx, memory.Filter{Own: true})
	}
	for _, id := range c.IDs {
		item, err := m.Find(e.ctx, id, memory.View{})
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if c.Missing {
		items = memory.LackingTriggers(items)
	}
	return items, err
}

func (e *env) printChecked(l checkedLesson) {
	e.printItem(l.item)
	for _, line := range l.When {
		e.printf("  when: %s\n", line)
	}
	if l.Of > 0 {
		e.printf("  It would have fired on %d of the last %s.\n", l.Fired, count(l.Of, "commit"))
	}
	for _, advice := range l.Advice() {
		e.stdout.Styled(term.Yellow, "  %s\n", advice)
	}
}

// printAllChecked prints the lessons with something to report. Those without triggers are only counted.
func (e *env) printAllChecked(checked []checkedLesson) {
	var missing, reported int
	for _, l := range checked {
		switch {
		case l.item.LacksTriggers() && len(l.When) == 0:
			missing++
		case len(l.Advice()) > 0:
			reported++
			e.printChecked(l)
		}
	}
	if reported > 0 {
		e.printf("\n")
	}
	e.printf("Checked %s; %d with something to report.\n", count(len(checked)-missing, "lesson"), reported)
	if missing > 0 {
		e.printf("%s\n", triggersStep(missing))
	}
}

func (e *env) printMissingTriggers(checked []checkedLesson, total int) {
	for _, l := range checked {
		e.printItem(l.item)
		e.stdout.Styled(term.Dim, "  %s, %s\n", l.File, count(l.item.Size, "byte"))
	}
	if total == 0 {
		e.stderr.Styled(term.Dim, "No lesson lacks a trigger.\n")
	} else if total > len(checked) {
		e.printf("and %d more\n", total-len(checked))
	}
}

// askForTriggers is what a person types to start the skill that writes triggers.
const askForTriggers = `"give my lessons triggers"`

// triggersStep says what to do about so many lessons without a trigger.
func triggersStep(missing int) string {
	return fmt.Sprintf("Ask your agent to %s: gitmem has to guess when to show %s (`gitmem triggers --missing`).",
		askForTriggers, count(missing, "lesson"))
}

// lessonsLackingTriggers counts them for a hint, which can do without the number if the lessons cannot be listed.
func (e *env) lessonsLackingTriggers(m *memory.Memory) int {
	items, _ := m.List(e.ctx, memory.Filter{Own: true})
	return len(memory.LackingTriggers(items))
}

// pointToTriggers says how the lessons that have no trigger get one, if there are any.
func (e *env) pointToTriggers(missing int) {
	if missing > 0 {
		e.printf("\n%s\n", triggersStep(missing))
	}
}
