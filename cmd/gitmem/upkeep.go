package main

import (
	"fmt"
	"strings"
	"time"

	"gitmem/internal/term"
	"gitmem/internal/upkeep"
)

type catalogCmd struct{ jsonFlag }

func (c *catalogCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
	entries, text, err := m.Catalog(e.ctx)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, entries, func() { e.stdout.Block(text) })
}

type dreamCmd struct {
	Apply bool `help:"Carry the plan out as one change, which undo reverts."`
	Limit int  `default:"20" placeholder:"N" help:"Print at most this many lines of each section; 0 for all."`
	jsonFlag
}

func (c *dreamCmd) Run(e *env) error {
	m, err := e.memory()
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

// printSection prints a titled list, or nothing for an empty one.
func printSection[T any](e *env, title string, list []T, limit int, line func(T) string) {
	if len(list) == 0 {
		return
	}
	e.stdout.Styled(term.Bold, "%s\n", title)
	for i, entry := range list {
		if limit > 0 && i == limit {
			e.printf("  and %d more; --limit 0 prints all\n", len(list)-limit)
			break
		}
		e.printf("  %s\n", line(entry))
	}
}

func proposalLine(p upkeep.Proposal) string { return p.ID + ": " + p.Reason }

func (c *dreamCmd) printPlan(e *env, plan *upkeep.Plan) {
	printSection(e, "Archive", plan.Archive, c.Limit, proposalLine)
	printSection(e, "Move to the quarterly archive", plan.Moves, c.Limit, func(m upkeep.Move) string {
		return fmt.Sprintf("%s: %s to %s", m.ID, count(m.Count, m.Kind), m.To)
	})
	if plan.Core != nil {
		printSection(e, "MEMORY.md", coreLines(plan.Core), 0, func(line string) string { return line })
	}
	likeness := func(l upkeep.Likeness) string {
		const named = 10
		ids := strings.Join(l.IDs[:min(len(l.IDs), named)], ", ") + when(len(l.IDs) > named, fmt.Sprintf(" and %d more", len(l.IDs)-named))
		return ids + ": " + l.Reason
	}
	printSection(e, "Duplicates, for you to judge", plan.Duplicates, c.Limit, likeness)
	printSection(e, "Likely contradictions, for you to judge", plan.Contradictions, c.Limit, likeness)
	printSection(e, "Worth `gitmem promote`, if they hold in other projects", plan.Promotions, c.Limit, proposalLine)
	switch {
	case plan.Applied:
		e.printf("Applied; `gitmem undo` reverts it.\n")
	case plan.Changes() > 0:
		e.printf("Nothing was changed; `gitmem dream --apply` carries this out.\n")
	case plan.Questions() > 0:
		e.printf("Nothing to apply. Retire or supersede what is wrong; a [[link]] between two lessons says that both belong.\n")
	default:
		e.printf("Nothing to do.\n")
	}
}

func coreLines(core *upkeep.CoreChange) (lines []string) {
	if core.Moved > 0 || !core.InstinctsChanged {
		lines = append(lines, fmt.Sprintf("from %d lines and %d characters to %d and %d", core.Before.Lines, core.Before.Characters, core.After.Lines, core.After.Characters))
	}
	if core.Moved > 0 {
		lines = append(lines, fmt.Sprintf("move %s, word for word, to %s", count(core.Moved, "line"), strings.Join(core.To, " and ")))
	}
	if core.InstinctsChanged {
		lines = append(lines, "top instincts:"+when(len(core.Instincts) == 0, " none are left"))
	}
	for _, instinct := range core.Instincts {
		lines = append(lines, fmt.Sprintf("  %.2f %s", instinct.Confidence, instinct.ID))
	}
	return lines
}

type archiveCmd struct {
	Lessons archiveLessonsCmd `cmd:"" default:"withargs" help:"Archive lessons; the word \"lessons\" may be left out."`
	Prune   archivePruneCmd   `cmd:"" help:"List archived lessons that are past retention, and delete them if told to."`
}

type archiveLessonsCmd struct {
	IDs []string `arg:"" name:"id" help:"The lessons to take out of recall."`
	jsonFlag
}

func (c *archiveLessonsCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := upkeep.Archive(e.ctx, m, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Archived", written)
}

type archivePruneCmd struct {
	Apply bool `aliases:"yes" help:"Delete them without asking; they stay in history."`
	jsonFlag
}

func (c *archivePruneCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
	expired, err := upkeep.Expired(e.ctx, m)
	if err != nil {
		return err
	}
	if !c.Apply || len(expired) == 0 {
		if err := e.print(c.jsonFlag, expired, func() { printSection(e, "Past retention", expired, 0, proposalLine) }); err != nil {
			return err
		}
		if len(expired) == 0 {
			e.stderr.Styled(term.Dim, "No archived lesson is past retention.\n")
			return nil
		}
		if c.JSON || !e.confirm("Delete "+count(len(expired), "lesson")+"?") {
			e.stderr.Styled(term.Dim, "Nothing was deleted; `gitmem archive prune --apply` does it.\n")
			return nil
		}
	}
	pruned, err := upkeep.Prune(e.ctx, m, expired)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, pruned, func() { printSection(e, "Deleted, and kept in history", pruned, 0, proposalLine) })
}

type restoreCmd struct {
	IDs []string `arg:"" name:"id" help:"The archived or retired lessons."`
	jsonFlag
}

func (c *restoreCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := upkeep.Restore(e.ctx, m, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Restored", written)
}

type statsCmd struct {
	Limit int `default:"15" placeholder:"N" help:"Print at most this many lessons of each list; 0 for all."`
	jsonFlag
}

func (c *statsCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
	s, err := upkeep.Stats(e.ctx, m)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, s, func() {
		if s.Replies == 0 {
			e.printf("No hook has added to an agent's context on this machine yet.\n")
		} else {
			e.printf("Since %s, hooks injected %s on %s, %d on average.\n",
				s.Since.Format(time.DateOnly), count(s.Characters, "character"), count(s.Replies, "occasion"), s.Characters/s.Replies)
		}
		printSection(e, "By event", s.Events, 0, func(u upkeep.EventUse) string {
			return fmt.Sprintf("%5d  %-18s %s", u.Replies, u.Event, count(u.Characters, "character"))
		})
		printSection(e, "By cue", s.Cues, 0, func(u upkeep.CueUse) string { return fmt.Sprintf("%5d  %s", u.Count, u.Kind) })
		printSection(e, "Shown most", s.Fired, c.Limit, func(u upkeep.Use) string {
			return fmt.Sprintf("%5d  %s  last on %s", u.Count, u.ID, u.Last.Format(time.DateOnly))
		})
		printSection(e, fmt.Sprintf("Never shown (%d)", len(s.Never)), s.Never, c.Limit, func(u upkeep.Use) string { return u.ID + "  " + u.Description })
	})
}
