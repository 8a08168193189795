package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// This file finds the lessons that were imported before lessons named their
// source. The machine that imported them has a receipt for each in its ledger, and
// any other has their ids. The first import that finds one gives it a stamp.

// unstamped indexes those lessons.
type unstamped struct {
	receipts map[string]map[string]receipt // by the source's path, then by section
	claimed  map[string]bool               // the ids that receipts name
	byPath   map[string][]*version         // every version, the latest first
	// byFolder holds the last version that an import wrote of each lesson without a stamp.
	byFolder map[string]map[string]*version // by the two parts of its id
}

func (p *past) findUnstamped(l *ledger) {
	p.unstamped = unstamped{
		map[string]map[string]receipt{}, map[string]bool{}, map[string][]*version{}, map[string]map[string]*version{},
	}
	for origin, r := range l.Lessons {
		// A path may hold "#" too, so each way to cut it is filed.
		for at := range len(origin) + 1 {
			if at == len(origin) || origin[at] == '#' {
				put(p.receipts, origin[:at], origin[min(at+1, len(origin)):], r)
			}
		}
		p.claimed[r.ID] = true
	}
	for _, v := range slices.Backward(p.versions) {
		p.byPath[v.Path] = append(p.byPath[v.Path], v)
		id, _ := store.LessonID(v.Path)
		folder, name := path.Split(id)
		if isUnstampedImport(v) && !p.claimed[id] && p.byFolder[folder][name] == nil {
			put(p.byFolder, folder, name, v)
		}
	}
}

func put[V any](m map[string]map[string]V, outer, inner string, value V) {
	if m[outer] == nil {
		m[outer] = map[string]V{}
	}
	m[outer][inner] = value
}

func isUnstampedImport(v *version) bool {
	return v.imported && v.stamp.source == "" && v.trail.versions[len(v.trail.versions)-1].stamp.source == ""
}

// received returns the version that a receipt speaks of, or nil if it has been purged.
func (p *past) received(r receipt) *version {
	versions := p.byPath[store.LessonPath(r.ID)]
	at := slices.IndexFunc(versions, func(v *version) bool { return v.Blob == cmp.Or(r.Base, r.Source) })
	if at < 0 {
		at = slices.IndexFunc(versions, func(v *version) bool { return v.imported })
	}
	if at < 0 {
		return nil
	}
	return versions[at]
}

// receivedInPrivate reports whether a file became a private lesson that does not say why.
func (p *past) receivedInPrivate(f *sourceFile) bool {
	for _, r := range p.receipts[f.path] {
		if v := p.received(r); v != nil && v.Private && v.imported {
			data, _ := p.st.Blob(v.Blob) // readStamps has read it
			if lesson.MarkPrivate(data) != nil {
				return true
			}
		}
	}
	return false
}

// asRecord makes of a version without a stamp the record that it would have.
func (p *past) asRecord(v *version, section string) *record {
	stamped := *v
	stamped.stamp = stamp{section: section, text: p.text(v)}
	return &record{version: &stamped}
}

// unstampedRecords returns the records of a file's lessons that have no stamp. id is the file's as one lesson.
func (r *reader) unstampedRecords(f *sourceFile, id string, split bool) (records []*record, err error) {
	p := r.past
	for section, receipt := range p.receipts[f.path] {
		if v := p.received(receipt); v != nil {
			records = append(records, p.asRecord(v, section))
		}
	}
	if f.committed == "" || f.place == "" || f.kind == graphFile {
		return records, nil
	}
	if split {
		for slug, v := range p.byFolder[id+"/"] {
			records = append(records, p.asRecord(v, slug))
		}
	}
	// Another file may have had the same id, and this one a number after it.
	folder, name := path.Split(id)
	for n, v := 2, p.byFolder[folder][name]; v != nil; n, v = n+1, p.byFolder[folder][fmt.Sprint(name, "-", n)] {
		whole := p.asRecord(v, "")
		gave, err := r.onceGave(f, whole.stamp.text)
		if err != nil {
			return nil, err
		}
		if gave != nil || r.describedAs(f, v) {
			records, f.namesake = append(records, whole), nil
			break
		}
		f.namesake = cmp.Or(f.namesake, whole)
	}
	slices.SortFunc(records, func(a, b *record) int { return strings.Compare(a.Path, b.Path) })
	return records, nil
}

func (r *reader) describedAs(f *sourceFile, v *version) bool {
	data, _ := r.store.Blob(v.Blob) // readStamps has read it
	l, err := lesson.Parse("", data)
	return err == nil && l.Description == f.description
}

// isBehindUnstamped is [reader.isBehind] for a lesson that does not say which version it came from.
func (r *reader) isBehindUnstamped(f *sourceFile, imported *record) (bool, error) {
	if f.committed == "" {
		return false, nil
	}
	if gave, err := r.onceGave(f, imported.stamp.text); gave != nil || err != nil {
		return gave == nil, err
	}
	versions, err := r.versions(f)
	if err != nil || len(versions) == 0 {
		return true, err
	}
	// It may have been imported here from changes that were not committed.
	return !versions[0].Time.After(imported.time) && (!f.draft || r.past.receipts[f.path] == nil), nil
}
