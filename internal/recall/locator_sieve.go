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

// An interest is a line of a rule, or a lesson's paths.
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
	for _, on := range set.Triggers(trigger) {
		s.add(on.Globs(), func(change rules.Change, withText func(*rules.Change)) bool {
			if trigger == rules.Read {
				return on.Match(rules.About(rules.Read, change.Path), set.Case).Fires
			}
			if on.NeedsText(change, set.Case) {
				withText(&change)
			}
			return on.Match(rules.AboutChange(change), set.Case).Fires
		})
	}
	items, err := p.Library.List(l.ctx, unasked)
	if err != nil {
		p.Library.Warn(err)
	}
	for _, item := range items {
		patterns := item.Paths
		s.add(patterns, func(change rules.Change, _ func(*rules.Change)) bool {
			return !set.Case.Excludes(patterns, change.Path)
		})
	}
	*at = s
	return s
}

func (s *sieve) add(patterns []string, fires func(rules.Change, func(*rules.Change)) bool) {
	var globs glob.Pattern
	for _, pattern := range patterns {
		globs = append(globs, s.letters.Compile(pattern)...)
	}
	if len(globs) > 0 {
		s.interests = append(s.interests, &interest{globs: globs, fires: fires})
	}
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
