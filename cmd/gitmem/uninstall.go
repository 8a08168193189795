package main

import (
	"gitmem/internal/client/setup"
)

type uninstallCmd struct {
	Shared bool `help:"Also remove the entries that the team has committed."`
	User   bool `help:"Remove the hooks that init --user put in your own settings, and nothing else."`
	jsonFlag
}

func (c *uninstallCmd) Run(e *env) error {
	if c.User {
		changed, err := setup.UninstallForUser(e.ctx)
		if err != nil {
			return err
		}
		report := &setup.Report{Changed: changed}
		return e.print(c.jsonFlag, newSetupResult("", report), func() { e.printUninstall("", report) })
	}
	p, err := e.setupProject()
	if err != nil {
		return err
	}
	report, err := setup.Uninstall(e.ctx, p, c.Shared)
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, newSetupResult(p.StoreDir(), report), func() { e.printUninstall(p.StoreDir(), report) })
}

func (e *env) printUninstall(storeDir string, report *setup.Report) {
	if len(report.Changed) == 0 {
		e.printf("There was nothing to remove.\n")
	} else {
		e.printf("Took gitmem out of %s\n", listFiles(report.Changed))
	}
	if storeDir != "" {
		e.printf("The lessons stay in %s, where `gitmem init` finds them again.\n", storeDir)
	}
	e.printNotes(report.Notes)
}
