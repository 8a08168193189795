package importer

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/markdown"
	"gitmem/internal/privacy"
	"gitmem/internal/project"
	"gitmem/store"
)

// The causes of privacy that are the user's word, and no sign in or around a file.
const (
	askedNow    = "you asked for that"
	askedBefore = "it was imported privately before"
)

// whyPrivate says why a file is private, or returns "". It is the one decision
// for all that comes from the file, and sees its whole text before that is cut up.
func (r *reader) whyPrivate(f *sourceFile, text string) string {
	if cause := r.whyPrivateByPlace(f); cause != "" {
		return cause
	}
	if cause := whyPrivateByText(r.tellingName(f), text); cause != "" {
		return cause
	}
	private, chosen := r.ledger.choiceFor(r.choiceKey(f.path))
	for _, former := range f.former {
		if !chosen {
			private, chosen = r.ledger.choiceFor(path.Join(projectTop, former))
		}
	}
	switch {
	case r.opts.Private:
		return askedNow
	case r.opts.Shared:
	case private, !chosen && r.past.cameInPrivate(f):
		return askedBefore
	}
	return ""
}

func (r *reader) whyPrivateByPlace(f *sourceFile) string {
	name := strings.ToLower(path.Base(f.rel))
	switch {
	case f.unshared:
		return "its store does not share it"
	case f.inStore: // stores lie in a hidden folder
	case f.ignored:
		return "git ignores it"
	case r.isOwnConfiguration(f.path), r.isOwnConfiguration(r.asGiven):
		return "it lies among your own settings"
	case f.folder.private:
		return "it lies outside the project whose settings point to it"
	case strings.HasSuffix(name, ".override.md"):
		return "its name suggests that it is private"
	case lesson.PrivatePath(path.Join(f.folderName(), path.Dir(f.rel), "x.md")):
		return "it lies in a folder named user or private"
	}
	return ""
}

func whyPrivateByText(name, text string) string {
	l, err := lesson.Parse("", []byte(text))
	if err == nil && l.Private {
		return "its header says so"
	}
	if cause := privacy.Doubt(name, text); cause != "" {
		return cause
	}
	// A notice may also be a heading, or open any section.
	opens := false
	for _, line := range markdown.PossibleProse(text) {
		isHeading := strings.HasPrefix(line, "#")
		if (opens || isHeading) && privacy.Doubt("", line) != "" {
			return "one of its sections says that it is private"
		}
		opens = isHeading || opens && strings.TrimSpace(line) == ""
	}
	return ""
}

// folderName returns the name of the folder that a file's id starts below, unless that is a repository.
func (f *sourceFile) folderName() string {
	if f.repo != nil && f.repo.Root == f.folder.dir {
		return ""
	}
	return filepath.Base(f.folder.dir)
}

// tellingName returns as much of a file's path as may say whose it is, without its extension.
func (r *reader) tellingName(f *sourceFile) string {
	name := path.Join(f.folderName(), f.rel)
	if inHome, inside := project.Within(r.home, f.path); inside && f.place == "" {
		name = inHome
	} else if f.place != "" && !f.published {
		name = f.place
	}
	if isHookifyName(path.Base(name)) {
		return path.Dir(name) + "/rule" // every one is named *.local.md
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

// findOwnFolders lists where clients keep one person's settings, apart from the
// hidden folders of the home folder.
func (r *reader) findOwnFolders() {
	if home, err := os.UserHomeDir(); err == nil {
		r.home = project.RealPath(home)
		for _, folder := range []string{"Library/Application Support", "AppData/Roaming", "Documents/Cline", "Cline"} {
			r.ownFolders = append(r.ownFolders, filepath.Join(r.home, folder))
		}
	}
	for _, c := range client.All() {
		if dir := c.Home(); filepath.IsAbs(dir) {
			r.ownFolders = append(r.ownFolders, dir, project.RealPath(dir))
		}
	}
}

// isOwnConfiguration reports whether a file lies among the user's own settings for
// some program. A project that is checked out there, as worktrees are, does not.
func (r *reader) isOwnConfiguration(file string) bool {
	folders := r.ownFolders
	if rel, inside := project.Within(r.home, file); inside && rel != "." {
		top, _, _ := strings.Cut(rel, "/")
		if _, before, isRule := toolPlaceOf(rel); top[0] == '.' || isRule && before == "" {
			folders = append(slices.Clip(folders), filepath.Join(r.home, top))
		}
	}
	if at := strings.Index(filepath.ToSlash(file), "/.claude/projects/"); at >= 0 {
		folders = append(slices.Clip(folders), file[:at+len("/.claude")]) // a copy of someone's auto-memory
	}
	_, inProject := r.inProject(file)
	return slices.ContainsFunc(folders, func(folder string) bool {
		if _, inside := project.Within(folder, file); !inside || !inProject {
			return inside
		}
		_, isPartOfProject := r.inProject(folder)
		return isPartOfProject
	})
}

// askOtherStores marks the files that lie in a gitmem store which does not share
// them, since a private lesson there need not say that it is.
func (r *reader) askOtherStores(root string, files []*sourceFile) {
	st, err := store.Open(root, store.Options{})
	if err != nil {
		return
	}
	defer st.Close()
	personal, _ := local.Personal.Path() // without a home there is none
	head, _ := st.Head()                 // what cannot be read is not known to be shared
	for _, f := range files {
		stored, err := st.Lookup(head, f.inRepo)
		f.inStore = true
		f.unshared = err != nil || stored.Blob == "" || stored.Private || root == project.RealPath(personal)
	}
}

// projectTop starts the key of a choice for a place in the project.
const projectTop = "project:"

// choiceKey names a file or folder in the ledger. In the project it is the same in every worktree.
func (r *reader) choiceKey(file string) string {
	if rel, inside := r.inProject(file); inside {
		return path.Join(projectTop, rel)
	}
	return filepath.ToSlash(file)
}

// saveChoice remembers --private or --shared for what was named. It comes before
// the commit, so that no kill can make the next import forget it.
func (r *reader) saveChoice(named string) error {
	if !r.opts.Private && !r.opts.Shared || r.opts.DryRun {
		return nil
	}
	l := readLedger(r.store)
	l.choose(r.choiceKey(named), r.opts.Private)
	if r.config != nil && r.config.memoryDir != "" {
		l.choose(r.choiceKey(r.config.memoryDir), r.opts.Private)
	}
	return l.save(r.store)
}
