package importer

import "gitmem/internal/lesson"

// repeat handles an item that was imported before. What happened to the
// lesson in the store since then always stands.
func (p *placer) repeat(m *match) error {
	ours, err := p.store.Blob(m.stored.Blob)
	if err != nil {
		return err
	}
	if m.isCopy {
		if m.storedID() == m.id {
			p.countUnchanged(m, ours, m.text)
		} else {
			p.report.skip(m.file, Duplicate, "is already stored as "+m.storedID())
		}
		return nil
	}
	private, err := p.staysOrTurnsPrivate(m)
	if err != nil {
		return err
	}
	theirs := p.followRenames(m.item)
	now, was := m.stampFor(theirs), m.record.stamp
	changed := now.text != was.text && m.text != was.text
	stale := changed || now.source != was.source || now.owner != was.owner || now.section != was.section ||
		m.stored.stamp.source == ""
	behind := false
	if stale {
		if behind, err = p.skipsOlder(m); err != nil {
			return err
		}
	}
	switch {
	case behind:
	case changed && m.private && !private:
		p.report.skip(m.file, Diverged, "has changed and is private, but "+m.storedID()+" is shared; edit that lesson")
	case changed:
		if updated, err := p.update(m, ours, theirs, now, private); updated || err != nil {
			return err
		}
	default:
		now.text = was.text
		p.countUnchanged(m, ours, now.text)
		if stale && (private || !m.private) {
			_, err = p.writeStamped(m, m.stored.Path, ours, now, private)
			return err
		}
	}
	return p.keepAsItIs(m, private)
}

// keepAsItIs leaves a lesson alone, except that it may turn private.
func (p *placer) keepAsItIs(m *match, private bool) error {
	if !private || m.stored.Private {
		return nil
	}
	data, err := p.store.Blob(m.stored.Blob)
	if err == nil {
		_, err = p.write(m.item, m.stored.Path, data, lesson.MarkPrivate(data)...)
	}
	return err
}

func (p *placer) countUnchanged(m *match, stored []byte, text string) {
	if textDigest(stored) == text {
		p.report.Unchanged++
	} else {
		p.report.skip(m.file, EditedSince, "")
	}
}

// staysOrTurnsPrivate reports whether an item's lesson is private from now on. A
// shared one follows a file that shows itself to be private, unless a person has
// shared it or it has been pushed.
func (p *placer) staysOrTurnsPrivate(m *match) (bool, error) {
	if m.stored.Private || !m.private {
		return m.stored.Private, nil
	}
	if p.past.wasPrivate[m.stored.Path] || p.past.wasPrivate[m.record.stamp.key()] {
		return false, nil
	}
	pushed, _, err := p.store.PushedTo(p.ctx, m.stored.Path)
	if cause := m.from.private; pushed != nil || cause == askedNow || cause == askedBefore {
		p.report.note("lessons that were already shared stay shared; `gitmem unshare ID` takes one back")
		return false, err
	}
	p.explain(m.from)
	return true, err
}

// update merges what has changed at the source into the lesson.
func (p *placer) update(m *match, ours, theirs []byte, now stamp, private bool) (bool, error) {
	base := p.past.given(m.record.version)
	if base == nil && m.from.committed != "" {
		base, _ = p.onceGave(m.from, m.record.stamp.text) // without it the merge is a conflict
	}
	if l, err := lesson.Parse("", base); err == nil && !lesson.ReadHeader(theirs).Has(originKey) {
		// The first import gave the lesson its origin, and the source says nothing of it.
		if withOrigin, err := lesson.Update(theirs, lesson.SetList(originKey, l.OriginFiles)); err == nil {
			theirs = withOrigin
		}
	}
	merged, ok := ours, textDigest(ours) == now.text
	if !ok {
		merged, ok = lesson.Merge(base, ours, theirs)
	}
	if !ok {
		p.report.skip(m.file, Diverged, "has changed, and so has "+m.storedID()+" in the store, which was kept")
		return false, nil
	}
	if ok, err := p.writeStamped(m, m.stored.Path, merged, now, private); !ok {
		return false, err
	}
	if textDigest(merged) == textDigest(ours) {
		p.report.Unchanged++
	} else {
		p.report.Updated++
		placed := Placed{ID: m.storedID(), File: m.file, Private: private, Updated: true}
		p.report.Lessons = append(p.report.Lessons, placed)
	}
	return true, nil
}
