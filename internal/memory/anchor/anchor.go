// Package anchor ties lessons to code, and tells when that code has changed.
//
// Make a [Checkout], then call Stamp for a new anchor, Check for an old one and
// Renew when its lesson is confirmed. An anchor is judged by the hash of its
// lines and not by its commit, which may be squashed or absent from this clone.
//
// The files and identifiers that a lesson names tie it to code too, with nothing
// stamped. Losses finds those that a commit has removed since the lesson had them.
package anchor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

const (
	maxFileSize = 64 << 20 // bounds the memory for one file's lines
	commitWidth = 12       // hex digits, as lessons store them
)

// A Checkout is the project's files at one moment. It reads each file once, and
// asks git each question once, however many anchors it checks.
type Checkout struct {
	project *project.Project
	texts   map[string]*text
	history *history // nil until needed
	files   *fileSet // nil until needed
	err     error

	expected map[uint64]bool                // see [Checkout.Expect]
	sought   map[search]map[uint64][]string // the files in which a search found each expected hash
}

// NewCheckout returns a Checkout that has read nothing yet.
func NewCheckout(p *project.Project) *Checkout {
	return &Checkout{
		project: p, texts: map[string]*text{}, expected: map[uint64]bool{}, sought: map[search]map[uint64][]string{},
	}
}

// Err returns the failures of git that may have made an answer wrong.
func (c *Checkout) Err() error { return c.err }

// Stamped reports whether an anchor holds a hash that gitmem made.
func Stamped(a lesson.Anchor) bool {
	_, ok := parseStamp(a.Hash)
	return ok
}

func (c *Checkout) abs(file string) string {
	return filepath.Join(c.project.Root, filepath.FromSlash(file))
}

func (c *Checkout) read(file string) (*text, error) {
	if t := c.texts[file]; t != nil {
		return t, nil
	}
	t, err := c.readUncached(file)
	c.texts[file] = t
	return t, err
}

func (c *Checkout) readUncached(file string) (*text, error) {
	if !filepath.IsLocal(filepath.FromSlash(file)) {
		return nil, errors.New("the file is outside the project")
	}
	switch info, err := os.Stat(c.abs(file)); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("the project has no such file")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("that is not a file; a lesson about a folder takes `paths`")
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("the file is over %d MiB", maxFileSize>>20)
	}
	data, err := os.ReadFile(c.abs(file))
	if err != nil {
		return nil, err
	}
	return newText(data), nil
}

func (c *Checkout) relative(file string) string {
	if rel, inside := c.project.Rel(file); filepath.IsAbs(file) && inside {
		return rel
	}
	return path.Clean(strings.ReplaceAll(file, `\`, "/"))
}

// Stamp ties an anchor to the lines as they are on disk. Its file is absolute,
// or relative to the project's root.
func (c *Checkout) Stamp(ctx context.Context, a lesson.Anchor) (lesson.Anchor, error) {
	a = lesson.Anchor{File: c.relative(a.File), From: a.From, To: max(a.From, a.To)}
	t, err := c.read(a.File)
	switch {
	case err != nil:
		return a, fmt.Errorf("anchor %s: %w", a, err)
	case a.From < 0 || a.To > len(t.lines):
		return a, fmt.Errorf("anchor %s: the file ends at line %d", a, len(t.lines))
	case a.From == 0:
		a.Hash = stamp{hash: t.hash(0, len(t.lines))}.String()
	default:
		a.Hash = t.stamp(a.From-1, a.To-a.From+1).String()
	}
	head := c.project.Head()
	a.Commit = head[:min(len(head), commitWidth)]
	return a, nil
}

// A State is what has become of anchored code.
type State int

// The states. Intact code may have moved within its file, or with it.
const (
	Intact State = iota
	Changed
	Gone
)

// Check returns what has become of a stamped anchor's code, and where it is now.
// Changed code keeps its old range.
func (c *Checkout) Check(ctx context.Context, a lesson.Anchor) (lesson.Anchor, State) {
	t, err := c.read(a.File)
	if err == nil {
		if now, found := t.locate(a); found {
			return now, Intact
		}
		// The file may have been renamed, and another have taken its name.
		if now, found := c.locateIn(c.recent(ctx).renamed(a.File), a); found {
			return now, Intact
		}
		return a, Changed
	}
	if c.listing(ctx).has(a.File) {
		return a, Intact // outside a sparse checkout, so nothing here has changed it
	}
	renamed := c.recent(ctx).renamed(a.File)
	if now, found := c.locateIn(renamed, a); found {
		return now, Intact
	}
	if now, found := c.seek(ctx, a); found {
		return now, Intact
	}
	if _, err := c.read(renamed); renamed != "" && err == nil {
		a.File = renamed
		return a, Changed
	}
	return a, Gone
}

func (c *Checkout) locateIn(file string, a lesson.Anchor) (lesson.Anchor, bool) {
	if file == "" {
		return a, false
	}
	t, err := c.read(file)
	if err != nil {
		return a, false
	}
	a.File = file
	return t.locate(a)
}

// Renew ties an anchor to its code as that stands now. It returns false if the
// code is gone.
func (c *Checkout) Renew(ctx context.Context, a lesson.Anchor) (lesson.Anchor, bool) {
	now, state := a, Intact
	if Stamped(a) {
		now, state = c.Check(ctx, a)
	}
	if state == Changed && a.From > 0 {
		var exists bool
		now.From, now.To, exists = c.newRange(ctx, a, now.File)
		if !exists {
			return a, false
		}
	}
	renewed, err := c.Stamp(ctx, now)
	if err != nil {
		return a, state == Intact && Stamped(a)
	}
	return renewed, true
}

// maxVersions bounds the search for a version that held an anchor's lines.
const maxVersions = 20

// newRange follows changed lines from a committed version that held them. The
// anchor's own commit may not: it may be gone, or older than the lines. With no
// such version, the same line numbers are the best guess.
func (c *Checkout) newRange(ctx context.Context, a lesson.Anchor, file string) (from, to int, exists bool) {
	versions := []project.FileChange{{Commit: a.Commit, Change: git.Change{Path: a.File}}}
	for _, change := range c.recent(ctx).changes {
		if (change.Path == file || change.Path == a.File) && len(versions) < maxVersions {
			versions = append(versions, change)
		}
	}
	now := c.texts[file]
	for _, version := range versions {
		before := newText(c.project.FileAt(ctx, version.Commit, version.Path, maxFileSize))
		if was, found := before.locate(a); found {
			return before.follow(was.From, was.To, now)
		}
	}
	return a.From, min(a.To, len(now.lines)), a.From <= len(now.lines)
}

// Place writes an anchor without its stamp.
func Place(a lesson.Anchor) string {
	return lesson.Anchor{File: a.File, From: a.From, To: a.To}.String()
}
