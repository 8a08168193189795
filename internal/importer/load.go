package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"gitmem/internal/lesson"
	"gitmem/internal/secret"
	"gitmem/internal/textutil"
)

// An item is a lesson, or the core, on its way in.
type item struct {
	id         string
	from       *sourceFile
	section    string // which part of that file it is; empty for the whole
	file       string // the file's name in the report
	data       []byte
	text       string          // the digest of data
	origin     []lesson.Change // gives a new lesson its origin_files
	core       bool
	private    bool
	supersedes bool // has either key of a supersession
}

// loaded is what one file gave.
type loaded struct {
	format   string
	items    []item
	skipped  []Skip
	warnings []lesson.Problem
	rules    []hookifyRule
	pinned   int  // characters of always-on rules
	whole    bool // it was not split, though that was asked for
}

// load reads and checks the files on every core.
func (r *reader) load() error {
	if err := r.identify(); err != nil {
		return err
	}
	r.findOrigins()
	r.dropCopies()
	results := make([]loaded, len(r.files))
	var next atomic.Int64
	var workers sync.WaitGroup
	for worker := range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(results) && r.ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				results[i] = r.loadFile(r.files[i])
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
	for i, result := range results {
		if result.items != nil || result.rules != nil {
			r.found(result.format)
		}
		if result.whole {
			r.report.note("notes with a title of their own and decision records were left whole; name such a file to split it")
		}
		r.pinned += result.pinned
		r.rules = append(r.rules, result.rules...)
		r.files[i].items = result.items
		r.report.Skipped = append(r.report.Skipped, result.skipped...)
		r.report.Warnings = append(r.report.Warnings, result.warnings...)
	}
	return r.ctx.Err()
}

func (r *reader) loadFile(f *sourceFile) (out loaded) {
	f.id, f.gave = r.placeInTool(f).id(r.idOf(f)), map[string][]byte{}
	isIndex := lesson.IsIndexFile(f.id+".md") || f.folder.format == formatDecisions && isTemplate(f.rel) && !f.named
	if isIndex && f.kind == markdownFile && !r.isCore(f) {
		return loaded{skipped: []Skip{{File: r.name(f.path), Reason: IndexFile}}}
	}
	limit := int64(lesson.MaxSize)
	if f.kind == graphFile {
		limit = maxGraph
	}
	data, err := readLimited(f.path, limit)
	if err == nil && int64(len(data)) > limit {
		err = fmt.Errorf("the file is over the limit of %d MiB; split it", limit>>20)
	}
	if err != nil {
		out.unreadable(r.name(f.path), err)
		return out
	}
	f.draft = f.committed != "" && !isCheckoutOf(f.committed, data)
	f.private = r.whyPrivate(f, textutil.Readable(data))
	return r.convert(f, data)
}

func (r *reader) isCore(f *sourceFile) bool {
	return strings.EqualFold(f.rel, "MEMORY.md") ||
		f.folder.format == formatEngine && r.config != nil && f.rel == r.config.coreFile
}

// convert returns what a file gives if it holds data.
func (r *reader) convert(f *sourceFile, data []byte) loaded {
	it := item{id: f.id, from: f, file: r.name(f.path), data: data, core: r.isCore(f), private: f.private != ""}
	out := loaded{format: f.folder.format}
	switch {
	case it.core:
		out.addCore(it)
	case f.kind == graphFile:
		out.format = formatGraph
		out.addGraph(it)
	default:
		r.addNote(&out, f, it, r.placeInTool(f))
	}
	for _, it := range out.items {
		f.gave[it.text] = it.data
	}
	return out
}

// addNote says in gitmem's keys what a file means to the tool that it was written for.
func (r *reader) addNote(out *loaded, f *sourceFile, it item, rule toolRule) {
	l, err := lesson.Parse(it.id, it.data)
	if err != nil {
		out.unreadable(it.file, err)
		return
	}
	if out.holdsSecret(it) {
		return
	}
	if isHookifyName(path.Base(f.rel)) {
		out.addHookify(it, l)
		return
	}
	if rule.format == formatInstructions && onlyPoints(l.Body) {
		out.skipped = append(out.skipped, Skip{File: it.file, Reason: Pointer})
		return
	}
	if f.kind == cursorFile {
		rule.format = cmp.Or(rule.format, formatCursor)
	}
	header := lesson.ReadHeader(it.data)
	rule.read(header, l)
	out.format = cmp.Or(rule.format, out.format)
	for _, lost := range rule.lost {
		out.skipped = append(out.skipped, Skip{File: it.file, Reason: NoEquivalent, Cause: "imported without " + lost})
	}
	if rule.format != "" && rule.alwaysOn {
		out.pinned = utf8.RuneCountInString(l.Body)
	}
	changes := rule.changes(l)
	if rel, inside := r.inProject(f.path); inside && rule.path != "" {
		changes = append(changes, lesson.SetList("imported_from", append([]string{rel}, f.copies...)))
	}
	if rule.format == "" {
		it.origin = r.originChanges(f, l)
	}
	decision := rule.format == "" && isDecisionRecord(path.Join(filepath.Base(f.folder.dir), f.rel))
	if decision {
		changes = append(changes, decisionChanges(l)...)
	}
	out.warn(it, l)
	if changes != nil {
		it.data, err = lesson.Update(it.data, changes...)
	}
	oneSubject := decision || header.Has("title") || header.Has("description")
	out.whole = r.opts.Split && oneSubject && !f.alone
	var parts []item
	switch {
	case err != nil:
	case r.wasSplit(f):
		parts, err = split(it, l, 1)
	case r.opts.Split && !out.whole:
		parts, err = split(it, l, 2)
	case (f.named || !oneSubject) && r.past.hasSections(f.id) && len(r.past.recordsOf(f)) == 0:
		if parts, _ = split(it, l, 2); !r.areStored(f, parts) {
			parts = nil
		}
	}
	if err != nil {
		out.unreadable(it.file, err)
		return
	}
	if parts == nil {
		parts = []item{it}
	} else {
		f.gave[textDigest(it.data)] = it.data
	}
	f.description = l.Description
	for _, part := range parts {
		out.add(part)
	}
}

// dropCopies keeps one of the instruction files that say the same in one
// folder, as CLAUDE.md and AGENTS.md often do.
func (r *reader) dropCopies() {
	same := map[string][]*sourceFile{}
	for _, f := range r.files {
		if f.folder.format == formatInstructions {
			data, _ := readLimited(f.path, lesson.MaxSize) // loading reports the error
			f.private = r.whyPrivate(f, textutil.Readable(data))
			key := filepath.Dir(f.path) + "\x00" + string(data)
			same[key] = append(same[key], f)
		}
	}
	for _, files := range same {
		// The team's file is kept rather than a private one, and does not name that one.
		kept := files[max(0, slices.IndexFunc(files, func(f *sourceFile) bool { return f.private == "" }))]
		for _, f := range files {
			if f == kept {
				continue
			}
			if f.private == "" || kept.private != "" {
				rel, _ := r.inProject(f.path)
				kept.copies = append(kept.copies, rel)
			}
			r.report.skip(r.name(f.path), Pointer, "")
			r.files = slices.DeleteFunc(r.files, func(other *sourceFile) bool { return other == f })
		}
	}
}

// idOf keeps a file's name unless the store cannot.
func (r *reader) idOf(f *sourceFile) string {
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
func (out *loaded) add(it item) {
	l, err := lesson.Parse(it.id, it.data)
	if err == nil {
		err = lesson.CheckID(it.id)
	}
	if err != nil {
		out.unreadable(it.file, err)
		return
	}
	if out.format == formatAutoMemory && l.Trigger != "" && l.Confidence > 0 {
		out.format = formatMemoryAgent
	}
	// A part may be private by itself too, as a graph's people are.
	it.private, it.supersedes = it.private || l.Private, len(l.Supersedes)+len(l.SupersededBy) > 0
	it.text = textDigest(it.data)
	out.items = append(out.items, it)
}

func (out *loaded) warn(it item, l *lesson.Lesson) {
	for _, warning := range l.Warnings {
		warning.File = it.file
		out.warnings = append(out.warnings, warning)
	}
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
