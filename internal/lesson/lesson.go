// Package lesson reads, changes and merges lesson files. It is pure: no git
// and no file system.
//
// [Parse] reads a file: document.go finds its header, header.go cuts that at its keys,
// value.go reads their values, and the table in keys.go says what each key means. [New]
// and [Update] write one, and [Merge] joins two edits. [CutCards] and [AddCards] move old
// dated text to the archive.
package lesson

import (
	"fmt"
	"time"
)

// MaxSize is the largest lesson file, in bytes.
const MaxSize = 1 << 20

// The statuses that gitmem writes or gives a meaning. The set is open, and an
// unknown status counts as current.
const (
	Active     = "active"
	Pending    = "pending"
	Superseded = "superseded"
	Retired    = "retired"
	Archived   = "archived"
)

// A Lesson is what a lesson file says, with the spellings of other tools
// folded into one set of fields. Absent values are zero.
type Lesson struct {
	ID    string // path under lessons/ without ".md"
	Name  string
	Title string // the title key, else the first heading
	// Description is one line. Without that key it is the title, the trigger
	// or the first line of the body that is neither markup nor a label.
	Description string
	// Entries counts the entries of a file that has no such line above them, and so is described by its name.
	Entries    int
	Type       string
	Topic      string
	Subtopic   string
	Status     string // lower case and never empty; Archived under archive/
	Project    string
	FromBranch string // the work that it came from; see package landing
	Scope      string // "branch" holds it back where that work is lacking

	Keywords []string // keywords, tags, discovery_tokens
	Symptoms []string // symptoms, applies_when
	Trigger  string
	Action   string
	Other    []string // text values of unknown keys, for search
	When     []string // triggers, as written, or sentences; see rules.OfLesson
	Paths    []string // paths, applies_to, globs, in the dialect of package glob
	Commands []string // phrases, as in a command rule

	OriginFiles []string // the files whose work taught it
	NoCues      bool     // nothing but When, Paths and Commands calls it up at an action

	// ImportedFrom names the project's rule or instruction files that say the same.
	ImportedFrom []string

	Supersedes   []string // references as written; see Resolver
	SupersededBy []string

	// Dates without a time are midnight UTC.
	ValidAt       time.Time
	InvalidAt     time.Time
	ReverifyAfter time.Time
	ArchivedOn    time.Time
	LastConfirmed time.Time

	Confidence float64
	Evidence   []string
	Anchors    []Anchor
	KnownGone  []string // names in its text that the project had lost when it was confirmed

	RetiredReason string

	Pinned    bool
	Private   bool // by key, type or folder; Sensitive implies it
	Sensitive bool

	Body     string    // UTF-8 with LF line ends
	Warnings []Problem // values that were ignored, such as an ambiguous date
}

// An Anchor ties a lesson to code as it stood. From and To are zero for a
// whole file; Commit and Hash are empty until gitmem has stamped the anchor.
type Anchor struct {
	File   string `json:"file"`
	From   int    `json:"from,omitempty"`
	To     int    `json:"to,omitempty"`
	Commit string `json:"commit,omitempty"`
	Hash   string `json:"hash,omitempty"`
}

// A Problem is a fault in a file. Line is zero when no one line is at fault.
type Problem struct {
	File  string `json:"file"`
	Line  int    `json:"line,omitempty"`
	Cause string `json:"cause"`
}

func (p *Problem) Error() string {
	switch {
	case p.File == "" && p.Line == 0:
		return p.Cause
	case p.File == "":
		return fmt.Sprintf("line %d: %s", p.Line, p.Cause)
	case p.Line == 0:
		return p.File + ": " + p.Cause
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Cause)
}
