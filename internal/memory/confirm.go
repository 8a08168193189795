package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory/anchor"
	"gitmem/internal/textutil"
	"gitmem/store"
)

const (
	week = 7 * 24 * time.Hour

	weeklyDecay       = 0.02
	leastConfidence   = 0.05
	confirmationGain  = 0.05
	mostConfidence    = 0.98
	defaultReverifyIn = 90 * 24 * time.Hour
)

// Confidence returns a lesson's confidence on a day: as written, less the decay
// for each full week since it was last confirmed or else became valid. It is
// never stored, so nothing decays twice. Zero means that the lesson states none.
func Confidence(l *lesson.Lesson, today time.Time) float64 {
	since := cmp.Or(l.LastConfirmed, l.ValidAt)
	if l.Confidence == 0 || since.IsZero() {
		return l.Confidence
	}
	weeks := max(0, today.Sub(since.Truncate(24*time.Hour))/week)
	return max(hundredths(l.Confidence-weeklyDecay*float64(weeks)), min(l.Confidence, leastConfidence))
}

func hundredths(x float64) float64 { return math.Round(x*100) / 100 }

// Confirm records that a lesson still holds: it adds evidence, restarts the
// decay of its confidence, moves a due reverify_after on, and anchors it to the
// code as that stands. evidence may be empty.
func (w *Memory) Confirm(ctx context.Context, ref, evidence string) (Written, error) {
	return w.ConfirmAt(ctx, ref, evidence, nil)
}

// ConfirmAt is Confirm with anchors, if any, that replace the lesson's own.
func (w *Memory) ConfirmAt(ctx context.Context, ref, evidence string, anchors []lesson.Anchor) (Written, error) {
	anchors, err := w.stampAll(ctx, anchors)
	if err != nil {
		return Written{}, err
	}
	var id string
	err = w.Update(ctx, "Confirm", func(tx *store.Tx) (err error) {
		id, err = w.ownID(ctx, ref)
		if err != nil {
			return err
		}
		if item, err := w.Find(ctx, id, View{}); err == nil && !item.Current() && lesson.Closed(item.Status) {
			return fmt.Errorf("%s is %s; if it holds after all, run `gitmem restore %[1]s`", id, item.Status)
		}
		return change(tx, id, func(l *lesson.Lesson) []lesson.Change {
			changes := append(confirmation(l, evidence), w.cutFromWork(ctx, l)...)
			if len(anchors) > 0 {
				return append(changes, lesson.SetList("anchors", anchorStrings(anchors)))
			}
			return append(changes, w.renewAnchors(ctx, l)...)
		})
	})
	if err != nil {
		return Written{}, err
	}
	w.unflag(id)
	if err := w.vouchFor(ctx, id); err != nil {
		w.Warn(err)
	}
	return w.written(id)
}

func confirmation(l *lesson.Lesson, evidence string) []lesson.Change {
	today := Today()
	again := l.LastConfirmed.Truncate(24 * time.Hour).Equal(today)
	changes := []lesson.Change{lesson.SetRaw("last_confirmed", lesson.FormatDate(today))}
	entry := lesson.FormatDate(today) + ": " + cmp.Or(textutil.Squeeze(evidence), "confirmed")
	if !slices.Contains(l.Evidence, entry) {
		changes = append(changes, lesson.SetList("evidence", append(l.Evidence, entry)))
	}
	if l.Confidence > 0 && l.Confidence < mostConfidence && !again {
		raised := min(hundredths(l.Confidence+confirmationGain), mostConfidence)
		changes = append(changes, lesson.SetRaw("confidence", strconv.FormatFloat(raised, 'f', -1, 64)))
	}
	if l.Status == lesson.Pending {
		changes = append(changes, lesson.Set("status", lesson.Active))
	}
	if !l.ReverifyAfter.IsZero() && !l.ReverifyAfter.After(today) {
		// The author's own interval, where the lesson shows it.
		interval := defaultReverifyIn
		if since := cmp.Or(l.LastConfirmed, l.ValidAt); !since.IsZero() && l.ReverifyAfter.Sub(since) >= week {
			interval = l.ReverifyAfter.Sub(since)
		}
		changes = append(changes, lesson.SetRaw("reverify_after", lesson.FormatDate(today.Add(interval).Truncate(24*time.Hour))))
	}
	return changes
}

func (w *Memory) renewAnchors(ctx context.Context, l *lesson.Lesson) []lesson.Change {
	if len(l.Anchors) == 0 || !w.HasCodeOf(l.Project) {
		return nil
	}
	checkout := anchor.NewCheckout(w.Project)
	var renewed []lesson.Anchor
	for _, a := range l.Anchors {
		switch now, exists := checkout.Renew(ctx, a); {
		case !exists:
			w.Warn(fmt.Errorf("%s: dropped the anchor %s, whose code is gone; `gitmem confirm --anchor` sets another", l.ID, anchor.Place(a)))
		case now.File != path.Clean(a.File) && len(w.Project.Published(ctx, []string{now.File})) == 0:
			// The code has moved to a file that the team has not seen. The old name still leads there.
			now.File = a.File
			renewed = append(renewed, now)
		default:
			renewed = append(renewed, now)
		}
	}
	return []lesson.Change{lesson.SetList("anchors", anchorStrings(renewed))}
}

// ErrEndsBeforeStart refuses a date by which a lesson would never have held.
var ErrEndsBeforeStart = errors.New("a lesson cannot end before it starts")

func (m *Memory) checkEnd(ctx context.Context, ref string, end time.Time) error {
	item, _ := m.Find(ctx, ref, View{}) // the write itself reports a missing lesson
	if start := time.Time(item.ValidAt).Truncate(24 * time.Hour); !end.IsZero() && end.Before(start) {
		return fmt.Errorf("%w: %s holds from %s, which is after %s", ErrEndsBeforeStart, item.ID, item.ValidAt, lesson.FormatDate(end))
	}
	return nil
}
