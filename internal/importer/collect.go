package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/project"
)

// A folder is one collection of lessons. Ids are relative to it.
type folder struct {
	dir     string
	format  *format
	engine  *engineConfig // its settings, if it is that tool's
	foreign bool          // a file of a project points to it, and it lies outside
	found   bool          // by a search of the project; the user did not name it
	guessed bool          // see [finding]
}

// collect reads the files that a path stands for.
func (im *importer) collect(named string) error {
	abs, err := filepath.Abs(named)
	if err != nil {
		return err
	}
	// The user named this path, so a link to it is followed; links in it are not.
	im.asGiven, abs = filepath.Join(project.RealPath(filepath.Dir(abs)), filepath.Base(abs)), project.RealPath(abs)
	info, err := os.Stat(abs)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file or folder", named)
	} else if err != nil {
		return err
	}
	if _, own := project.Within(im.storeDir, abs); own {
		return fmt.Errorf("%s is inside this store; lessons put there are committed without an import", named)
	}
	im.top = filepath.Dir(abs)
	switch {
	case info.IsDir():
		im.top = abs
		return im.collectDir(abs)
	case filepath.Base(abs) == engineConfigName:
		return im.collectEngine(abs)
	case !info.Mode().IsRegular() || formatOfFile(abs) == nil:
		return fmt.Errorf("%s: not a known format; import takes a folder, Markdown, the records of mulch "+
			"or of the MCP memory server, or a %s file", named, engineConfigName)
	}
	im.add(&file{path: abs, rel: filepath.Base(abs), folder: im.open(im.top), named: true, alone: true})
	return nil
}

// collectDir takes from a project only the places where lessons are kept, and
// from any other folder everything.
func (im *importer) collectDir(dir string) error {
	if has(dir, "FORMAT") && isDir(filepath.Join(dir, "lessons")) {
		return im.walk(&folder{dir: filepath.Join(dir, "lessons"), format: &otherStore})
	}
	sources, left := Find(im.ctx, dir)
	if filepath.Base(dir) == ".claude" && has(dir, "rules") {
		sources, left = findInClaudeFolder(im.ctx, dir)
	} else if !im.isProject(dir, sources) {
		im.engine = im.engineConfigFor(dir)
		if err := im.walk(im.open(dir)); err != nil {
			return err
		}
		// The walk passes over hidden folders, where tools keep their rules.
		return im.collectSources(dir, slices.DeleteFunc(sources, func(s Source) bool { return !s.isRules() }))
	}
	im.report.Skipped = append(im.report.Skipped, left...)
	var places []string
	for _, s := range sources {
		places = append(places, s.Path)
	}
	if places == nil {
		im.report.note("%s is a project, and has no notes or rules in the usual places; "+
			"name a folder or file to import it", dir)
	} else {
		im.report.note("only the project's notes and rules were read: %s", strings.Join(places, ", "))
	}
	return im.collectSources(dir, sources)
}

// findInClaudeFolder is [Find] for a .claude folder, whose name is part of what its files mean.
func findInClaudeFolder(ctx context.Context, dir string) (sources []Source, left []Skip) {
	all, allLeft := Find(ctx, filepath.Dir(dir))
	for _, s := range all {
		if rel, inside := strings.CutPrefix(s.Path+"/", ".claude/"); inside {
			s.Path = path.Clean(rel)
			sources = append(sources, s)
		}
	}
	for _, skip := range allLeft {
		if rel, inside := strings.CutPrefix(skip.File, ".claude/"); inside {
			skip.File = rel
			left = append(left, skip)
		}
	}
	return sources, left
}

// isProject tells a project, most of whose documents are not lessons, from a folder of notes.
func (im *importer) isProject(dir string, sources []Source) bool {
	isOwn := im.project != nil && dir == im.project.Root
	hasManifest := has(dir,
		"go.mod", "package.json", "pyproject.toml", "Cargo.toml", "pom.xml", "Gemfile", "composer.json")
	if core, err := readLimited(filepath.Join(dir, "MEMORY.md"), lesson.MaxSize); err == nil {
		return isOwn && (hasManifest || hasOwnNotes(core))
	}
	isSetting := func(s Source) bool { return s.format == &memoryEngine || s.isRules() && s.Path[0] == '.' }
	return isOwn || hasManifest || has(dir, "docs/solutions", "docs/lessons") || slices.ContainsFunc(sources, isSetting)
}

func (s Source) isRules() bool { return s.format.places != nil && s.format != &instructionFiles }

func (im *importer) collectSources(dir string, sources []Source) error {
	// A file that two sources hold belongs to the surer one.
	sure := slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.guessed })
	for _, s := range append(sure, slices.DeleteFunc(sources, func(s Source) bool { return !s.guessed })...) {
		var err error
		in := &folder{dir: dir, format: s.format, found: true, guessed: s.guessed}
		switch path := filepath.Join(dir, s.Path); {
		case project.RealPath(path) != path && s.format == &instructionFiles:
			im.report.skip(s.Path, Pointer, "")
			link := &file{path: path, name: s.Path, named: true}
			link.tool, im.links = im.toolRuleOf(link), append(im.links, link)
		case project.RealPath(path) != path:
			im.report.skip(s.Path, Symlink, "")
		case s.format == &memoryEngine:
			err = im.collectEngine(path)
		case s.only != nil:
			in.dir = path
			for _, rel := range s.only {
				im.add(&file{path: filepath.Join(path, rel), rel: rel, folder: in})
			}
		case isDir(path):
			in = im.open(path)
			in.found, in.guessed = true, s.guessed
			err = im.walk(in)
		default:
			im.add(&file{path: path, rel: filepath.Base(path), folder: in, named: true})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) open(dir string) *folder {
	if im.engine != nil && im.engine.memoryDir == dir {
		return &folder{dir: dir, format: &memoryEngine, engine: im.engine}
	}
	return &folder{dir: dir, format: formatOfFolder(dir)}
}

func (im *importer) walk(in *folder) error {
	return filepath.WalkDir(in.dir, func(path string, entry fs.DirEntry, err error) error {
		if path == in.dir {
			return err
		}
		rel := filepath.ToSlash(strings.TrimLeft(path[len(in.dir):], `/\`))
		switch reason, cause := in.passOver(rel, entry); {
		case entry.Name() == ".git", path == im.storeDir:
		case err != nil:
			im.report.Skipped = append(im.report.Skipped, unreadable(im.name(path), err))
		case reason != "":
			im.report.skip(im.name(path), reason, cause)
		case entry.IsDir():
			return im.ctx.Err()
		default:
			im.add(&file{path: path, rel: rel, folder: in})
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// passOver gives the reason, if any, not to look into a file or folder.
func (in *folder) passOver(rel string, entry fs.DirEntry) (Reason, string) {
	switch name := entry.Name(); {
	case name[0] == '.' || name == "node_modules" || name == "__MACOSX":
		return Hidden, ""
	case entry.Type()&fs.ModeSymlink != 0:
		return Symlink, ""
	case !entry.IsDir() && !entry.Type().IsRegular():
		return NotMarkdown, ""
	}
	for _, left := range in.format.leftOut {
		if rel == left.name {
			return NoEquivalent, left.cause
		}
	}
	if in.format == &memoryEngine {
		return in.generatedByEngine(rel)
	}
	return "", ""
}

// add reads a file and gives it an id, or reports why it is left out.
func (im *importer) add(f *file) {
	f.name, f.format = im.name(f.path), formatOfFile(f.path)
	switch {
	case im.byPath[f.path] != nil: // two sources hold it
		return
	case f.format == nil:
		im.report.skip(f.name, NotMarkdown, "")
		return
	case isOwnSkill(filepath.ToSlash(f.path)):
		im.report.skip(f.name, Hidden, "")
		return
	}
	f.tool = im.toolRuleOf(f)
	f.id = f.tool.id(f.plainID())
	// The tools that write a MEMORY.md of their own keep their notes in other files.
	isGenerated := f.folder.format == &memoryEngine || f.folder.format == &memoryAgent
	if f.folder.found && path.Base(f.rel) == "MEMORY.md" && !isGenerated {
		data, _ := readLimited(f.path, lesson.MaxSize) // reported below
		if f.ownNotes = hasOwnNotes(data); f.ownNotes {
			f.id = path.Join(path.Dir(f.id), "memory-notes")
		}
	}
	isIndex := lesson.IsIndexFile(f.id+".md") || f.folder.format == &decisionRecords && isTemplate(f.rel) && !f.named
	if isIndex && f.format == &plainMarkdown && !f.hasCoreName() {
		im.report.skip(f.name, IndexFile, "")
		return
	}
	limit := cmp.Or(f.format.maxSize, lesson.MaxSize)
	data, err := readLimited(f.path, limit)
	if err == nil && int64(len(data)) > limit {
		err = fmt.Errorf("the file is over the limit of %d MiB; split it", limit>>20)
	}
	if err != nil {
		im.report.Skipped = append(im.report.Skipped, unreadable(f.name, err))
		return
	}
	f.data, im.byPath[f.path] = data, f
	im.files = append(im.files, f)
}

func (f *file) hasCoreName() bool {
	return strings.EqualFold(f.rel, "MEMORY.md") && !f.ownNotes && f.includedBy == nil ||
		f.folder.engine != nil && f.rel == f.folder.engine.coreFile
}

// plainID returns a file's own name as an id, changed only where the store could not keep it.
func (f *file) plainID() string {
	id := cmp.Or(strings.TrimSuffix(f.rel, path.Ext(f.rel)), f.rel) // .cursorrules is all extension
	if engine := f.folder.engine; engine != nil && strings.HasPrefix(id, engine.archiveDir+"/") {
		id = "archive" + id[len(engine.archiveDir):]
	}
	parts := strings.Split(id, "/")
	for i, part := range parts {
		// One name that Windows refuses would stop a teammate's whole checkout.
		isRefused := lesson.Portable("a/"+part) != nil && !lesson.IsIndexFile(part+".md")
		if isRefused || strings.ContainsFunc(part, unicode.IsControl) {
			parts[i] = lesson.Slug(part)
		}
	}
	id = strings.Join(parts, "/")
	if f.format == &cursorRules && lesson.IsIndexFile(id+".md") {
		id += "-rule" // index.mdc is Cursor's main rule
	}
	return id
}

// name returns how the report calls a file.
func (im *importer) name(file string) string {
	return filepath.ToSlash(strings.TrimPrefix(file, im.top+string(filepath.Separator)))
}

// readLimited returns at most limit+1 bytes of a regular file, which is enough
// to tell that it is too large. It follows no link.
func readLimited(file string, limit int64) ([]byte, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit+1))
}

// has reports whether dir holds any of the names.
func has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return fsutil.Exists(filepath.Join(dir, name)) })
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
