package upkeep

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/memory/catalog"
	"gitmem/store"
)

// AfterSession is the upkeep that needs nobody: it archives old precedents and
// markers, and leaves what the next session start should say.
func AfterSession(ctx context.Context, m *memory.Memory) error {
	_, archiveErr := archiveDated(ctx, m, func() ([]*memory.Detail, error) { return ownLessons(ctx, m) }, true)
	landingErr := m.UpdateWorks(ctx)
	_, staleErr := Stale(ctx, m)
	var dreamErr error
	if mentionDue(m) {
		_, dreamErr = Dream(ctx, m)
	}
	return errors.Join(archiveErr, landingErr, staleErr, dreamErr)
}

// ArchiveDated moves the old precedents and markers out of one lesson.
func ArchiveDated(ctx context.Context, m *memory.Memory, id string) ([]Move, error) {
	return archiveDated(ctx, m, func() ([]*memory.Detail, error) {
		d, err := m.Get(ctx, id, memory.View{})
		if err != nil || d.ID != id || !m.Owns(d.Item) {
			return nil, nil // whoever wrote it has been told what is wrong with it
		}
		return []*memory.Detail{d}, nil
	}, false)
}

// Automatic reports whether a commit only moved old text away or kept gitmem's own
// keys up to date, so that a session which knew the version before has missed nothing.
func Automatic(c store.Commit) bool {
	return c.Action == store.ActionArchive || c.Action == store.ActionTidy
}

func archiveDated(ctx context.Context, m *memory.Memory, load func() ([]*memory.Detail, error), wholeStore bool) (moves []Move, err error) {
	var lessons []*memory.Detail
	plan := func() (d *draft, err error) {
		lessons, err = load()
		if err != nil {
			return nil, err
		}
		d, err = newDraft(m)
		if err != nil {
			return nil, err
		}
		moves, err = d.moveDated(lessons)
		if err != nil || !wholeStore {
			return d, err
		}
		return d, d.dropLapsedInstincts(lessons)
	}
	// Usually there is nothing to do, and then no writer should have to wait.
	d, err := plan()
	if err == nil && len(d.changed()) > 0 {
		err = m.Update(ctx, "Auto-archive old text of", func(tx *store.Tx) error {
			tx.SetAction(store.ActionArchive)
			d, err := plan()
			if err != nil {
				return err
			}
			return d.commit(tx)
		})
	}
	if err != nil {
		return nil, err
	}
	return moves, err
}

// dropLapsedInstincts keeps the core from repeating, until the next dream, a
// lesson that has been closed, deleted or marked sensitive.
func (d *draft) dropLapsedInstincts(lessons []*memory.Detail) error {
	if f, err := d.read(store.CorePath); err != nil || d.unsettled[store.CorePath] || !catalog.HasInstincts(string(f.data)) || !utf8.Valid(f.data) {
		return err
	}
	standing := lesson.NewResolver()
	for _, l := range lessons {
		if l.Lasting() && !l.Sensitive {
			standing.Add(l.ID, l.Name)
		}
	}
	return d.editText(store.CorePath, true, func(core string) string {
		lines := strings.Split(core, "\n")
		begin, end, _ := catalog.InstinctBlock(lines)
		kept := slices.DeleteFunc(slices.Clone(lines[begin:end]), func(line string) bool {
			id, generated := catalog.InstinctTarget(line)
			return generated && len(standing.Resolve(id)) == 0
		})
		return strings.Join(slices.Concat(lines[:begin], kept, lines[end:]), "\n")
	})
}
