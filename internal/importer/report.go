package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"gitmem/internal/lesson"
)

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
	NotNotes     Reason = "not notes or rules"
	Outside      Reason = "outside the project"
)

// Routine reports whether a count says enough, because nothing is missed.
func (r Reason) Routine() bool {
	return r == IndexFile || r == Pointer || r == NotMarkdown || r == Hidden || r == EditedSince
}

func (r *Report) skip(file string, reason Reason, cause string) {
	r.Skipped = append(r.Skipped, Skip{File: filepath.ToSlash(file), Reason: reason, Cause: cause})
}

func (r *Report) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

func (r *Report) found(f *format) {
	if !slices.Contains(r.Formats, f.name) {
		r.Formats = append(r.Formats, f.name)
	}
}

// unreadable returns the skip for a file that gave an error.
func unreadable(file string, err error) Skip {
	skip := Skip{File: file, Reason: Unreadable, Cause: err.Error()}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		skip.Cause = pathErr.Err.Error()
	} else if problem, ok := errors.AsType[*lesson.Problem](err); ok {
		skip.Line, skip.Cause = problem.Line, problem.Cause
	}
	return skip
}
