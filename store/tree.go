package store

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/git"
)

// This file reads trees without a process, since hooks need them.

// A tree is one folder in git's own order. git stores each entry as
// "MODE NAME\x00" followed by the raw hash.
type tree []treeEntry

type treeEntry struct{ mode, name, rawHash string }

const (
	fileMode   = "100644"
	folderMode = "40000"
	// maxCachedTrees is enough for a few revisions of a store with subfolders.
	maxCachedTrees = 256
)

func (e treeEntry) hash() string   { return hex.EncodeToString([]byte(e.rawHash)) }
func (e treeEntry) isFolder() bool { return e.mode == folderMode }

// blob returns "" for a folder, and for a symbolic link or a submodule, which a store ignores.
func (e treeEntry) blob() string {
	if !git.Mode(e.mode).IsRegular() {
		return ""
	}
	return e.hash()
}

func compareEntries(a, b treeEntry) int { return strings.Compare(a.sortKey(), b.sortKey()) }

func (e treeEntry) sortKey() string {
	if e.isFolder() {
		return e.name + "/"
	}
	return e.name
}

func parseTree(data string, hashSize int) (tree, error) {
	entries := make(tree, 0, len(data)/48)
	for data != "" {
		header, rest, _ := strings.Cut(data, "\x00")
		mode, name, ok := strings.Cut(header, " ")
		if !ok || len(rest) < hashSize {
			return nil, errors.New("malformed tree")
		}
		entries = append(entries, treeEntry{mode, name, rest[:hashSize]})
		data = rest[hashSize:]
	}
	return entries, nil
}

func (t tree) find(mode, name string) (treeEntry, bool) {
	at, found := slices.BinarySearchFunc(t, treeEntry{mode: mode, name: name}, compareEntries)
	if !found {
		return treeEntry{}, false
	}
	return t[at], true
}

// tree reads a tree, or the top tree of a commit. The empty name is the empty tree.
func (h *history) tree(hash string) (tree, error) {
	if hash == "" {
		return nil, nil
	}
	h.treesMu.Lock()
	t, cached := h.trees[hash]
	h.treesMu.Unlock()
	if cached {
		return t, nil
	}
	data, err := h.objects.read(hash)
	if err != nil {
		return nil, err
	}
	if rest, isCommit := strings.CutPrefix(string(data), "tree "); isCommit && len(rest) > len(hash) {
		t, err = h.tree(rest[:len(hash)])
	} else {
		t, err = parseTree(rest, len(hash)/2)
	}
	if err != nil {
		return nil, fmt.Errorf("read %.12s: %w", hash, err)
	}
	h.treesMu.Lock()
	defer h.treesMu.Unlock()
	if h.trees == nil || len(h.trees) >= maxCachedTrees {
		h.trees = map[string]tree{}
	}
	h.trees[hash] = t
	return t, nil
}

// blobAt returns the version of a file in a commit, or "" if it has none.
func (h *history) blobAt(commit, path string) (string, error) {
	for at := commit; ; {
		t, err := h.tree(at)
		if err != nil {
			return "", err
		}
		name, rest, nested := strings.Cut(path, "/")
		if !nested {
			file, _ := t.find(fileMode, name)
			return file.blob(), nil
		}
		folder, _ := t.find(folderMode, name)
		at, path = folder.hash(), rest
	}
}

// blobs maps each file of a commit to its version.
func (h *history) blobs(commit string) (map[string]string, error) {
	changes, err := h.diff("", commit)
	return newVersions(changes), err
}

// obstacle returns the start of path that a commit has as a file where path
// needs a folder, or as a folder where it needs a file; or "".
func (h *history) obstacle(commit, path string) (string, error) {
	for at, rest := commit, path; ; {
		t, err := h.tree(at)
		if err != nil {
			return "", err
		}
		name, inside, nested := strings.Cut(rest, "/")
		folder, isFolder := t.find(folderMode, name)
		if _, isFile := t.find(fileMode, name); nested && isFile || !nested && isFolder {
			return path[:len(path)-len(rest)+len(name)], nil
		}
		if !nested || !isFolder {
			return "", nil
		}
		at, rest = folder.hash(), inside
	}
}

// diff lists the files that differ between two commits or trees, without
// reading the folders that they share.
func (h *history) diff(from, to string) ([]Change, error) {
	return h.appendDiff(nil, "", from, to)
}

func (h *history) appendDiff(changes []Change, prefix, from, to string) ([]Change, error) {
	if from == to {
		return changes, nil
	}
	old, err := h.tree(from)
	if err != nil {
		return nil, err
	}
	current, err := h.tree(to)
	if err != nil {
		return nil, err
	}
	changes = slices.Grow(changes, max(0, len(current)-len(old)))
	for len(old) > 0 || len(current) > 0 {
		var before, after, either treeEntry
		switch {
		case len(current) == 0 || len(old) > 0 && compareEntries(old[0], current[0]) < 0:
			before, either, old = old[0], old[0], old[1:]
		case len(old) == 0 || compareEntries(old[0], current[0]) > 0:
			after, either, current = current[0], current[0], current[1:]
		default:
			before, after, either, old, current = old[0], current[0], current[0], old[1:], current[1:]
		}
		if before == after {
			continue
		}
		if either.isFolder() {
			changes, err = h.appendDiff(changes, prefix+either.name+"/", before.hash(), after.hash())
			if err != nil {
				return nil, err
			}
		} else if c := (Change{prefix + either.name, before.blob(), after.blob(), h.private}); c.Old != c.New {
			changes = append(changes, c)
		}
	}
	return changes, nil
}
