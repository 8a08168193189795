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

	"gitmem/internal/project"
)

// A Source is a place in a project where notes or rules are kept.
type Source struct {
	Path   string `json:"path"` // a file or folder, with slashes, from the folder that was searched
	Format string `json:"format"`
	Files  int    `json:"files"`
}

// A toolPlace is where a tool looks for its rules, from the top of a package.
type toolPlace struct {
	path, format string
	alwaysOn     bool // a rule that does not say when it applies is always loaded
}

var toolPlaces = [...]toolPlace{
	{".claude/rules", formatClaudeRules, true},
	{".cursor/rules", formatCursor, false},
	{".cursorrules", formatCursor, true},
	{".github/instructions", formatCopilot, false},
	{".kiro/steering", formatKiro, true},
	{".windsurf/rules", formatWindsurf, false},
	{".devin/rules", formatWindsurf, false},
	{".windsurfrules", formatWindsurf, true},
	{".clinerules", formatCline, true},
	{".github/copilot-instructions.md", formatInstructions, false},
	{".claude/CLAUDE.md", formatInstructions, false},
	{".claude/claude.md", formatInstructions, false}, // the same file on macOS and Windows
	{"CLAUDE.md", formatInstructions, false},
	{"CLAUDE.local.md", formatInstructions, false},
	{"AGENTS.md", formatInstructions, false},
	{"AGENTS.override.md", formatInstructions, false},
	{"GEMINI.md", formatInstructions, false},
}

// toolPlaceOf finds the place that a slash path lies in, and what precedes it.
func toolPlaceOf(file string) (place toolPlace, before string, ok bool) {
	for _, place := range toolPlaces {
		if at := strings.Index("/"+file+"/", "/"+place.path+"/"); at >= 0 {
			return place, file[:at], true
		}
	}
	return toolPlace{}, "", false
}

// Find lists the notes and rules that the project or package in dir has.
func Find(ctx context.Context, dir string) []Source {
	found := map[string]Source{}
	for _, file := range listFiles(ctx, dir) {
		if place, format := sourceOf(file); place != "" && isFile(filepath.Join(dir, file)) {
			found[place] = Source{place, format, found[place].Files + 1}
		}
	}
	sources := []Source{}
	for _, place := range slices.Sorted(maps.Keys(found)) {
		sources = append(sources, found[place])
	}
	return sources
}

// sourceOf returns the source that a file belongs to, if any.
func sourceOf(file string) (place, format string) {
	folders, name := strings.Split(path.Dir(file), "/"), strings.ToLower(path.Base(file))
	if name == engineConfigName && (file == name || file == ".claude/"+name) {
		return file, formatEngine
	}
	if !isNoteName(name) {
		return "", ""
	}
	if tool, before, ok := toolPlaceOf(file); ok {
		if slices.ContainsFunc(strings.Split(before, "/"), isForeign) {
			return "", ""
		}
		return before + tool.path, tool.format
	}
	for i, folder := range folders {
		if isForeign(folder) {
			return "", ""
		}
		if format := notesFolder(folders[:i], strings.ToLower(folder)); format != "" {
			return path.Join(folders[:i+1]...), format
		}
	}
	switch strings.ReplaceAll(name, "_", "-") {
	case "lessons.md", "learnings.md", "lessons-learned.md", "gotchas.md", "pitfalls.md":
		return file, formatMarkdown
	}
	if isHookifyName(name) && path.Dir(file) == ".claude" {
		return file, formatHookify
	}
	return "", ""
}

// notesFolder gives the format of a folder of notes. A name such as "lessons"
// counts only among documents, since a course or a puzzle collection has one too.
func notesFolder(parents []string, name string) string {
	inDocs := slices.ContainsFunc(parents, func(parent string) bool {
		return slices.Contains([]string{"docs", "doc", "documentation", "notes", "tasks", "architecture"}, strings.ToLower(parent)) || len(parent) > 1 && parent[0] == '.'
	})
	switch {
	case isDecisionFolder(name) && (name != "decisions" || inDocs || len(parents) == 0):
		return formatDecisions
	case name == "solutions" && inDocs:
		return formatSolutions
	case name == "lessons" && inDocs, name == "memories" && slices.Contains(parents, ".serena"),
		slices.Contains([]string{"learnings", ".learnings", "lessons-learned", "gotchas", "memory-bank"}, name):
		return formatMarkdown
	}
	return ""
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

func isNoteName(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdc", ".cursorrules", ".windsurfrules", ".clinerules"}, path.Ext(name))
}

// listFiles asks git for the files under dir, which spares a walk through
// build output. Rules that git ignores are still found at the top.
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
		starts = []string{engineConfigName, ".claude/" + engineConfigName, "docs/solutions", "docs/lessons", "tasks/lessons.md", ".serena/memories"}
		for _, place := range toolPlaces {
			starts = append(starts, place.path)
		}
		hookify, _ := fs.Glob(os.DirFS(dir), ".claude/hookify.*.md")
		starts = append(starts, hookify...)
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

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
