package main

import (
	"fmt"
	"time"

	"gitmem/internal/upkeep"
)

type statsCmd struct {
	Limit int `default:"15" placeholder:"N" help:"Print at most this many lessons of each list; 0 for all."`
	jsonFlag
}

func (c *statsCmd) Run(e *env) error {
	m, err := e.openToRead()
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
				s.Since.Format(time.DateOnly), count(s.Characters, "character"), count(s.Replies, "occasion"),
				s.Characters/s.Replies)
		}
		printSection(e, "By event", s.Events, 0, func(u upkeep.EventUse) string {
			return fmt.Sprintf("%5d  %-18s %s", u.Replies, u.Event, count(u.Characters, "character"))
		})
		printSection(e, "By cue", s.Cues, 0, func(u upkeep.CueUse) string {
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
