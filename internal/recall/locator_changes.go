package recall

import (
	"errors"
	"os"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// An access is what a call does to a file.
type access struct {
	shell.Change
	// kind is [rules.Read], or the kind of a change. For [rules.Edit] the disk tells which.
	kind rules.Kind
	made bool // so the old text is gone
}

// A listedFile is a file in a call's list of reads, or else in that of edits.
type listedFile struct {
	path string
	read bool
}

// maxListed is how many of a call's reads, and of its changes, are all kept. The rest go through a [sieve].
const maxListed = 300

// add takes what is done to one file.
func (l *Locator) add(s location, file string, t access) {
	switch {
	case s.inStore != "" && t.kind == rules.Read:
		l.home.StoreRead = append(l.home.StoreRead, s.inStore)
	case s.inStore != "":
		l.home.StoreEdited = append(l.home.StoreEdited, s.inStore)
	}
	for _, n := range s.paths {
		p, isRead := n.place, t.kind == rules.Read
		change := func() rules.Change { return l.changeOf(n, file, t) }
		withText := func(c *rules.Change) { l.readText(c, file, t) }
		listed, count := &p.Edited, len(p.Changes)
		if isRead {
			listed, count = &p.Read, len(p.Read)
		}
		if count >= maxListed && !l.sieveFor(p, t.kind).takes(n.path, change, withText) {
			continue
		}
		if key := (listedFile{n.path, isRead}); !p.listed[key] {
			p.listed[key] = true
			*listed = append(*listed, n.path)
		}
		if isRead {
			continue
		}
		c := change()
		if p.Library.Rules().NeedsText(c) || count < maxOldTexts && losesAllText(t.Change) && isSmall(file) {
			withText(&c)
		}
		l.created[file] = c.Kind == rules.Create
		p.Changes = append(p.Changes, c)
	}
}

func (l *Locator) changeOf(n placePath, file string, t access) rules.Change {
	kind := t.kind
	if kind == rules.Edit {
		kind = kindOf(t.Change, file)
		if l.created[file] {
			kind = rules.Create // a file that this call makes stays new, whatever it does next
		}
	}
	restores := t.From == "HEAD" ||
		t.From != "" && n.place.Library.Project.IsTrunk(strings.TrimPrefix(t.From, "origin/"))
	return rules.Change{Path: n.path, Kind: kind, Removed: t.Removed, Added: t.Added, Restores: restores}
}

func kindOf(change shell.Change, file string) rules.Kind {
	switch {
	case change.Op == shell.Remove:
		return rules.Delete
	case change.Op == shell.Alter:
		return rules.Modify
	case change.Vague || !fsutil.Exists(file):
		return rules.Create
	}
	return rules.Modify
}

// Where no rule asks for it, the old text is read for this many files of a call, up to this size.
const maxOldTexts, maxOldText = 16, 256 << 10

func losesAllText(change shell.Change) bool {
	return change.Op == shell.Replace || change.Op == shell.Remove
}

func isSmall(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() <= maxOldText
}

// readText completes a change's text: all of a file that is replaced or removed,
// or the rest of the lines in which a part is replaced.
func (l *Locator) readText(c *rules.Change, file string, t access) {
	wholeLines := t.Removed == "" || strings.HasSuffix(t.Removed, "\n")
	if t.made || c.Kind == rules.Create || wholeLines && !losesAllText(t.Change) {
		return
	}
	data, err := fsutil.ReadUpTo(file, fsutil.MaxState)
	if err != nil {
		l.home.Incomplete = l.home.Incomplete || errors.Is(err, fsutil.ErrTooLarge)
		return
	}
	old := string(data)
	if losesAllText(t.Change) {
		c.Removed = old
	} else if before, after, found := strings.Cut(old, t.Removed); found {
		before = before[strings.LastIndexByte(before, '\n')+1:]
		after, _, _ = strings.Cut(after, "\n")
		c.Removed, c.Added = before+t.Removed+after, before+t.Added+after
	}
}

// changes returns a call's changes. A file of which no more is known counts as modified.
func (c Call) changes() []rules.Change {
	if len(c.Changes) > 0 {
		return c.Changes
	}
	changes := make([]rules.Change, len(c.Edited))
	for i, path := range c.Edited {
		changes[i] = rules.Change{Path: path, Kind: rules.Modify}
	}
	return changes
}
