package main

import (
	"gitmem/internal/importer"
	"gitmem/internal/memory"
)

type exportCmd struct {
	Dir     string `arg:"" optional:"" help:"The folder to write to."`
	Private bool   `help:"Include private lessons and MEMORY.md."`
	All     bool   `help:"Include superseded, retired and archived lessons."`
	Force   bool   `help:"Replace files in the folder that differ."`
	Into    string `placeholder:"FILE" help:"Keep a marked section of an instruction file, such as AGENTS.md, up to date instead."`
	Size    int    `placeholder:"BYTES" help:"With --into, the most that the section may hold. It remembers this; at first it is 8000."`
	Check   bool   `help:"With --into, change nothing, and exit with 1 if the section is out of date."`
	jsonFlag
}

func (c *exportCmd) Run(e *env) error {
	switch {
	case (c.Dir == "") == (c.Into == ""):
		return usagef("name either a folder, or a file with --into")
	case c.Into != "" && (c.Private || c.All || c.Force):
		return usagef("--into takes only the team's current lessons, and none of --private, --all and --force")
	case c.Into == "" && (c.Size != 0 || c.Check):
		return usagef("--size and --check go with --into")
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	if c.Into != "" {
		return c.keepSection(e, m)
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

func (c *exportCmd) keepSection(e *env, m *memory.Memory) error {
	r, err := importer.ExportInto(e.ctx, m, c.Into, importer.IntoOptions{Size: c.Size, Check: c.Check})
	if err != nil {
		return err
	}
	err = e.print(c.jsonFlag, r, func() {
		switch {
		case !r.Changed:
			e.printf("%s is up to date, with %s.\n", r.File, count(r.Exported, "lesson"))
		case c.Check:
			e.printf("%s is out of date; `gitmem export --into` updates it.\n", r.File)
		default:
			e.printf("Wrote %s into %s. Commit the file to pass them on.\n", count(r.Exported, "lesson"), r.File)
		}
		if r.NoRoom > 0 {
			e.printf("Left out %s, for lack of room in %d bytes; --size gives more.\n",
				count(r.NoRoom, "lesson"), r.Size)
		}
		if r.Unsynced > 0 {
			e.printf("Left out %s that the team does not have yet; run `%s` first.\n",
				count(r.Unsynced, "change"), m.Store.SyncCommand(e.ctx))
		}
	})
	if err == nil && c.Check && r.Changed {
		return exitError(exitFailed)
	}
	return err
}
