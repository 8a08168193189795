package importer

import (
	"errors"
	"slices"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
	"gitmem/store"
)

// A writer puts matched items in the store, and says in the report what became of each.
type writer struct {
	*importer
	tx *store.Tx // nil in a dry run

	renamed   map[string]string // wanted id to given id
	kept      map[string]bool   // ids that an item wanted and got
	wanted    *lesson.Resolver  // of the keys of renamed
	explained map[string]bool   // the causes of privacy that the report gives
}

func (im *importer) write(tx *store.Tx, items []*item) error {
	w := &writer{
		importer: im, tx: tx, renamed: map[string]string{}, kept: map[string]bool{}, explained: map[string]bool{},
	}
	// Every id is settled first, so that references can follow a renamed lesson.
	var fresh, known []*item
	for _, it := range items {
		switch {
		case it.record != nil && it.record.lesson.now != nil:
			known = append(known, it)
			w.rename(it.id, it.record.lesson.id())
		case !w.opts.Again && (it.record != nil || w.wasPurged(it)):
			w.report.skip(it.file.name, DeletedSince,
				"was imported and then deleted; `gitmem import --again` brings it back")
		case it.file.behind:
			w.skipOlder(it.file)
		default:
			fresh = append(fresh, it)
		}
	}
	for i, id := range w.freeIDs(fresh) {
		if err := w.addLesson(fresh[i], id); err != nil {
			return err
		}
	}
	for _, it := range known {
		if err := w.repeat(it); err != nil {
			return err
		}
	}
	for _, f := range w.files {
		finish := w.settleLeft
		if f.isCore {
			finish = w.mergeCore
		}
		if err := finish(f); err != nil {
			return err
		}
	}
	return nil
}

// wasPurged reports whether an item of which the history knows nothing was imported on this machine all the same.
func (w *writer) wasPurged(it *item) bool {
	isSection := func(r *record) bool { return r.stamp.section == it.section }
	return w.state.Carried[it.file.carriedKey(it.section)] &&
		!slices.ContainsFunc(w.history.recordsOf(it.file), isSection)
}

func (w *writer) skipOlder(f *file) {
	if !w.hasSkip(f, Older) {
		w.report.skip(f.name, Older, "was imported from a version that this checkout lacks, which was kept")
	}
}

func (w *writer) hasSkip(f *file, reason Reason) bool {
	return slices.ContainsFunc(w.report.Skipped, func(s Skip) bool { return s.File == f.name && s.Reason == reason })
}

// freeIDs gives each item its own id if that is free, and else a numbered one.
func (w *writer) freeIDs(items []*item) []string {
	taken := map[string]bool{} // folded, since some systems ignore case
	for path := range w.history.present {
		taken[lesson.FoldName(path)] = true
	}
	for _, held := range w.memory.Store.Pending().Held {
		taken[lesson.FoldName(held.Path)] = true
	}
	ids := make([]string, len(items))
	try := func(i int, id string) {
		if path := lesson.FoldName(store.LessonPath(id)); !taken[path] {
			ids[i], taken[path] = id, true
			w.rename(items[i].id, id)
		}
	}
	for i, it := range items {
		try(i, it.id)
	}
	for i, it := range items {
		for n := 2; ids[i] == ""; n++ {
			try(i, textutil.Numbered(it.id, n))
		}
	}
	return ids
}

// rename records where references to wanted should lead. Of several items that
// want one id, they mean the one that got it.
func (w *writer) rename(wanted, given string) {
	if wanted == given {
		w.kept[wanted] = true
		delete(w.renamed, wanted)
	} else if !w.kept[wanted] {
		w.renamed[wanted] = given
	}
}

func (w *writer) addLesson(it *item, id string) error {
	data, private := w.followRenames(it), it.isPrivate()
	var changes []lesson.Change
	if len(it.learnedIn) > 0 {
		changes = append(changes, lesson.SetList(originFilesKey, it.learnedIn))
	}
	if ok, err := w.putStamped(it, store.LessonPath(id), data, it.stampFor(data), private, changes...); !ok {
		return err
	}
	placed := Placed{ID: id, File: it.file.name, Private: private}
	if id != it.id {
		placed.Wanted = it.id
	}
	w.report.Imported++
	if private {
		w.report.Private++
		w.explainPrivacy(it.file)
	}
	w.report.Lessons = append(w.report.Lessons, placed)
	return nil
}

// stampFor returns the stamp of an item that gives this text.
func (it *item) stampFor(data []byte) stamp {
	s := it.file.stamp
	s.section, s.text = it.section, it.text
	if it.supersedes {
		s.text = textDigest(data)
	}
	// A name that has been published stays so, whatever this clone has fetched.
	if place := it.file.place; it.record != nil && place != "" && it.record.stamp.source == place {
		s.source = place
	}
	return s
}

// putStamped writes an item's lesson, saying where it is from and whether it is private.
func (w *writer) putStamped(
	it *item, path string, data []byte, s stamp, private bool, changes ...lesson.Change,
) (bool, error) {
	if private {
		changes = append(changes, lesson.MarkPrivate(data)...)
	}
	ok, err := w.put(it.file, path, data, append(changes, s.changes()...)...)
	if ok {
		w.state.noteCarried(it)
	}
	return ok, err
}

// put writes what came from a file. It reports a refusal as a skip, and returns any other error.
func (w *writer) put(from *file, path string, data []byte, changes ...lesson.Change) (ok bool, err error) {
	if len(changes) > 0 {
		if data, err = lesson.Update(data, changes...); err != nil {
			w.report.Skipped = append(w.report.Skipped, unreadable(from.name, err))
			return false, nil
		}
	}
	if w.tx != nil {
		err = w.tx.Write(path, data)
	}
	if refusal, is := errors.AsType[*store.Refusal](err); is {
		w.report.skip(from.name, Unreadable, refusal.Error())
		return false, nil
	}
	return err == nil, err
}

// explainPrivacy says why a file's lessons are private, once for each cause.
func (w *writer) explainPrivacy(f *file) {
	if f.private != "" && !w.opts.Private && !w.explained[f.private] {
		w.explained[f.private] = true
		w.report.note("what came from %s is private, since %s; `gitmem share ID` shares a lesson", f.name, f.private)
	}
}

// followRenames points a supersession at the lesson that came with it. Left as
// it is, it would close the unrelated lesson that had taken the id.
func (w *writer) followRenames(it *item) []byte {
	if !it.supersedes || len(w.renamed) == 0 {
		return it.data
	}
	l, err := lesson.Parse(it.id, it.data)
	if err != nil {
		return it.data
	}
	if w.wanted == nil {
		w.wanted = lesson.NewResolver()
		for id := range w.renamed {
			w.wanted.Add(id, "")
		}
	}
	var changes []lesson.Change
	follow := func(key string, refs []string) {
		followed := slices.Clone(refs)
		for i, ref := range refs {
			if ids := w.wanted.Resolve(ref); len(ids) == 1 {
				followed[i] = w.renamed[ids[0]]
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
