package memory

import (
	"context"

	"gitmem/internal/index"
	"gitmem/internal/index/cue"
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
		for _, hit := range index.ForEdit(index.EditQuery{Edit: edit, Keep: keep}, l.indexes()...) {
			cued = append(cued, Cued{l.item(hit.Index, hit.Entry), hit.Verdict})
		}
		return nil
	})
	return cued, err
}

// Quoted returns the commands among the lesson's cues.
func (it Item) Quoted() []cue.Cue { return it.entry.Quoted }
