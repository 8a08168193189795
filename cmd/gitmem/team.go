package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/search/embed"
	"gitmem/internal/term"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

type syncCmd struct {
	Yes       bool `short:"y" help:"Approve the first push to a remote."`
	Private   bool `help:"Sync private lessons with your own remote (the privateRemote setting)."`
	Pull      bool `help:"Fetch and merge, but do not push."`
	Rejoin    bool `xor:"rewrite" help:"Accept a remote whose history was rewritten, keeping your unpushed changes."`
	Repush    bool `xor:"rewrite" help:"Push again what a rewrite of the remote removed."`
	ForReview bool `help:"Push to a side branch, from which to open a pull request."`
	jsonFlag
}

type syncReport struct {
	Remote    string              `json:"remote"`
	Pulled    []memory.FileChange `json:"pulled"`
	Pushed    []memory.FileChange `json:"pushed"`
	Conflicts []string            `json:"conflicts"`
	KeptBack  []memory.KeptBack   `json:"kept_back"`
	Review    *review             `json:"review,omitempty"`
}

// A review is where a sync for review has pushed to.
type review struct {
	Branch string `json:"branch"`
	Base   string `json:"base"`
	URL    string `json:"url,omitempty"` // of the page that opens the pull request
}

func (c *syncCmd) Run(e *env) error {
	if c.ForReview && (c.Private || c.Pull) {
		return usagef("--for-review pushes shared lessons, so it goes with neither --private nor --pull")
	}
	m, err := e.memory()
	if err != nil {
		return err
	}
	firstYes := m.Store.Approval() != store.ApprovedForBranch && !c.ForReview
	opts := store.SyncOptions{Private: c.Private, PullOnly: c.Pull, Yes: c.Yes, Rejoin: c.Rejoin, Repush: c.Repush, ForReview: c.ForReview}
	result, err := m.Sync(e.ctx, opts)
	pulled := result.Pulled
	if errors.Is(err, store.ErrNeedsYes) {
		e.announceFirstPush(result)
		if !c.Private && m.Store.Approval() == store.ApprovedForReview {
			e.stderr.Printf("This push would skip the review, which `gitmem sync --for-review` does not.\n")
		}
		opts.Yes = e.confirm("Push?")
		if opts.Yes {
			result, err = m.Sync(e.ctx, opts)
			pulled = append(pulled, result.Pulled...)
		}
	}
	if err != nil {
		return c.advise(e, err)
	}
	if firstYes {
		defer e.offerAutoSync(m)
	}
	conflicts, err := m.Conflicts()
	if err != nil {
		return err
	}
	report := syncReport{Remote: result.Remote.String(), Pulled: memory.SyncChanges(pulled), Pushed: memory.SyncChanges(result.Pushed),
		Conflicts: []string{}, KeptBack: m.DescribeKeptBack(result.KeptBack)}
	if result.Review != "" {
		report.Review = &review{result.Review, result.Remote.Branch, result.Remote.PullRequestURL(result.Review)}
	}
	for _, conflict := range conflicts {
		report.Conflicts = append(report.Conflicts, conflict.ID)
	}
	return e.print(c.jsonFlag, report, func() { e.printSync(report) })
}

func (e *env) announceFirstPush(result store.SyncResult) {
	e.stderr.Printf("This is the first push to %s. Anyone who can read that repository will see these, with their history:\n", result.Remote)
	for _, change := range memory.SyncChanges(result.Pushed) {
		e.stderr.Printf("  %s\n", change.ID)
	}
	if len(result.Pushed) == 0 {
		e.stderr.Printf("  (no lessons yet)\n")
	}
}

func (c *syncCmd) advise(e *env, err error) error {
	global := when(e.global, "--global ")
	switch {
	case errors.Is(err, store.ErrNeedsYes):
		return fmt.Errorf("%w; nothing was pushed. Run `gitmem %ssync %s--yes`, "+
			"after `gitmem unshare ID` for any that should stay here",
			err, global, when(c.Private, "--private ")+when(c.ForReview, "--for-review "))
	case errors.Is(err, store.ErrNoRemote) && c.Private:
		return fmt.Errorf("%w; set one of your own with `gitmem %sconfig privateRemote URL`", err, global)
	case errors.Is(err, store.ErrNoRemote):
		return fmt.Errorf("%w; choose one with `gitmem %sconfig remote URL`", err, global)
	case errors.Is(err, store.ErrRewritten):
		return fmt.Errorf("%w; `gitmem sync --rejoin` accepts that, and `gitmem sync --repush` pushes everything that you have again", err)
	}
	return err
}

func (e *env) printSync(report syncReport) {
	if len(report.Pulled)+len(report.Pushed)+len(report.KeptBack) == 0 {
		e.printf("Up to date with %s\n", report.Remote)
	}
	if len(report.Pulled) > 0 {
		e.printf("Pulled from %s:\n", report.Remote)
		e.printChanges(report.Pulled)
	}
	if r := report.Review; r != nil {
		e.printf("Pushed for review, to branch %s:\n", r.Branch)
		e.printChanges(report.Pushed)
		e.printf("Open a pull request from that branch into %s%s\n", report.Remote, when(r.URL != "", ":"))
		if r.URL != "" {
			e.printf("  %s\n", r.URL)
		}
	} else if len(report.Pushed) > 0 {
		e.printf("Pushed to %s:\n", report.Remote)
		e.printChanges(report.Pushed)
	}
	e.printKeptBack(report.KeptBack)
	e.printConflictIDs(report.Conflicts)
}

func (e *env) printKeptBack(all []memory.KeptBack) {
	for _, kept := range all {
		e.stdout.Styled(term.Yellow, "Kept back: %s: %s%s\n", kept.ID, kept.Reason, when(kept.Command != "", "; `"+kept.Command+"` frees it"))
	}
}

func (e *env) printConflictIDs(ids []string) {
	if len(ids) > 0 {
		e.stdout.Styled(term.Yellow, "%s, with both versions kept: %s; see `gitmem conflicts`\n", count(len(ids), "conflict"), strings.Join(ids, ", "))
	}
}

type conflictsCmd struct{ jsonFlag }

func (c *conflictsCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
	conflicts, err := m.Conflicts()
	if err != nil {
		return err
	}
	return e.print(c.jsonFlag, conflicts, func() {
		for _, conflict := range conflicts {
			e.printConflict(conflict)
		}
		if len(conflicts) == 0 {
			e.printf("No conflicts.\n")
		} else {
			e.printf("End each with `gitmem resolve ID --keep current|other`, or --file with a merged text.\n")
		}
	})
}

func (e *env) printConflict(conflict memory.Conflict) {
	e.stdout.Styled(term.Bold, "%s\n", conflict.ID)
	for _, side := range conflict.Others {
		if side.Deleted {
			e.printf("The other side removed this lesson.\n")
			continue
		}
		e.printf("Other version %.10s, in %s\n", side.Rev, side.File)
		e.printDiff(side.Diff)
	}
}

type resolveCmd struct {
	ID   string `arg:"" help:"An id, or a unique stem or name."`
	Keep string `default:"current" placeholder:"current|other|REV" complete:"current|other" help:"The version to keep; by default the lesson as it is now."`
	File string `placeholder:"FILE|-" help:"A merged file to keep instead."`
	jsonFlag
}

func (c *resolveCmd) Run(e *env) (err error) {
	var text []byte
	if c.File != "" {
		text, err = e.readInput(c.File, lesson.MaxSize)
		if err != nil {
			return err
		}
	}
	m, err := e.open()
	if err != nil {
		return err
	}
	written, err := m.Resolve(e.ctx, c.ID, c.Keep, text)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Resolved", written)
}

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
	return e.printWithdrawn(c.jsonFlag, withdrawn, "%s is private now, and in no unpushed commit of the shared history.\n")
}

type purgeCmd struct {
	ID string `arg:"" help:"A lesson, or the exact id of a removed one."`
	jsonFlag
}

func (c *purgeCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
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

func (e *env) printWithdrawn(f jsonFlag, w memory.Withdrawn, done string) error {
	if len(w.PushedTo) > 0 {
		defer e.stderr.Printf("gitmem: %s was already pushed to %s, and stays in that history.\n"+
			"  1. Treat what it says as disclosed, and replace any secret in it.\n"+
			"  2. Run `gitmem sync` to remove it from everyone's current lessons.\n"+
			"  3. To erase it, rewrite that branch in a fresh clone (git filter-repo --invert-paths --path %s),\n"+
			"     force-push, and have everyone run `gitmem sync --rejoin`\n",
			w.ID, strings.Join(w.PushedTo, " and "), store.LessonPath(w.ID))
	}
	return e.print(f, w, func() { e.printf(done, w.ID) })
}

type promoteCmd struct {
	ID string `arg:"" help:"An id, or a unique stem or name."`
	jsonFlag
}

func (c *promoteCmd) Run(e *env) error {
	m, err := e.memory()
	if err != nil {
		return err
	}
	written, err := m.Promote(e.ctx, c.ID)
	if err != nil {
		return err
	}
	return e.printWritten(c.jsonFlag, "Copied to your personal store as", written)
}

type gitHookCmd struct {
	Name string   `arg:""`
	Args []string `arg:"" optional:"" passthrough:""`
}

func (c *gitHookCmd) Run(e *env) (err error) {
	var stdin []byte
	if c.Name == "pre-push" {
		stdin, err = e.readInput("-", lesson.MaxSize)
		if err != nil {
			return err
		}
	}
	// The real path, since git is at work in this very store, whatever link the shell came by.
	dir, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	m, err := memory.Open(project.RealPath(dir), e.options())
	if err != nil {
		return err
	}
	defer m.Close()
	return m.GitHook(e.ctx, c.Name, c.Args, string(stdin))
}
