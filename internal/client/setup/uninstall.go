package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/templates"
)

// Uninstall takes gitmem's entries out of every checkout and puts back what
// they displaced. The store stays tied to the clone, so no lesson is lost and a
// later Init finds it. Entries that the team has committed go only if shared is
// set. Only the report's Changed and Notes are filled in.
func Uninstall(ctx context.Context, p *project.Project, shared bool) (*Report, error) {
	rec, unlock, err := lockRecord(ctx, p.CommonDir)
	if err != nil {
		return nil, err
	}
	defer func() {
		unlock()
		_ = local.Dir(p.CommonDir).Remove(local.SetupLock)
	}()
	checkouts, err := readCheckouts(ctx, p)
	if err != nil {
		return nil, err
	}
	report := &Report{}
	var plans []*plan
	for _, c := range checkouts {
		plan, here := rec.plan(c), c.root == p.Root
		if err := plan.unregister(lessonsDir(p), shared && here); err != nil {
			return nil, fmt.Errorf("%w; nothing was changed", err)
		}
		if plan.footprint.Files[memory.RulesFile] != nil {
			plan.withdraw(memory.RulesFile, templates.StarterRules)
		}
		if here {
			report.Changed, report.Notes = plan.changes(), plan.notes
		}
		plans = append(plans, plan)
	}
	for _, c := range checkouts {
		err = errors.Join(err, c.unlink(p.StoreDir()))
	}
	if err := errors.Join(err, rec.takeBack(plans...)); err != nil {
		return nil, err
	}
	for _, c := range clientsNamed(rec.Clients) {
		if c.OwnsMemory {
			report.noteWayBack(c, p)
		}
	}
	return report, nil
}

// noteWayBack says how to give the lessons to a client that is about to use its
// own memory folder again. Copying them unasked would put the team's lessons,
// and sensitive ones, in a folder that the user may have left for good.
func (r *Report) noteWayBack(c *client.Client, p *project.Project) {
	dir, _ := c.Setup.MemoryDir(p)
	files, _ := os.ReadDir(lessonsDir(p))
	if !slices.ContainsFunc(files, isWritten) || project.RealPath(dir) == lessonsDir(p) {
		return
	}
	command := `gitmem export --private "` + dir + `"`
	if earlier, _ := os.ReadDir(dir); len(earlier) > 0 {
		// The import first takes in what the client has written there since, which the export would replace.
		command = `gitmem import "` + dir + `" && ` + command + " --force"
	}
	r.note("%s now keeps its memory in its own folder, which lacks these lessons. "+
		"To hand them back, run: %s", c.Title, command)
}

// isWritten tells what someone wrote from the catalog and the empty core that every store has.
func isWritten(file fs.DirEntry) bool {
	info, err := file.Info()
	return err != nil || file.IsDir() || info.Size() > 0 && file.Name() != "CATALOG.md"
}

func lessonsDir(p *project.Project) string { return filepath.Join(p.StoreDir(), "lessons") }
