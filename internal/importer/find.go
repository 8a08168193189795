package importer

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/importer/watch"
	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

// A Source is a place in a project where notes or rules are kept.
type Source struct {
	Path   string `json:"path"` // a file or folder, with slashes, from the folder that was searched
	Format string `json:"format"`
	Files  int    `json:"files"`

	format  *format
	guessed bool
	only    []string // its files, from Path, if the folder holds other things too
}

// A finding is what a file's path says of it. It is zero for a file that is no concern of an import.
type finding struct {
	place   string
	format  *format // nil if the place is left
	guessed bool    // by a general rule: no tool or custom says that notes lie there
	mixed   bool    // the place holds other things too
	left    string  // why it is left
}

// Find lists the notes and rules that the project or package in dir has, and the
// places that look alike but are left.
func Find(ctx context.Context, dir string) (sources []Source, left []Skip) {
	files := listFiles(ctx, dir)
	code := codeFolders(files)
	found := map[finding][]string{}
	for _, file := range files {
		at := sourceOf(file, code)
		onlyLists := (at.guessed || at.left != "") && lesson.IsIndexFile(file) && path.Base(file) != "MEMORY.md"
		if at.place == "" || onlyLists {
			continue
		}
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil && info.Mode().IsRegular() {
			found[at] = append(found[at], strings.TrimPrefix(file, at.place+"/"))
		}
	}
	byPlace := func(a, b finding) int { return strings.Compare(a.place, b.place) }
	for _, at := range slices.SortedFunc(maps.Keys(found), byPlace) {
		if at.format == nil {
			cause := fmt.Sprintf("%s (%d); import the folder by name to keep them", at.left, len(found[at]))
			left = append(left, Skip{File: at.place, Reason: NotNotes, Cause: cause})
			continue
		}
		s := Source{Path: at.place, Format: at.format.name, Files: len(found[at])}
		s.format, s.guessed = at.format, at.guessed
		if at.mixed {
			s.only = found[at]
		}
		sources = append(sources, s)
	}
	return sources, left
}

// sourceOf is the one rule for what counts in a project. code holds the names of its folders of code.
func sourceOf(file string, code map[string]bool) finding {
	if file == engineConfigName || file == ".claude/"+engineConfigName {
		return finding{place: file, format: &memoryEngine}
	}
	if format, place, before := toolPlaceOf(file); format != nil && place.takes(file) {
		if slices.ContainsFunc(strings.Split(before, "/"), isForeign) {
			return finding{}
		}
		return finding{place: before + place.path, format: format}
	}
	folders, name := strings.Split(path.Dir(file), "/"), strings.ToLower(path.Base(file))
	switch {
	case isMulchFile(file) && !slices.ContainsFunc(folders, isForeign):
		return finding{place: path.Dir(file), format: &mulchRecords}
	case !watch.IsNoteName(name) || isOwnSkill(file):
		return finding{}
	case isHookifyName(name) && path.Dir(file) == ".claude":
		return finding{place: file, format: &hookifyRules}
	case file == "MEMORY.md":
		return finding{place: file, format: &plainMarkdown, guessed: true}
	}
	at, settled := sourceByFolder(folders, code)
	if !settled && isNotesFile(name) {
		return finding{place: file, format: &plainMarkdown}
	}
	return at
}

// sourceByFolder goes down a file's folders to the first that is named for notes, or is no concern of an
// import; that settles it. Otherwise the file counts if it lies in an agent's hidden folder.
func sourceByFolder(folders []string, code map[string]bool) (at finding, settled bool) {
	hidden := slices.IndexFunc(folders, isHidden)
	for i, folder := range folders {
		name, place, inHidden := strings.ToLower(folder), path.Join(folders[:i+1]...), hidden >= 0 && i > hidden
		switch format := notesFolder(folders[:i], name); {
		case name == "skills" && inHidden:
			return finding{place: place, left: leftOnDemand}, true
		case isForeign(folder):
			return finding{}, true
		case format != nil:
			return finding{place: place, format: format}, true
		case at.left != "":
		case inHidden && whyNoNotesIn(name) != "" && (!isToolingFolder(folders[hidden]) || isPromptFolder(name)):
			at = finding{place: place, left: whyNoNotesIn(name)}
		case !isNamedForNotes(name):
		case inHidden || i == hidden || !code[name] && isForAgents(folders[:i], name):
			return finding{place: place, format: &plainMarkdown, guessed: true}, true
		case len(wordsOf(name)) == 1:
			at = finding{place: place, left: "these may be documents about the product"}
		}
	}
	switch {
	case at.left != "" || hidden < 0 || isToolingFolder(folders[hidden]):
	case isAgentFolder(folders[hidden]):
		place := path.Join(folders[:min(hidden+2, len(folders))]...)
		at = finding{place: place, format: &plainMarkdown, guessed: true, mixed: true}
	default:
		at = finding{place: path.Join(folders[:hidden+1]...), left: "Markdown files of an unknown tool"}
	}
	return at, false
}

// codeFolders returns the names of the folders that hold more than documents and data.
// A project with lib/rules has docs/rules to describe them.
func codeFolders(files []string) map[string]bool {
	names := map[string]bool{}
	for _, file := range files {
		if !isHidden(file) && !isDocumentOrData(file) {
			for name := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
				names[name] = true
			}
		}
	}
	return names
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
		starts, _ = fs.Glob(os.DirFS(dir), ".*")
		starts = slices.DeleteFunc(starts, func(name string) bool {
			return !isAgentFolder(name) && !isNamedForNotes(name)
		})
		starts = append(starts, engineConfigName, "docs/solutions", "docs/lessons", "tasks/lessons.md")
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
