package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gitmem/internal/importer"
)

type importCmd struct {
	Path    string `arg:"" help:"A folder or file of notes, rules or another tool's memory; or a project that has some."`
	Private bool   `xor:"privacy" help:"Keep the new lessons out of the shared history, now and in later imports of this path."`
	Shared  bool   `xor:"privacy" help:"End an earlier --private. A file that shows itself to be private stays so."`
	DryRun  bool   `short:"n" help:"Say what would happen, and change nothing."`
	Again   bool   `help:"Bring back what was imported before and then deleted or undone. If PATH is a file, take it even if it is older than the version last imported."`
	Split   bool   `help:"Make one lesson of each section of a file."`
	jsonFlag
}

func (c *importCmd) Run(e *env) error {
	defer leaveRoomForGarbage()()
	m, err := e.open()
	if err != nil {
		return err
	}
	progress, finish := e.progress("Importing")
	report, err := importer.Import(e.ctx, m, c.Path, importer.Options{
		Private: c.Private, Shared: c.Shared, DryRun: c.DryRun, Again: c.Again, Split: c.Split, Progress: progress,
	})
	finish()
	if report == nil {
		return err
	}
	err = errors.Join(err, e.print(c.jsonFlag, report, func() {
		e.printImport(report)
		if !c.DryRun && report.Imported > 0 {
			e.pointToTriggers(e.lessonsLackingTriggers(m))
		}
	}))
	// One bad file among many is no failure, but it is if it was all that was asked for.
	info, _ := os.Stat(c.Path)
	if err == nil && info != nil && !info.IsDir() && len(report.Formats) == 0 && len(report.Skipped) > 0 {
		return fmt.Errorf("nothing was imported: %s", report.Skipped[0])
	}
	return err
}

// maxNamed is how many files of one kind an import names; --json has them all.
const maxNamed = 20

func (e *env) printImport(r *importer.Report) {
	imported, added := "Imported", "Added"
	if r.DryRun {
		imported, added = "Would import", "Would add"
	}
	e.printf("%s %s", imported, count(r.Imported, "lesson"))
	if r.Private > 0 {
		e.printf(" (%d private)", r.Private)
	}
	if len(r.Formats) > 0 {
		e.printf(" from %s", strings.Join(r.Formats, ", "))
	}
	if r.Updated > 0 {
		e.printf("; %d updated", r.Updated)
	}
	if r.Unchanged > 0 {
		e.printf("; %d already here", r.Unchanged)
	}
	e.printf(".\n")
	var placed, warnings []string
	for _, l := range r.Lessons {
		switch {
		case l.Wanted != "":
			placed = append(placed, fmt.Sprintf("%s is %s, because another lesson is %s", l.File, l.ID, l.Wanted))
		case l.Updated:
			placed = append(placed, l.File+" updates "+l.ID)
		case r.DryRun:
			placed = append(placed, l.ID)
		}
	}
	e.printFirstLines(placed)
	if r.CoreLines > 0 {
		e.printf("%s %s to MEMORY.md.\n", added, count(r.CoreLines, "line"))
	}
	if len(r.Settings) > 0 {
		e.printf("%s to gitmem.rules:\n", added)
		for _, statement := range r.Settings {
			e.printIndented("  ", statement)
		}
	}
	e.printSkips(r.Skipped)
	for _, w := range r.Warnings {
		warnings = append(warnings, w.Error())
	}
	if warnings != nil {
		e.printf("%s:\n", count(len(warnings), "warning"))
		e.printFirstLines(warnings)
	}
	for _, note := range r.Notes {
		e.printf("Note: %s.\n", note)
	}
}

func (e *env) printSkips(skipped []importer.Skip) {
	byReason := map[importer.Reason][]string{}
	for _, s := range skipped {
		byReason[s.Reason] = append(byReason[s.Reason], s.String())
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		e.printf("Skipped %d: %s\n", len(byReason[reason]), reason)
		if !reason.Routine() {
			e.printFirstLines(byReason[reason])
		}
	}
}

// printFirstLines prints an indented list up to maxNamed lines, and counts the rest.
func (e *env) printFirstLines(lines []string) {
	for _, line := range lines[:min(len(lines), maxNamed)] {
		e.printf("  %s\n", line)
	}
	if len(lines) > maxNamed {
		e.printf("  and %d more; --json lists all\n", len(lines)-maxNamed)
	}
}
