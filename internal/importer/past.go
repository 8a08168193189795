package importer

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/store"
)

// A past is what the store's two histories say of earlier imports, on any clone.
// History and not the present files is read, so that a lesson keeps its identity
// when it is deleted or loses its keys.
type past struct {
	st      *store.Store
	head    store.Revision
	pooled  bool                  // other projects import into this store too
	current map[string]store.File // by path

	versions []*version           // oldest first
	records  map[string][]*record // by the name of their source
	begun    map[string][]*trail  // by each of the links of their first version
	// wasPrivate holds the paths and the stamps' keys of the lessons that have ever been private.
	wasPrivate map[string]bool

	anySection bool // some lesson came from a part of a file

	byText func() map[string][]*version // by digest; it reads every version that has no stamp
	unstamped
}

// A version is a lesson as one commit left it.
type version struct {
	store.File
	stamp    stamp
	marked   bool // it has the key "private"
	imported bool // an import wrote it
	time     time.Time
	order    int
	trail    *trail
}

// A trail is the versions of one file in one history, up to its deletion.
type trail struct {
	versions []*version
	draft    bool   // they were never pushed, and are only kept
	ended    bool   // the file was deleted
	endedBy  string // that write
}

// A record is the last import of one section of a source.
type record struct {
	*version
	// movedTo is set if the lesson has since been imported under another heading or file name.
	movedTo *version
}

func readPast(ctx context.Context, st *store.Store, head store.Revision, pooled bool) (*past, error) {
	files, err := st.Files(head)
	if err != nil {
		return nil, err
	}
	commits, err := st.Log(ctx, store.LogFilter{})
	if err != nil {
		return nil, err
	}
	p := &past{
		st: st, head: head, pooled: pooled, current: make(map[string]store.File, len(files)),
		records: map[string][]*record{}, begun: map[string][]*trail{}, wasPrivate: map[string]bool{},
	}
	for _, f := range files {
		p.current[f.Path] = f
	}
	p.followFiles(commits)
	if err := p.readStamps(); err != nil {
		return nil, err
	}
	p.findRecords()
	p.byText = sync.OnceValue(p.readTexts)
	return p, nil
}

// followFiles makes a version of each change of a lesson, and puts it on its trail.
func (p *past) followFiles(commits []store.Commit) {
	type place struct {
		path           string
		private, draft bool
	}
	open := map[place]*trail{}
	for _, commit := range slices.Backward(commits) {
		for _, c := range commit.Changes {
			at := place{c.Path, c.Private, commit.Draft}
			if _, isLesson := store.LessonID(c.Path); !isLesson {
				continue
			}
			if c.New == "" {
				if t := open[at]; t != nil {
					t.ended, t.endedBy = true, commit.Write
				}
				delete(open, at)
				continue
			}
			if open[at] == nil {
				open[at] = &trail{draft: commit.Draft}
				for _, link := range []string{c.New, commit.Write + c.Path} {
					p.begun[link] = append(p.begun[link], open[at])
				}
			}
			v := &version{
				File:     store.File{Path: c.Path, Blob: c.New, Private: c.Private && !commit.Draft},
				imported: commit.Action == store.ActionImport, time: commit.Time,
				order: len(p.versions), trail: open[at],
			}
			p.versions, v.trail.versions = append(p.versions, v), append(v.trail.versions, v)
		}
	}
}

func (p *past) readStamps() error {
	faults := make([]error, len(p.versions))
	local.InParts(len(p.versions), func(from, to int) {
		for i, v := range p.versions[from:to] {
			var data []byte
			data, faults[from+i] = p.st.Blob(v.Blob)
			v.stamp = readStamp(data)
			v.marked = v.Private && v.stamp.source != "" && lesson.ReadHeader(data).Has("private")
		}
	})
	return cmp.Or(faults...)
}

func (p *past) findRecords() {
	byKey, seen, last := map[string]*record{}, map[stamp]bool{}, map[*trail]*record{}
	for _, v := range p.versions {
		if v.Private {
			p.wasPrivate[v.Path] = true
		}
		if v.stamp.source == "" {
			continue
		}
		key := v.stamp.key()
		p.anySection = p.anySection || v.stamp.section != ""
		if v.Private {
			p.wasPrivate[key] = true
		}
		if v == v.trail.versions[0] {
			p.begun[key] = append(p.begun[key], v.trail)
		}
		// A squash hides that a commit was an import, and an undo or a copy only repeats a stamp.
		if v.imported || !seen[v.stamp] {
			if byKey[key] == nil {
				byKey[key] = &record{}
				p.records[v.stamp.name()] = append(p.records[v.stamp.name()], byKey[key])
			}
			*byKey[key], seen[v.stamp] = record{version: v}, true
			if before := last[v.trail]; before != nil && replaces(v.stamp, before.stamp) {
				before.movedTo = v
			}
		}
		last[v.trail] = byKey[key]
	}
}

// replaces reports whether a lesson's new stamp ends its old one. Two people's
// copies of a file that is not in the project's git both remain its source.
func replaces(now, before stamp) bool {
	if now.name() == before.name() {
		return now.section != before.section
	}
	return now.project != ""
}

// recordsOf returns the records of a file, the latest first.
func (p *past) recordsOf(f *sourceFile) []*record {
	var records []*record
	for _, name := range f.names() {
		for _, r := range p.records[name] {
			// A file that is committed now may have been anyone's before.
			if (f.owner == "" || f.owner == r.stamp.owner) && (!p.pooled || f.project == r.stamp.project) {
				records = append(records, r)
			}
		}
	}
	slices.SortFunc(records, func(a, b *record) int { return b.order - a.order })
	return records
}

// hasSections reports whether the store may hold sections of a file with this id under another name.
func (p *past) hasSections(id string) bool { return p.anySection || p.byFolder[id+"/"] != nil }

// cameInPrivate reports whether an import has made a private lesson of a file for a reason of the whole file's.
func (p *past) cameInPrivate(f *sourceFile) bool {
	return p.receivedInPrivate(f) || slices.ContainsFunc(p.recordsOf(f), func(r *record) bool {
		first := r.trail.versions[0]
		return first.imported && first.marked && slices.Contains(f.names(), first.stamp.name())
	})
}

// present returns the last version of the lesson that a version belongs to, through
// renames and moves between the histories, or nil if that lesson has been deleted.
func (p *past) present(v *version) *version {
	for todo, seen := []*trail{v.trail}, map[*trail]bool{}; len(todo) > 0; todo = todo[1:] {
		t := todo[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		last := *t.versions[len(t.versions)-1]
		if file, exists := p.current[last.Path]; exists && !t.ended && !t.draft && file.Private == last.Private {
			last.File = file // a merge may have chosen another side
			return &last
		}
		todo = append(todo, p.begun[last.Blob]...)
		if last.stamp.source != "" {
			todo = append(todo, p.begun[last.stamp.key()]...)
		}
		if t.endedBy != "" {
			todo = append(todo, p.begun[t.endedBy+last.Path]...)
		}
	}
	return nil
}

// text returns a version's digest.
func (p *past) text(v *version) string {
	data, _ := p.st.Blob(v.Blob) // readStamps has read it
	return textDigest(data)
}

// readTexts files each version under the text that its stamp gives, or else its own.
func (p *past) readTexts() map[string][]*version {
	texts := make([]string, len(p.versions))
	local.InParts(len(p.versions), func(from, to int) {
		for i, v := range p.versions[from:to] {
			if texts[from+i] = v.stamp.text; !v.imported || v.stamp.text == "" {
				texts[from+i] = p.text(v)
			}
		}
	})
	byText := map[string][]*version{}
	for i, v := range slices.Backward(p.versions) {
		byText[texts[i]] = append(byText[texts[i]], v)
	}
	return byText
}

// given returns the text that the source gave at a version's import, or nil.
func (p *past) given(v *version) []byte {
	isIt := func(data []byte) bool { return textDigest(data) == v.stamp.text }
	data, _ := p.st.Blob(v.Blob) // readStamps has read it
	if isIt(data) {
		return data
	}
	// The import merged it with edits made in the store. Taking those out again leaves it.
	if at := slices.IndexFunc(v.trail.versions, func(other *version) bool { return other.order == v.order }); at > 0 {
		edited := v.trail.versions[at-1]
		before, _ := p.st.Blob(edited.Blob)
		if rebuilt, ok := lesson.Merge(before, data, p.givenBefore(edited)); ok && isIt(rebuilt) {
			return rebuilt
		}
	}
	for _, other := range p.byText()[v.stamp.text] {
		if data, _ := p.st.Blob(other.Blob); isIt(data) {
			return data
		}
	}
	return nil
}

// givenBefore is [past.given] for the last import up to a version.
func (p *past) givenBefore(v *version) []byte {
	for _, earlier := range slices.Backward(v.trail.versions) {
		switch {
		case earlier.order > v.order:
		case earlier.stamp.text != "" && (earlier.imported || earlier == v.trail.versions[0]):
			return p.given(earlier)
		case earlier.imported:
			return p.given(p.asRecord(earlier, "").version)
		}
	}
	return nil
}
