package main

import (
	"gitmem/internal/importer"
)

type exportCmd struct {
	Dir     string `arg:"" help:"The folder to write to."`
	Private bool   `help:"Include private lessons and MEMORY.md."`
	All     bool   `help:"Include superseded, retired and archived lessons."`
	Force   bool   `help:"Replace files in the folder that differ."`
	jsonFlag
}

func (c *exportCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	report, err := importer.Export(e.ctx, m, c.Dir,
		importer.ExportOptions{Private: c.Private, All: c.All, Force: c.Force})
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, report, func() {
		e.printf("Exported %s to %s.\n", count(report.Exported, "lesson"), report.Dir)
		if report.LeftPrivate > 0 {
			e.printf("Left out %s; --private includes them.\n", count(report.LeftPrivate, "private lesson"))
		}
		if report.LeftClosed > 0 {
			e.printf("Left out %s; --all includes them.\n", count(report.LeftClosed, "closed lesson"))
		}
	})
}
