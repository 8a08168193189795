package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"gitmem/internal/lesson"
)

const day = 24 * time.Hour

// Misdates are the commits that were made on a machine whose clock was wrong. The date of such
// a commit has yet to come, or it was pushed with a date over a day before that of an ancestor.
type Misdates struct {
	store   *Store
	commits []Commit
	latest  map[string]time.Time // by hash, the time by which each had certainly been made
}

// Misdates reads the dates of both histories.
func (s *Store) Misdates(ctx context.Context) (Misdates, error) {
	found := Misdates{store: s, latest: map[string]time.Time{}}
	for _, h := range s.histories() {
		g, err := h.graph(ctx)
		if err != nil {
			return found, err
		}
		maps.Copy(found.latest, g.misdated(h.pushedTip(), time.Now()))
		wrong := slices.DeleteFunc(g.commits, func(c Commit) bool { return found.latest[c.Hash].IsZero() })
		if wrong, err = h.withChanges(ctx, wrong); err != nil {
			return found, err
		}
		found.commits = append(found.commits, wrong...)
	}
	return found, nil
}

// misdated returns, for each such commit, the date of its first well-dated descendant, or else now.
func (g graph) misdated(pushedTip string, now time.Time) map[string]time.Time {
	// An unpushed commit is this machine's own, and an early date there was asked for.
	pushed := make([]bool, len(g.commits))
	if at := slices.IndexFunc(g.commits, func(c Commit) bool { return c.Hash == pushedTip }); at >= 0 {
		pushed, _ = g.ancestors(at)
	}
	earliest, wrong := make([]int64, len(g.commits)), make([]bool, len(g.commits))
	for at, c := range slices.Backward(g.commits) {
		for _, parent := range g.parents[at] {
			earliest[at] = max(earliest[at], earliest[parent])
		}
		if wrong[at] = c.Time.After(now) || pushed[at] && c.Time.Add(day).Unix() < earliest[at]; !wrong[at] {
			earliest[at] = max(earliest[at], c.Time.Unix())
		}
	}
	latest, found := slices.Repeat([]int64{now.Unix()}, len(g.commits)), map[string]time.Time{}
	for at, c := range g.commits {
		if wrong[at] {
			found[c.Hash] = time.Unix(latest[at], 0)
		} else {
			latest[at] = earliest[at]
		}
		for _, parent := range g.parents[at] {
			latest[parent] = min(latest[parent], latest[at])
		}
	}
	return found
}

// TimeOf returns a commit's date or, if that is wrong, the time by which it had been made.
func (m Misdates) TimeOf(c Commit) time.Time {
	if latest, wrong := m.latest[c.Hash]; wrong {
		return latest
	}
	return c.Time
}

// Correct returns the date that key picks from a lesson, unless a wrong clock wrote it: as its
// today, or as a day that it took for past and that has yet to come. Then it returns the day
// by which that was written.
func (m Misdates) Correct(l *lesson.Lesson, key func(*lesson.Lesson) time.Time) time.Time {
	date, text := key(l), l.Fingerprint()
	for _, wrong := range m.commits {
		wasToday := date.Truncate(day).Equal(wrong.Time.Truncate(day))
		if date.After(wrong.Time) || !wasToday && !date.After(m.TimeOf(wrong)) {
			continue
		}
		for _, c := range wrong.Changes {
			// A file that is gone may be this lesson, renamed since.
			isOwn := c.Path == LessonPath(l.ID)
			if !isOwn && m.store.exists(c.Path) {
				continue
			}
			versions, err := m.store.Blobs(c.Old, c.New)
			if err != nil {
				continue
			}
			before, after := parseOrEmpty(versions[0]), parseOrEmpty(versions[1])
			if (isOwn || after.Fingerprint() == text) && key(after).Equal(date) && !key(before).Equal(date) {
				return m.TimeOf(wrong).UTC().Truncate(day)
			}
		}
	}
	return date
}
