package recall

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/templates"
)

const (
	// maxCued is the most lessons that derived cues give at one call, and
	// maxWeighed the most files of a call that are looked at.
	maxCued    = 3
	maxWeighed = 30
	maxForStep = 4

	// MaxCuedFiles is the most files of a whole diff in which derived cues are looked for.
	MaxCuedFiles = 5000
)

// forCues returns the notes that the lessons' text and origin_files give for a call, which takes some steps.
func (d *decider) forCues(steps []string) []Note {
	e := d.event
	if !d.rules.Settings.Cues.Enabled || e.Cued {
		return nil
	}
	if e.Moment == AfterTurn {
		e.Changes = e.Found
	}
	edits := e.edits()
	if !e.WholeDiff {
		edits = edits[:min(len(edits), maxWeighed)]
	}
	notes := append(d.forQuotedCommands(), d.forEdits(edits)...)
	// A lesson that a rule or its own keys call up needs no guess.
	notes = bestFirst(slices.DeleteFunc(notes, func(n Note) bool { return slices.ContainsFunc(d.Matched, n.sameAs) }))
	if e.Moment == AfterTurn {
		notes = withAction(notes, rules.Pause) // a guess is not worth holding up a stop
	}
	if e.WholeDiff {
		return notes
	}
	var kept []Note
	for _, note := range notes[:min(len(notes), maxCued)] {
		if note.Action == rules.Pause {
			kept = append(kept, d.withCueSection(note))
		} else if d.clearsBar(&note) {
			kept = append(kept, note)
		}
	}
	if e.Moment == AfterTurn {
		return kept
	}
	if e.Step != "" {
		steps = append(steps, e.Step)
	}
	return append(kept, d.forSteps(steps)...)
}

// forSteps returns a line for each of the few lessons that are most about some steps.
// They pause a call that is hard to take back.
func (d *decider) forSteps(steps []string) (notes []Note) {
	if !d.rules.Settings.Cues.Enabled {
		return nil
	}
	for _, step := range steps {
		// Some of them may be closed, or not for this checkout.
		items := d.lessons(func(ix *index.Index) []index.Entry { return ix.ForStep(step, 3*maxForStep) })
		for i := range items[:min(len(items), maxForStep)] {
			note := d.cueNote(&items[i], cue.Verdict{Score: cue.StepScore, Reason: keyCue(cue.Step, step)})
			if cue.Publishes(step) && d.event.Moment == BeforeCall {
				note.Action = rules.Pause
			}
			if d.clearsBar(&note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// maxWholeBody is the longest body, in bytes, that a guess quotes whole.
const maxWholeBody = 800

// withCueSection narrows a note on a long lesson to the section that mentions its cue most often.
func (d *decider) withCueSection(note Note) Note {
	if body := note.Lesson.ShortBody; body != "" && len(body) <= maxWholeBody {
		return note
	}
	detail, err := d.lib.Load(*note.Lesson)
	if err != nil {
		d.fail(err)
		return note
	}
	note.Part, note.Whole = &Part{Section: markdown.Section{Text: detail.Body}}, false
	most := 0
	for _, section := range markdown.Sections(detail.Body) {
		if n := strings.Count(section.Text, note.Cue.Text); n > most {
			most, note.Part.Section = n, section
		}
	}
	return note
}

// edits returns what a call does to each file, with all of a file's changes as
// one, and then the files that it only reads.
func (c Call) edits() []cue.Edit {
	movesFiles := slices.ContainsFunc(c.Effects.Commands, func(command string) bool {
		return strings.HasPrefix(command, "mv ") || strings.HasPrefix(command, "git mv ")
	})
	removed, added := map[string][]string{}, map[string][]string{}
	for _, change := range c.Changes {
		if change.Kind != rules.Delete || !movesFiles {
			removed[change.Path] = append(removed[change.Path], change.Removed)
			added[change.Path] = append(added[change.Path], change.Added)
		}
	}
	var edits []cue.Edit
	files := textutil.Unique(slices.Concat(c.Edited, c.Read))
	for _, file := range files[:min(len(files), MaxCuedFiles)] {
		edits = append(edits, cue.NewEdit(file, strings.Join(removed[file], "\n"), strings.Join(added[file], "\n")))
	}
	return cue.WithoutMoves(edits)
}

// bestFirst keeps the strongest note of each lesson.
func bestFirst(notes []Note) []Note {
	slices.SortStableFunc(notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(b.Action, a.Action), cmp.Compare(b.Strength, a.Strength))
	})
	return merge(notes)
}

func (d *decider) forEdits(edits []cue.Edit) (notes []Note) {
	cued, err := d.lib.ForEdits(d.ctx, d.filter(), edits)
	d.fail(err)
	for i := range cued {
		note := d.cueNote(&cued[i].Item, cued[i].Verdict)
		// Only an edit that goes against a lesson puts it up for review.
		note.Files, note.ByEdit = []string{cued[i].File}, cued[i].Pauses
		notes = append(notes, note)
	}
	return notes
}

func (d *decider) cueNote(item *memory.Item, v cue.Verdict) Note {
	note := Note{
		Lesson: item, Cue: v.Reason, Strength: v.Score, Brief: !v.Pauses, Whole: v.Pauses,
		Why:     reason(v.Reason, templates.MessagesFor(&rules.Settings{})),
		Because: reason(v.Reason, templates.MessagesFor(&d.rules.Settings)),
	}
	if v.Pauses {
		note.Action = rules.Pause
	}
	return note
}

// Derived reports whether a cue from the lesson's text or origin_files made the note fire.
func (n Note) Derived() bool { return n.Because != "" }

// contradicted reports whether the call goes against a lesson's text. A step is only an occasion for one.
func (n Note) contradicted() bool {
	return n.Derived() && n.Action == rules.Pause && n.Cue.Kind != cue.Step
}

// because returns what a derived note adds to its lesson's line.
func because(n Note) string {
	if !n.Derived() {
		return ""
	}
	return " [" + n.Because + "]"
}

func reason(m cue.Match, messages templates.Messages) string {
	id := "cue.file"
	switch {
	case m.Kind == cue.LearnedIn:
		id = "cue.origin"
	case m.Kind == cue.Step:
		id = "cue.step"
	case m.Kind == cue.Wording:
		id = "cue.wording"
	case m.Kind == cue.Command && m.Warned:
		id = "cue.warned_command"
	case m.Kind == cue.Command:
		id = "cue.command"
	case m.Kind == cue.Name && m.Fate == cue.Removed:
		id = "cue.removed"
	case m.Kind == cue.Name && m.Fate == cue.Kept:
		id = "cue.kept"
	case m.Kind == cue.Name && m.Warned:
		id = "cue.warned_name"
	case m.Kind == cue.Name:
		id = "cue.added"
	}
	return messages.Text(id, "text", textutil.Shorten(m.Text, 120))
}

func (d *decider) forQuotedCommands() (notes []Note) {
	items := d.commandLessons()
	quoting := map[string]int{}
	for i, item := range items {
		if v := cue.WeighCommand(item.Quoted(), d.event.Effects); v.Score >= cue.Enough {
			notes = append(notes, d.cueNote(&items[i], v))
			quoting[v.Reason.Text]++
		}
	}
	return slices.DeleteFunc(notes, func(n Note) bool {
		return !n.Cue.Warned && cue.IsCommonCommand(quoting[n.Cue.Text])
	})
}
