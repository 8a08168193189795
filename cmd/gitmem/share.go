package main

import (
	"strings"

	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/search/embed"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

type shareCmd struct {
	IDs []string `arg:"" name:"id" help:"Ids, or unique stems or names."`
	jsonFlag
}

func (c *shareCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Share(e.ctx, c.IDs...)
	if err != nil {
		return err
	}
	return e.printIDs(c.jsonFlag, "Shared", written)
}

type unshareCmd struct {
	ID string `arg:"" help:"An id, or a unique stem or name."`
	jsonFlag
}

func (c *unshareCmd) Run(e *env) error {
	m, err := e.open()
	if err != nil {
		return err
	}
	withdrawn, err := m.Unshare(e.ctx, c.ID)
	if err != nil {
		return err
	}
	return e.printWithdrawn(c.jsonFlag, withdrawn,
		"%s is private now, and in no unpushed commit of the shared history.\n")
}

type purgeCmd struct {
	ID string `arg:"" help:"A lesson, or the exact id of a removed one."`
	jsonFlag
}

func (c *purgeCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	e.warnOfRules(m, c.ID)
	trimmers := memory.Trimmers{local.Stale: upkeep.TrimReport, local.Vectors: embed.TrimVectors}
	withdrawn, err := m.Purge(e.ctx, c.ID, trimmers)
	if err != nil {
		return err
	}
	err = e.printWithdrawn(c.jsonFlag, withdrawn, "Purged %s from this machine's unpushed history.\n")
	if err == nil && len(withdrawn.PushedTo) > 0 {
		return exitError(exitFailed)
	}
	return err
}

// printWithdrawn prints the result of unshare or purge, and what to do if the lesson had been pushed.
func (e *env) printWithdrawn(f jsonFlag, w memory.Withdrawn, done string) error {
	if len(w.PushedTo) > 0 {
		defer e.stderr.Printf("gitmem: %s was already pushed to %s, and stays in that history.\n"+
			"  1. Treat what it says as disclosed, and replace any secret in it.\n"+
			"  2. Run `%s` to remove it from everyone's current lessons; under review, have that merged.\n"+
			"  3. To erase it, rewrite that branch in a fresh clone (git filter-repo --invert-paths --path %s),\n"+
			"     force-push, delete the remote's branches for review, and have everyone run `gitmem sync --rejoin`\n",
			w.ID, strings.Join(w.PushedTo, " and "), strings.Join(w.SyncCommands, "` and `"), store.LessonPath(w.ID))
	}
	return e.print(f, w, func() { e.printf(done, w.ID) })
}

type promoteCmd struct {
	ID string `arg:"" help:"An id, or a unique stem or name."`
	jsonFlag
}

func (c *promoteCmd) Run(e *env) error {
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	written, err := m.Promote(e.ctx, c.ID)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Copied to your personal store as", written)
}
