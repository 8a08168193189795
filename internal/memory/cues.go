package memory

import (
	"context"
	"fmt"
	"math/bits"
	"time"

	"gitmem/internal/git"
	"gitmem/internal/index"
	"gitmem/internal/index/cue"
	"gitmem/internal/index/survey"
	"gitmem/internal/local"
)

// A Cued lesson is one that an edit or a read calls up.
type Cued struct {
	Item
	cue.Verdict
}

// ForEdit returns the best few lessons whose cues fit an edit, and that a hook may show.
func (lib *Library) ForEdit(ctx context.Context, edit cue.Edit) (cued []Cued, err error) {
	err = lib.read(ctx, View{}, func(all shelves, now time.Time) error {
		keep := func(at int, e index.Entry) bool { return lib.keeps(Filter{Unasked: true}, all, at, e, now) }
		cued = nil
		for _, hit := range index.ForEdit(index.EditQuery{Edit: edit, Code: lib.code(), Keep: keep}, all.indexes()...) {
			item := all[hit.Index].item(hit.Entry)
			lib.flag(&item, View{})
			cued = append(cued, Cued{item, hit.Verdict})
		}
		return nil
	})
	return cued, err
}

// ForCommandKeys returns the lessons that a hook may show and that have a
// command, given or quoted, with one of these keys; see cue.CommandKey.
func (lib *Library) ForCommandKeys(ctx context.Context, keys []string) ([]Item, error) {
	return lib.collect(ctx, Filter{Unasked: true}, func(ix *index.Index) []index.Entry { return ix.ForCommandKeys(keys) })
}

// Quoted returns the commands among the lesson's cues.
func (it Item) Quoted() []cue.Cue { return it.entry.Quoted }

func (lib *Library) surveyDir() string { return lib.local.Path(local.Survey) }

func (lib *Library) code() *survey.Survey {
	if lib.survey == nil {
		lib.survey = survey.Open(lib.surveyDir())
	}
	return lib.survey
}

// surveyState changes with each commit of the code, and when the number of
// lessons has changed by about two fifths.
func (lib *Library) surveyState(ctx context.Context, all shelves) string {
	lessons := uint64(0)
	for _, sh := range all {
		lessons += uint64(sh.index.Len())
	}
	return fmt.Sprintf("%s %d", lib.Project.Head(ctx), bits.Len64(lessons*lessons))
}

// NeedsSurvey reports whether [Library.Survey] has work to do.
func (lib *Library) NeedsSurvey(ctx context.Context) (due bool) {
	if lib.Project == nil || lib.Project.Bare || !lib.Rules().Settings.Cues.Enabled {
		return false
	}
	// Whoever needs the lessons reports that they cannot be read.
	_ = lib.read(ctx, View{}, func(all shelves, _ time.Time) error {
		due = lib.code().Due(lib.surveyState(ctx, all))
		return nil
	})
	return due
}

// Survey looks through the project's code for what is rare in it, unless that
// is known well enough. It runs git.
func (lib *Library) Survey(ctx context.Context) error {
	if !lib.NeedsSurvey(ctx) {
		return nil
	}
	files, err := lib.Project.Files(ctx)
	if err != nil {
		return fmt.Errorf("survey the code: %w", err)
	}
	lib.survey = nil
	return lib.read(ctx, View{}, func(all shelves, _ time.Time) error {
		return survey.Take(ctx, lib.surveyDir(), survey.Subject{
			State: lib.surveyState(ctx, all), Root: lib.Project.Root, Files: files,
			Lead:    func(passage string) float64 { return index.Lead(passage, all.indexes()...) },
			Renames: func() []survey.Rename { return lib.renames(ctx) },
		})
	})
}

// renames makes do with what git has found when the history is slow or incomplete.
func (lib *Library) renames(ctx context.Context) []survey.Rename {
	const commits, patience = 2000, 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	changes, _ := lib.Project.UncommittedChanges(ctx)
	committed, _ := lib.Project.RecentChanges(ctx, commits)
	var renames []survey.Rename
	for _, c := range append(changes, committed...) {
		if c.Kind == git.Renamed {
			renames = append(renames, survey.Rename{From: c.From, To: c.Path})
		}
	}
	return renames
}
