package upkeep

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/memory/anchor"
	"gitmem/internal/session"
	"gitmem/store"
)

// Why a lesson is up for review, the most pressing first.
const (
	ReviewStale     = "stale"
	ReviewUnhelpful = "unhelpful"
	ReviewNew       = "new"
	ReviewUnused    = "never-recalled"
)

const (
	day = 24 * time.Hour
	// The first review goes back this far. From then on, a lesson is new until it is reviewed.
	newFor = 7 * day
	// Before this age, never having been recalled says little.
	unusedAfter = 30 * day
	// A lesson that was kept is not asked about again for this long, unless something changes.
	keptFor = 90 * day
)

// An Entry is a lesson that is up for review.
type Entry struct {
	memory.Item
	Kind    string   `json:"kind"`
	Reasons []string `json:"reasons"`
}

// reviews is the content of [local.Reviewed]: this person's decisions, which stay on this machine.
type reviews struct {
	Started time.Time       `json:"started,omitzero"` // the first review
	Kept    map[string]kept `json:"kept,omitempty"`
}

type kept struct {
	At       time.Time `json:"at"`
	Findings []string  `json:"findings,omitempty"` // digests of those that the person accepted
	Rev      string    `json:"rev,omitempty"`      // the version that they saw
	Earlier  *kept     `json:"earlier,omitempty"`  // for [UnmarkReviewed]
}

// Queue lists the stale, unhelpful, new and never-recalled lessons, in that order and each
// once. Never nil.
func Queue(ctx context.Context, m *memory.Memory) ([]Entry, error) {
	// git reads the history while this process reads the lessons.
	var created map[string]time.Time
	var logErr error
	var logging sync.WaitGroup
	logging.Go(func() { created, logErr = creationTimes(ctx, m) })
	findings, lessons, err := stale(ctx, m)
	logging.Wait()
	if err := cmp.Or(err, logErr); err != nil {
		return nil, err
	}
	state, now := local.Load[reviews](m.Local(), local.Reviewed), time.Now()
	doubts, revs := map[string][]string{}, make(map[string]string, len(lessons))
	for _, d := range lessons {
		revs[d.ID] = d.Rev
	}
	for _, f := range findings {
		// Changed code and a passed date are accepted only for the version that was kept.
		decision := state.Kept[f.ID]
		another := (f.Kind == KindAnchor || f.Kind == KindOverdue) && decision.Rev != revs[f.ID]
		if another || now.Sub(decision.At) > keptFor || !slices.Contains(decision.Findings, digest(f.Reason)) {
			doubts[f.ID] = append(doubts[f.ID], f.Reason)
		}
	}
	newSince := now.Add(-newFor)
	if !state.Started.IsZero() {
		newSince = state.Started.Add(-newFor)
	}
	shown := session.TotalUsage(m.Local()).Lessons
	var doubted, unhelpful, fresh, unused []*Entry // too large to copy as the lists grow
	uses := map[string]memory.Use{}
	for _, used := range m.Unhelpful(ctx) {
		uses[used.Key()] = used.Use
	}
	for _, d := range lessons {
		born, keptAt := created[d.ID], state.Kept[d.ID].At
		switch {
		case len(doubts[d.ID]) > 0:
			doubted = append(doubted, &Entry{d.Item, ReviewStale, doubts[d.ID]})
		case !d.Current() || !concerns(m, d.Item):
		case uses[d.Key()].Raised.After(keptAt):
			unhelpful = append(unhelpful, &Entry{d.Item, ReviewUnhelpful, uses[d.Key()].Complaints()})
		case keptAt.IsZero() && born.After(newSince):
			fresh = append(fresh, &Entry{d.Item, ReviewNew, []string{"added on " + born.Format(time.DateOnly)}})
		case shown[d.Key()].Count == 0 && !d.Sensitive && now.Sub(born) > unusedAfter && now.Sub(keptAt) > keptFor &&
			now.Sub(time.Time(d.LastConfirmed)) > unusedAfter:
			unused = append(unused, &Entry{d.Item, ReviewUnused, []string{"never recalled on this machine; added on " + born.Format(time.DateOnly)}})
		}
	}
	ordered := slices.Concat(doubted, unhelpful, fresh, unused)
	queue := make([]Entry, len(ordered))
	for i, entry := range ordered {
		queue[i] = *entry
	}
	return queue, nil
}

// plannedForReview is the largest store that is planned anew each time that the queue is listed.
const plannedForReview = 2000

// PlanToReview is [PlanSize] for the queue. In a large store it gives the size of
// the last plan that dream, or the end of a session, has made.
func PlanToReview(ctx context.Context, m *memory.Memory) (Summary, error) {
	if total, err := m.Count(ctx); err != nil || total > plannedForReview {
		return lastSummary(m), err
	}
	return PlanSize(ctx, m)
}

// StaleReasons returns what [Stale] would say of one lesson, and reads no other.
func StaleReasons(ctx context.Context, m *memory.Memory, id string) (reasons []string, err error) {
	d, err := m.Get(ctx, id, memory.View{})
	if err != nil {
		return nil, err
	}
	s, err := examine(ctx, m, []*memory.Detail{d})
	if err != nil {
		return nil, err
	}
	for _, f := range s.findings {
		reasons = append(reasons, f.Reason)
	}
	return reasons, nil
}

func digest(text string) string { return strconv.FormatUint(hashOf(text), 16) }

// creationTimes tells when each lesson was first recorded.
func creationTimes(ctx context.Context, m *memory.Memory) (map[string]time.Time, error) {
	commits, err := m.Store.Log(ctx, store.LogFilter{})
	created := map[string]time.Time{}
	for _, commit := range commits {
		commit.Time = m.Misdates().TimeOf(commit)
		for _, change := range commit.Changes {
			if id, isLesson := store.LessonID(change.Path); isLesson && (created[id].IsZero() || commit.Time.Before(created[id])) {
				created[id] = commit.Time
			}
		}
	}
	return created, err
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
