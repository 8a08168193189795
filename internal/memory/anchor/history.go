package anchor

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"gitmem/internal/git"
	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

// historyDepth is how many commits are read. Older renames are found by content alone.
const historyDepth = 2000

// A history is what recent commits and uncommitted work did to files.
type history struct {
	changes []project.FileChange // newest first
	last    map[string]string    // the commit that last touched a path; "" for uncommitted work
	left    map[string][]int     // the changes that renamed or deleted a path, newest first
	added   map[string][]string  // by commit
	vacated *fileSet             // the paths of left
}

// recent returns the history, which it reads when first asked.
func (c *Checkout) recent(ctx context.Context) *history {
	if c.history != nil {
		return c.history
	}
	uncommitted, err := c.project.UncommittedChanges(ctx)
	c.err = errors.Join(c.err, err)
	// A partial clone may lack what git needs to see renames. Content still finds them.
	committed, _ := c.project.RecentChanges(ctx, historyDepth)
	h := &history{
		changes: append(uncommitted, committed...),
		last:    map[string]string{}, left: map[string][]int{}, added: map[string][]string{},
	}
	touch := func(file, commit string) {
		if _, later := h.last[file]; !later {
			h.last[file] = commit
		}
	}
	for i, change := range h.changes {
		touch(change.Path, change.Commit)
		switch change.Kind {
		case git.Added:
			h.added[change.Commit] = append(h.added[change.Commit], change.Path)
		case git.Deleted:
			h.left[change.Path] = append(h.left[change.Path], i)
		case git.Renamed:
			touch(change.From, change.Commit)
			h.left[change.From] = append(h.left[change.From], i)
		}
	}
	h.vacated, c.history = newFileSet(slices.Collect(maps.Keys(h.left))), h
	return h
}

// trace follows a file through renames to its last name, and returns the
// change that then deleted it, if one did.
func (h *history) trace(file string) (name string, deletion *project.FileChange) {
	if len(h.left[file]) == 0 {
		return file, nil
	}
	for at := h.left[file][0]; ; {
		change := &h.changes[at]
		if change.Kind == git.Deleted {
			return change.Path, change
		}
		next := -1
		for _, later := range h.left[change.Path] {
			if later < at && (h.changes[later].Commit != change.Commit || change.Commit == "") {
				next = later
			}
		}
		if next < 0 {
			return change.Path, nil
		}
		at = next
	}
}

// renamed returns the name that git knows a file by now, or "".
func (h *history) renamed(file string) string {
	if name, deletion := h.trace(file); deletion == nil && name != file {
		return name
	}
	return ""
}

// LastCommit returns the commit that last touched a file, or "" if that is
// unknown or the file has uncommitted changes.
func (c *Checkout) LastCommit(ctx context.Context, file string) string {
	commit := c.recent(ctx).last[file]
	return commit[:min(len(commit), commitWidth)]
}

// A search is one pass over some files for runs of one length.
type search struct {
	commit, extension string // the files that a commit added, else all with an extension
	everywhere        bool
	lines             int // zero for whole files
}

// seek finds a vanished file's lines where git saw no rename: in the files
// that came when it went or, if its going is not on record, in all of its kind.
func (c *Checkout) seek(ctx context.Context, a lesson.Anchor) (lesson.Anchor, bool) {
	s := search{everywhere: true, extension: path.Ext(a.File)}
	if name, deletion := c.recent(ctx).trace(a.File); deletion != nil {
		s = search{commit: deletion.Commit}
	} else if name != a.File {
		return a, false
	}
	if a.From > 0 {
		s.lines = a.To - a.From + 1
	}
	stamp, _ := parseStamp(a.Hash)
	for _, file := range c.holders(ctx, s, stamp.hash) {
		if now, found := c.locateIn(file, a); found {
			return now, true
		}
	}
	return a, false
}

// Expect names the anchors that Check will be asked about. Only their hashes
// are then kept from a pass over the project's files.
func (c *Checkout) Expect(anchors []lesson.Anchor) {
	for _, a := range anchors {
		stamp, _ := parseStamp(a.Hash)
		c.expect(stamp.hash)
	}
}

func (c *Checkout) expect(hash uint64) {
	if !c.expected[hash] {
		c.expected[hash] = true
		clear(c.sought)
	}
}

// holders returns the files in which a search finds a hash.
func (c *Checkout) holders(ctx context.Context, s search, hash uint64) []string {
	c.expect(hash)
	if c.sought[s] != nil {
		return c.sought[s][hash]
	}
	found := map[uint64][]string{}
	note := func(hash uint64, file string) {
		if files := found[hash]; c.expected[hash] && (len(files) == 0 || files[len(files)-1] != file) {
			found[hash] = append(files, file)
		}
	}
	for _, file := range c.candidates(ctx, s) {
		t, err := c.readUncached(file)
		if err != nil || ctx.Err() != nil {
			continue
		}
		if s.lines == 0 {
			note(t.hash(0, len(t.lines)), file)
		}
		for start := 0; s.lines > 0 && s.lines <= len(t.lines)-start; start++ {
			note(t.hash(start, s.lines), file)
		}
	}
	c.sought[s] = found
	return found[hash]
}

func (c *Checkout) candidates(ctx context.Context, s search) (files []string) {
	if !s.everywhere {
		for _, file := range c.recent(ctx).added[s.commit] {
			name, _ := c.recent(ctx).trace(file)
			files = append(files, name)
		}
		return files
	}
	for _, file := range c.listing(ctx).sorted {
		if path.Ext(file) == s.extension {
			files = append(files, file)
		}
	}
	return files
}
