package memory

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
)

// A Fate is what has become of a lesson since someone saw a version of it.
type Fate struct {
	// Now is the lesson that holds in its place: itself, or the one that has replaced it. It is nil if there is none.
	Now *Item
	// Withdrawn is set if it has been closed or removed, and Corrected if it says something else now.
	Withdrawn, Corrected bool
	Reason               string // why it was retired, if it says
}

// FateOf compares a version of the lesson with some [Item.Key] with the present. A new name, a change of its other
// keys, a confirmation and the archiving of old precedents are no correction. Of a sensitive lesson it tells nothing.
func (lib *Library) FateOf(ctx context.Context, key, rev string) (Fate, error) {
	item, err := lib.Find(ctx, key, View{})
	if err == nil && item.Key() == key && item.Rev == rev && item.Current() {
		return Fate{Now: &item}, nil
	}
	id, global := strings.CutPrefix(key, personalPrefix)
	seen, seenErr := lib.Load(Item{ID: id, Rev: rev, Global: global}) // a purge erases it
	if err != nil || item.Key() != key {
		if seenErr != nil {
			return Fate{Withdrawn: true}, nil
		}
		return lib.fateOfMissing(ctx, seen.Lesson)
	}
	now, err := lib.Load(item)
	switch {
	case err != nil:
		return Fate{}, err
	case item.Current() && item.Sensitive:
		return Fate{}, nil
	case item.Current():
		return Fate{Now: &item, Corrected: seenErr == nil && lib.statement(seen.Lesson) != lib.statement(now.Lesson)}, nil
	}
	fate := Fate{Withdrawn: true}
	if !item.Sensitive {
		fate.Reason = now.Lesson.RetiredReason
	}
	next, holds, err := lib.Successor(ctx, item)
	if holds && !next.Sensitive {
		fate.Now = &next
	}
	return fate, err
}

// fateOfMissing tells a lesson that was removed from one that was renamed, shared, promoted or split.
func (lib *Library) fateOfMissing(ctx context.Context, seen *lesson.Lesson) (Fate, error) {
	items, err := lib.List(ctx, Filter{})
	isSection := func(it Item) bool { return path.Dir(it.ID) == seen.ID && strings.Contains(seen.Body, it.Description) }
	if slices.ContainsFunc(items, isSection) {
		return Fate{}, err
	}
	for _, item := range slices.DeleteFunc(items, func(it Item) bool { return it.Description != seen.Description }) {
		d, loadErr := lib.Load(item)
		err = errors.Join(err, loadErr)
		if loadErr == nil && lib.statement(d.Lesson) == lib.statement(seen) {
			return Fate{Now: &item}, err
		}
	}
	return Fate{Withdrawn: err == nil}, err
}

// statement returns what a lesson says, without its dated records and however its lines are wrapped.
func (lib *Library) statement(l *lesson.Lesson) string {
	end, keyword := time.Now().AddDate(1, 0, 0), lib.Rules().Settings.Precedent.Keyword
	body := lesson.CutCards(l.ID, l.Body, lesson.CutOptions{Keyword: keyword, PrecedentsBefore: end, MarkersBefore: end},
		func(lesson.Card) string { return "" })
	said := strings.Fields(l.Description + "\n" + l.Trigger + "\n" + l.Action)
	for line := range strings.Lines(body) {
		// An archived precedent leaves its label and a link.
		if keyword == "" || !strings.HasPrefix(strings.TrimLeft(line, "->*_ "), keyword) {
			said = append(said, strings.Fields(line)...)
		}
	}
	return strings.Join(said, " ")
}
