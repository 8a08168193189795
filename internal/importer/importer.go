// Package importer brings other memories into a store, and writes a store out
// as plain Markdown. Call [Import], [AutoMemory] or [Export].
//
// An import has two halves. A reader decides for each file whether it is private,
// and then turns it into items. The placer finds the lesson that each item became
// before, by the stamp in which a lesson names its source, and adds or updates it.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/project"
)

// Options say how to import.
type Options struct {
	Private bool // keep every new lesson out of the shared history, in later imports of the path too
	Shared  bool // end an earlier Private
	DryRun  bool // report, and change nothing
	Again   bool // bring back lessons that were imported and then deleted
	Split   bool // make one lesson of each section; a file that was split once stays so
	// Progress, if set, is called as files are read, from one goroutine at a time.
	Progress func(done, total int64)
}

// A Report says what an import did, or with DryRun would do.
type Report struct {
	Formats   []string `json:"formats"`
	DryRun    bool     `json:"dry_run,omitempty"`
	Imported  int      `json:"imported"`  // new lessons
	Private   int      `json:"private"`   // how many of those are private
	Updated   int      `json:"updated"`   // lessons that had changed at their source
	Unchanged int      `json:"unchanged"` // lessons that the store already has
	CoreLines int      `json:"core_lines"`
	Lessons   []Placed `json:"lessons"` // the imported and the updated
	Skipped   []Skip   `json:"skipped"`
	// Settings are the lines added to gitmem.rules.
	Settings []string         `json:"settings,omitempty"`
	Warnings []lesson.Problem `json:"warnings,omitempty"`
	Notes    []string         `json:"notes,omitempty"`
}

// A Placed lesson is one that an import wrote.
type Placed struct {
	ID      string `json:"id"`
	File    string `json:"file"`
	Private bool   `json:"private,omitempty"`
	Updated bool   `json:"updated,omitempty"`
	// Wanted is the id that a different lesson already had, if any.
	Wanted string `json:"wanted,omitempty"`
}

// A Skip is a file, or part of one, that was not carried over.
type Skip struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Reason Reason `json:"reason"`
	Cause  string `json:"cause,omitempty"`
}

func (s Skip) String() string {
	return (&lesson.Problem{File: s.File, Line: s.Line, Cause: cmp.Or(s.Cause, string(s.Reason))}).Error()
}

// A Reason is why something was skipped.
type Reason string

// The reasons.
const (
	IndexFile    Reason = "index file"
	Pointer      Reason = "copy of or pointer to another instruction file"
	NotMarkdown  Reason = "not Markdown"
	Hidden       Reason = "hidden or generated"
	EditedSince  Reason = "edited since its import"
	DeletedSince Reason = "deleted since its import"
	Duplicate    Reason = "duplicate"
	Symlink      Reason = "symbolic link"
	Unreadable   Reason = "unreadable"
	Secret       Reason = "holds a secret"
	Diverged     Reason = "changed on both sides"
	Older        Reason = "older than its import"
	NoEquivalent Reason = "no equivalent"
)

// Routine reports whether a count says enough, because nothing is missed.
func (r Reason) Routine() bool {
	return r == IndexFile || r == Pointer || r == NotMarkdown || r == Hidden || r == EditedSince
}

// Import brings the file or folder at path into the store, in one commit of
// each history, and adds converted settings to the project's gitmem.rules. What
// cannot be carried over is in the report, not an error.
func Import(ctx context.Context, m *memory.Memory, path string, opts Options) (*Report, error) {
	r := &reader{
		ctx: ctx, opts: opts, memory: m, project: m.Project, store: m.Store, storeDir: project.RealPath(m.Store.Dir()),
		report: &Report{DryRun: opts.DryRun, Formats: []string{}, Lessons: []Placed{}, Skipped: []Skip{}},
		inHead: map[string]bool{},
	}
	r.findOwnFolders()
	head, err := m.Store.Head()
	if err == nil {
		err = r.lookBack(head)
	}
	if err == nil {
		err = r.read(path)
	}
	if err == nil {
		err = r.place()
	}
	if err != nil {
		return nil, err
	}
	if budget := m.Rules().Settings.Recall.Budget; budget > 0 && r.pinned > budget/2 {
		r.report.note("the always-on rules hold %d characters, and a session start has room for about %d; keep the originals, and give `paths` to those that need not load every time", r.pinned, budget/2)
	}
	err = r.carryOver(r.ledger)
	if !opts.DryRun {
		err = errors.Join(err, r.ledger.save(r.store), r.watch())
	}
	slices.SortStableFunc(r.report.Skipped, func(a, b Skip) int { return cmp.Compare(a.File, b.File) })
	return r.report, err
}

// AutoMemory imports a Claude Code memory folder as private lessons and merges
// its MEMORY.md into the core. A folder that is missing, or is the store's
// own, gives an empty report.
func AutoMemory(ctx context.Context, m *memory.Memory, dir string) (*Report, error) {
	_, own := m.StorePath(dir)
	if _, err := os.Stat(dir); own || errors.Is(err, fs.ErrNotExist) {
		return &Report{}, nil
	}
	return Import(ctx, m, dir, Options{Private: true})
}

func (r *Report) skip(file string, reason Reason, cause string) {
	r.Skipped = append(r.Skipped, Skip{File: filepath.ToSlash(file), Reason: reason, Cause: cause})
}

func (r *Report) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}
