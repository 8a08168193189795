package recall

import (
	"slices"
	"strings"

	"gitmem/internal/index/cue"
	"gitmem/internal/memory"
	"gitmem/rules"
)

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
			Filter: memory.Filter{Unasked: true}, Text: signature, Answer: d.tools(), Limit: 3, OnlyHints: true, Explain: true,
		})
		d.fail(err)
		best := slices.IndexFunc(items, func(item memory.Item) bool { return item.Confident || quotesQuery(item) })
		if best < 0 {
			continue
		}
		for _, note := range d.notesOn(items[best : best+1]) {
			note.Cue, note.Why = keyCue(cue.Error, signature), "it matches the error "+rules.Quote(signature)
			notes = append(notes, note)
		}
	}
	notes = Merge(notes)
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
