package memory

import (
	"context"
	"sync"
	"time"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// misdatesOf returns a function that reads a store's misdated commits on first use.
func misdatesOf(s *store.Store) func() store.Misdates {
	return sync.OnceValue(func() store.Misdates {
		// If the history cannot be read, the dates count as they are written.
		misdates, _ := s.Misdates(context.Background())
		return misdates
	})
}

// Misdates returns the commits of the store that a wrong clock has dated. The first call runs git.
func (m *Memory) Misdates() store.Misdates { return m.misdates() }

// A dateMender is the part of an index's source that corrects valid time.
type dateMender func() store.Misdates

// Mend makes a lesson start or end today if it did so at once by a clock that is ahead.
// Only a date that has yet to come costs a look at the history.
func (misdates dateMender) Mend(l *lesson.Lesson) {
	now := time.Now()
	if l.ValidAt.After(now) {
		l.ValidAt = misdates().Correct(l, func(l *lesson.Lesson) time.Time { return l.ValidAt })
	}
	if l.InvalidAt.After(now) {
		l.InvalidAt = misdates().Correct(l, func(l *lesson.Lesson) time.Time { return l.InvalidAt })
	}
}
