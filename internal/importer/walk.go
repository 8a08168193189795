package importer

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory/catalog"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
)

type fileKind int

const (
	notALesson fileKind = iota
	markdownFile
	cursorFile
	graphFile
)

// A sourceFile is a file that is worth reading.
type sourceFile struct {
	path     string
	rel      string // from its folder, with slashes
	folder   *folder
	kind     fileKind
	named    bool     // by the user, or by its tool; not met in a folder of notes
	alone    bool     // it is all that the user asked for
	copies   []string // other files of the project with the same text
	ignored  bool     // by git, which is how people keep a note to themselves
	inStore  bool     // it lies in a gitmem store
	unshared bool     // and is private there

	identity
	private string // why all that comes from it is private, if it is
	id      string // of the lesson that it is as a whole
	items   []item
	left    []*record // of its lessons that none of the items is

	// namesake is a lesson without a stamp that has its id. It may be from a later version of the file.
	namesake    *record
	description string
	gave        map[string][]byte // its lessons, by digest
	allGiven    bool              // gave has those of its committed versions too
}

// kindOfFile goes by the name. Any JSON file that the user named may be a graph.
func kindOfFile(file string, named bool) fileKind {
	switch name := strings.ToLower(filepath.Base(file)); path.Ext(name) {
	case ".md", ".markdown", ".windsurfrules", ".clinerules":
		return markdownFile
	case ".mdc", ".cursorrules":
		return cursorFile
	case ".json", ".jsonl", ".ndjson":
		if named || startsLikeGraph(file) {
			return graphFile
		}
	}
	return notALesson
}

func (r *reader) walk(f *folder) error {
	first := len(r.files)
	repositories := []string{f.dir}
	err := filepath.WalkDir(f.dir, func(file string, entry fs.DirEntry, err error) error {
		if file == f.dir {
			return err
		}
		rel := filepath.ToSlash(strings.TrimLeft(file[len(f.dir):], `/\`))
		reason, cause := r.passOver(f, rel, entry)
		switch {
		case entry.Name() == ".git":
			repositories = append(repositories, filepath.Dir(file))
		case err != nil:
			r.report.skip(r.name(file), Unreadable, causeOf(err))
		case file == r.storeDir:
		case reason != "":
			r.report.skip(r.name(file), reason, cause)
		case entry.IsDir():
			return r.ctx.Err()
		default:
			if kind := kindOfFile(file, false); kind != notALesson {
				r.files = append(r.files, &sourceFile{path: file, rel: rel, folder: f, kind: kind})
			} else {
				r.report.skip(r.name(file), NotMarkdown, "")
			}
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	for _, dir := range repositories {
		r.markIgnored(dir, dir, r.files[first:])
	}
	return err
}

// passOver gives the reason, if any, not to look into a file or folder.
func (r *reader) passOver(f *folder, rel string, entry fs.DirEntry) (Reason, string) {
	name, top := entry.Name(), rel == entry.Name()
	switch {
	case name[0] == '.' || name == "node_modules" || name == "__MACOSX":
		return Hidden, ""
	case entry.Type()&fs.ModeSymlink != 0:
		return Symlink, ""
	case !entry.IsDir() && !entry.Type().IsRegular():
		return NotMarkdown, ""
	case f.format == formatMemoryAgent && top && name == "_candidate":
		return NoEquivalent, "a staged reorganisation; import this folder itself to keep it"
	case f.format == formatMemoryAgent && top && name == "_ops-archive-older.md":
		return NoEquivalent, "old lines of MEMORY.md; import this file itself to keep them"
	case f.format != formatEngine:
	case top && (name == "drafts" || name == "_deleted"):
		return NoEquivalent, "not lessons to the engine either; import this folder itself to keep it"
	case top && name[0] == '_' && name != "_archive":
		return Hidden, ""
	case rel == "CATALOG.md" || r.config != nil && rel == r.config.catalogFile:
		if data, _ := readLimited(filepath.Join(f.dir, rel), lesson.MaxSize); catalog.HasOwnText(textutil.Readable(data)) {
			return NoEquivalent, "the text around its generated list; copy what you need to MEMORY.md"
		}
		return IndexFile, ""
	case strings.HasSuffix(name, "-INDEX.md"):
		return IndexFile, ""
	}
	return "", ""
}

// markIgnored asks the repository that holds dir about those of the files
// that lie in target. If git will not say, they all count as ignored.
func (r *reader) markIgnored(dir, target string, files []*sourceFile) {
	repo, err := project.Find(dir)
	if err != nil || repo.Bare {
		return
	}
	ignored, err := repo.Ignored(r.ctx, target)
	if err != nil {
		r.report.note("git could not say which files in %s it ignores, so all are private: %v", dir, err)
	}
	// A repository inside the project may be ignored as a whole.
	rel, nested := r.inProject(repo.Root)
	wholly := nested && repo.CommonDir != r.project.CommonDir && r.project.Ignores(r.ctx, rel)
	for _, file := range files {
		if err != nil || wholly {
			_, inside := project.Within(target, file.path)
			file.ignored = file.ignored || inside
		}
		for at := file.path; len(ignored) > 0 && len(at) > len(repo.Root) && !file.ignored; at = filepath.Dir(at) {
			file.ignored = ignored[at]
		}
	}
}

// name returns how the report calls a file.
func (r *reader) name(file string) string {
	if rel, ok := strings.CutPrefix(file, r.top+string(filepath.Separator)); ok {
		file = rel
	}
	return filepath.ToSlash(file)
}

// readLimited returns at most limit+1 bytes of a regular file, which is enough
// to tell that it is too large.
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
	data := make([]byte, min(info.Size(), limit+1))
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return data[:n], err
}

// causeOf leaves out the file's name, which the report gives already.
func causeOf(err error) string {
	var pathErr *fs.PathError
	var problem *lesson.Problem
	switch {
	case errors.As(err, &pathErr):
		return pathErr.Err.Error()
	case errors.As(err, &problem):
		return problem.Cause
	}
	return err.Error()
}
