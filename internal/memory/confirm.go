package memory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/textutil"
	"gitmem/store"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// How confidence falls with time and rises with a confirmation, and how far that moves reverify_after.
const (
	weeklyDecay       = 0.02
	leastConfidence   = 0.05
	confirmationGain  = 0.05
	mostConfidence    = 0.98
	defaultReverifyIn = 90 * day
)

// Confidence returns a lesson's confidence on a day: as written, less the decay
// for each full week since it was last confirmed or else became valid. It is
// never stored, so nothing decays twice. Zero means that the lesson states none.
func Confidence(l *lesson.Lesson, today time.Time) float64 {
	since := cmp.Or(l.LastConfirmed, l.ValidAt)
	if l.Confidence == 0 || since.IsZero() {
		return l.Confidence
	}
	weeks := max(0, today.Sub(since.Truncate(day))/week)
	return max(hundredths(l.Confidence-weeklyDecay*float64(weeks)), min(l.Confidence, leastConfidence))
}

func hundredths(x float64) float64 { return math.Round(x*100) / 100 }

// Confirm records that a lesson still holds: it adds evidence, restarts the decay of its
// confidence, moves a due reverify_after on, anchors it to the code as that stands,
// and accepts the loss of what it names.
// evidence may be empty. Any anchors that are given replace the lesson's own.
func (m *Memory) Confirm(ctx context.Context, ref, evidence string, anchors ...lesson.Anchor) (Written, error) {
	anchors, err := m.stampAnchors(ctx, anchors)
	if err != nil {
		return Written{}, err
	}
	lost, err := m.lostNames(ctx, ref)
	if err != nil {
		return Written{}, err
	}
	w, err := only(m.Change(ctx, "Confirm", []string{ref}, func(tx *Tx, w *Written) error {
		item, _ := m.Find(ctx, w.ID, View{}) // SetKeys reports a lesson that cannot be read
		if !item.Current() && lesson.Closed(item.Status) {
			return fmt.Errorf("%s is %s; if it holds after all, run `gitmem restore %[1]s`", w.ID, item.Status)
		}
		return tx.SetKeys(w.ID, func(l *lesson.Lesson) []lesson.Change {
			changes := append(confirmationKeys(l, evidence), lesson.Extend(knownGoneKey, l.KnownGone, lost...)...)
			if item.Unlanded != "" { // it was found true without that work, so it does not depend on it
				m.Warn(store.Effectf("%s is no longer tied to the branch %s, whose work this checkout lacks",
					w.ID, item.Unlanded))
				changes = append(changes, lesson.Delete(fromBranchKey))
			}
			if len(anchors) > 0 {
				return append(changes, lesson.SetList("anchors", anchorStrings(anchors)))
			}
			return append(changes, m.renewAnchors(ctx, l)...)
		})
	}))
	if err != nil {
		return w, err
	}
	m.dropCodeMark(w.ID)
	if err := m.SaveUse(m.UseOf(Item{ID: w.ID, Rev: w.Rev, Global: m.own.global}).Vouched()); err != nil {
		m.Warn(err)
	}
	return w, nil
}

func confirmationKeys(l *lesson.Lesson, evidence string) []lesson.Change {
	today := Today()
	again := l.LastConfirmed.Truncate(day).Equal(today)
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
		next := today.Add(interval).Truncate(day)
		changes = append(changes, lesson.SetRaw("reverify_after", lesson.FormatDate(next)))
	}
	return changes
}
