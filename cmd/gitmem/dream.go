package main

import (
	"fmt"
	"strings"

	"gitmem/internal/upkeep"
)

type dreamCmd struct {
	Apply bool `help:"Carry the plan out as one change, which undo reverts."`
	Limit int  `default:"20" placeholder:"N" help:"Print at most this many lines of each section; 0 for all."`
	jsonFlag
}

func (c *dreamCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	dream := upkeep.Dream
	if c.Apply {
		dream = upkeep.Apply
	}
	plan, err := dream(e.ctx, m)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, plan, func() { c.printPlan(e, plan) })
}

func proposalLine(p upkeep.Proposal) string { return p.ID + ": " + p.Reason }

func (c *dreamCmd) printPlan(e *env, plan *upkeep.Plan) {
	printSection(e, "Archive", plan.Archive, c.Limit, proposalLine)
	printSection(e, "Dated entries to move to the archive", plan.Moves, c.Limit, func(m upkeep.Move) string {
		return fmt.Sprintf("%s: %s to %s", m.ID, count(m.Count, m.Kind), m.To)
	})
	if plan.Core != nil {
		printSection(e, "MEMORY.md", coreLines(plan.Core), 0, func(line string) string { return line })
	}
	likeness := func(l upkeep.Likeness) string {
		const named = 10
		return joinFirst(l.IDs, named) + ": " + l.Reason
	}
	printSection(e, "Likely duplicates, for you to merge or keep", plan.Duplicates, c.Limit, likeness)
	printSection(e, "Likely contradictions, for you to settle", plan.Contradictions, c.Limit, likeness)
	printSection(e, "Worth `gitmem promote`, if they hold in other projects", plan.Promotions, c.Limit, proposalLine)
	switch {
	case plan.Applied:
		e.printf("Applied; `gitmem undo` reverts it.\n")
	case plan.Changes() > 0:
		e.printf("Nothing was changed; `gitmem dream --apply` carries this out.\n")
	case plan.Questions() > 0:
		e.printf("Nothing to apply. Retire or supersede what is wrong; " +
			"a [[link]] between two lessons says that both belong.\n")
	default:
		e.printf("Nothing to do.\n")
	}
}

func coreLines(core *upkeep.CoreChange) (lines []string) {
	if core.Moved > 0 || !core.InstinctsChanged {
		lines = append(lines, fmt.Sprintf("from %d lines and %d characters to %d and %d",
			core.Before.Lines, core.Before.Characters, core.After.Lines, core.After.Characters))
	}
	if core.Moved > 0 {
		lines = append(lines,
			fmt.Sprintf("move %s, word for word, to %s", count(core.Moved, "line"), strings.Join(core.To, " and ")))
	}
	if core.InstinctsChanged {
		lines = append(lines, "its \"Top instincts\" section, which lists the most trusted feedback lessons:"+
			when(len(core.Instincts) == 0, " none are left"))
	}
	for _, instinct := range core.Instincts {
		lines = append(lines, fmt.Sprintf("  %.2f %s", instinct.Confidence, instinct.ID))
	}
	return lines
}
