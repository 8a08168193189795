package index

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
	"gitmem/rules"
)

// focusLevels is the steps in which a cue's focus is kept. Its key is repeated
// once a step, so that the posting's count holds the focus.
const focusLevels = 15

func focusLevel(c cue.Cue) int { return max(1, int(math.Round(c.Focus*focusLevels))) }

func cueKey(c cue.Cue) uint64 {
	if c.Warned {
		return keyCue.of(string(c.Kind) + "!" + c.Text)
	}
	return keyCue.of(string(c.Kind) + ":" + c.Text)
}

func commandKey(key string) uint64 { return cueKey(cue.Cue{Kind: cue.Command, Text: key}) }

// addCues returns the keys of a lesson's derived cues. It puts the commands that the lesson
// quotes into its record too, since they are matched by structure.
func (r *record) addCues(l *lesson.Lesson, triggers []*rules.Trigger) []uint64 {
	var keys []uint64
	r.Commands = l.Commands
	cues := cue.Derive(l, r.HasWhen)
	keys = append(keys, startKeys(cue.StartRank(l, triggers, cues))...)
	for _, c := range cues {
		if c.Kind == cue.Command {
			r.Quoted = append(r.Quoted, c)
			keys = append(keys, commandKey(cue.CommandKey(c.Text)))
			continue
		}
		key := cueKey(c)
		for range focusLevel(c) {
			keys = append(keys, key)
		}
	}
	return keys
}

// appendCues stores each cue's text, then twice its level, plus one for a warning.
func appendCues(b []byte, cues []cue.Cue) []byte {
	b = appendInt(b, len(cues))
	for _, c := range cues {
		packed := 2 * focusLevel(c)
		if c.Warned {
			packed++
		}
		b = appendInt(appendString(b, c.Text), packed)
	}
	return b
}

func (d *decoder) commandCues() []cue.Cue {
	var cues []cue.Cue
	for range d.count() {
		text := d.string()
		packed := d.uint64()
		focus := float64(packed/2) / focusLevels
		cues = append(cues, cue.Cue{Kind: cue.Command, Text: text, Focus: focus, Warned: packed%2 == 1})
	}
	return cues
}

// ForCommandKeys returns, by id, the lessons that quote a command whose cue.CommandKey
// is one of these. The caller matches their Quoted in full.
func (ix *Index) ForCommandKeys(keys []string) []Entry {
	return read(ix, func() []Entry {
		var found []record
		for _, s := range ix.segments {
			var docs []int
			for _, key := range keys {
				docs = append(docs, s.docsWith(commandKey(key))...)
			}
			slices.Sort(docs)
			for _, doc := range slices.Compact(docs) {
				found = append(found, s.record(doc))
			}
		}
		return ix.entries(found)
	})
}

// An EditQuery asks which lessons some edits or reads call up.
type EditQuery struct {
	Edits []cue.Edit
	// Keep filters lessons, as in Query.
	Keep func(index int, e Entry) bool
}

// A Cued lesson is one that an edit calls up.
type Cued struct {
	Entry
	Index int    // the place among ForEdits' arguments of the index it is from
	File  string // of the edit
	cue.Verdict
}

const (
	// maxCued is the most lessons for one file. One that pauses is always among them.
	maxCued = 2
	// runnerUp is the share of the best score that a second lesson needs.
	runnerUp = 0.85
	// maxNameHolders is the number of lessons past which a name is the
	// project's vocabulary, and says nothing of any one of them.
	maxNameHolders = 20
	maxFileHolders = 200 // the most focused are weighed
	maxEditNames   = 400 // from each side
)

// ForEdits returns, edit by edit, the best few lessons that have enough in common
// with it, scoring the indexes as one collection.
func ForEdits(q EditQuery, indexes ...*Index) []Cued {
	var cued []Cued
	if !guard(func() {
		c := newComparer(indexes)
		for _, edit := range q.Edits {
			cued = append(cued, c.forEdit(edit, q.Keep, indexes)...)
		}
	}) {
		markDamaged(indexes...)
		return nil
	}
	return cued
}

func (c *comparer) forEdit(edit cue.Edit, keep func(int, Entry) bool, indexes []*Index) []Cued {
	verdicts, terms := map[place]cue.Verdict{}, c.termsOf(edit.Lines)
	for at, e := range c.gather(edit, terms) {
		if v := e.Weigh(edit.File, c.lessons); v.Score >= cue.Enough {
			verdicts[at] = v
		}
	}
	ranked := slices.SortedFunc(maps.Keys(verdicts), func(a, b place) int {
		if verdicts[a].Pauses != verdicts[b].Pauses {
			if verdicts[a].Pauses {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(verdicts[b].Score, verdicts[a].Score), c.compare(a, b))
	})
	var cued []Cued
	for _, at := range ranked {
		v, owner := verdicts[at], c.owners[at.segment]
		if len(cued) == maxCued || len(cued) > 0 && v.Score < runnerUp*cued[0].Score {
			break
		}
		e := indexes[owner].entry(c.segments[at.segment].record(at.doc))
		if e.NoCues || keep != nil && !keep(owner, e) {
			continue
		}
		if v.Reason.Kind == cue.Wording {
			v.Reason.Text = strings.Join(c.sharedWords(terms, at), ", ")
		}
		cued = append(cued, Cued{e, owner, edit.File, v})
	}
	return cued
}

// A place is a document of a collection.
type place struct{ segment, doc int }

// compare breaks ties in a way that does not depend on how lessons are spread over segments.
func (c *collection) compare(a, b place) int {
	return cmp.Or(cmp.Compare(c.owners[a.segment], c.owners[b.segment]),
		cmp.Compare(c.segments[a.segment].row(a.doc).idKey(), c.segments[b.segment].row(b.doc).idKey()))
}

type findings map[place]*cue.Evidence

func (f findings) of(at place) *cue.Evidence {
	if f[at] == nil {
		f[at] = &cue.Evidence{}
	}
	return f[at]
}

func (f findings) add(at place, m cue.Match) { f.of(at).Matches = append(f.of(at).Matches, m) }

func (c *comparer) gather(edit cue.Edit, terms []editTerm) findings {
	found := findings{}
	c.gatherFile(found, edit.File)
	c.gatherNames(found, edit.Removed, cue.Removed)
	c.gatherNames(found, edit.Added, cue.Added)
	c.gatherNames(found, edit.Kept, cue.Kept)
	for _, r := range c.resembling(terms) {
		found.of(r.place).Lead = r.lead
	}
	return found
}

func (c *collection) gatherNames(found findings, names []string, fate cue.Fate) {
	for _, name := range names[:min(len(names), maxEditNames)] {
		holders := c.holders(cue.Cue{Kind: cue.Name, Text: name})
		holders = append(holders, c.holders(cue.Cue{Kind: cue.Name, Text: name, Warned: true})...)
		if len(holders) > maxNameHolders {
			continue
		}
		for _, h := range holders {
			found.add(h.place, cue.Match{Cue: h.Cue, Lessons: len(holders), Fate: fate})
		}
	}
}

func (c *collection) gatherFile(found findings, file string) {
	var naming []holder
	for tail := range cue.Tails(file) {
		naming = append(naming, c.holders(cue.Cue{Kind: cue.File, Text: tail})...)
	}
	for _, holders := range [...][]holder{naming, c.holders(cue.Cue{Kind: cue.LearnedIn, Text: file})} {
		slices.SortFunc(holders, func(a, b holder) int {
			if a.Focus != b.Focus {
				return cmp.Compare(b.Focus, a.Focus)
			}
			return c.compare(a.place, b.place)
		})
		for _, h := range holders[:min(len(holders), maxFileHolders)] {
			found.add(h.place, cue.Match{Cue: h.Cue, Lessons: len(holders)})
		}
	}
}

// A holder is a lesson with a cue.
type holder struct {
	place
	cue.Cue
}

func (c *collection) holders(wanted cue.Cue) []holder {
	var holders []holder
	key := cueKey(wanted)
	for at, s := range c.segments {
		list := s.postings(s.find(key))
		for i := range list.len() {
			if p := list.at(i); !s.isDead(p.doc()) {
				wanted.Focus = float64(p.header()) / focusLevels
				holders = append(holders, holder{place{at, p.doc()}, wanted})
			}
		}
	}
	return holders
}
