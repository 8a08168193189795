package store

import (
	"context"
	"slices"
	"time"

	"gitmem/internal/lesson"
)

const day = 24 * time.Hour

// Misdates are the commits that were made on a machine whose clock was wrong. The date of such
// a commit has yet to come, or it was pushed with a date over a day before that of an ancestor.
type Misdates struct {
	store   *Store
	head    Revision
	commits []Commit
	latest  map[string]time.Time // by hash, the time by which each had certainly been made
}

// Misdates reads the dates of both histories.
func (s *Store) Misdates(ctx context.Context) (Misdates, error) {
	head, err := s.Head()
	found := Misdates{store: s, head: head, latest: map[string]time.Time{}}
	if err != nil {
		return found, err
	}
	for _, h := range s.histories() {
		g, err := h.graph(ctx, time.Time{}, "")
		if err != nil {
			return found, err
		}
		latest := g.misdated(h.pushedTip(), time.Now().Unix())
		commits, err := h.logOf(ctx, g, g.where(func(at int) bool { return latest[g[at].hash] != 0 }), nil, nil)
		if err != nil {
			return found, err
		}
		for _, c := range commits {
			found.latest[c.Hash] = time.Unix(latest[c.Hash], 0)
			found.commits = append(found.commits, c)
		}
	}
	return found, nil
}

// misdated returns, for each such commit, the date of its first well-dated descendant, or else now.
func (g commitGraph) misdated(pushedTip string, now int64) map[string]int64 {
	// An unpushed commit is this machine's own, and an early date there was asked for.
	pushed := make([]bool, len(g))
	if at := slices.IndexFunc(g, func(n node) bool { return n.hash == pushedTip }); at >= 0 {
		g.mark(pushed, at)
	}
	earliest, wrong := make([]int64, len(g)), make([]bool, len(g))
	for at, n := range slices.Backward(g) {
		for _, parent := range n.parents {
			earliest[at] = max(earliest[at], earliest[parent])
		}
		wrong[at] = n.date > now || pushed[at] && n.date < earliest[at]-int64(day/time.Second)
		if !wrong[at] {
			earliest[at] = max(earliest[at], n.date)
		}
	}
	latest, found := slices.Repeat([]int64{now}, len(g)), map[string]int64{}
	for at, n := range g {
		if wrong[at] {
			found[n.hash] = latest[at]
		} else {
			latest[at] = max(n.date, earliest[at])
		}
		for _, parent := range n.parents {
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
			if c.Path != LessonPath(l.ID) && m.exists(c.Path) {
				continue
			}
			versions, err := m.store.Blobs(c.Old, c.New)
			if err != nil {
				continue
			}
			before, after := parseOrEmpty(versions[0]), parseOrEmpty(versions[1])
			sameLesson := c.Path == LessonPath(l.ID) || after.Fingerprint() == text // under a former name
			if sameLesson && key(after).Equal(date) && !key(before).Equal(date) {
				return m.TimeOf(wrong).UTC().Truncate(day)
			}
		}
	}
	return date
}

func (m Misdates) exists(path string) bool {
	file, _ := m.store.Lookup(m.head, path)
	return file.Blob != ""
}
