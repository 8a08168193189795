package recall

import (
	"errors"
	"os"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/index"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// An access is what a call does to a file.
type access struct {
	shell.Change
	// kind is [rules.Read], or the kind of a change. For [rules.Edit] the disk tells which.
	kind rules.Kind
	made bool // the change has been made already, so the old text is gone
}

// A listedFile is an entry of [Call.Read] or of [Call.Edited].
type listedFile struct {
	path string
	read bool
}

// maxListed is how many of a call's reads, and of its changes, are all kept. The rest go through a [sieve].
const maxListed = 300

// add takes what is done to one file.
func (l *Locator) add(loc location, file string, a access) {
	switch {
	case loc.inStore != "" && a.kind == rules.Read:
		l.home.StoreRead = append(l.home.StoreRead, loc.inStore)
	case loc.inStore != "":
		l.home.StoreEdited = append(l.home.StoreEdited, loc.inStore)
	}
	for _, in := range loc.paths {
		p, isRead := in.place, a.kind == rules.Read
		change := func() rules.Change { return l.changeOf(in, file, a) }
		withText := func(c *rules.Change) { l.readText(c, file, a) }
		listed, count := &p.Edited, len(p.Changes)
		if isRead {
			listed, count = &p.Read, len(p.Read)
		}
		if count >= maxListed && !l.sieveFor(p, a.kind).takes(in.path, change, withText) {
			continue
		}
		if key := (listedFile{in.path, isRead}); !p.listed[key] {
			p.listed[key] = true
			*listed = append(*listed, in.path)
		}
		if isRead {
			continue
		}
		c := change()
		if p.Library.Rules().NeedsText(c) || count < maxOldTexts && losesAllText(a.Change) && isSmall(file) ||
			c.Kind != rules.Create && l.lessonNeedsText(in) {
			withText(&c)
		}
		l.created[file] = c.Kind == rules.Create
		p.Changes = append(p.Changes, c)
	}
}

// lessonNeedsText reports whether some lesson's trigger may be about the text of a file's change.
func (l *Locator) lessonNeedsText(in placePath) (needs bool) {
	// If the lessons cannot be read, the decision reports that.
	_, _ = in.place.Library.Select(l.ctx, unasked, func(ix *index.Index) []index.Entry {
		needs = needs || ix.NeedsText(in.path)
		return nil
	})
	return needs
}

func (l *Locator) changeOf(in placePath, file string, a access) rules.Change {
	kind := a.kind
	if kind == rules.Edit {
		kind = kindOf(a.Change, file)
		if l.created[file] {
			kind = rules.Create // a file that this call makes stays new, whatever it does next
		}
	}
	restores := a.From == "HEAD" ||
		a.From != "" && in.place.Library.Project.IsTrunk(strings.TrimPrefix(a.From, "origin/"))
	return rules.Change{Path: in.path, Kind: kind, Removed: a.Removed, Added: a.Added, Restores: restores}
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
func (l *Locator) readText(c *rules.Change, file string, a access) {
	wholeLines := a.Removed == "" || strings.HasSuffix(a.Removed, "\n")
	if a.made || c.Kind == rules.Create || wholeLines && !losesAllText(a.Change) {
		return
	}
	data, err := fsutil.ReadUpTo(file, fsutil.MaxState)
	if err != nil {
		l.home.Incomplete = l.home.Incomplete || errors.Is(err, fsutil.ErrTooLarge)
		return
	}
	old := string(data)
	if losesAllText(a.Change) {
		c.Removed = old
	} else if before, after, found := strings.Cut(old, a.Removed); found {
		before = before[strings.LastIndexByte(before, '\n')+1:]
		after, _, _ = strings.Cut(after, "\n")
		c.Removed, c.Added = before+a.Removed+after, before+a.Added+after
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
