package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// A placer decides what becomes of each item.
type placer struct {
	*reader
	tx *store.Tx // nil in a dry run

	taken     map[string]bool      // paths in lower case, since some systems ignore it
	claimed   map[string]*match    // by the path of its lesson
	renamed   map[string]string    // wanted id to given id
	kept      map[string]bool      // ids that an item wanted and got
	wanted    *lesson.Resolver     // of the keys of renamed
	behind    map[*sourceFile]bool // for the files that have been judged
	explained map[string]bool      // the causes of privacy that the report gives

	projectNames func() map[string]bool
}

func (r *reader) place() error {
	p := &placer{
		reader: r, taken: map[string]bool{}, claimed: map[string]*match{}, renamed: map[string]string{},
		kept: map[string]bool{}, behind: map[*sourceFile]bool{}, explained: map[string]bool{},
	}
	p.projectNames = sync.OnceValue(p.listProject)
	if r.opts.DryRun {
		return p.run()
	}
	return r.memory.Writer().Update(r.ctx, "Import", func(tx *store.Tx) error {
		tx.SetAction(store.ActionImport)
		p.tx = tx
		if err := r.lookBack(tx.Head()); err != nil {
			return err
		}
		return p.run()
	})
}

// lookBack reads the ledger, and the store's past unless it has that revision's.
func (r *reader) lookBack(head store.Revision) (err error) {
	r.ledger = readLedger(r.store)
	if r.past != nil && r.past.head == head {
		return nil
	}
	r.past, err = readPast(r.ctx, r.store, head, r.project != nil && r.memory.Pooled())
	if err == nil {
		r.past.findUnstamped(r.ledger)
	}
	return err
}

func (p *placer) run() error {
	for path := range p.past.current {
		p.taken[lesson.FoldName(path)] = true
	}
	for _, held := range p.store.Pending().Held {
		p.taken[lesson.FoldName(held.Path)] = true
	}
	matches, err := p.match(p.files)
	if err != nil {
		return err
	}
	// Every id is settled first, so that references can follow a renamed lesson.
	var fresh, known []*match
	for _, m := range matches {
		switch {
		case m.stored != nil:
			known = append(known, m)
			p.rename(m.id, m.storedID())
		case !p.opts.Again && (m.record != nil || p.wasPurged(m)):
			p.report.skip(m.file, DeletedSince, "was imported and then deleted; `gitmem import --again` brings it back")
		default:
			if behind, err := p.skipsOlder(m); err != nil {
				return err
			} else if !behind {
				fresh = append(fresh, m)
			}
		}
	}
	for i, id := range p.freeIDs(fresh) {
		if err := p.add(fresh[i], id); err != nil {
			return err
		}
	}
	for _, m := range known {
		if err := p.repeat(m); err != nil {
			return err
		}
	}
	for _, f := range p.files {
		if len(f.items) > 0 && f.items[0].core {
			err = p.mergeCore(f.items[0])
		} else {
			err = p.settleSplit(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wasPurged reports whether an item without a record was imported on this machine all the same.
func (p *placer) wasPurged(m *match) bool {
	if r, has := p.past.receipts[m.from.path][m.section]; has && p.past.received(r) == nil {
		return true
	}
	hasMoved := func(r *record) bool { return r.stamp.section == m.section }
	return p.ledger.Lines[m.ledgerLine()] && !slices.ContainsFunc(p.past.recordsOf(m.from), hasMoved)
}

func (m *match) ledgerLine() string { return digest(m.from.path + "#" + m.section) }

// skipsOlder reports whether an item must change nothing, because its file is
// older than the one that was imported. Only naming that file with Again overrides that.
func (p *placer) skipsOlder(m *match) (behind bool, err error) {
	f := m.from
	behind, judged := p.behind[f]
	if behind || p.opts.Again && f.alone {
		return behind, nil
	}
	if records := p.past.recordsOf(f); !judged && len(records) > 0 {
		behind, err = p.isBehind(f, cmp.Or(records[0].movedTo, records[0].version))
	}
	r := m.record
	if r == nil && m.section == "" && f.namesake != nil && p.claimed[f.namesake.Path] == nil {
		r = f.namesake
	}
	if err == nil && !behind && r != nil && r.stamp.source == "" && r.stamp.text != m.text {
		behind, err = p.isBehindUnstamped(f, r)
	}
	p.behind[f] = behind
	if behind {
		p.report.skip(m.file, Older, "was imported from a version that this checkout lacks, which was kept")
	}
	return behind, err
}

// freeIDs gives each item its own id if that is free, and else a numbered one.
func (p *placer) freeIDs(items []*match) []string {
	claim := func(id string) bool {
		path := lesson.FoldName(store.LessonPath(id))
		free := !p.taken[path]
		p.taken[path] = true
		return free
	}
	ids := make([]string, len(items))
	for i, it := range items {
		if claim(it.id) {
			ids[i] = it.id
			p.rename(it.id, it.id)
		}
	}
	for i, it := range items {
		for n := 2; ids[i] == ""; n++ {
			if id := textutil.Numbered(it.id, n); claim(id) {
				ids[i] = id
				p.rename(it.id, id)
			}
		}
	}
	return ids
}

// rename records where references to wanted should lead. Of several items that
// want one id, they mean the one that got it.
func (p *placer) rename(wanted, given string) {
	if wanted == given {
		p.kept[wanted] = true
		delete(p.renamed, wanted)
	} else if !p.kept[wanted] {
		p.renamed[wanted] = given
	}
}

func (p *placer) add(m *match, id string) error {
	data := p.followRenames(m.item)
	if ok, err := p.writeStamped(m, store.LessonPath(id), data, m.stampFor(data), m.private, m.origin...); !ok {
		return err
	}
	placed := Placed{ID: id, File: m.file, Private: m.private}
	if id != m.id {
		placed.Wanted = m.id
	}
	p.report.Imported++
	if m.private {
		p.report.Private++
		p.explain(m.from)
	}
	p.report.Lessons = append(p.report.Lessons, placed)
	return nil
}

// stampFor returns the stamp of an item that gives this text.
func (m *match) stampFor(data []byte) stamp {
	s := m.from.stamp
	s.section, s.text = m.section, m.text
	if m.supersedes {
		s.text = textDigest(data)
	}
	// A name that has been published stays so, whatever this clone has fetched.
	if m.record != nil && m.record.stamp.source == m.from.place && m.from.place != "" {
		s.source = m.from.place
	}
	return s
}

// writeStamped writes an item's lesson, saying where it is from and whether it is private.
func (p *placer) writeStamped(
	m *match, path string, data []byte, s stamp, private bool, more ...lesson.Change,
) (bool, error) {
	if private {
		more = append(more, lesson.MarkPrivate(data)...)
	}
	ok, err := p.write(m.item, path, data, append(more, s.changes()...)...)
	if ok {
		p.ledger.Lines[m.ledgerLine()] = true
		if m.record != nil {
			delete(p.ledger.Lessons, strings.TrimSuffix(m.from.path+"#"+m.record.stamp.section, "#"))
		}
	}
	return ok, err
}

// write reports a refusal as a skip, and returns any other error.
func (p *placer) write(it item, path string, data []byte, changes ...lesson.Change) (ok bool, err error) {
	if len(changes) > 0 {
		if data, err = lesson.Update(data, changes...); err != nil {
			p.report.skip(it.file, Unreadable, causeOf(err))
			return false, nil
		}
	}
	if p.tx != nil {
		err = p.tx.Write(path, data)
	}
	if refusal := (*store.Refusal)(nil); errors.As(err, &refusal) {
		p.report.skip(it.file, Unreadable, refusal.Error())
		return false, nil
	}
	return err == nil, err
}

// explain says why a file's lessons are private, once for each cause.
func (p *placer) explain(f *sourceFile) {
	if f.private != "" && !p.opts.Private && !p.explained[f.private] {
		p.explained[f.private] = true
		p.report.note("what came from %s is private, since %s; `gitmem share ID` shares a lesson",
			p.name(f.path), f.private)
	}
}

// followRenames points a supersession at the lesson that came with it. Left as
// it is, it would close the unrelated lesson that had taken the id.
func (p *placer) followRenames(it item) []byte {
	if !it.supersedes || len(p.renamed) == 0 {
		return it.data
	}
	l, err := lesson.Parse(it.id, it.data)
	if err != nil {
		return it.data
	}
	if p.wanted == nil {
		p.wanted = lesson.NewResolver()
		for id := range p.renamed {
			p.wanted.Add(id, "")
		}
	}
	var changes []lesson.Change
	follow := func(key string, refs []string) {
		followed := slices.Clone(refs)
		for i, ref := range refs {
			if ids := p.wanted.Resolve(ref); len(ids) == 1 {
				followed[i] = p.renamed[ids[0]]
			}
		}
		if !slices.Equal(followed, refs) {
			changes = append(changes, lesson.SetList(key, followed))
		}
	}
	follow("supersedes", l.Supersedes)
	follow("superseded_by", l.SupersededBy)
	if data, err := lesson.Update(it.data, changes...); err == nil {
		return data
	}
	return it.data
}
