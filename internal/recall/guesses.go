package recall

import (
	"slices"
	"strings"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/rules"
)

// This file finds the notes that a search guesses: for a request, for some work, and for an error.

// maxCounted bounds the count of matches beyond the limit.
const maxCounted = 1000

// forRequest returns the lessons that match what the user asks for: by its words,
// and by its meaning too if the user has turned that on.
func (d *decider) forRequest(text string) []Note {
	if !d.rules.Settings.Recall.Enabled {
		return nil
	}
	hints, vetoed, err := search.Hints(d.ctx, d.lib, memory.Query{
		Filter: unasked, Text: text, Files: d.event.Touched, Answer: d.event.Answer, Limit: maxCounted,
	})
	d.fail(err)
	for i := range vetoed {
		d.withhold(Note{Lesson: &vetoed[i], Why: wordsMatch}, farInMeaning)
	}
	notes := d.notesOn(hints)
	// A slash command without arguments says little of what is wanted, so only a confident match will do.
	if strings.HasPrefix(text, "/") && !strings.ContainsAny(text, " \n") {
		return slices.DeleteFunc(notes, func(n Note) bool { return n.Brief })
	}
	return notes
}

// forWords returns the lessons that match a text that nobody typed. Only a
// confident match will do.
func (d *decider) forWords(text string, touched []string) []Note {
	if !d.rules.Settings.Recall.Enabled {
		return nil
	}
	items, err := d.lib.Search(d.ctx, memory.Query{
		Filter: unasked, Text: text, Files: touched, Limit: maxCounted, OnlyConfident: true,
	})
	d.fail(err)
	return d.notesOn(items)
}

// maxForFailure is the most lessons for one failed command.
const maxForFailure = 2

// forSignatures returns the lesson that best matches each error in a failed command's output.
func (d *decider) forSignatures(output string) (notes []Note) {
	if !d.rules.Settings.Recall.Enabled {
		return nil
	}
	for _, signature := range cue.Signatures(output) {
		// The tool goes in as context: it favours a lesson, and calls up none by itself.
		items, err := d.lib.Search(d.ctx, memory.Query{
			Filter: d.filter(), Text: signature, Answer: d.tools(), Limit: 3, OnlyHints: true, Explain: true,
		})
		d.fail(err)
		best := slices.IndexFunc(items, func(item memory.Item) bool {
			return !item.Never() && (item.Confident || quotesQuery(item))
		})
		if best < 0 {
			continue
		}
		for _, note := range d.notesOn(items[best : best+1]) {
			note.Cue, note.Why = keyCue(cue.Error, signature), "it matches the error "+rules.Quote(signature)
			notes = append(notes, note)
		}
	}
	notes = merge(notes)
	return notes[:min(len(notes), maxForFailure)]
}

// tools returns the programs that the call runs.
func (d *decider) tools() string {
	var programs []string
	for _, command := range d.event.Effects.Commands {
		program, _, _ := strings.Cut(command, " ")
		programs = append(programs, program)
	}
	return strings.Join(programs, " ")
}

// quotesQuery reports whether a search result has all of the query's words, most of them in its order.
func quotesQuery(item memory.Item) bool {
	const minPairs = 3
	why := item.Why
	return why != nil && len(why.Missing) == 0 && len(why.Pairs) >= minPairs && 2*len(why.Pairs) >= len(why.Terms)
}

const wordsMatch = "its words match"

// notesOn turns search results into notes, by section where the lessons are long.
func (d *decider) notesOn(items []memory.Item) (notes []Note) {
	limit := d.rules.Settings.Recall.Limit
	for i := range items {
		note := Note{Lesson: &items[i], Why: wordsMatch, Brief: !items[i].Confident, Strength: items[i].Strength}
		if items[i].ByMeaning {
			note.Why = "it is close in meaning"
		}
		if limit > 0 && len(notes) >= limit {
			notes = append(notes, note)
		} else if d.clearsBar(&note) {
			notes = append(notes, d.bySection(note)...)
		}
	}
	for i := limit; limit > 0 && i < len(notes); i++ {
		notes[i].Surplus = true
	}
	return notes
}

// clearsBar reports whether a guess is strong enough to show, and withholds it if not. The bar is
// higher for a lesson whose hints were of little use on this machine, and a guess near it is made brief.
func (d *decider) clearsBar(note *Note) bool {
	bar := d.lib.UseOf(*note.Lesson).Bar()
	if bar > 1 && (note.Strength < bar || note.Lesson.Doubtful) {
		d.withhold(*note, underBar)
		return false
	}
	note.Brief = note.Brief || bar > 1 && note.Strength < bar*index.ConfidentFrom
	return true
}

// bySection turns a note on a long lesson into notes on the sections that matched.
func (d *decider) bySection(note Note) []Note {
	item := note.Lesson
	alone := item.BySection && !d.seen.Shown[wholeKey(item)]
	if len(item.Sections) == 0 || !alone && (note.Brief || d.seen.Shown[item.Key()]) {
		return []Note{note}
	}
	detail, err := d.lib.Load(*item)
	if err != nil {
		d.fail(err)
		return []Note{note}
	}
	sections := markdown.Sections(detail.Body)
	var notes []Note
	for _, number := range item.Sections {
		if number < len(sections) && (alone || len(notes) == 0) {
			note.Part = &Part{Section: sections[number], Alone: alone}
			notes = append(notes, note)
		}
	}
	return notes
}
