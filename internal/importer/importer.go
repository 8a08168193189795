// Package importer brings other memories into a store, and writes a store out
// as plain Markdown. Call [Import], [AutoMemory], [Export] or [ExportInto].
//
// An import is a pipeline, with a file for each stage:
//
//	collect   lists the files under a path; in a project, those that [Find] names
//	include   adds the files that those bring in with @path
//	identify  asks git which source each file is, and which version of it
//	history   reads from the store which lesson each source has become
//	privacy   decides for each whole file whether it is private
//	choose    leaves out copies, templates and prompts that run on demand
//	convert   turns each file into items, by its row in formats.go
//	match     finds the lesson that each item became before
//	write     adds and updates lessons, and fills in the report
//
// Settings and rules of other tools go to gitmem.rules; see rulesfile.go.
package importer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"gitmem/internal/importer/section"
	"gitmem/internal/importer/watch"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/store"
)

// Options say how to import.
type Options struct {
	Private bool // keep every new lesson out of the shared history, in later imports of the path too
	Shared  bool // end an earlier Private
	DryRun  bool // report, and change nothing
	Again   bool // bring back lessons that were imported and then deleted
	Split   bool // make one lesson of each section; a file that was split once stays so
	// Progress, if set, is called as files are read, from one goroutine at a time.
	Progress func(done, total int64)
}

// An importer is one import on its way through the stages.
type importer struct {
	ctx      context.Context
	opts     Options
	memory   *memory.Memory
	project  *project.Project // nil for the personal store
	storeDir string
	local    local.Dir
	report   *Report

	// From collect.
	asGiven string // the path that was named, with its links
	top     string // the folder from which the report names files
	files   []*file
	byPath  map[string]*file
	links   []*file       // instruction files that are symbolic links
	engine  *engineConfig // nil if the files have none

	state   *state
	history *history
	home    home
	rules   []hookifyRule

	givenInSettings bool // asGiven lies among the user's own settings
}

// A file is one that is worth reading, with what the stages have found out about it.
type file struct {
	path   string
	name   string // in the report
	rel    string // from its folder, with slashes
	folder *folder
	format *format // as its name tells
	named  bool    // by the user, or by its tool; not met in a folder of notes
	alone  bool    // it is all that the user asked for
	data   []byte
	tool   toolRule // where its tool finds it, if it is another tool's rule
	id     string   // of the lesson that it is as a whole

	ownNotes   bool    // it is a project's MEMORY.md that holds notes, and no list of them
	includedBy []*file // if it is here only because these bring it in
	hops       int     // through how many includes

	identity
	private string   // why all that comes from it is private, or ""
	copies  []string // other files of the project with the same text

	items  []*item
	isCore bool      // it is fit to be merged into MEMORY.md
	behind bool      // it is older than the version that was last imported
	left   []*record // of its lessons that none of the items is
}

// text returns the file without what gitmem has exported into it.
func (f *file) text() []byte { return section.Without(f.data) }

// Import brings the file or folder at path into the store, in one commit of
// each history, and adds converted settings to the project's gitmem.rules. What
// cannot be carried over is in the report, not an error.
func Import(ctx context.Context, m *memory.Memory, path string, opts Options) (*Report, error) {
	im := &importer{
		ctx: ctx, opts: opts, memory: m, project: m.Project, home: findHome(), byPath: map[string]*file{},
		storeDir: project.RealPath(m.Store.Dir()), local: m.Local(),
		report: &Report{DryRun: opts.DryRun, Formats: []string{}, Lessons: []Placed{}, Skipped: []Skip{}},
	}
	if err := im.collect(path); err != nil {
		return nil, err
	}
	im.collectIncludes()
	if err := im.identify(); err != nil {
		return nil, err
	}
	var err error
	if opts.DryRun {
		err = im.intoStore(nil)
	} else {
		_, err = m.Update(ctx, "Import", func(tx *memory.Tx) error { return im.intoStore(tx.Tx) })
	}
	if err != nil {
		return nil, err
	}
	err = im.addToRulesFile()
	if !opts.DryRun {
		err = errors.Join(err, im.local.Save(local.Imports, im.state), im.watchSources())
	}
	slices.SortStableFunc(im.report.Skipped, func(a, b Skip) int { return cmp.Compare(a.File, b.File) })
	return im.report, err
}

// intoStore runs the stages that depend on what the store holds. tx is nil in a dry run.
func (im *importer) intoStore(tx *store.Tx) error {
	head, err := im.memory.Store.Head()
	if err != nil {
		return err
	}
	if tx != nil {
		tx.SetAction(store.ActionImport)
		head = tx.Head()
	}
	if err := im.loadState(); err != nil {
		return err
	}
	im.history, err = readHistory(im.ctx, im.memory.Store, head, im.project != nil && im.memory.Pooled())
	if err != nil {
		return err
	}
	if err := im.adoptUnstamped(); err != nil {
		return err
	}
	im.givenInSettings = im.isOwnConfiguration(im.asGiven)
	im.decidePrivacy(im.files...)
	im.choose()
	if err := im.convertAll(); err != nil {
		return err
	}
	if err := im.markBehind(); err != nil {
		return err
	}
	return im.write(tx, im.match())
}

// AutoMemory imports a Claude Code memory folder as private lessons and merges
// its MEMORY.md into the core. A folder that is missing, or is the store's
// own, gives an empty report.
func AutoMemory(ctx context.Context, m *memory.Memory, dir string) (*Report, error) {
	_, own := m.StorePath(dir)
	if _, err := os.Stat(dir); own || errors.Is(err, fs.ErrNotExist) {
		return &Report{}, nil
	}
	return Import(ctx, m, dir, Options{Private: true})
}

// watchSources records how the project's files stand, so that later changes can be named.
func (im *importer) watchSources() error {
	var files []string
	folders := map[string]bool{}
	for _, f := range im.files {
		if rel, inside := im.inProject(f.path); inside && f.format != &memoryGraph {
			files = append(files, rel)
			if !f.named {
				folders[path.Dir(rel)] = true
			}
		}
	}
	// A note that the import passed over is not news either.
	for _, skip := range im.report.Skipped {
		rel, inside := im.inProject(filepath.Join(im.top, skip.File))
		if inside && watch.IsNoteName(rel) && !lesson.IsIndexFile(rel) {
			files = append(files, rel)
		}
	}
	if len(files) == 0 {
		return nil
	}
	return watch.Record(im.local, im.project.Root, files, folders)
}

// inProject returns a file's path from the root of the project that imports it.
func (im *importer) inProject(file string) (string, bool) {
	if im.project == nil {
		return "", false
	}
	return project.Within(im.project.Root, file)
}
