package lesson

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"gitmem/internal/textutil"
)

// Merge combines two edits of base, which is nil if both sides created the
// lesson. Keys merge by their meaning, lists as sets and bodies as in
// textutil.Merge. It returns ours and false, never conflict markers, when
//
//   - both sides changed one sentence or one key;
//   - both created the lesson, differently;
//   - one closed the lesson while the other changed what it says;
//   - a side cannot be read.
func Merge(base, ours, theirs []byte) (merged []byte, ok bool) {
	if bytes.Equal(ours, theirs) {
		return ours, true
	}
	b := readVersion(base)
	o, t := readVersion(ours).named(b), readVersion(theirs).named(b)
	switch {
	case o != nil && t != nil:
	case base != nil && bytes.Equal(base, ours):
		return theirs, true
	default:
		return ours, base != nil && bytes.Equal(base, theirs)
	}
	o, t = o.named(t), t.named(o)
	switch {
	case b != nil && bytes.Equal(base, ours):
		return t.data, true
	case o.equal(t) || b != nil && b.equal(t):
		return o.data, true
	case b == nil:
		return ours, false
	case b.equal(o):
		return t.data, true
	}
	merged, ok = (merger{b, o, t}).merge()
	if !ok {
		return ours, false
	}
	return merged, true
}

// A version is one side of a merge.
type version struct {
	*document
	*Lesson
	data []byte
	keys map[string]field
}

func readVersion(data []byte) *version {
	d, problem := read(data)
	if problem != nil {
		return nil
	}
	l := d.lesson("")
	l.describe()
	return &version{d, l, data, d.fields()}
}

// named restores a name that the client has blanked.
func (v *version) named(from *version) *version {
	if v == nil || from == nil || v.Name != "" || from.Name == "" || v.find("name") == nil {
		return v
	}
	data, err := Update(v.data, Set("name", from.Name))
	if err != nil {
		return v
	}
	return readVersion(data)
}

func (v *version) equal(w *version) bool {
	return v.text() == w.text() && v.Private == w.Private && maps.EqualFunc(v.keys, w.keys, field.equal)
}

func (v *version) closed() bool {
	return Closed(v.Status) || !v.InvalidAt.IsZero() || len(v.SupersededBy) > 0
}

func (v *version) saysTheSame(w *version) bool {
	return v.text() == w.text() && v.Description == w.Description && v.Title == w.Title &&
		v.Trigger == w.Trigger && v.Action == w.Action
}

type merger struct{ base, ours, theirs *version }

// maxChanges bounds a merge's work, since each change reads the header again.
const maxChanges = 200

func (m merger) merge() ([]byte, bool) {
	if m.closesAgainstEdit(m.ours, m.theirs) || m.closesAgainstEdit(m.theirs, m.ours) {
		return nil, false
	}
	body, ok := textutil.Merge(m.base.text(), m.ours.text(), m.theirs.text())
	if !ok {
		return nil, false
	}
	fields := maps.Clone(m.base.keys)
	maps.Copy(fields, m.theirs.keys)
	var changes []Change
	for _, key := range slices.SortedFunc(maps.Keys(fields), func(a, b string) int {
		return cmp.Or(fields[a].line()-fields[b].line(), strings.Compare(a, b))
	}) {
		more, ok := m.mergeKey(key)
		changes = append(changes, more...)
		if !ok || len(changes) > maxChanges {
			return nil, false
		}
	}
	data, err := m.ours.data, error(nil)
	if body != m.ours.text() {
		data, err = SetBody(data, body)
	}
	if err == nil {
		data, err = Update(data, changes...)
	}
	if err != nil {
		return nil, false
	}
	// A lesson that either side made private stays private, whatever the merged keys say.
	hidden := m.ours.Private && m.theirs.Private || !m.base.Private && (m.ours.Private || m.theirs.Private)
	if hidden && !readVersion(data).Private {
		data, err = Update(data, SetRaw("private", "true"))
	}
	return data, err == nil
}

func (m merger) closesAgainstEdit(closer, editor *version) bool {
	return !m.base.closed() && closer.closed() && !editor.closed() &&
		!editor.saysTheSame(m.base) && !editor.saysTheSame(closer)
}

// mergeKey returns what must change in ours.
func (m merger) mergeKey(key string) ([]Change, bool) {
	base, ours, theirs := m.base.keys[key], m.ours.keys[key], m.theirs.keys[key]
	isSet := func(f field) bool { return f.set || f.values == nil }
	switch {
	case theirs.equal(base) || theirs.equal(ours):
		return nil, true
	case key == strayLines:
		return nil, false
	case ours.equal(base):
	case isSet(base) && isSet(ours) && isSet(theirs):
		values := mergeSets(base.values, ours.values, theirs.values)
		if rowOf(key).kind == anchorList {
			values = oneStampEach(values)
		}
		return []Change{SetList(cmp.Or(ours.name, theirs.name), values)}, true
	case ours.values == nil || theirs.values == nil || rowOf(key).settle == nil:
		return nil, false
	default:
		if order := rowOf(key).settle(m); order <= 0 {
			return nil, order < 0
		}
	}
	if theirs.values == nil {
		return []Change{Delete(base.name)}, true
	}
	return []Change{m.theirs.copyOf(theirs)}, true
}

// The functions below settle a key that both sides changed by doing the same
// thing, which is to close or to confirm the lesson. They return a negative
// number for ours, a positive one for theirs, and zero for a conflict.

func laterConfirmation(m merger) int { return -earlier(m.ours.LastConfirmed, m.theirs.LastConfirmed) }

// eitherWork picks the same side on every clone: both describe one branch as it landed.
func eitherWork(m merger) int { return strings.Compare(m.ours.FromBranch, m.theirs.FromBranch) }

// eitherReason picks the same side on every clone: both have retired the lesson, and history keeps the other.
func eitherReason(m merger) int {
	return onlyIf(!m.base.closed(), strings.Compare(m.ours.RetiredReason, m.theirs.RetiredReason))
}

func earlierArchiving(m merger) int { return earlier(m.ours.ArchivedOn, m.theirs.ArchivedOn) }

func earlierEnd(m merger) int {
	return onlyIf(!m.base.closed(), earlier(m.ours.InvalidAt, m.theirs.InvalidAt))
}

func higherConfidence(m merger) int {
	return onlyIf(m.bothConfirmed(), cmp.Compare(m.theirs.Confidence, m.ours.Confidence))
}

func laterCheck(m merger) int {
	return onlyIf(m.bothConfirmed(), m.theirs.ReverifyAfter.Compare(m.ours.ReverifyAfter))
}

func mostTellingStatus(m merger) int {
	ours, theirs := m.ours.Status, m.theirs.Status
	telling := []string{Archived, Retired, Superseded}
	order := cmp.Or(slices.Index(telling, theirs)-slices.Index(telling, ours), strings.Compare(ours, theirs))
	return onlyIf(Closed(ours) && Closed(theirs), order)
}

func (m merger) bothConfirmed() bool {
	return m.ours.LastConfirmed.After(m.base.LastConfirmed) && m.theirs.LastConfirmed.After(m.base.LastConfirmed)
}

func earlier(ours, theirs time.Time) int {
	return onlyIf(!ours.IsZero() && !theirs.IsZero(), ours.Compare(theirs))
}

func onlyIf(applies bool, order int) int {
	if applies {
		return order
	}
	return 0
}

// oneStampEach keeps one of two anchors that differ only in their commit, as
// they do when two people confirm the same code.
func oneStampEach(values []string) []string {
	seen := map[Anchor]bool{}
	return slices.DeleteFunc(values, func(s string) bool {
		a, err := ParseAnchor(s)
		a.Commit = ""
		repeated := err == nil && seen[a]
		seen[a] = true
		return repeated
	})
}

// mergeSets keeps what either side added and drops what either removed.
func mergeSets(base, ours, theirs []string) []string {
	inBase, inOurs, inTheirs := setOf(base), setOf(ours), setOf(theirs)
	return slices.DeleteFunc(textutil.Unique(slices.Concat(ours, theirs)), func(s string) bool {
		return inBase[s] && (!inOurs[s] || !inTheirs[s])
	})
}

func setOf(values []string) map[string]bool {
	set := make(map[string]bool, len(values))
	for _, v := range values {
		set[v] = true
	}
	return set
}
