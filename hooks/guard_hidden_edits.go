package hooks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/templates"
)

// hiddenEdits finds, at the end of a turn, the files that scripts changed out of
// the shell parser's sight, and gives their lessons late rather than never.
type hiddenEdits struct {
	event    *client.Event
	library  *memory.Library
	say      templates.Messages
	triggers triggers
	started  time.Time // the session

	edited *[]string // the journal's
	turn   *session.Turn
}

// clockSlack allows for file times that lag the clock by a kernel tick.
const clockSlack = 5 * time.Millisecond

func (g hiddenEdits) catch(ctx context.Context) (answer, error) {
	turn := *g.turn
	*g.turn = session.Turn{Started: time.Now()}
	if !turn.RanShell {
		return answer{}, nil
	}
	hidden := g.find(ctx, turn)
	if len(hidden) == 0 {
		return answer{}, nil
	}
	*g.edited = session.Remember(*g.edited, hidden...)

	call := recall.Call{Edited: hidden, Changes: hiddenChanges(ctx, g.library, hidden, len(turn.Committed) > 0)}
	d, err := g.triggers.decide(ctx, recall.Event{Moment: recall.AfterTurn, Call: call, Found: g.textOf(ctx, hidden)})
	a := g.triggers.give(d)
	concerned := slices.DeleteFunc(slices.Clone(hidden), func(file string) bool {
		return !slices.ContainsFunc(d.Notes, func(n recall.Note) bool { return slices.Contains(n.Files, file) })
	})
	if len(d.Notes) > 0 {
		a.notify(g.say.Text("edits.after", "files", g.say.List(concerned)))
	}
	return a, err
}

// textOf asks git what was removed from the files and added to them, for derived cues.
func (g hiddenEdits) textOf(ctx context.Context, files []string) (changes []rules.Change) {
	const maxFiles = 30 // more is the work of a formatter or a generator
	if !g.library.Rules().Settings.Cues.Enabled || len(files) > maxFiles {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience/3)
	defer cancel()
	diffs, _ := g.library.Project.UncommittedDiff(ctx, files) // after a timeout, only paths are judged
	for _, diff := range diffs {
		// A file that is gone may have moved to one that git does not track yet.
		if diff.Kind == 'D' {
			continue
		}
		for _, hunk := range diff.Hunks {
			changes = append(changes, rules.Change{
				Path: diff.Path, Kind: rules.Modify, Removed: strings.Join(hunk.Removed, "\n"), Added: strings.Join(hunk.Added, "\n"),
			})
		}
	}
	return changes
}

func (g hiddenEdits) find(ctx context.Context, turn session.Turn) []string {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	p := g.library.Project
	dirty, _ := p.Dirty(ctx) // ignore a timeout: in a very large repository we skip this check
	changed := slices.DeleteFunc(slices.Concat(dirty, turn.Committed), func(file string) bool {
		return !changedSince(filepath.Join(p.Root, file), turn.Started.Add(-clockSlack))
	})
	slices.Sort(changed)
	hidden := slices.DeleteFunc(slices.Compact(changed), func(file string) bool { return slices.Contains(turn.Edited, file) })
	if len(hidden) == 0 {
		return nil
	}
	// A session at work in the same checkout answers for its own edits.
	alongside := func(j session.Journal) bool { return j.ID != g.event.Session && j.Root == p.Root }
	for _, other := range session.Dir(g.library.Local()).Recent(0, min(time.Since(turn.Started), time.Since(g.started)), alongside) {
		hidden = slices.DeleteFunc(hidden, func(file string) bool { return slices.Contains(other.Edited, file) })
	}
	return hidden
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
