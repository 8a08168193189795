package importer

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"gitmem/internal/lesson"
	"gitmem/internal/secret"
)

// An item is a lesson, or the core, on its way in.
type item struct {
	id     string
	origin string // where it came from, the same on every run
	file   string // its name in the report
	data   []byte
	blob   string // the hash of data
	core   bool
	// private is for reasons outside the file: its folder, git, or the user's word.
	private     bool
	saysPrivate bool
	supersedes  bool // has either key of a supersession
}

// loaded is what one file gave.
type loaded struct {
	format   string
	items    []item
	skipped  []Skip
	warnings []lesson.Problem
	pinned   bool
}

// load reads and checks the files on every core.
func (r *reader) load() error {
	results := make([]loaded, len(r.files))
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker := range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(results) && r.ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				results[i] = r.loadFile(r.files[i])
				for k, it := range results[i].items {
					results[i].items[k].blob = r.store.Hash(it.data)
				}
				if worker == 0 && r.opts.Progress != nil {
					r.opts.Progress(int64(i), int64(len(results)))
				}
			}
		})
	}
	workers.Wait()
	if r.opts.Progress != nil {
		r.opts.Progress(int64(len(results)), int64(len(results)))
	}
	for _, result := range results {
		if result.items != nil {
			r.found(result.format)
		}
		if result.pinned {
			r.report.note("rules without paths were pinned; remove the originals, or the agent gets them twice")
		}
		r.items = append(r.items, result.items...)
		r.report.Skipped = append(r.report.Skipped, result.skipped...)
		r.report.Warnings = append(r.report.Warnings, result.warnings...)
	}
	return r.ctx.Err()
}

func (r *reader) loadFile(f sourceFile) loaded {
	it := item{id: r.idOf(f), origin: f.path, file: r.name(f.path), private: r.opts.Private || f.folder.private || f.ignored}
	out := loaded{format: f.folder.format}
	it.core = strings.EqualFold(f.rel, "MEMORY.md") || f.folder.format == formatEngine && r.config != nil && f.rel == r.config.coreFile
	if !it.core && f.kind == markdownFile && lesson.IsIndexFile(it.id+".md") {
		out.skipped = []Skip{{File: it.file, Reason: IndexFile}}
		return out
	}
	limit := int64(lesson.MaxSize)
	if f.kind == graphFile {
		limit = maxGraph
	}
	var err error
	it.data, err = readLimited(f.path, limit)
	if err == nil && int64(len(it.data)) > limit {
		err = fmt.Errorf("the file is over the limit of %d MiB; split it", limit>>20)
	}
	switch {
	case err != nil:
		out.unreadable(it.file, err)
	case it.core:
		out.addCore(it)
	case f.kind == graphFile:
		out.format = formatGraph
		out.addGraph(it)
	default:
		if f.kind == cursorFile {
			out.format = formatCursor
		}
		out.add(it, f.folder.format == formatClaudeRules || path.Base(f.rel) == ".cursorrules")
	}
	return out
}

// idOf keeps a file's name unless the store cannot.
func (r *reader) idOf(f sourceFile) string {
	id := strings.TrimSuffix(f.rel, path.Ext(f.rel))
	if id == "" {
		id = f.rel // .cursorrules
	}
	if f.folder.format == formatEngine && r.config != nil {
		if rest, ok := strings.CutPrefix(id, r.config.archiveDir+"/"); ok {
			id = "archive/" + rest
		}
	}
	parts := strings.Split(id, "/")
	for i, part := range parts {
		// One name that Windows refuses would stop a teammate's whole checkout.
		if lesson.Portable("a/"+part) != nil && !lesson.IsIndexFile(part+".md") || strings.ContainsFunc(part, unicode.IsControl) {
			parts[i] = lesson.Slug(part)
		}
	}
	id = strings.Join(parts, "/")
	if f.kind == cursorFile && lesson.IsIndexFile(id+".md") {
		id += "-rule" // index.mdc is Cursor's main rule
	}
	return id
}

// add checks a lesson as the store will, so that a dry run says the same.
// alwaysOn is for formats in which a rule without paths is always loaded.
func (out *loaded) add(it item, alwaysOn bool) {
	l, err := lesson.Parse(it.id, it.data)
	if err == nil {
		err = lesson.CheckID(it.id)
	}
	if err != nil {
		out.unreadable(it.file, err)
		return
	}
	if out.holdsSecret(it) {
		return
	}
	if alwaysOn && len(l.Paths) == 0 && !l.Pinned {
		it.data, err = lesson.Update(it.data, lesson.SetRaw("pinned", "true"))
		if err != nil {
			out.unreadable(it.file, err)
			return
		}
		out.pinned = true
	}
	if out.format == formatAutoMemory && l.Trigger != "" && l.Confidence > 0 {
		out.format = formatMemoryAgent
	}
	for _, warning := range l.Warnings {
		warning.File = it.file
		out.warnings = append(out.warnings, warning)
	}
	it.saysPrivate, it.supersedes = l.Private, len(l.Supersedes)+len(l.SupersededBy) > 0
	out.items = append(out.items, it)
}

func (out *loaded) addCore(it item) {
	if _, err := lesson.Decode(it.data); err != nil {
		out.unreadable(it.file, err)
	} else if !out.holdsSecret(it) {
		out.items = append(out.items, it)
	}
}

func (out *loaded) holdsSecret(it item) bool {
	text, _ := lesson.Decode(it.data)
	found := secret.Find(text)
	if found != nil {
		out.skipped = append(out.skipped, Skip{it.file, found[0].Line, Secret,
			fmt.Sprintf("looks like a secret (%s); remove it, or add %q to that line if it is none", found[0].Kind, secret.AllowMarker)})
	}
	return found != nil
}

func (out *loaded) unreadable(file string, err error) {
	skip := Skip{File: file, Reason: Unreadable, Cause: causeOf(err)}
	if problem := (*lesson.Problem)(nil); errors.As(err, &problem) {
		skip.Line = problem.Line
	}
	out.skipped = append(out.skipped, skip)
}
