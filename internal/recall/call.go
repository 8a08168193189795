package recall

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/memory"
	"gitmem/rules"
)

// decideCall takes the notes of a call's command, edits, reads and failure.
func (d *decider) decideCall() {
	e := d.event
	edits := func(other Elsewhere) bool { return len(other.Edited) > 0 }
	// What comes to light after a turn may be the work of the very command that had to run.
	if d.Progress != nil && e.Moment != AfterTurn && (len(e.Edited) > 0 || slices.ContainsFunc(e.Elsewhere, edits)) {
		d.Progress.Ran = nil
	}
	d.matchCall()
	d.Matched = append(d.Matched, d.elsewhere((*decider).matchCall)...)
	ending := d.forEnding()
	d.Matched = append(d.Matched, ending...)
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
		d.holdStop(ending)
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
	var steps []string
	// This comes first, since it notes the call's progress.
	byLesson := d.forTriggers(func() []*rules.Subject {
		run := d.event.runSubjects()
		steps = stepsOf(run)
		return d.callSubjects(run)
	})
	d.Matched = slices.Concat(
		d.rulesOn(d.event.runSubjects()),
		d.rulesOnChanges(),
		d.rulesOnPaths(rules.Read, e.Read),
		byLesson,
		withAction(d.rulesOnPaths(rules.Read, e.Searched), rules.Deny),
	)
	d.Matched = append(d.Matched, d.forCues(steps)...)
}

// elsewhere returns what match finds in each other project that the event reaches.
func (d *decider) elsewhere(match func(*decider)) (notes []Note) {
	for _, other := range d.event.Elsewhere {
		there := decider{ctx: d.ctx, lib: other.Library, rules: other.Library.Rules(), event: d.event}
		there.event.Call, there.event.Found, there.event.Touched = other.Call, nil, nil
		there.Progress = d.Progress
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
		// A lesson that was shown before need not pause for its own triggers.
		// A rule pauses even so, as does a lesson that the call goes against.
		due := !d.seen.Paused[key] && (note.Rule != "" || note.contradicted() || !d.seen.Shown[note.Key()])
		if d.seen.Unread != nil && d.seen.Unread(key) || due && d.mayPause(note) {
			d.Force = rules.Pause
			d.Paused = append(d.Paused, key)
			d.Notes = append(d.Notes, note)
		}
	}
}

// mayPause is false for a lesson that is not worth a call: one that is stale, or whose
// trigger has been passed over again and again. It is still shown. A rule does what the team has said.
func (d *decider) mayPause(n Note) bool {
	if n.Rule != "" {
		return true
	}
	if n.Lesson.CodeChanged != nil || d.seen.MayPause != nil && !d.seen.MayPause(n.Key()) {
		return false
	}
	return n.Action != rules.Pause || !cmp.Or(n.From, d.lib).UseOf(*n.Lesson).Ignored(n.Lesson.TriggerID(n.Trigger))
}

// holdStop takes the notes for which the end of a turn is held up. Of those that the ending
// itself has set off, a rule that pauses does so once, even if its text has been seen.
func (d *decider) holdStop(ending []Note) {
	for _, note := range withAction(ending, rules.Pause) {
		if note.Rule != "" && !d.seen.Paused[note.PauseKey()] {
			d.Paused = append(d.Paused, note.PauseKey())
			d.Notes = append(d.Notes, note)
		}
	}
	d.offer(slices.DeleteFunc(slices.Clone(d.Matched), func(n Note) bool { return n.Brief || !d.mayPause(n) }))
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
		known := d.seen.Shown[note.Key()] || d.seen.Offered[note.Key()]
		// The mistake itself is worth one more line, however well the lesson is known.
		if note.Caught && d.isNewCatch(note) {
			note.Brief, known = note.Brief || known, false
		}
		if known {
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

// maxCatches is how often a context is told of one mistake. An agent that goes on after that means it.
const maxCatches = 5

// isNewCatch reports whether the mistake that a note has caught is yet to be told, and counts it as told.
func (d *decider) isNewCatch(note Note) bool {
	byTrigger, here := note.caughtKeys()
	told := 0
	for key := range d.seen.Offered {
		if strings.HasPrefix(key, byTrigger) {
			told++
		}
	}
	if d.seen.Offered[here] || told >= maxCatches {
		return false
	}
	d.Offered = append(d.Offered, here)
	return true
}

func withAction(notes []Note, action rules.Action) []Note {
	return slices.DeleteFunc(slices.Clone(notes), func(n Note) bool { return n.Action != action })
}

// commandLessons returns the lessons that may have one of the call's commands.
func (d *decider) commandLessons() []memory.Item {
	keys := d.event.Effects.Keys()
	if len(keys) == 0 {
		return nil
	}
	return d.lessons(func(ix *index.Index) []index.Entry { return ix.ForCommandKeys(keys) })
}

// keyCue returns the match of a lesson's own key, or of an error.
func keyCue(kind cue.Kind, text string) cue.Match {
	return cue.Match{Cue: cue.Cue{Kind: kind, Text: text}}
}

// forError returns the notes for the output of a failed command.
func (d *decider) forError(output string) []Note {
	byLesson := d.forSubject(rules.Error, output)
	byRule := d.rulesOnText(rules.Error, output)
	if !d.rules.Settings.Errors.Enabled {
		return byRule
	}
	return merge(byRule, byLesson, d.forSignatures(output))
}
