package recall

import (
	"gitmem/internal/memory"
	"gitmem/internal/search"
)

const farInMeaning = "its words match, but not its meaning"

// hintsFor returns the notes for what a user asks for: by its words, and by its
// meaning too if the user has turned that on.
func (d *decider) hintsFor(q memory.Query) []Note {
	hints, vetoed, err := search.Hints(d.ctx, d.lib, q)
	d.fail(err)
	for i := range vetoed {
		d.hold(Note{Lesson: &vetoed[i], Why: "its words match"}, farInMeaning)
	}
	notes := d.notesOn(hints)
	for i := range notes {
		if notes[i].Lesson.ByMeaning {
			notes[i].Why = "it is close in meaning"
		}
	}
	return notes
}
