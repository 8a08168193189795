package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/store"
)

// The formats, as named in a report.
const (
	formatMarkdown     = "Markdown"
	formatAutoMemory   = "Claude Code auto-memory"
	formatEngine       = "claude-memory-engine"
	formatMemoryAgent  = "Memory Agent"
	formatWiki         = "folder wiki"
	formatSolutions    = "docs/solutions"
	formatClaudeRules  = "Claude rules"
	formatCursor       = "Cursor rules"
	formatCopilot      = "Copilot instructions"
	formatKiro         = "Kiro steering"
	formatWindsurf     = "Windsurf rules"
	formatCline        = "Cline rules"
	formatHookify      = "hookify rules"
	formatInstructions = "instruction files"
	formatDecisions    = "decision records"
	formatGraph        = "MCP memory graph"
)

// A reader turns a source into items.
type reader struct {
	ctx      context.Context
	opts     Options
	memory   *memory.Memory
	project  *project.Project // nil for the personal store
	store    *store.Store
	storeDir string
	report   *Report
	ledger   *ledger
	past     *past
	inHead   map[string]bool // see descendsFrom

	home       string
	ownFolders []string // where clients keep the user's own settings
	asGiven    string   // the path that was named, with its links

	top    string // the folder that files are named from in the report
	files  []*sourceFile
	rules  []hookifyRule
	config *engineConfig
	pinned int // characters of always-on rules

	arrivals map[string]arrival // by note
}

// A folder is one collection of lessons. Ids are relative to it.
type folder struct {
	dir     string
	format  string
	private bool // a settings file points to it from another project
}

func (r *reader) read(path string) error {
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// The user named this path, so a link to it is followed; links in it are not.
	r.asGiven, abs = filepath.Join(project.RealPath(filepath.Dir(abs)), filepath.Base(abs)), project.RealPath(abs)
	info, err := os.Stat(abs)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: no such file or folder", path)
	} else if err != nil {
		return err
	}
	if _, own := project.Within(r.storeDir, abs); own {
		return fmt.Errorf("%s is inside this store; lessons put there are committed without an import", path)
	}
	r.top = abs
	if !info.IsDir() {
		r.top = filepath.Dir(abs)
	}
	switch {
	case info.IsDir():
		err = r.readDir(abs)
	case filepath.Base(abs) == engineConfigName:
		err = r.readEngine(abs)
	case !info.Mode().IsRegular() || kindOfFile(abs, true) == notALesson:
		return fmt.Errorf("%s: import takes a folder, or a .md, .mdc, .jsonl or %s file", path, engineConfigName)
	default:
		f := r.open(r.top, false)
		r.files = append(r.files, &sourceFile{
			path: abs, rel: filepath.Base(abs), folder: f, kind: kindOfFile(abs, true), named: true, alone: true,
		})
		r.markIgnored(r.top, abs, r.files)
	}
	if err != nil {
		return err
	}
	if rel, inside := r.inProject(r.asGiven); inside && r.asGiven != abs && r.project.Ignores(r.ctx, rel) {
		for _, f := range r.files {
			f.ignored = true // the link to them is
		}
	}
	if err := r.saveChoice(abs); err != nil {
		return err
	}
	return r.load()
}

// readDir takes from a project only the places where lessons are kept, and
// from any other folder everything.
func (r *reader) readDir(dir string) error {
	if has(dir, "FORMAT") && isDir(filepath.Join(dir, "lessons")) {
		return r.walk(r.open(filepath.Join(dir, "lessons"), false)) // another store
	}
	sources := Find(r.ctx, dir)
	if filepath.Base(dir) == ".claude" && has(dir, "rules") {
		sources = nil
		for _, s := range Find(r.ctx, filepath.Dir(dir)) {
			if rel, inside := strings.CutPrefix(s.Path, ".claude/"); inside {
				sources = append(sources, Source{rel, s.Format, s.Files})
			}
		}
	} else if !r.isProject(dir, sources) {
		r.config = r.engineConfigFor(dir)
		if err := r.walk(r.open(dir, false)); err != nil {
			return err
		}
		// The walk passes over hidden folders, where tools keep their rules.
		return r.readSources(dir, slices.DeleteFunc(sources, func(s Source) bool { return !s.isRules() }))
	}
	var places []string
	for _, s := range sources {
		places = append(places, s.Path)
	}
	if places == nil {
		r.report.note("%s is a project, and has no notes or rules in the usual places; name a folder or file to import it", dir)
	} else {
		r.report.note("only the project's notes and rules were read: %s", strings.Join(places, ", "))
	}
	return r.readSources(dir, sources)
}

// isProject tells a project, most of whose documents are not lessons, from a folder of notes.
func (r *reader) isProject(dir string, sources []Source) bool {
	if has(dir, "MEMORY.md") {
		return false
	}
	return r.project != nil && dir == r.project.Root ||
		has(dir, "go.mod", "package.json", "pyproject.toml", "Cargo.toml", "pom.xml", "Gemfile", "composer.json", "docs/solutions", "docs/lessons") ||
		slices.ContainsFunc(sources, func(s Source) bool { return s.Format == formatEngine || s.isRules() && s.Path[0] == '.' })
}

func (s Source) isRules() bool {
	place, _, ok := toolPlaceOf(s.Path)
	return ok && place.format != formatInstructions
}

func (r *reader) readSources(dir string, sources []Source) error {
	loose := len(r.files)
	for _, s := range sources {
		var err error
		switch path := filepath.Join(dir, s.Path); {
		case project.RealPath(path) != path && s.Format == formatInstructions:
			r.report.skip(s.Path, Pointer, "")
		case project.RealPath(path) != path:
			r.report.skip(s.Path, Symlink, "")
		case s.Format == formatEngine:
			err = r.readEngine(path)
		case isDir(path):
			err = r.walk(r.open(path, false))
		default:
			r.files = append(r.files, &sourceFile{
				path: path, rel: filepath.Base(path), folder: &folder{dir: dir, format: s.Format},
				kind: kindOfFile(path, true), named: true,
			})
		}
		if err != nil {
			return err
		}
	}
	for i := loose; i < len(r.files); i++ {
		if r.files[i].named {
			r.markIgnored(filepath.Dir(r.files[i].path), r.files[i].path, r.files[i:i+1])
		}
	}
	return nil
}

// inProject returns a file's path from the root of the project that imports it.
func (r *reader) inProject(file string) (string, bool) {
	if r.project == nil {
		return "", false
	}
	return project.Within(r.project.Root, file)
}

// open tells a folder's format by its layout.
func (r *reader) open(dir string, private bool) *folder {
	f := &folder{dir: dir, format: formatMarkdown, private: private}
	slashed := filepath.ToSlash(dir) + "/"
	catalog, _ := readLimited(filepath.Join(dir, "CATALOG.md"), 1<<16)
	switch {
	case r.config != nil && r.config.memoryDir == dir, strings.Contains(string(catalog), "AUTO-INDEX:START"),
		has(dir, "_stale_pending.md", "_llm_registry_state.json", "_subagent_efficiency.jsonl"):
		f.format = formatEngine
	case has(dir, "_archive", "_candidate", "_ops-archive-older.md"):
		f.format = formatMemoryAgent
	case has(dir, "user", "projects", "references") && has(dir, "decisions", "feedback"):
		f.format = formatWiki
	case has(dir, "MEMORY.md"):
		f.format = formatAutoMemory
	case strings.HasSuffix(slashed, "/solutions/"):
		f.format = formatSolutions
	case isDecisionFolder(filepath.Base(dir)):
		f.format = formatDecisions
	}
	return f
}

func (r *reader) found(format string) {
	if !slices.Contains(r.report.Formats, format) {
		r.report.Formats = append(r.report.Formats, format)
	}
}

// has reports whether dir holds any of the names.
func has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return fsutil.Exists(filepath.Join(dir, name)) })
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
