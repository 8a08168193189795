package main

import (
	"strings"
	"time"

	"gitmem/internal/session"
)

type modelsCmd struct {
	Show     modelsShowCmd     `cmd:"" default:"withargs" help:"Show the known model families and the last check."`
	Verified modelsVerifiedCmd `cmd:"" help:"Record that there is no new model family."`
	Changed  modelsChangedCmd  `cmd:"" help:"Record that the model families have changed."`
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
			e.printf("Last check: %s, %s%s\n",
				models.Checked.Local().Format(time.DateTime), models.Result, when(models.Note != "", ": "+models.Note))
		}
		if models.Result == "changed" {
			e.printf("If the strongest model is another now, set subagents.strongest in gitmem.rules.\n")
		}
	})
}
