package importer

import (
	"cmp"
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
	"gitmem/internal/textutil"
	"gitmem/store"
)

// The causes of privacy that are the user's word, and no sign in or around a file.
const (
	askedNow    = "you asked for that"
	askedBefore = "it was imported privately before"
)

// decidePrivacy says of each file why it is private, if it is. That is the one decision
// for all that comes from the file, and sees its whole text before that is cut up.
func (im *importer) decidePrivacy(files ...*file) {
	byText := make([]string, len(files))
	local.InParts(len(files), func(from, to int) {
		for i := from; i < to; i++ {
			byText[i] = whyPrivateByText(im.tellingName(files[i]), textutil.Readable(files[i].text()))
		}
	})
	// In order, since a file may be private for the sake of those that include it.
	for i, f := range files {
		f.private = cmp.Or(im.whyPrivateByPlace(f), byText[i], im.whyPrivateByChoice(f))
	}
}

func (im *importer) whyPrivateByChoice(f *file) string {
	private, chosen := im.state.choiceFor(im.choiceKey(f.path))
	for _, former := range f.former {
		if !chosen {
			private, chosen = im.state.choiceFor(path.Join(projectTop, former))
		}
	}
	cameInPrivate := func(r *record) bool { return slices.Contains(f.names(), r.lesson.privateFrom) }
	switch {
	case im.opts.Private:
		return askedNow
	case im.opts.Shared:
	case private, !chosen && slices.ContainsFunc(im.history.recordsOf(f), cameInPrivate):
		return askedBefore
	}
	return ""
}

func (im *importer) whyPrivateByPlace(f *file) string {
	name := strings.ToLower(path.Base(f.rel))
	switch {
	case f.unshared:
		return "its store does not share it"
	case f.inStore: // stores lie in a hidden folder
	case f.ignored:
		return "git ignores it"
	case im.givenInSettings, im.isOwnConfiguration(f.path):
		return "it lies among your own settings"
	case f.folder.foreign:
		return "it lies outside the project that points to it"
	case f.includedBy != nil && !slices.ContainsFunc(f.includedBy, func(by *file) bool { return by.private == "" }):
		return "only a private file includes it"
	case f.folder.guessed && f.repo != nil && !f.committed():
		return "it is not committed, and may be yours alone"
	case f.folder.guessed && hasWordOf(f.folderName(), "local personal"):
		return "its folder's name suggests that it is private"
	case strings.HasSuffix(name, ".override.md"):
		return "its name suggests that it is private"
	case lesson.PrivatePath(path.Join(f.folderName(), path.Dir(f.rel), "x.md")):
		return "it lies in a folder named user or private"
	}
	return ""
}

func whyPrivateByText(name, text string) string {
	l, err := lesson.ParseKeys("", []byte(text))
	if err == nil && l.Private || lesson.ReadHeader([]byte(text)).Word("localRoot") == "true" { // as rulesync says it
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
func (f *file) folderName() string {
	if f.repo != nil && f.repo.Root == f.folder.dir {
		return ""
	}
	return filepath.Base(f.folder.dir)
}

// tellingName returns as much of a file's path as may say whose it is, without its extension.
func (im *importer) tellingName(f *file) string {
	name := path.Join(f.folderName(), f.rel)
	if inHome, inside := project.Within(im.home.dir, f.path); inside && f.place == "" {
		name = inHome
	} else if f.place != "" && !f.published() {
		name = f.place
	}
	if isHookifyName(path.Base(name)) {
		return path.Dir(name) + "/rule" // every one is named *.local.md
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

// home is the user's home folder, and the places other than its hidden folders
// where clients keep one person's settings.
type home struct {
	dir      string
	settings []string
}

func findHome() (h home) {
	if dir, err := os.UserHomeDir(); err == nil {
		h.dir = project.RealPath(dir)
		for _, folder := range []string{"Library/Application Support", "AppData/Roaming", "Documents/Cline", "Cline"} {
			h.settings = append(h.settings, filepath.Join(h.dir, folder))
		}
	}
	for _, c := range client.All() {
		if dir := c.Home(); filepath.IsAbs(dir) {
			h.settings = append(h.settings, dir, project.RealPath(dir))
		}
	}
	return h
}

// isOwnConfiguration reports whether a file lies among the user's own settings for
// some program. A project that is checked out there, as worktrees are, does not.
func (im *importer) isOwnConfiguration(file string) bool {
	folders := im.home.settings
	if rel, inside := project.Within(im.home.dir, file); inside && rel != "." {
		top, _, _ := strings.Cut(rel, "/")
		if tool, _, before := toolPlaceOf(rel); top[0] == '.' || tool != nil && before == "" {
			folders = append(slices.Clip(folders), filepath.Join(im.home.dir, top))
		}
	}
	if at := strings.Index(filepath.ToSlash(file), "/.claude/projects/"); at >= 0 {
		folders = append(slices.Clip(folders), file[:at+len("/.claude")]) // a copy of someone's auto-memory
	}
	_, inProject := im.inProject(file)
	return slices.ContainsFunc(folders, func(folder string) bool {
		if _, inside := project.Within(folder, file); !inside || !inProject {
			return inside
		}
		_, isPartOfProject := im.inProject(folder)
		return isPartOfProject
	})
}

// markIgnored asks their repository which of some files it ignores. If git will not say, all count as ignored.
func (im *importer) markIgnored(files []*file) {
	repo := files[0].repo
	ignored, err := repo.Ignored(im.ctx, pathsInRepo(files))
	if err != nil {
		im.report.note("git could not say which files in %s it ignores, so all are private: %v", repo.Root, err)
	}
	wholly := err != nil || im.isIgnoredRepository(repo)
	for _, f := range files {
		f.ignored = wholly || ignored[f.inRepo]
	}
}

// isIgnoredRepository reports whether a repository inside the project, or below the
// imported folder, is ignored as a whole. The project's own worktrees never are.
func (im *importer) isIgnoredRepository(repo *project.Project) bool {
	_, inProject := im.inProject(repo.Root)
	below, inTop := project.Within(im.top, repo.Root)
	if !inProject && (!inTop || below == ".") || im.project != nil && repo.CommonDir == im.project.CommonDir {
		return false
	}
	outer, err := project.Find(filepath.Dir(repo.Root))
	if err != nil || outer.Bare {
		return false
	}
	rel, _ := project.Within(outer.Root, repo.Root)
	return outer.Ignores(im.ctx, rel) || im.isIgnoredRepository(outer)
}

// markUnshared marks the files that lie in a gitmem store which does not share
// them, since a private lesson there need not say that it is.
func markUnshared(root string, files []*file) {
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
