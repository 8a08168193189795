package session

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"gitmem/internal/local"
	"gitmem/store"
)

// Forget takes a purged lesson out of every session and debt, so that no recap names it and no
// waiting note delivers it. The agent's own words and commands stay, as they do in its transcript.
func Forget(ctx context.Context, d local.Dir, key string) (err error) {
	quoted, err := json.Marshal(key)
	if err != nil {
		return err
	}
	mentions := func(f local.Listed) bool { return bytes.Contains(d.Read(f.File), bytes.Trim(quoted, `"`)) }
	for _, listed := range d.List(local.Sessions) {
		if mentions(listed) {
			err = errors.Join(err, amend(ctx, d, listed, func(s *State) { s.forget(key) }))
		}
	}
	for _, listed := range d.List(local.Debts) {
		if mentions(listed) {
			err = errors.Join(err, amend(ctx, d, listed, func(debt *Debt) { delete(debt.Reviews, key) }))
		}
	}
	return err
}

// amend changes a file but not its time, by which sessions are ordered and pruned.
func amend[T any](ctx context.Context, d local.Dir, listed local.Listed, change func(*T)) error {
	if err := local.Update(ctx, d, listed.File, change); err != nil {
		return err
	}
	return os.Chtimes(d.Path(listed), listed.Written, listed.Written)
}

func (s *State) forget(key string) {
	is := func(other string) bool { return other == key }
	isFile := func(path string) bool { return path == store.LessonPath(key) }
	s.Shown, s.Written = slices.DeleteFunc(s.Shown, is), slices.DeleteFunc(s.Written, is)
	s.Reading, s.Writing = slices.DeleteFunc(s.Reading, isFile), slices.DeleteFunc(s.Writing, isFile)
	delete(s.Reviews, key)
	delete(s.Versions, store.LessonPath(key))
	deleteKeysOf(s.Told, key)
	for _, c := range s.Contexts {
		c.forget(key)
	}
	s.Delivery.Deferred = slices.DeleteFunc(s.Delivery.Deferred, func(later Deferred) bool {
		shows := len(later.Shows)
		deleteKeysOf(later.Shows, key)
		return len(later.Shows) < shows
	})
	s.Awaited.Notes = slices.DeleteFunc(s.Awaited.Notes, func(n AwaitedNote) bool { return n.Lesson == key })
	s.Awaited.Pauses = slices.DeleteFunc(s.Awaited.Pauses, func(p AwaitedPause) bool {
		return slices.ContainsFunc(p.Causes, func(c PausedCause) bool { return c.Lesson == key })
	})
}

func (c *Context) forget(key string) {
	deleteKeysOf(c.Shown, key)
	deleteKeysOf(c.Offered, key)
	deleteKeysOf(c.Paused, key)
	delete(c.Given, key)
	if c.Unseen != nil {
		c.Unseen.Keys = slices.DeleteFunc(c.Unseen.Keys, func(other string) bool { return other == key })
	}
}

// deleteKeysOf deletes a lesson's key from a set, with the keys that are made of it and a
// prefix or a suffix, such as those of its sections.
func deleteKeysOf(set map[string]bool, key string) {
	maps.DeleteFunc(set, func(made string, _ bool) bool {
		before, after, found := strings.Cut(made, key)
		return found && (before == "" || strings.HasSuffix(before, ":")) &&
			(after == "" || after[0] == '#' || after[0] == '@')
	})
}
