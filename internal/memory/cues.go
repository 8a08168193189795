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
)

// A Cued lesson is one that an edit or a read calls up.
type Cued struct {
	Item
	cue.Verdict
}

// ForEdit returns the best few lessons whose cues fit an edit, and that a hook may show.
func (lib *Library) ForEdit(ctx context.Context, edit cue.Edit) (cued []Cued, err error) {
	err = lib.look(ctx, View{}, func(l lookup) error {
		keep := func(at int, e index.Entry) bool { return l.keeps(Filter{Unasked: true}, at, e) }
		cued = nil
		for _, hit := range index.ForEdit(index.EditQuery{Edit: edit, Code: lib.code(), Keep: keep}, l.indexes()...) {
			cued = append(cued, Cued{l.item(hit.Index, hit.Entry), hit.Verdict})
		}
		return nil
	})
	return cued, err
}

// Quoted returns the commands among the lesson's cues.
func (it Item) Quoted() []cue.Cue { return it.entry.Quoted }

func (lib *Library) code() *survey.Survey {
	if lib.survey == nil {
		lib.survey = survey.Open(lib.local)
	}
	return lib.survey
}

// surveyState changes with each commit of the code, and when the number of
// lessons has changed by about two fifths.
func (lib *Library) surveyState(ctx context.Context, l lookup) string {
	lessons := uint64(0)
	for _, s := range l.stores {
		lessons += uint64(s.index.Len())
	}
	return fmt.Sprintf("%s %d", lib.Project.Head(), bits.Len64(lessons*lessons))
}

// NeedsSurvey reports whether [Library.Survey] has work to do.
func (lib *Library) NeedsSurvey(ctx context.Context) (due bool) {
	if lib.Project == nil || lib.Project.Bare || !lib.Rules().Settings.Cues.Enabled {
		return false
	}
	// Whoever needs the lessons reports that they cannot be read.
	_ = lib.look(ctx, View{}, func(l lookup) error {
		due = lib.code().Due(lib.surveyState(ctx, l))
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
	return lib.look(ctx, View{}, func(l lookup) error {
		return survey.Take(ctx, lib.local, survey.Subject{
			State: lib.surveyState(ctx, l), Root: lib.Project.Root, Files: files,
			Lead:    func(passage string) float64 { return index.Lead(passage, l.indexes()...) },
			Renames: func() []survey.Rename { return lib.renames(ctx) },
		})
	})
}

// renames lists the project's recently renamed files. If the history is slow or incomplete, it lists fewer.
func (lib *Library) renames(ctx context.Context) []survey.Rename {
	const commits, timeout = 2000, 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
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
