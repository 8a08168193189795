package rules

// A Watch is one "on" line about files. It is for a caller with too many files to
// match them all, which looks only where the globs reach, and until the line fires.
type Watch struct {
	Globs []string // not those after "except"

	set *Set
	on  *condition
}

// Watches lists the lines about reading a file or, for [Edit], about changing one in any way.
func (s *Set) Watches(t Trigger) (watches []Watch) {
	for _, r := range s.rules {
		for i, on := range r.conditions {
			if on.trigger != t && (t != Edit || !on.trigger.IsChange()) {
				continue
			}
			w := Watch{set: s, on: &r.conditions[i]}
			for _, p := range on.include {
				w.Globs = append(w.Globs, p.source)
			}
			watches = append(watches, w)
		}
	}
	return watches
}

// Fires reports whether the line fires on a change, or on a read of its path.
// withText fills in the change's text, and is called only if that can matter.
func (w Watch) Fires(change Change, withText func(*Change)) bool {
	if w.on.trigger == Read {
		return w.on.match(w.set.about(Read, []string{change.Path})).fires != nil
	}
	if w.set.needsTextFor(w.on, change) {
		withText(&change)
	}
	return w.on.match(w.set.aboutChanges([]Change{change})).fires != nil
}
