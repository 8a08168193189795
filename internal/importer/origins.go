package importer

import (
	"context"
	"slices"
	"time"

	"gitmem/internal/index/cue"
	"gitmem/internal/lesson"
)

const originKey = "origin_files"

// originPatience bounds the look at a long history. What git has found by then is used.
const originPatience = 20 * time.Second

// findOrigins asks the project's history what work brought each note in, and what it was called.
func (r *reader) findOrigins() {
	var notes []string
	for _, f := range r.files {
		rel, inside := r.inProject(f.path)
		if inside && f.kind != graphFile && f.committed != "" && f.folder.format != formatInstructions {
			notes = append(notes, rel)
		}
	}
	if len(notes) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, originPatience)
	defer cancel()
	var err error
	r.arrivals, err = arrivalsOf(ctx, r.project, notes)
	if err != nil {
		r.report.note("the project's history could not be read in full, so some lessons lack their origin_files")
	}
	for _, f := range r.files {
		f.former = r.arrivals[f.place].FormerNames
	}
}

// originChanges gives a note the files of the commit that added it.
func (r *reader) originChanges(f *sourceFile, l *lesson.Lesson) []lesson.Change {
	rel, _ := r.inProject(f.path)
	origin := cue.OriginAmong(r.arrivals[rel].Companions)
	if len(origin) == 0 || !cue.TakesOrigin(l) {
		return nil
	}
	return []lesson.Change{lesson.SetList(originKey, slices.Sorted(slices.Values(origin)))}
}
