package anchor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"

	"gitmem/internal/fsutil"
	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/internal/local"
)

// absent keeps the suspects whose name the checkout lacks now.
func (c *Checkout) absent(ctx context.Context, suspects []suspect) []suspect {
	sought := map[string]bool{}
	for _, s := range suspects {
		if !s.isFile {
			sought[s.text] = true
		}
	}
	found := c.findIdentifiers(ctx, sought)
	return slices.DeleteFunc(suspects, func(s suspect) bool {
		if !s.isFile {
			return found[s.text]
		}
		isIt := func(file string) bool { return endsIn(file, s.text) }
		// A file that git now ignores is still there.
		return slices.ContainsFunc(c.listing(ctx).bySegment[path.Base(s.text)], isIt) || fsutil.Exists(c.abs(s.text))
	})
}

// findIdentifiers returns those of some identifiers that are in the checkout's code or in the names of
// its files. Documents do not count: a changelog keeps a name long after the code has lost it.
func (c *Checkout) findIdentifiers(ctx context.Context, sought map[string]bool) map[string]bool {
	found := map[string]bool{}
	if len(sought) == 0 {
		return found
	}
	// Most identifiers are ruled out by their length and their ends, which is quicker than a look-up.
	outline := func(s string) uint16 { return uint16(len(s))<<10 ^ uint16(s[0])<<5 ^ uint16(s[len(s)-1]) }
	var likely [1 << 16]bool
	for identifier := range sought {
		likely[outline(identifier)] = true
	}
	files, objects := c.listing(ctx).sorted, c.project.Git().Objects(ctx)
	defer objects.Close()
	var mu sync.Mutex
	note := func(text string) (all bool) {
		for identifier := range cue.Names(text) {
			if likely[outline(identifier)] && sought[identifier] {
				mu.Lock()
				found[identifier] = true
				all = len(found) == len(sought)
				mu.Unlock()
			}
		}
		return all
	}
	unreadable := false
	local.InParts(len(files), func(from, to int) {
		for _, file := range files[from:to] {
			code, known := c.code(objects, file)
			if !known {
				mu.Lock()
				unreadable = true
				mu.Unlock()
			}
			if !known || note(file) || note(code) || ctx.Err() != nil {
				return
			}
		}
	})
	if unreadable {
		return sought
	}
	return found
}

// code returns a file's text, or "" if it is no code. One that a sparse checkout leaves out
// is read from git, and is not known if a partial clone lacks it too.
func (c *Checkout) code(objects *git.ObjectReader, file string) (text string, known bool) {
	if !isCode(file) {
		return "", true
	}
	var data []byte
	switch info, err := os.Lstat(c.abs(file)); {
	case errors.Is(err, fs.ErrNotExist):
		_, data, err = objects.Read(":"+file, fsutil.MaxTracked)
		if err != nil && c.project.Partial() {
			return "", false
		}
	case err == nil && info.Mode().IsRegular():
		data, _ = fsutil.ReadTracked(c.abs(file)) // git's patches leave out so large a file too
	}
	const sniffed = 8000 // as git tells a binary file
	if slices.Contains(data[:min(len(data), sniffed)], 0) {
		return "", true
	}
	return string(data), true
}

// isCode is false for documents, and for records that only quote code, such as logs and lock files.
func isCode(file string) bool {
	switch path.Ext(file) {
	case ".log", ".jsonl", ".csv", ".lock", ".patch", ".diff", ".map", ".bak":
		return false
	}
	return !cue.IsProse(file)
}
