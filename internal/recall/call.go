package recall

import (
	"slices"

	"gitmem/internal/glob"
	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/memory"
	"gitmem/internal/shell"
	"gitmem/rules"
)

// decideCall takes the notes of a call's command, edits, reads and failure.
func (d *decider) decideCall() {
	e := d.event
	d.matchCall()
	d.Matched = append(d.Matched, d.elsewhere((*decider).matchCall)...)
	denying := withAction(d.Matched, rules.Deny)
	switch {
	case e.Moment == BeforeCall && len(denying) > 0:
		d.Force, d.Notes = rules.Deny, denying
		for _, note := range d.Matched {
			d.withhold(note, callDenied)
		}
	case e.Moment == BeforeCall && e.Incomplete && d.mayDeny():
		d.Force, d.Unjudged = rules.Deny, true
	case e.Moment == BeforeCall:
		d.pause(withAction(d.Matched, rules.Pause))
		d.offer(d.Matched)
	case e.Moment == AfterTurn:
		d.Notes = denying // a forbidden file is worth a word even if its rule has been seen
		d.showContradicted()
		d.offer(d.Matched)
	default:
		d.offer(slices.DeleteFunc(slices.Clone(d.Matched), func(n Note) bool { return n.Action == rules.Deny }))
	}
	if e.Failure != "" {
		byError := d.forError(e.Failure)
		d.Matched = append(d.Matched, byError...)
		d.show(byError)
	}
}

// matchCall finds what the call sets off in the decider's own project.
func (d *decider) matchCall() {
	e := d.event
	d.Matched = slices.Concat(
		d.rulesOnCall(),
		d.forCommandsKey(),
		d.rulesOnChanges(),
		d.forPaths(rules.Edit, e.Edited),
		d.rulesOnPaths(rules.Read, e.Read),
		d.forPaths(rules.Read, e.Read),
		withAction(d.rulesOnPaths(rules.Read, e.Searched), rules.Deny),
	)
	d.Matched = append(d.Matched, d.forCues()...)
}

// elsewhere returns what match finds in each other project that the event reaches.
func (d *decider) elsewhere(match func(*decider)) (notes []Note) {
	for _, other := range d.event.Elsewhere {
		there := decider{ctx: d.ctx, lib: other.Library, rules: other.Library.Rules(), event: d.event}
		there.event.Call, there.event.Found, there.event.Touched = other.Call, nil, nil
		match(&there)
		d.fail(there.err)
		d.Hits, d.Excepted = append(d.Hits, there.Hits...), append(d.Excepted, there.Excepted...)
		for _, note := range there.Matched {
			if other.RulesOnly && note.Rule == "" {
				continue
			}
			// A clone's worktrees share their lessons, and all projects the personal ones.
			if other.Library.Local() != d.lib.Local() && (note.Lesson == nil || !note.Lesson.Global) {
				note = note.inProject(other.Library)
			}
			notes = append(notes, note)
		}
	}
	return notes
}

// mayDeny reports whether a rule could deny a part of the call that is not known.
func (d *decider) mayDeny() bool {
	denies := func(set *rules.Set) bool {
		return set.Denies(rules.Edit) || d.event.Command != "" && set.Denies(rules.Command, rules.Read)
	}
	return denies(d.rules) ||
		slices.ContainsFunc(d.event.Elsewhere, func(e Elsewhere) bool { return denies(e.Library.Rules()) })
}

// pause refuses the call for each note that has not paused one yet, or whose pause is still unread.
func (d *decider) pause(notes []Note) {
	for _, note := range notes {
		key := note.PauseKey()
		// A lesson that was shown before need not pause for its own paths or commands.
		// A rule pauses even so, as does a lesson that the call goes against.
		due := !d.seen.Paused[key] && (note.Rule != "" || note.Derived() || !d.seen.Shown[note.Key()])
		if d.seen.Unread != nil && d.seen.Unread(key) || due {
			d.Force = rules.Pause
			d.Paused = append(d.Paused, key)
			d.Notes = append(d.Notes, note)
		}
	}
}

// showContradicted gives, once, the lessons that a script's edits went against,
// even if the context has seen their line.
func (d *decider) showContradicted() {
	for _, note := range d.Matched {
		if note.Derived() && !d.seen.Paused[note.PauseKey()] {
			d.Paused = append(d.Paused, note.PauseKey())
			d.Notes = append(d.Notes, note)
		}
	}
}

// offer shows the notes that no call has offered before. One that did not fit counts as
// offered, so that a folder with hundreds of lessons does not yield a new page on every call.
func (d *decider) offer(notes []Note) {
	for _, note := range notes {
		if d.seen.Shown[note.Key()] || d.seen.Offered[note.Key()] {
			d.withhold(note, alreadyShown)
			continue
		}
		if note.Derived() && slices.Contains(d.seen.Written, note.Key()) {
			d.withhold(note, ownLesson)
			continue
		}
		d.Notes = append(d.Notes, note)
		d.Offered = append(d.Offered, note.Key())
	}
}

func withAction(notes []Note, action rules.Action) []Note {
	return slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return n.Action != action })
}

// forPaths returns the notes of lessons for reading or editing
// project-relative paths.
func (d *decider) forPaths(trigger rules.Kind, paths []string) []Note {
	if len(paths) == 0 || !d.rules.Settings.Paths.Enabled {
		return nil
	}
	items := d.lessons(func(ix *index.Index) []index.Entry { return ix.ForPaths(paths, d.rules.Case) })
	byPath := make([]Note, len(items))
	narrowness := map[string]int{}
	for i := range items {
		pattern, files := matching(d.rules.Case, items[i].Paths, paths)
		narrowness[items[i].Key()] = len(glob.Prefix(pattern))
		byPath[i] = Note{
			Lesson: &items[i], Files: files,
			Cue: keyCue(cue.Paths, pattern), Why: "its paths include " + rules.Quote(pattern),
		}
		if trigger == rules.Edit {
			byPath[i].Action, byPath[i].Whole, byPath[i].ByEdit = rules.Pause, true, true
		}
	}
	// If not all fit, a lesson about this very file beats one about every file.
	slices.SortStableFunc(byPath, func(a, b Note) int { return narrowness[b.Key()] - narrowness[a.Key()] })
	return byPath
}

// matching returns the paths that any pattern matches, and the first such pattern.
func matching(letters glob.Case, patterns, paths []string) (pattern string, matched []string) {
	first := len(patterns)
	for _, path := range paths {
		at := slices.IndexFunc(patterns, func(p string) bool { return letters.Match(p, path) })
		if at >= 0 && !letters.Excludes(patterns, path) {
			matched = append(matched, path)
			first = min(first, at)
		}
	}
	if len(matched) == 0 {
		return "", nil
	}
	return patterns[first], matched
}

// commandLessons returns the lessons that may have one of the call's commands.
func (d *decider) commandLessons() []memory.Item {
	keys := d.event.Effects.Keys()
	if len(keys) == 0 {
		return nil
	}
	return d.lessons(func(ix *index.Index) []index.Entry { return ix.ForCommandKeys(keys) })
}

// forCommandsKey returns the lessons whose own commands key matches the call.
func (d *decider) forCommandsKey() (notes []Note) {
	if !d.rules.Settings.Paths.Enabled {
		return nil
	}
	items := d.commandLessons()
	for i, item := range items {
		at := slices.IndexFunc(item.Commands, func(phrase string) bool {
			return d.event.Effects.Runs(shell.ParsePhrase(phrase))
		})
		if at >= 0 {
			notes = append(notes, Note{
				Lesson: &items[i], Action: rules.Pause, Whole: true,
				Cue: keyCue(cue.Commands, item.Commands[at]),
				Why: "its commands include " + rules.Quote(item.Commands[at]),
			})
		}
	}
	return notes
}

// keyCue returns the match of a lesson's own key, or of an error.
func keyCue(kind cue.Kind, text string) cue.Match {
	return cue.Match{Cue: cue.Cue{Kind: kind, Text: text}}
}

// forError returns the notes for the output of a failed command.
func (d *decider) forError(output string) []Note {
	byRule := d.rulesOnText(rules.Error, output)
	if !d.rules.Settings.Errors.Enabled {
		return byRule
	}
	return merge(byRule, d.forSignatures(output))
}
