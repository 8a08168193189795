package anchor

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/git"
	"gitmem/internal/glob"
)

// A fileSet matches a pattern against the few paths that could fit it.
type fileSet struct {
	sorted    []string
	bySegment map[string][]string
}

func newFileSet(files []string) *fileSet {
	slices.Sort(files)
	s := &fileSet{sorted: slices.Compact(files), bySegment: map[string][]string{}}
	for _, file := range s.sorted {
		for segment := range strings.SplitSeq(file, "/") {
			s.bySegment[segment] = append(s.bySegment[segment], file)
		}
	}
	return s
}

func (s *fileSet) has(file string) bool {
	_, found := slices.BinarySearch(s.sorted, file)
	return found
}

func (s *fileSet) matching(pattern string) iter.Seq[string] {
	return func(yield func(string) bool) {
		alternatives, _ := glob.Expand(pattern)
		for _, alternative := range alternatives {
			for _, file := range s.narrow(alternative) {
				if glob.Match(pattern, file) && !yield(file) {
					return
				}
			}
		}
	}
}

func (s *fileSet) hasMatch(pattern string) bool {
	for range s.matching(pattern) {
		return true
	}
	return false
}

// under returns the paths that start with a prefix.
func (s *fileSet) under(prefix string) []string {
	from, _ := slices.BinarySearch(s.sorted, prefix)
	to, _ := slices.BinarySearch(s.sorted, prefix+"\xff")
	return s.sorted[from:to]
}

// narrow returns a few paths that include all which match a pattern without braces.
func (s *fileSet) narrow(pattern string) []string {
	fewest := s.under(glob.Prefix(pattern))
	for segment := range strings.SplitSeq(strings.TrimSpace(pattern), "/") {
		literal := segment != "" && segment != "." && !strings.ContainsAny(segment, `*?[]{}\`)
		if literal && len(s.bySegment[segment]) < len(fewest) {
			fewest = s.bySegment[segment]
		}
	}
	return fewest
}

// listing returns the files that git would commit now.
func (c *Checkout) listing(ctx context.Context) *fileSet {
	if c.files == nil {
		files, listErr := c.project.Files(ctx)
		status, statusErr := c.project.Git().Status(git.Offline(ctx))
		c.err = errors.Join(c.err, listErr, statusErr)
		deleted := map[string]bool{}
		for _, change := range status {
			deleted[change.Path] = change.Kind == git.Deleted
		}
		c.files = newFileSet(slices.DeleteFunc(files, func(file string) bool { return deleted[file] }))
	}
	return c.files
}

// Matches reports whether a path pattern matches any file of the checkout.
func (c *Checkout) Matches(ctx context.Context, pattern string) bool {
	return c.listing(ctx).hasMatch(pattern) || c.matchesUnlisted(ctx, pattern)
}

// Matched reports whether a pattern matches a file that has been renamed or deleted.
func (c *Checkout) Matched(ctx context.Context, pattern string) bool {
	return c.recent(ctx).vacated.hasMatch(pattern)
}

// maxWalk bounds the look into a folder such as node_modules.
const maxWalk = 20000

// matchesUnlisted looks where git does not: at ignored files and into submodules.
func (c *Checkout) matchesUnlisted(ctx context.Context, pattern string) (found bool) {
	start := strings.TrimPrefix(pattern, "/")
	if at := strings.IndexAny(start, "*?{"); at >= 0 {
		start = path.Dir(start[:at] + "x")
	}
	start = path.Clean(start)
	if !filepath.IsLocal(filepath.FromSlash(start)) {
		return false
	}
	// In a folder that git lists, only what it ignores right there is left.
	isListed, visited := start == "." || len(c.listing(ctx).under(start+"/")) > 0, 0
	_ = filepath.WalkDir(c.abs(start), func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && isListed && file != c.abs(start) {
			return fs.SkipDir
		}
		rel, _ := filepath.Rel(c.project.Root, file)
		found = err == nil && !entry.IsDir() && glob.Match(pattern, filepath.ToSlash(rel))
		visited++
		if found || visited > maxWalk {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// Suggest returns what a pattern that matches nothing should probably be now,
// going by where its files went, or "".
func (c *Checkout) Suggest(ctx context.Context, pattern string) string {
	fromRoot := strings.TrimLeft(strings.TrimPrefix(pattern, "./"), "/")
	for old := range c.recent(ctx).vacated.matching(pattern) {
		now := c.successor(ctx, old)
		if now == "" {
			continue
		}
		// Try the smallest move that explains it first: db to database, then db/sql to database/sql.
		from, to := strings.Split(old, "/"), strings.Split(now, "/")
		for shared := min(len(from), len(to)); shared > 0; shared-- {
			oldDir, newDir := from[:len(from)-shared], to[:len(to)-shared]
			if !slices.Equal(from[len(oldDir):], to[len(newDir):]) && shared > 1 {
				continue
			}
			rest, under := strings.CutPrefix(fromRoot+"/", path.Join(oldDir...)+"/")
			if moved := path.Join(path.Join(newDir...), rest); under && glob.Match(moved, now) {
				return moved
			}
		}
		return now
	}
	return ""
}

// successor returns the file that a vanished one became: the one that git names, or the
// one file of that name that came when it went.
func (c *Checkout) successor(ctx context.Context, old string) string {
	h, files := c.recent(ctx), c.listing(ctx)
	name, deletion := h.trace(old)
	if deletion == nil {
		if files.has(name) {
			return name
		}
		return ""
	}
	for _, file := range files.bySegment[path.Base(name)] {
		if h.last[file] == deletion.Commit && slices.Contains(h.added[deletion.Commit], file) {
			return file
		}
	}
	return ""
}
