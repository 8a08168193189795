package recall

import (
	"path"
	"slices"

	"gitmem/internal/glob"
	"gitmem/rules"
)

// A sieve picks, from any number of files, one for each rule and lesson that some
// of them set off. Judging those few is the same as judging them all.
type sieve struct {
	letters   glob.Case
	interests []*interest
	// near are the interests that reach into folder. Files come folder by folder.
	folder string
	near   []*interest
}

// An interest is a trigger of a rule or a lesson.
type interest struct {
	globs glob.Pattern
	fires func(change rules.Change, withText func(*rules.Change)) bool
	met   bool
}

// sieveFor returns a place's sieve for reads, or else the one for changes.
func (l *Locator) sieveFor(p *place, kind rules.Kind) *sieve {
	at, trigger := &p.changes, rules.Edit
	if kind == rules.Read {
		at, trigger = &p.reads, rules.Read
	}
	if *at != nil {
		return *at
	}
	set := p.Library.Rules()
	s := &sieve{letters: set.Case}
	triggers := set.AllTriggers()
	items, err := p.Library.List(l.ctx, unasked)
	if err != nil {
		p.Library.Warn(err)
	}
	for _, item := range items {
		// Any number of lessons may be about text, too many to try on every file.
		triggers = append(triggers, slices.DeleteFunc(item.Triggers(), func(t *rules.Trigger) bool {
			return t.Adds() || t.Removes()
		})...)
	}
	for _, t := range triggers {
		s.add(t, trigger)
		if t.Without() != nil {
			s.add(t.Without(), trigger)
		}
	}
	*at = s
	return s
}

// add takes an interest in the files that set a trigger off when they are read, or else changed.
func (s *sieve) add(t *rules.Trigger, kind rules.Kind) {
	if !t.IsAbout(kind) {
		return
	}
	in := &interest{fires: func(change rules.Change, withText func(*rules.Change)) bool {
		if kind == rules.Read {
			return t.Match(rules.About(rules.Read, change.Path), s.letters).Fires
		}
		if t.NeedsText(change, s.letters) {
			withText(&change)
		}
		return t.Match(rules.AboutChange(change), s.letters).Fires
	}}
	for _, pattern := range t.Globs() {
		in.globs = append(in.globs, s.letters.Compile(pattern)...)
	}
	s.interests = append(s.interests, in)
}

// reaches reports whether a file in a folder, at any depth, may still be wanted.
func (s *sieve) reaches(folder string) bool {
	name := s.letters.Name(folder)
	return slices.ContainsFunc(s.interests, func(in *interest) bool { return !in.met && in.globs.Reaches(name) })
}

// takes reports whether a file is the first to set off some rule or lesson. change
// says what is done to it, and is called only if its name matches.
func (s *sieve) takes(file string, change func() rules.Change, withText func(*rules.Change)) (taken bool) {
	if folder := path.Dir(file); folder != s.folder {
		name := s.letters.Name(folder)
		s.folder, s.near = folder, s.near[:0]
		for _, in := range s.interests {
			if !in.met && in.globs.Reaches(name) {
				s.near = append(s.near, in)
			}
		}
	}
	name := s.letters.Name(file)
	for _, in := range s.near {
		if !in.met && in.globs.Match(name) && in.fires(change(), withText) {
			in.met, taken = true, true
		}
	}
	return taken
}
