package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/store"
)

// A placer decides what becomes of each item.
type placer struct {
	st     *store.Store
	tx     *store.Tx // nil in a dry run
	opts   Options
	report *Report
	ledger *ledger

	current  map[string]store.File // by path
	taken    map[string]bool       // paths in lower case, since some systems ignore it
	storedAs map[string]string     // blob to id, for the lessons there before this import
	everAt   map[string]string     // blob to the path that it once had
	imported map[string]string     // path to the blob that an import last put there
	renamed  map[string]string     // wanted id to given id
	kept     map[string]bool       // ids that an item wanted and got
	wanted   *lesson.Resolver      // of the keys of renamed
}

func place(ctx context.Context, m *memory.Memory, r *reader) (*ledger, error) {
	p := &placer{st: m.Store, opts: r.opts, report: r.report}
	if r.opts.DryRun {
		head, err := m.Store.Head()
		if err == nil {
			err = p.run(ctx, head, r.items)
		}
		return p.ledger, err
	}
	err := m.Writer().Update(ctx, "Import", func(tx *store.Tx) error {
		tx.SetAction(store.ActionImport)
		p.tx = tx
		return p.run(ctx, tx.Head(), r.items)
	})
	return p.ledger, err
}

func (p *placer) run(ctx context.Context, head store.Revision, items []item) error {
	if err := p.survey(ctx, head); err != nil {
		return err
	}
	// Every id is settled first, so that references can follow a renamed lesson.
	var fresh []item
	var known []func() error
	for _, it := range items {
		if it.core {
			known = append(known, func() error { return p.mergeCore(it) })
		} else if r, seen := p.receiptFor(it); seen {
			known = append(known, func() error { return p.repeat(it, r) })
			p.rename(it.id, r.ID)
		} else {
			fresh = append(fresh, it)
		}
	}
	for i, id := range p.freeIDs(fresh) {
		if err := p.add(fresh[i], id); err != nil {
			return err
		}
	}
	for _, step := range known {
		if err := step(); err != nil {
			return err
		}
	}
	return p.settleSplit(items)
}

func (p *placer) survey(ctx context.Context, head store.Revision) error {
	files, err := p.st.Files(head)
	if err != nil {
		return err
	}
	commits, err := p.st.Log(ctx, store.LogFilter{})
	if err != nil {
		return err
	}
	p.ledger = readLedger(p.st)
	p.current, p.taken = make(map[string]store.File, len(files)), map[string]bool{}
	p.storedAs, p.everAt, p.imported = map[string]string{}, map[string]string{}, map[string]string{}
	p.renamed, p.kept = map[string]string{}, map[string]bool{}
	for _, f := range files {
		p.current[f.Path], p.taken[lesson.FoldName(f.Path)] = f, true
		if id, ok := store.LessonID(f.Path); ok {
			p.storedAs[f.Blob] = id
		}
	}
	for _, held := range p.st.Pending().Held {
		p.taken[lesson.FoldName(held.Path)] = true
	}
	for _, commit := range slices.Backward(commits) {
		for _, c := range commit.Changes {
			if _, ok := store.LessonID(c.Path); ok && c.New != "" {
				p.everAt[c.New] = c.Path
				if commit.Action == store.ActionImport {
					p.imported[c.Path] = c.New
				}
			}
		}
	}
	return nil
}

// receiptFor finds the lesson that an item became in an earlier import, here
// or on another clone.
func (p *placer) receiptFor(it item) (receipt, bool) {
	path, blob := store.LessonPath(it.id), it.blob
	r, seen := p.ledger.Lessons[it.origin]
	switch {
	case seen:
	case p.current[path].Blob == blob:
		r = receipt{ID: it.id, Source: blob}
	case p.storedAs[blob] != "":
		r = receipt{ID: p.storedAs[blob], Source: blob}
	case p.everAt[blob] != "":
		id, _ := store.LessonID(p.everAt[blob])
		r = receipt{ID: id, Source: blob}
	case p.isEquivalent(p.current[path].Blob, it):
		r = receipt{ID: it.id, Source: blob, Base: p.current[path].Blob}
	case (it.private || it.saysPrivate) && !p.current[path].Private:
		return r, false // a likeness is too little to tie a private note to the team's
	case p.isVersionOf(p.imported[path], it):
		r = receipt{ID: it.id, Source: p.imported[path]}
	default:
		return r, false
	}
	_, exists := p.current[store.LessonPath(r.ID)]
	if moved := p.storedAs[blob]; !exists && moved != "" {
		return receipt{ID: moved, Source: blob}, true
	}
	return r, exists || !p.opts.Again
}

func (p *placer) isEquivalent(blob string, it item) bool {
	if blob == "" {
		return false
	}
	stored, err := p.st.Blob(blob)
	return err == nil && lesson.Equivalent(stored, it.data)
}

// isVersionOf reports whether the item is a later state of a stored blob, and
// not another lesson with the same name.
func (p *placer) isVersionOf(blob string, it item) bool {
	if blob == "" {
		return false
	}
	data, _ := p.st.Blob(blob) // what cannot be read is another lesson
	old, err := lesson.Parse(it.id, data)
	if err != nil {
		return false
	}
	now, err := lesson.Parse(it.id, it.data)
	if err != nil || old.Description != now.Description {
		return false
	}
	lines := map[string]bool{}
	for line := range strings.Lines(now.Body) {
		lines[strings.TrimSpace(line)] = true
	}
	kept, all := 0, 0
	for line := range strings.Lines(old.Body) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			all++
			if lines[line] {
				kept++
			}
		}
	}
	return 2*kept > all
}

// freeIDs gives each item its own id if that is free, and else a numbered one.
func (p *placer) freeIDs(items []item) []string {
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
			if id := fmt.Sprintf("%s-%d", it.id, n); claim(id) {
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

func (p *placer) add(it item, id string) error {
	data := p.followRenames(it)
	if ok, err := p.write(it, store.LessonPath(id), data, it.private); !ok {
		return err
	}
	placed := Placed{ID: id, File: it.file, Private: it.private || it.saysPrivate}
	if id != it.id {
		placed.Wanted = it.id
	}
	p.report.Imported++
	if placed.Private {
		p.report.Private++
	}
	p.report.Lessons = append(p.report.Lessons, placed)
	base := it.blob
	if !bytes.Equal(data, it.data) {
		base = p.st.Hash(data)
	}
	p.record(it, id, base)
	return nil
}

// repeat handles an item that was imported before. What happened to the
// lesson in the store since then always stands.
func (p *placer) repeat(it item, r receipt) error {
	file, exists := p.current[store.LessonPath(r.ID)]
	base, blob := cmp.Or(r.Base, r.Source), it.blob
	_, fromHere := p.ledger.Lessons[it.origin]
	switch {
	case !exists:
		p.report.skip(it.file, DeletedSince, "was imported and then deleted; `gitmem import --again` brings it back")
	case r.Source != blob && file.Blob != blob:
		return p.update(it, file, base)
	case file.Blob != base && file.Blob != blob:
		p.report.skip(it.file, EditedSince, "")
	case r.ID != it.id && !fromHere:
		p.report.skip(it.file, Duplicate, "is already stored as "+r.ID)
		return nil
	default:
		p.report.Unchanged++
		if it.private && !file.Private {
			p.report.note("lessons that were already shared stay shared; `gitmem unshare ID` takes one back")
		}
		base = file.Blob
	}
	p.record(it, r.ID, base)
	return nil
}

func (p *placer) update(it item, file store.File, baseBlob string) error {
	id, _ := store.LessonID(file.Path)
	if it.private && !file.Private && !it.saysPrivate {
		p.report.skip(it.file, Diverged, "has changed and is private, but "+id+" is shared; edit that lesson")
		return nil
	}
	ours, err := p.st.Blob(file.Blob)
	if err != nil {
		return err
	}
	base, _ := p.st.Blob(baseBlob) // without it the merge is a conflict
	theirs := p.followRenames(it)
	merged, ok := lesson.Merge(base, ours, theirs)
	if !ok {
		p.report.skip(it.file, Diverged, "has changed, and so has "+id+" in the store, which was kept")
		return nil
	}
	blob := p.st.Hash(merged)
	if blob == file.Blob {
		p.report.Unchanged++
	} else if ok, err := p.write(it, file.Path, merged, false); !ok {
		return err
	} else {
		p.report.Updated++
		p.report.Lessons = append(p.report.Lessons, Placed{ID: id, File: it.file, Private: file.Private || it.saysPrivate, Updated: true})
	}
	if blob == p.st.Hash(theirs) {
		baseBlob = blob
	}
	p.record(it, id, baseBlob)
	return nil
}

func (p *placer) record(it item, id, base string) {
	r := receipt{ID: id, Source: it.blob}
	if base != r.Source {
		r.Base = base
	}
	p.ledger.Lessons[it.origin] = r
}

// write reports a refusal as a skip, and returns any other error.
func (p *placer) write(it item, path string, data []byte, private bool) (ok bool, err error) {
	switch {
	case p.tx == nil:
	case private:
		err = p.tx.WritePrivate(path, data)
	default:
		err = p.tx.Write(path, data)
	}
	if refusal := (*store.Refusal)(nil); errors.As(err, &refusal) {
		p.report.skip(it.file, Unreadable, refusal.Error())
		return false, nil
	}
	return err == nil, err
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
