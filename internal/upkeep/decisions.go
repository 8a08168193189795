package upkeep

import (
	"context"
	"hash/fnv"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/memory/anchor"
)

// reviews is the content of [local.Reviewed]: this person's decisions, which stay on this machine.
type reviews struct {
	Started time.Time       `json:"started,omitzero"` // the first review
	Kept    map[string]kept `json:"kept,omitempty"`
}

// kept is a person's decision to keep a lesson.
type kept struct {
	At       time.Time `json:"at"`
	Findings []string  `json:"findings,omitempty"` // digests of those that the person accepted
	Rev      string    `json:"rev,omitempty"`      // the version that they saw
	Earlier  *kept     `json:"earlier,omitempty"`  // for [UnmarkReviewed]
}

// unaccepted returns the reasons of the findings about a version of a lesson that the decision does not cover.
func (k kept) unaccepted(findings []Finding, rev string) (reasons []string) {
	for _, f := range findings {
		// Changed code and a passed date are accepted only for the version that was kept.
		another := (f.Kind == KindAnchor || f.Kind == KindOverdue) && k.Rev != rev
		if another || time.Since(k.At) > keptFor || !slices.Contains(k.Findings, digest(f.Reason)) {
			reasons = append(reasons, f.Reason)
		}
	}
	return reasons
}

// digest names a finding in [local.Reviewed], so it must not change.
func digest(reason string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(reason))
	return strconv.FormatUint(h.Sum64(), 16)
}

// Keep takes a lesson off the queue as it is. One whose code has changed or whose
// date has passed is confirmed, since that is what keeping it says, unless that would drop an anchor.
func Keep(ctx context.Context, m *memory.Memory, e Entry) error {
	d, err := m.Get(ctx, e.ID, memory.View{})
	if err != nil {
		return err
	}
	unstamped := slices.ContainsFunc(d.Anchors, func(a lesson.Anchor) bool { return !anchor.Stamped(a) })
	if d.Current() && (d.CodeChanged != nil || unstamped || overdue(d, memory.Today())) && !losesAnchor(ctx, m, d) {
		if _, err := m.Confirm(ctx, d.ID, "kept in review"); err != nil {
			return err
		}
	}
	return MarkReviewed(m, e)
}

// losesAnchor reports whether confirming a lesson would drop one of its anchors.
func losesAnchor(ctx context.Context, m *memory.Memory, d *memory.Detail) bool {
	checkout := anchor.NewCheckout(m.Project)
	return m.HasCodeOf(d.Project) && slices.ContainsFunc(d.Anchors, func(a lesson.Anchor) bool {
		_, exists := checkout.Renew(ctx, a)
		return !exists
	})
}

// MarkReviewed records that a person has dealt with an entry in some other way.
func MarkReviewed(m *memory.Memory, e Entry) error {
	state := local.Load[reviews](m.Local(), local.Reviewed)
	if state.Kept == nil {
		state.Started, state.Kept = time.Now(), map[string]kept{}
	}
	decision := kept{At: time.Now(), Findings: state.Kept[e.ID].Findings, Rev: e.Rev}
	if earlier, found := state.Kept[e.ID]; found {
		earlier.Earlier = nil
		decision.Earlier = &earlier
	}
	for _, reason := range e.Reasons {
		if e.Kind == ReviewStale && !slices.Contains(decision.Findings, digest(reason)) {
			decision.Findings = append(decision.Findings, digest(reason))
		}
	}
	state.Kept[e.ID] = decision
	return m.Local().Save(local.Reviewed, state)
}

// UnmarkReviewed takes back the last [MarkReviewed] of a lesson.
func UnmarkReviewed(m *memory.Memory, id string) error {
	state := local.Load[reviews](m.Local(), local.Reviewed)
	if earlier := state.Kept[id].Earlier; earlier != nil {
		state.Kept[id] = *earlier
	} else {
		delete(state.Kept, id)
	}
	return m.Local().Save(local.Reviewed, state)
}
