package main

import (
	"cmp"
	"strings"

	"gitmem/internal/session"
	"gitmem/internal/term"
	"gitmem/templates"
)

type recapCmd struct {
	Sessions int    `short:"n" default:"1" placeholder:"N" help:"How many sessions, the latest first; 0 for all."`
	Session  string `help:"Only the session whose id starts so."`
	jsonFlag
}

func (c *recapCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	// An agent that asks where work stopped does not mean its own session.
	asking := e.options().Session
	journals := session.Journals(m.Local(), c.Sessions, func(j session.Journal) bool {
		return strings.HasPrefix(j.ID, c.Session) && (j.ID != asking || c.Session != "")
	})
	for i, j := range journals {
		if !j.Ended {
			journals[i].Diff = cmp.Or(session.Changes(e.ctx, m.Local(), j.ID), j.Diff)
		}
	}
	messages := templates.MessagesFor(&m.Rules().Settings)
	return e.print(c.jsonFlag, journals, func() {
		if len(journals) == 0 {
			e.printf("No session has been recorded on this machine yet.\n")
		}
		for i, j := range journals {
			e.stdout.Block(when(i > 0, "\n"))
			e.stdout.Styled(term.Bold, "%s  %s session %s%s\n", formatMinute(j.Updated), j.Client, j.ID,
				when(!j.Ended, " (not ended)"))
			e.stdout.Block(j.Recap(12, messages.Text) + "\n")
		}
	})
}
