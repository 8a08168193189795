package main

import (
	"cmp"
	"time"

	"gitmem/internal/session"
)

type agentsCmd struct {
	Days int `default:"30" help:"Count this many days back; 0 for all."`
	jsonFlag
}

func (c *agentsCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	var since time.Time
	if c.Days > 0 {
		since = time.Now().AddDate(0, 0, -c.Days)
	}
	groups := session.SubagentGroups(m.Local(), since, m.Rules().Settings.Subagents.Strongest)
	return e.print(c.jsonFlag, groups, func() {
		launches, costly := 0, 0
		for _, g := range groups {
			e.printf("%5d  %-20s %s%s\n", g.Launches, g.Type, cmp.Or(g.Model, "(unknown model)"),
				when(g.Costly, "  routine work on the strongest model"))
			launches += g.Launches
			if g.Costly {
				costly += g.Launches
			}
		}
		e.printf("%s started; %d did routine work on the strongest model.\n", count(launches, "sub-agent"), costly)
	})
}
