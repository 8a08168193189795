package hooks

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
)

// clockSlack allows for file times that lag the clock by a kernel tick.
const clockSlack = 5 * time.Millisecond

// findHiddenEdits finds, at the end of a turn, the files that scripts changed out of
// the shell parser's sight, so that their lessons come late rather than never.
func (e *event) findHiddenEdits(turn session.Turn) (recall.Call, error) {
	if !turn.RanShell {
		return recall.Call{}, nil
	}
	l := recall.NewLocator(e.ctx, e.library)
	failed := e.findChanged(l, e.library, e.project, turn)
	for _, root := range turn.Checkouts {
		p := project.At(root)
		if p == nil {
			continue
		}
		// A repository without rules or lessons of its own matters only as a submodule of the session's.
		lib := e.library.Neighbour(p)
		if _, inside := project.Within(e.project.CommonDir, p.CommonDir); lib != nil || inside {
			failed = errors.Join(failed, e.findChanged(l, cmp.Or(lib, e.library), p, turn))
		}
	}
	call := l.Call("", "")
	if len(call.Edited) > 0 {
		e.noteEdited(call.Edited)
	}
	return call, failed
}

// uncommittedText asks git what was removed from the files and added to them.
func (e *event) uncommittedText(found recall.Call) (changes []rules.Change) {
	const maxFiles = 30 // more is the work of a formatter or a generator
	files := found.Edited
	if len(files) == 0 || len(files) > maxFiles {
		return nil
	}
	ctx, cancel := context.WithTimeout(e.ctx, gitPatience/3)
	defer cancel()
	// After a timeout, only paths are judged.
	diffs, _ := e.project.Git().Diff(ctx, "HEAD", git.WorkingTree, git.DiffOptions{Paths: files, Patch: true})
	for _, c := range found.Changes {
		const maxSize = 256 << 10
		inDiff := slices.ContainsFunc(diffs, func(diff git.Change) bool { return diff.Path == c.Path })
		if c.Kind == rules.Create && !inDiff { // git has no diff of a file that it does not track
			data, _ := fsutil.ReadUpTo(filepath.Join(e.project.Root, c.Path), maxSize)
			changes = append(changes, rules.Change{Path: c.Path, Kind: rules.Create, Added: string(data)})
		}
	}
	for _, diff := range diffs {
		// A file that is gone may have moved to one that git does not track yet.
		if diff.Kind == git.Deleted {
			continue
		}
		for _, hunk := range diff.Hunks {
			changes = append(changes, rules.Change{
				Path: diff.Path, Kind: rules.Modify,
				Removed: strings.Join(hunk.Removed, "\n"), Added: strings.Join(hunk.Added, "\n"),
			})
		}
	}
	return changes
}

// findChanged tells the locator what has changed in a checkout during the turn, other
// than by calls that showed it. lib has the checkout's rules and sessions.
func (e *event) findChanged(l *recall.Locator, lib *memory.Library, p *project.Project, turn session.Turn) error {
	ctx := e.ctx
	// In a very large repository, only a denial is worth a long wait or a word about a timeout.
	denies := lib.Rules().Denies(rules.Edit) || e.library.Rules().Denies(rules.Edit)
	if !denies {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, gitPatience)
		defer cancel()
	}
	if p != e.project {
		turn.Committed = nil // only those of the session's checkout are noted
	}
	kinds, err := changesIn(ctx, p, turn.Committed)
	if !denies || p.Bare {
		err = nil
	}
	maps.DeleteFunc(kinds, func(name string, _ rules.Kind) bool {
		return !changedSince(filepath.Join(p.Root, name), turn.Started.Add(-clockSlack))
	})
	if len(kinds) == 0 {
		return err
	}
	// A session at work in the same checkout answers for its own edits.
	alongside := func(j session.Journal) bool { return j.ID != e.Session && j.Root == p.Root }
	age := min(time.Since(turn.Started), time.Since(e.state.Started))
	for _, other := range session.Recent(lib.Local(), 0, age, alongside) {
		for _, name := range other.Changing() {
			delete(kinds, name)
		}
	}
	roots := e.project.Roots()
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		file := filepath.Join(p.Root, name)
		if rel, _ := project.Innermost(roots, file); !slices.Contains(turn.Edited, rel) {
			l.Found(file, kinds[name])
		}
	}
	return err
}

// changesIn asks git how the files that differ from HEAD, and those that were committed, have changed.
func changesIn(ctx context.Context, p *project.Project, committed []string) (map[string]rules.Kind, error) {
	kinds := map[string]rules.Kind{}
	for _, name := range committed {
		kinds[name] = rules.Modify
		if !fsutil.Exists(filepath.Join(p.Root, name)) {
			kinds[name] = rules.Delete
		}
	}
	if len(committed) > 0 {
		recent, _ := p.Commits(ctx, "HEAD", maxCommits)  // without them a new file counts as modified
		for _, commit := range slices.Backward(recent) { // so that the newest wins
			for _, change := range commit.Changes {
				if _, wasCommitted := kinds[change.Path]; wasCommitted {
					kinds[change.Path] = triggerOf(change)
				}
			}
		}
	}
	dirty, err := p.Git().Status(ctx)
	for _, change := range slices.Backward(dirty) { // a file that left the index is listed again, as untracked
		kinds[change.Path] = triggerOf(change)
	}
	return kinds, err
}

func triggerOf(change git.Change) rules.Kind {
	switch change.Kind {
	case git.Added:
		return rules.Create
	case git.Deleted:
		return rules.Delete
	}
	return rules.Modify
}

// changedSince goes by the nearest folder for a file that has been deleted.
func changedSince(file string, t time.Time) bool {
	for ; file != filepath.Dir(file); file = filepath.Dir(file) {
		if info, err := os.Lstat(file); err == nil {
			return !info.ModTime().Before(t)
		}
	}
	return false
}
