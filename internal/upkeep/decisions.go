package upkeep

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"strconv"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/memory/anchor"
	"gitmem/internal/upkeep/learn"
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
		another := (f.Kind == KindAnchor || f.Kind == KindName || f.Kind == KindOverdue) && k.Rev != rev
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

// isNew reports whether a lesson is recent, and this person has yet to decide on it.
func (r reviews) isNew(id string, added time.Time) bool {
	return r.Kept[id].At.IsZero() && added.After(cmp.Or(r.Started, time.Now()).Add(-newFor))
}

// Keep takes a lesson off this person's queue as it is. One whose code has changed or whose date has passed
// is confirmed, since that is what keeping it says, unless that would drop an anchor. A teammate's new
// lesson is vetted, which takes it off everyone's queue.
func Keep(ctx context.Context, m *memory.Memory, e Entry) error {
	d, err := m.Get(ctx, e.ID, memory.View{})
	if err != nil {
		return err
	}
	authors, err := m.Authorships(ctx, d.ID)
	if err != nil {
		return err
	}
	keeper, _, err := m.Store.Author(ctx)
	if err != nil {
		return err
	}
	written, evidence := authors[d.ID], "kept in review by "+keeper
	isNew := local.Load[reviews](m.Local(), local.Reviewed).isNew(d.ID, written.Added)
	unstamped := slices.ContainsFunc(d.Anchors, func(a lesson.Anchor) bool { return !anchor.Stamped(a) })
	switch {
	case !d.Current():
	case (d.CodeChanged != nil || unstamped || overdue(d, memory.Today())) && !losesAnchor(ctx, m, d):
		_, err = m.Confirm(ctx, d.ID, evidence)
	case isNew && written.ByTeammate && !d.Private && m.VettedBy(d, written) == "":
		var vetted memory.Written
		vetted, err = m.Vet(ctx, d.ID, evidence)
		e.Rev = vetted.Rev
	}
	if err != nil {
		return err
	}
	return MarkReviewed(m, e)
}

// Accept makes a lesson of a candidate; see [learn.Accept]. A person who does so has reviewed
// that lesson, so it comes up as new only if an agent accepted it.
func Accept(ctx context.Context, m *memory.Memory, id string, edited learn.Proposal) (memory.Written, error) {
	written, err := learn.Accept(ctx, m, id, edited)
	if err != nil || !m.UsedByPerson() {
		return written, err
	}
	return written, MarkReviewed(m, Entry{Item: memory.Item{ID: written.ID, Rev: written.Rev}})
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
