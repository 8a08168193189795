package importer

import (
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// repeat handles an item whose lesson is in the store. What has happened to
// the lesson there since its import always stands.
func (w *writer) repeat(it *item) error {
	l, f := it.record.lesson, it.file
	ours, err := w.memory.Store.Blob(l.now.Blob)
	switch {
	case err != nil:
		return err
	case it.isCopy && l.id() != it.id:
		w.report.skip(f.name, Duplicate, "is already stored as "+l.id())
		return nil
	case it.isCopy:
		w.countUnchanged(f, ours, it.text)
		return nil
	}
	private, err := w.isPrivateNow(l, f, it.isPrivate())
	if err != nil {
		return err
	}
	theirs := w.followRenames(it)
	now, was := it.stampFor(theirs), it.record.stamp
	changed := now.text != was.text && it.text != was.text
	renamed := now.source != was.source || now.owner != was.owner || now.section != was.section ||
		l.now.stamp.source == ""
	mayWrite, written := private || !it.isPrivate(), false // a private file never changes a shared lesson
	switch {
	case f.behind && (changed || renamed):
		w.skipOlder(f)
	case changed && !mayWrite:
		w.report.skip(f.name, Diverged, "has changed and is private, but "+l.id()+" is shared; edit that lesson")
	case changed:
		w.noteIfClosed(it, l.id())
		written, err = w.update(it, ours, theirs, now, private)
	default:
		now.text = was.text
		w.countUnchanged(f, ours, now.text)
		if renamed && mayWrite {
			written, err = w.putStamped(it, l.now.Path, ours, now, private)
		}
	}
	if written || err != nil {
		return err
	}
	return w.keep(l, f, private)
}

func (w *writer) countUnchanged(f *file, stored []byte, text string) {
	if textDigest(stored) == text {
		w.report.Unchanged++
	} else {
		w.report.skip(f.name, EditedSince, "")
	}
}

// isPrivateNow reports whether a file's lesson is private from now on. A shared one follows
// a source that shows itself to be private, unless a person has shared it or it has been pushed.
func (w *writer) isPrivateNow(l *storedLesson, f *file, sourceIsPrivate bool) (bool, error) {
	if l.now.Private || !sourceIsPrivate || l.wasPrivate {
		return l.now.Private, nil
	}
	pushed, _, err := w.memory.Store.PushedTo(w.ctx, l.now.Path)
	if pushed != nil || f.private == askedNow || f.private == askedBefore {
		w.report.note("lessons that were already shared stay shared; `gitmem unshare ID` takes one back")
		return false, err
	}
	w.explainPrivacy(f)
	return true, err
}

// keep leaves a lesson alone, except that it may turn private.
func (w *writer) keep(l *storedLesson, from *file, private bool) error {
	if !private || l.now.Private {
		return nil
	}
	data, err := w.memory.Store.Blob(l.now.Blob)
	if err == nil {
		_, err = w.put(from, l.now.Path, data, lesson.MarkPrivate(data)...)
	}
	return err
}

// update merges what has changed at the source into the lesson.
func (w *writer) update(it *item, ours, theirs []byte, now stamp, private bool) (written bool, err error) {
	l := it.record.lesson
	base := w.history.sourceText(it.record) // without it the merge is a conflict
	if before, err := lesson.Parse("", base); err == nil && !lesson.ReadHeader(theirs).Has(originFilesKey) {
		// The first import gave the lesson this key, and the source says nothing of it.
		if withKey, err := lesson.Update(theirs, lesson.SetList(originFilesKey, before.OriginFiles)); err == nil {
			theirs = withKey
		}
	}
	merged, ok := ours, textDigest(ours) == now.text
	if !ok {
		merged, ok = lesson.Merge(base, ours, theirs)
	}
	if !ok {
		w.report.skip(it.file.name, Diverged, "has changed, and so has "+l.id()+" in the store, which was kept")
		return false, nil
	}
	if ok, err := w.putStamped(it, l.now.Path, merged, now, private); !ok {
		return false, err
	}
	if textDigest(merged) == textDigest(ours) {
		w.report.Unchanged++
	} else {
		w.report.Updated++
		placed := Placed{ID: l.id(), File: it.file.name, Private: private, Updated: true}
		w.report.Lessons = append(w.report.Lessons, placed)
	}
	return true, nil
}

// noteIfClosed says so if a changed file's lesson has been closed in the store, and not by the file.
func (w *writer) noteIfClosed(it *item, id string) {
	stored, err := w.memory.Find(w.ctx, id, memory.View{})
	if err != nil || stored.Current() {
		return
	}
	if source, err := lesson.ParseKeys(id, it.data); err == nil && !lesson.Closed(source.Status) && !it.supersedes {
		w.report.note("no agent will be shown what is new in %s, since %s is no longer in force; "+
			"add that to the lessons that replaced it", it.file.name, id)
	}
}

// settleLeft names the lessons whose sections have left a file, and removes the
// lesson that the file was before it was split, unless that has been edited.
func (w *writer) settleLeft(f *file) error {
	for _, r := range f.left {
		l := r.lesson
		if l.now == nil || f.behind {
			continue
		}
		private, err := w.isPrivateNow(l, f, f.private != "")
		switch {
		case err != nil:
		case r.stamp.section != "":
			w.report.note("%s no longer has the section that became %s; retire that lesson if it no longer holds",
				f.name, l.id())
			err = w.keep(l, f, private)
		case textDigest(w.history.read(l.now)) != r.stamp.text, w.hasSkip(f, Unreadable), f.private != "" && !private:
			w.report.note("%s, the whole of %s, stays beside its sections, since they cannot take its place",
				l.id(), f.name)
			err = w.keep(l, f, private)
		default:
			w.report.note("%s is replaced by the sections of %s", l.id(), f.name)
			if w.tx != nil {
				err = w.tx.Remove(l.now.Path)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
