package anchor

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/index/cue"
	"gitmem/internal/local"
)

// A step is one commit of HEAD's first-parent history, or the work not yet committed. So what a
// branch has removed counts from the merge that brought it here.
type step struct {
	commit string // empty for uncommitted work
	time   time.Time
	// removed has four bytes for each key that the step took out of the code and put nowhere else.
	removed []byte
}

// maxSteps bounds how far back removals are looked for, and batch how many patches are in memory at once.
const maxSteps, batch = 10000, 50

// stepsSince returns the steps from a time on, newest first. What a commit removed is cached
// in dir, so each is read once.
func (c *Checkout) stepsSince(ctx context.Context, dir local.Dir, since time.Time) []step {
	runner := c.project.Git()
	commits, _ := runner.Log(ctx, git.LogQuery{
		Revisions: []string{"HEAD"}, Limit: maxSteps,
		Options: []string{"--first-parent", "--min-parents=1", "--since=" + since.Format(time.RFC3339)},
	})
	const format = "1" // of a step's removed
	known, savedFormat := local.Last[map[string][]byte](dir, local.Removals)
	if savedFormat != format || len(known) > 2*maxSteps {
		known = map[string][]byte{}
	}
	var unread []string
	for _, commit := range commits {
		if _, read := known[commit.Hash]; !read {
			unread = append(unread, commit.Hash)
		}
	}
	if len(unread) > 0 {
		maps.Copy(known, c.readRemovals(ctx, unread))
		dir.Keep(local.Removals, format, known)
	}
	steps := []step{{time: time.Now(), removed: removedBy(c.uncommitted(ctx))}}
	for _, commit := range commits {
		steps = append(steps, step{commit.Hash, commit.CommitTime, known[commit.Hash]})
	}
	return steps
}

func (c *Checkout) readRemovals(ctx context.Context, commits []string) map[string][]byte {
	removals := map[string][]byte{}
	var mu sync.Mutex
	local.InParts(len(commits), func(from, to int) {
		for some := range slices.Chunk(commits[from:to], batch) {
			patches := c.readPatches(ctx, some, false)
			if ctx.Err() != nil {
				return
			}
			for _, commit := range some {
				removed := removedBy(patches[commit])
				mu.Lock()
				removals[commit] = removed
				mu.Unlock()
			}
		}
	})
	return removals
}

// readPatches returns what some commits changed. Where the clone lacks their files' content, it
// lists just the files. A partial clone lacks too much for each commit to be tried alone.
func (c *Checkout) readPatches(ctx context.Context, commits []string, renames bool) map[string][]git.Change {
	runner, patches := c.project.Git(), map[string][]git.Change{}
	found, err := runner.DiffCommits(ctx, commits, git.DiffOptions{Patch: true, Renames: renames, Merges: true})
	switch half := len(commits) / 2; {
	case err == nil || ctx.Err() != nil:
	case half == 0 || c.project.Partial():
		found, _ = runner.DiffCommits(ctx, commits, git.DiffOptions{Merges: true}) // else they changed nothing known
	default:
		found = c.readPatches(ctx, commits[:half], renames)
		maps.Copy(found, c.readPatches(ctx, commits[half:], renames))
	}
	maps.Copy(patches, found)
	return patches
}

// uncommitted returns the patches of the tracked files that differ from HEAD.
func (c *Checkout) uncommitted(ctx context.Context) []git.Change {
	// Before the first commit there is no HEAD, and nothing has been removed.
	changes, _ := c.project.Git().Diff(ctx, "HEAD", git.WorkingTree, git.DiffOptions{Patch: true, Renames: true})
	return changes
}

// patchesOf returns what some steps changed, with renames, by their commit.
func (c *Checkout) patchesOf(ctx context.Context, commits []string) map[string][]git.Change {
	committed := slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return commit == "" })
	patches := c.readPatches(ctx, committed, true)
	if len(committed) < len(commits) {
		patches[""] = c.uncommitted(ctx)
	}
	return patches
}

// A side is the lines that a hunk removes, or those that it adds.
type side func(git.Hunk) []string

func removedLines(h git.Hunk) []string { return h.Removed }
func addedLines(h git.Hunk) []string   { return h.Added }

// identifiersOnlyIn returns the identifiers that the changed lines of code have on one side, and not on the other.
func identifiersOnlyIn(changes []git.Change, one, other side) map[string]bool {
	found := map[string]bool{}
	visit := func(lines side, note func(identifier string)) {
		for _, change := range changes {
			if !isCode(change.Path) {
				continue
			}
			for _, hunk := range change.Hunks {
				for _, line := range lines(hunk) {
					for identifier := range cue.Names(line) {
						note(identifier)
					}
				}
			}
		}
	}
	visit(one, func(identifier string) { found[identifier] = true })
	if len(found) > 0 {
		visit(other, func(identifier string) { delete(found, identifier) })
	}
	return found
}

// vacated returns the path that a change leaves empty, or "".
func vacated(change git.Change) string {
	if change.Kind == git.Deleted {
		return change.Path
	}
	return change.From
}

func removedBy(changes []git.Change) (removed []byte) {
	for identifier := range identifiersOnlyIn(changes, removedLines, addedLines) {
		if !slices.Contains([]byte(identifier), '.') {
			removed = binary.LittleEndian.AppendUint32(removed, hashOf(identifier))
		}
	}
	for _, change := range changes {
		if file := vacated(change); file != "" {
			removed = binary.LittleEndian.AppendUint32(removed, hashOf(fileKey(file)))
		}
	}
	return removed
}

// hashOf may be the same for two keys: a step's patch has the last word.
func hashOf(key string) uint32 { return crc32.ChecksumIEEE([]byte(key)) }

// removers returns, for each of some hashes, the steps that have it, newest first.
func removers(steps []step, wanted map[uint32]bool) map[uint32][]step {
	found := map[uint32][]step{}
	for _, s := range steps {
		for rest := s.removed; len(rest) >= crc32.Size; rest = rest[crc32.Size:] {
			if hash := binary.LittleEndian.Uint32(rest); wanted[hash] {
				found[hash] = append(found[hash], s)
			}
		}
	}
	return found
}

// precedes reports whether a step was made before a time. Git's dates are whole seconds, and
// `git commit && gitmem add` takes less, so within one the age of the commit's own file decides.
func (c *Checkout) precedes(s step, t time.Time) bool {
	if s.commit != "" && s.time.Unix() == t.Unix() {
		info, err := os.Stat(filepath.Join(c.project.CommonDir, "objects", s.commit[:2], s.commit[2:]))
		return err == nil && info.ModTime().Before(t)
	}
	return s.time.Before(t)
}
