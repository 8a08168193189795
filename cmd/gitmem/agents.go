package main

import (
	"cmp"
	"strings"
	"time"

	"gitmem/internal/session"
	"gitmem/internal/term"
	"gitmem/templates"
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
			e.printf("%5d  %-20s %s%s\n", g.Launches, g.Type, cmp.Or(g.Model, "(unknown model)"), when(g.Costly, "  routine work on the strongest model"))
			launches += g.Launches
			if g.Costly {
				costly += g.Launches
			}
		}
		e.printf("%s started; %d did routine work on the strongest model.\n", count(launches, "sub-agent"), costly)
	})
}

type modelsCmd struct {
	Show     modelsShowCmd     `cmd:"" default:"withargs" help:"Show the known model families and the last check."`
	Verified modelsVerifiedCmd `cmd:"" help:"Record that the line-up is unchanged."`
	Changed  modelsChangedCmd  `cmd:"" help:"Record that the line-up has changed."`
}

type modelsShowCmd struct{ jsonFlag }

func (c *modelsShowCmd) Run(e *env) error { return e.updateModels(c.jsonFlag, nil) }

type modelsVerifiedCmd struct{ jsonFlag }

func (c *modelsVerifiedCmd) Run(e *env) error {
	return e.updateModels(c.jsonFlag, func(m *session.Models) { m.Result, m.Note = "verified", "" })
}

type modelsChangedCmd struct {
	Families []string `placeholder:"A,B" help:"Model families to know from now on, besides those of the models.known setting."`
	Note     []string `arg:"" optional:"" help:"What changed."`
	jsonFlag
}

func (c *modelsChangedCmd) Run(e *env) error {
	return e.updateModels(c.jsonFlag, func(m *session.Models) {
		m.Result, m.Note, m.Families = "changed", strings.Join(c.Note, " "), m.Known(c.Families)
	})
}

func (e *env) updateModels(f jsonFlag, record func(*session.Models)) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	if record != nil {
		err := session.UpdateReminders(e.ctx, m.Local(), func(r *session.Reminders) {
			record(&r.Models)
			r.Models.Checked = time.Now()
		})
		if err != nil {
			return err
		}
	}
	models := session.LastReminders(m.Local()).Models
	models.Families = models.Known(m.Rules().Settings.Models.Known)
	return e.print(f, models, func() {
		e.printf("Known families: %s\n", strings.Join(models.Families, ", "))
		if !models.Checked.IsZero() {
			e.printf("Last check: %s, %s%s\n", models.Checked.Local().Format(time.DateTime), models.Result, when(models.Note != "", ": "+models.Note))
		}
		if models.Result == "changed" {
			e.printf("If the strongest model is another now, set subagents.strongest in gitmem.rules.\n")
		}
	})
}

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
			e.stdout.Styled(term.Bold, "%s  %s session %s%s\n", minute(j.Updated), j.Client, j.ID,
				when(!j.Ended, " (not ended)"))
			e.stdout.Block(j.Recap(12, messages.Text) + "\n")
		}
	})
}
