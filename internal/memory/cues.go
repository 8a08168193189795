package memory

import (
	"context"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
)

// A Cued lesson is one that an edit or a read calls up.
type Cued struct {
	Item
	File string // of the edit
	cue.Verdict
}

// ForEdits returns, edit by edit, the best few lessons whose cues fit it, and that pass a filter.
func (lib *Library) ForEdits(ctx context.Context, f Filter, edits []cue.Edit) (cued []Cued, err error) {
	if len(edits) == 0 {
		return nil, nil
	}
	err = lib.look(ctx, f.View, func(l lookup) error {
		keep := func(at int, e index.Entry) bool { return l.keeps(f, at, e) }
		cued = nil
		for _, hit := range index.ForEdits(index.EditQuery{Edits: edits, Keep: keep}, l.indexes()...) {
			cued = append(cued, Cued{l.item(hit.Index, hit.Entry), hit.File, hit.Verdict})
		}
		return nil
	})
	return cued, err
}

// Quoted returns the commands among the lesson's cues.
func (it Item) Quoted() []cue.Cue { return it.entry.Quoted }
