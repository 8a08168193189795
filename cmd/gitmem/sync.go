package main

import (
	"errors"
	"fmt"
	"strings"

	"gitmem/internal/config"
	"gitmem/internal/memory"
	"gitmem/internal/term"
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
	Remote     string              `json:"remote"`
	Pulled     []memory.FileChange `json:"pulled"`
	Pushed     []memory.FileChange `json:"pushed"`
	Conflicts  []string            `json:"conflicts"`
	KeptBack   []memory.KeptBack   `json:"kept_back"`
	Review     *memory.SideBranch  `json:"review,omitempty"`
	SentCounts bool                `json:"sent_counts,omitempty"`
}

func (c *syncCmd) Run(e *env) error {
	if c.ForReview && (c.Private || c.Pull) {
		return usagef("--for-review pushes shared lessons, so it goes with neither --private nor --pull")
	}
	m, err := e.openToRead()
	if err != nil {
		return err
	}
	// An automatic sync pushes for review only where the team requires that.
	automatic := store.ApprovedForBranch
	if !c.Private && !c.Pull && m.ReviewRequired(e.ctx) {
		c.ForReview, automatic = true, store.ApprovedForReview
	}
	approvedBefore := m.Store.Approval()
	opts := store.SyncOptions{
		Private: c.Private, PullOnly: c.Pull, Yes: c.Yes, Rejoin: c.Rejoin, Repush: c.Repush, ForReview: c.ForReview,
	}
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
	if approvedBefore < automatic && m.Store.Approval() >= automatic {
		defer e.offerAutoSync(m)
	}
	conflicts, err := m.Conflicts()
	if err != nil {
		return err
	}
	report := syncReport{
		Remote: result.Remote.String(), Pulled: memory.SyncChanges(pulled), Pushed: memory.SyncChanges(result.Pushed),
		Conflicts: []string{}, KeptBack: m.DescribeKeptBack(result.KeptBack), Review: memory.SideBranchOf(result),
		SentCounts: result.SentCounts,
	}
	for _, conflict := range conflicts {
		report.Conflicts = append(report.Conflicts, conflict.ID)
	}
	return e.print(c.jsonFlag, report, func() { e.printSync(report) })
}

func (e *env) announceFirstPush(result store.SyncResult) {
	e.stderr.Printf("This is the first push to %s. Anyone who can read that repository will see these, "+
		"with their history:\n", result.Remote)
	for _, change := range memory.SyncChanges(result.Pushed) {
		e.stderr.Printf("  %s%s\n", change.ID, when(change.Action == "removed", " (this push removes it)"))
	}
	if len(result.Pushed) == 0 {
		e.stderr.Printf("  (no lessons yet)\n")
	}
}

// advise adds to an error of sync the command that gets past it.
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
	case errors.Is(err, store.ErrOtherHash):
		return fmt.Errorf("%w; choose a repository that has the store's%s", err, when(!e.global && !c.Private,
			", or start a store for this one with `gitmem init --dir NEW-FOLDER --repo URL` and import the old store"))
	case errors.Is(err, store.ErrRewritten):
		return fmt.Errorf("%w; `gitmem sync --rejoin` accepts that, "+
			"and `gitmem sync --repush` pushes everything that you have again", err)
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
	if report.SentCounts {
		e.printf("Sent this clone's counts for `gitmem stats --team`.\n")
	}
	e.printKeptBack(report.KeptBack)
	e.printConflictIDs(report.Conflicts)
}

func (e *env) printKeptBack(all []memory.KeptBack) {
	for _, kept := range all {
		e.stdout.Styled(term.Yellow, "Kept back: %s: %s%s\n",
			kept.ID, kept.Reason, when(kept.Command != "", "; `"+kept.Command+"` lets the next sync push it"))
	}
	if len(all) > 0 {
		e.printf("What is kept back still works on this machine, but is not pushed.\n")
	}
}

func (e *env) printConflictIDs(ids []string) {
	if len(ids) > 0 {
		e.stdout.Styled(term.Yellow, "%s, with both versions kept: %s; see `gitmem conflicts`\n",
			count(len(ids), "conflict"), strings.Join(ids, ", "))
	}
}

// offerAutoSync asks whether to sync with every session. It follows the first approved push to a remote.
func (e *env) offerAutoSync(m *memory.Memory) {
	if m.Project == nil || m.Machine(e.ctx).Text("autoSync") != "" {
		return
	}
	if !e.confirm("Sync by itself from now on, at the start and end of each session?") {
		e.stderr.Printf("To sync automatically with each session, run `gitmem config autoSync true`.\n")
	} else if err := m.Store.SetConfig(e.ctx, config.Section+"autoSync", "true"); err != nil {
		e.warn(err)
	}
}
