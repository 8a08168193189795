package main

import (
	"fmt"
	"time"

	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
	"gitmem/internal/upkeep"
	"gitmem/rules"
	"gitmem/store"
)

type statsCmd struct {
	Team  bool `help:"Add up the counts of the team's clones, if it has set stats.share."`
	Limit int  `default:"15" placeholder:"N" help:"Print at most this many lessons of each list; 0 for all."`
	jsonFlag
}

const onThisMachine = "on this machine"

func (c *statsCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	if c.Team {
		return c.printTeam(e, m)
	}
	s, err := upkeep.Stats(e.ctx, m)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, s, func() {
		if s.Replies == 0 {
			e.printf("No hook has added to an agent's context on this machine yet.\n")
		} else {
			e.printResults(s.Results, onThisMachine, c.Limit)
			e.printf("\nSince %s, hooks injected %s on %s, %d on average.\n",
				s.Since.Format(time.DateOnly), count(s.Characters, "character"), count(s.Replies, "occasion"),
				s.Characters/s.Replies)
		}
		printSection(e, "By event", s.Events, 0, func(u upkeep.EventUse) string {
			return fmt.Sprintf("%5d  %-18s %s", u.Replies, u.Event, count(u.Characters, "character"))
		})
		printSection(e, "By what matched", s.Cues, 0, func(u upkeep.CueUse) string {
			return fmt.Sprintf("%5d  %s", u.Count, u.Kind)
		})
		printSection(e, "Shown most", s.Fired, c.Limit, func(u upkeep.Use) string {
			return fmt.Sprintf("%5d  %s  last on %s", u.Count, u.ID, u.Last.Format(time.DateOnly))
		})
		printSection(e, fmt.Sprintf("Never shown (%d)", len(s.Never)), s.Never, c.Limit, func(u upkeep.Use) string {
			return u.ID + "  " + u.Description
		})
	})
}

func (c *statsCmd) printTeam(e *env, m *memory.Memory) error {
	r, err := upkeep.TeamResults(e.ctx, m)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, r, func() {
		e.printResults(r, "in "+count(r.Clones, "clone"), c.Limit)
		e.printf("\nThese are the counts of shared lessons. Each clone sends its own once a day, when it syncs.\n")
		if m.Store.Approval() == store.NotApproved {
			e.printf("This clone sends none until you have run `gitmem sync --yes`.\n")
		}
	})
}

// printResults says what was stopped, by which lessons, and what got through. place says whose counts they are.
func (e *env) printResults(r upkeep.Results, place string, limit int) {
	o := r.Outcomes
	e.printf("%s\n", headline(o, place))
	if o.Paused > 0 {
		unknown := o.Paused - o.Heeded - o.PassedOver
		e.printf("  %s: %d heeded, %d passed over%s\n", count(o.Paused, "pause"), o.Heeded, o.PassedOver,
			when(unknown > 0, fmt.Sprintf(", %d not known", unknown)))
	}
	if o.Noted > 0 {
		e.printf("  %s on an edit: %d amended\n", count(o.Noted, "note"), o.Amended)
	}
	e.printRanked(r, "Stopped by", usage.Outcomes.Stopped, limit)
	e.printRanked(r, "Corrected again all the same", repeated, limit)
	e.printRanked(r, "Passed over", func(o usage.Outcomes) int { return o.PassedOver }, limit)
}

func repeated(o usage.Outcomes) int { return o.Repeated }

func headline(o usage.Outcomes, place string) string {
	start := "In the past month " + place + ", "
	if o == (usage.Outcomes{}) {
		return start + "no call was paused and no edit got a note."
	}
	stopped := fmt.Sprintf("%d calls were stopped or amended", o.Stopped())
	if o.Stopped() == 1 {
		stopped = "1 call was stopped or amended"
	}
	return start + stopped + when(o.Repeated > 0, ", and "+count(o.Repeated, "correction")+" repeated a lesson") + "."
}

func (e *env) printRanked(r upkeep.Results, title string, outcome func(usage.Outcomes) int, limit int) {
	printSection(e, title, r.Ranked(outcome), limit, func(l upkeep.LessonResult) string {
		return fmt.Sprintf("%5d  %s", outcome(l.Outcomes), nameOfResult(l))
	})
}

func nameOfResult(l upkeep.LessonResult) string {
	if l.Rule {
		return "rule " + rules.Quote(l.ID)
	}
	return l.ID
}
