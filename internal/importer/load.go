package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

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
	partOf string // the origin of the file that it is a section of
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
	rules    []hookifyRule
	pinned   int  // characters of always-on rules
	whole    bool // it was not split, though that was asked for
}

// load reads and checks the files on every core.
func (r *reader) load() error {
	r.dropCopies()
	r.findOrigins()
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
	for i, result := range results {
		if result.items != nil || result.rules != nil {
			r.found(result.format)
		}
		if result.whole {
			r.report.note("notes with a title of their own and decision records were left whole; name such a file to split it")
		}
		if result.items != nil && isPersonal(r.files[i].rel) {
			r.report.note("%s is one person's file, so what came from it is private", r.name(r.files[i].path))
		}
		r.pinned += result.pinned
		r.rules = append(r.rules, result.rules...)
		r.items = append(r.items, result.items...)
		r.report.Skipped = append(r.report.Skipped, result.skipped...)
		r.report.Warnings = append(r.report.Warnings, result.warnings...)
	}
	return r.ctx.Err()
}

func (r *reader) loadFile(f sourceFile) loaded {
	rule := r.placeInTool(f)
	it := item{id: rule.id(r.idOf(f)), origin: f.path, file: r.name(f.path)}
	it.private = r.opts.Private || f.folder.private || f.ignored || isPersonal(f.rel)
	out := loaded{format: f.folder.format}
	it.core = strings.EqualFold(f.rel, "MEMORY.md") || f.folder.format == formatEngine && r.config != nil && f.rel == r.config.coreFile
	if !it.core && f.kind == markdownFile && (lesson.IsIndexFile(it.id+".md") || f.folder.format == formatDecisions && isTemplate(f.rel) && !f.named) {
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
		r.addNote(&out, f, it, rule)
	}
	return out
}

// addNote says in gitmem's keys what a file means to the tool that it was written for.
func (r *reader) addNote(out *loaded, f sourceFile, it item, rule toolRule) {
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
	if rule.format == "" && !r.opts.Split && !r.split[it.origin] {
		changes = append(changes, r.originChanges(f, l)...)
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
	if err == nil && (r.opts.Split && !out.whole || r.split[it.origin]) {
		parts, err = split(it, l)
	}
	if err != nil {
		out.unreadable(it.file, err)
		return
	}
	if parts == nil {
		parts = []item{it}
	}
	for _, part := range parts {
		out.add(part)
	}
}

// dropCopies keeps one of the instruction files that say the same in one
// folder, as CLAUDE.md and AGENTS.md often do.
func (r *reader) dropCopies() {
	first := map[string]int{}
	var kept []sourceFile
	for _, f := range r.files {
		if f.folder.format == formatInstructions && !f.ignored {
			data, _ := readLimited(f.path, lesson.MaxSize) // loading reports the error
			key := filepath.Dir(f.path) + "\x00" + string(data)
			if at, seen := first[key]; seen {
				rel, _ := r.inProject(f.path)
				kept[at].copies = append(kept[at].copies, rel)
				r.report.skip(r.name(f.path), Pointer, "")
				continue
			}
			first[key] = len(kept)
		}
		kept = append(kept, f)
	}
	r.files = kept
}

// isPersonal goes by the names that clients give to a user's own instructions.
// Every hookify rule is named *.local.md, so there the name says nothing.
func isPersonal(file string) bool {
	name := strings.ToLower(path.Base(file))
	return (strings.HasSuffix(name, ".local.md") || strings.HasSuffix(name, ".override.md")) && !isHookifyName(name)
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
	it.saysPrivate, it.supersedes = l.Private, len(l.Supersedes)+len(l.SupersededBy) > 0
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
