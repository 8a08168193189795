package importer

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/importer/watch"
	"gitmem/internal/project"
)

// A Source is a place in a project where notes or rules are kept.
type Source struct {
	Path   string `json:"path"` // a file or folder, with slashes, from the folder that was searched
	Format string `json:"format"`
	Files  int    `json:"files"`

	format *format
}

// Find lists the notes and rules that the project or package in dir has.
func Find(ctx context.Context, dir string) []Source {
	found := map[string]Source{}
	for _, file := range listFiles(ctx, dir) {
		place, format := sourceOf(file)
		if format == nil {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil && info.Mode().IsRegular() {
			found[place] = Source{place, format.name, found[place].Files + 1, format}
		}
	}
	sources := []Source{}
	for _, place := range slices.Sorted(maps.Keys(found)) {
		sources = append(sources, found[place])
	}
	return sources
}

// sourceOf is the one rule for what counts in a project. It returns the source
// that a file belongs to, with a nil format if there is none.
func sourceOf(file string) (string, *format) {
	folders, name := strings.Split(path.Dir(file), "/"), strings.ToLower(path.Base(file))
	if file == engineConfigName || file == ".claude/"+engineConfigName {
		return file, &memoryEngine
	}
	if !watch.IsNoteName(name) {
		return "", nil
	}
	if format, place, before := toolPlaceOf(file); format != nil {
		if slices.ContainsFunc(strings.Split(before, "/"), isForeign) {
			return "", nil
		}
		return before + place.path, format
	}
	for i, folder := range folders {
		if isForeign(folder) {
			return "", nil
		}
		if format := notesFolder(folders[:i], strings.ToLower(folder)); format != nil {
			return path.Join(folders[:i+1]...), format
		}
	}
	switch strings.ReplaceAll(name, "_", "-") {
	case "lessons.md", "learnings.md", "lessons-learned.md", "gotchas.md", "pitfalls.md":
		return file, &plainMarkdown
	}
	if isHookifyName(name) && path.Dir(file) == ".claude" {
		return file, &hookifyRules
	}
	return "", nil
}

// notesFolder gives the format of a folder of notes, or nil. A name such as "lessons"
// counts only among documents, since a course or a puzzle collection has one too.
func notesFolder(parents []string, name string) *format {
	inDocs := slices.ContainsFunc(parents, func(parent string) bool {
		documents := []string{"docs", "doc", "documentation", "notes", "tasks", "architecture"}
		return slices.Contains(documents, strings.ToLower(parent)) || len(parent) > 1 && parent[0] == '.'
	})
	switch {
	case isDecisionFolder(name) && (name != "decisions" || inDocs || len(parents) == 0):
		return &decisionRecords
	case name == "solutions" && inDocs:
		return &solutions
	case name == "lessons" && inDocs, name == "memories" && slices.Contains(parents, ".serena"),
		slices.Contains([]string{"learnings", ".learnings", "lessons-learned", "gotchas", "memory-bank"}, name):
		return &plainMarkdown
	}
	return nil
}

// isForeign reports whether a folder holds other people's files, or samples.
func isForeign(folder string) bool {
	switch folder {
	case "node_modules", "vendor", "third_party", ".git", ".venv", "worktrees", ".worktrees",
		"testdata", "fixtures", "__fixtures__", "templates", "examples", "skills":
		return true
	}
	return false
}

// listFiles asks git for the files under dir, which spares a walk through
// build output. Notes and rules that git ignores are still found at the top.
func listFiles(ctx context.Context, dir string) []string {
	var files []string
	if repo, err := project.Find(dir); err == nil && !repo.Bare {
		all, _ := repo.Files(ctx) // without git's list, the folder is walked
		prefix, _ := project.Within(repo.Root, dir)
		for _, file := range all {
			if rel, inside := strings.CutPrefix(file, prefix+"/"); inside || prefix == "." {
				files = append(files, rel)
			}
		}
	}
	starts := []string{"."}
	if files != nil {
		starts, _ = fs.Glob(os.DirFS(dir), ".claude/hookify.*.md")
		starts = append(starts, engineConfigName, ".claude/"+engineConfigName,
			"docs/solutions", "docs/lessons", "tasks/lessons.md", ".serena/memories")
		for _, format := range formats {
			for _, place := range format.places {
				starts = append(starts, place.path)
			}
		}
	}
	for _, start := range starts {
		// What cannot be listed is not found; reading names what cannot be read.
		_ = fs.WalkDir(os.DirFS(dir), start, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && isForeign(entry.Name()) {
				return fs.SkipDir
			}
			if err == nil && !entry.IsDir() {
				files = append(files, file)
			}
			return ctx.Err()
		})
	}
	slices.Sort(files)
	return slices.Compact(files)
}
