package recall

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"gitmem/internal/fsutil"
	"gitmem/internal/glob"
	"gitmem/internal/project"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// change takes a command's change, with what only the disk can tell: the files
// behind its globs, and inside its folders.
func (l *Locator) change(change shell.Change) {
	file := filepath.FromSlash(change.Path)
	if change.Reach >= shell.Uncommitted && l.changeListed(file, change) {
		return
	}
	patterns := []string{file}
	if change.IfFolder != "" && leadsToFolder(file) {
		names, _ := glob.Expand(change.IfFolder)
		patterns = nil
		if change.Source != "" || len(names) == 0 {
			names = []string{change.IfFolder}
		}
		for _, name := range names {
			patterns = append(patterns, filepath.Join(file, name))
		}
	}
	for _, pattern := range patterns {
		// A glob is judged as it is written too, since it may name files that are yet
		// to be made. A formatter's is not: it makes none.
		if pattern == file || change.Op != shell.Alter {
			l.changeAll(pattern, change)
		}
		for match := range l.matches(pattern) {
			if change.Vague { // it is unlikely to mean every folder that matches
				l.add(l.locateFile(match), match, access{Change: change, kind: rules.Edit})
			} else {
				l.changeAll(match, change)
			}
		}
	}
}

// changeListed takes the files in a folder that git lists for the change's reach.
// It reports false if dir is not a folder, or git gives no list.
func (l *Locator) changeListed(dir string, change shell.Change) bool {
	dir = project.RealPath(dir)
	p, err := project.Find(dir)
	if err != nil || !isFolder(dir) || !l.mayAskGit(p) {
		return false
	}
	var names []string
	if change.Reach == shell.Uncommitted {
		names, err = p.Dirty(l.ctx)
	} else {
		names, err = p.Others(l.ctx, change.Reach == shell.UntrackedOrIgnored)
	}
	for _, name := range names {
		file := filepath.Join(p.Root, name)
		if _, inside := project.Within(dir, file); inside && !l.holdsPackages(filepath.Dir(file)) {
			l.add(l.locateFile(file), file, access{Change: change, kind: rules.Edit})
		}
	}
	return err == nil
}

// changeAll takes a change of a file, or of a folder and the files in it.
func (l *Locator) changeAll(file string, change shell.Change) {
	a := access{Change: change, kind: rules.Edit}
	l.add(l.locateFile(file), file, a)
	switch source := filepath.FromSlash(change.Source); {
	case change.Reach == shell.NoFiles:
	case source != "" && isFolder(source):
		l.walk(source, file, a)
	case isFolder(file):
		// The session's own checkouts come first, in case the folder is around them.
		for _, root := range l.homeRoots() {
			if rel, inside := project.Within(project.RealPath(file), root); inside && rel != "." {
				l.walk(root, root, a)
			}
		}
		l.walk(file, file, a)
	}
}

func isFolder(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.IsDir()
}

// leadsToFolder is isFolder that follows a link.
func leadsToFolder(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

// nestedTimeout is how long folders that no known rule reaches into are still
// searched, nearest first, for repositories with rules of their own.
const nestedTimeout = 2 * time.Second

// walk takes the files under from, as they would be named under to. It goes
// wherever a rule's globs reach, however many files that takes.
func (l *Locator) walk(from, to string, a access) {
	type folder struct {
		from, to string
		at       location
	}
	if l.searchEnds.IsZero() {
		l.searchEnds = time.Now().Add(nestedTimeout)
	}
	for queue := []folder{{from, to, l.locate(to)}}; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		searching := from == to && time.Now().Before(l.searchEnds)
		if dir.at.inStore != "" || !searching && !l.reaches(dir.at) || l.holdsPackages(dir.from) {
			continue
		}
		entries := readDir(dir.from)
		if slices.ContainsFunc(entries, isDotGit) {
			dir.at = l.locate(dir.to)
		}
		for _, entry := range entries {
			base := string(filepath.Separator) + entry.Name()
			switch {
			case isDotGit(entry):
			case entry.IsDir():
				queue = append(queue, folder{dir.from + base, dir.to + base, dir.at.child(entry.Name())})
			case len(dir.at.paths) > 0:
				l.add(dir.at.child(entry.Name()), dir.to+base, a)
			}
		}
	}
}

// reaches reports whether the files in a folder may still matter to the call.
func (l *Locator) reaches(folder location) bool {
	return slices.ContainsFunc(folder.paths, func(in placePath) bool {
		return len(in.place.Changes) < maxListed || l.sieveFor(in.place, rules.Edit).reaches(in.path)
	})
}

func isDotGit(entry fs.DirEntry) bool { return entry.Name() == ".git" }

// readDir lists what it can of a folder. What it cannot read, the call cannot reach either.
func readDir(dir string) []fs.DirEntry {
	entries, _ := os.ReadDir(dir)
	return entries
}

// holdsPackages reports whether a folder is, or is in, one that a package manager
// fills and git ignores. Its files are not the project's, and count only if a rule names it.
func (l *Locator) holdsPackages(dir string) bool {
	for _, base := range []string{"node_modules", "bower_components", ".venv", "venv", ".tox", "vendor", "Pods"} {
		const separator = string(filepath.Separator)
		before, _, found := strings.Cut(dir+separator, separator+base+separator)
		if !found {
			continue
		}
		folder := before + separator + base
		skipped, known := l.packages[folder]
		if !known {
			skipped = l.isIgnored(folder)
			l.packages[folder] = skipped
		}
		if skipped {
			return true
		}
	}
	return false
}

// isIgnored reports whether git ignores a folder that no rule names.
func (l *Locator) isIgnored(folder string) bool {
	names, base := l.locate(folder).paths, strings.ToLower(filepath.Base(folder))
	for _, in := range names {
		set := in.place.Library.Rules()
		for _, on := range slices.Concat(set.Triggers(rules.Edit), set.Triggers(rules.Read)) {
			if strings.Contains(strings.ToLower(strings.Join(on.Globs(), " ")), base) {
				return false
			}
		}
	}
	p, err := project.Find(filepath.Dir(folder))
	if err != nil || len(names) == 0 || project.At(folder) != nil || !l.mayAskGit(p) {
		return false
	}
	rel, inside := project.Within(p.Root, project.RealPath(folder))
	return inside && p.Ignores(l.ctx, rel)
}

// matches yields the files and folders that a path with wildcards stands for.
func (l *Locator) matches(pattern string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !isGlob(pattern) || fsutil.Exists(pattern) {
			return
		}
		base, rest := pattern, []string{}
		for isGlob(base) && !fsutil.Exists(base) && base != filepath.Dir(base) {
			base, rest = filepath.Dir(base), slices.Insert(rest, 0, filepath.Base(base))
		}
		// A glob inside the store is left to the store's guards, which expand it themselves.
		if loc := l.locate(base); loc.inStore == "" {
			m := matcher{l, yield, glob.MindCase}
			if len(loc.paths) > 0 {
				m.letters = loc.paths[0].place.Library.Rules().Case
			}
			m.under(base, rest, false)
		}
	}
}

func isGlob(path string) bool { return strings.ContainsAny(path, "*?[") }

// A matcher expands one glob.
type matcher struct {
	*Locator
	yield   func(string) bool
	letters glob.Case
}

// under yields what the segments of a glob match under dir, until it returns false.
// As in the shell, a wildcard does not match a leading dot, so "grep x *" does not
// read .env. After "**", which stands for what find visits, it does.
func (m matcher) under(dir string, segments []string, dots bool) bool {
	if len(segments) == 0 {
		return m.yield(dir)
	}
	segment, rest := segments[0], segments[1:]
	if literal := filepath.Join(dir, segment); !isGlob(segment) || fsutil.Exists(literal) {
		return !fsutil.Exists(literal) || m.under(literal, rest, dots)
	}
	if m.holdsPackages(dir) {
		return true
	}
	if segment == "**" && !m.under(dir, rest, true) {
		return false
	}
	// Braces that the shell left are part of a name. As a glob they could take exponential time.
	pattern := string(m.letters.Name(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(segment)))
	for _, entry := range m.entriesOf(dir) {
		name, more := entry.Name(), true
		switch {
		case segment == "**":
			more = !entry.IsDir() || isDotGit(entry) || m.under(filepath.Join(dir, name), segments, true)
		case name[0] == '.' && segment[0] != '.' && !dots:
		case doublestar.MatchUnvalidated(pattern, string(m.letters.Name(name))):
			more = m.under(filepath.Join(dir, name), rest, dots)
		}
		if !more {
			return false
		}
	}
	return true
}

// entriesOf reads a folder once for the globs that follow each other in it.
func (l *Locator) entriesOf(dir string) []fs.DirEntry {
	if dir != l.listedDir {
		l.listedDir, l.entries = dir, readDir(dir)
	}
	return l.entries
}
