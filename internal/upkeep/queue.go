package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep/learn"
)

// The kinds of entry in the queue.
const (
	ReviewConflict  = "conflict"
	ReviewKeptBack  = "kept-back"
	ReviewStale     = "stale"
	ReviewUnhelpful = "unhelpful"
	ReviewCandidate = "candidate"
	ReviewDream     = "dream"
	ReviewNew       = "new"
	ReviewUnused    = "never-recalled"
)

// byUrgency lists every kind. Those up to the stale ones can mislead an agent or a team today.
var byUrgency = [...]string{
	ReviewConflict, ReviewKeptBack, ReviewStale, ReviewUnhelpful, ReviewDream, ReviewNew, ReviewCandidate, ReviewUnused,
}

func rank(kind string) int { return slices.Index(byUrgency[:], kind) }

const (
	// The first review goes back this far. From then on, a lesson is new until it is reviewed.
	newFor = 7 * day
	// Before this age, never having been recalled says little.
	unusedAfter = 30 * day
	// A lesson that was kept is not asked about again for this long, unless something changes.
	keptFor = 90 * day
)

// An Entry is something that waits for a person's decision. A rule, a candidate and the dream
// plan are no lessons: they have only an id and a description.
type Entry struct {
	memory.Item
	Kind    string   `json:"kind"`
	Reasons []string `json:"reasons"`
	memory.Authorship
}

func entryOf(item memory.Item, kind string, reasons ...string) Entry {
	return Entry{Item: item, Kind: kind, Reasons: reasons}
}

// Urgent reports whether an entry should not wait.
func (e Entry) Urgent() bool { return rank(e.Kind) <= rank(ReviewStale) }

// Queue returns all that waits for a decision, most urgent first, with each lesson once. Never nil.
func Queue(ctx context.Context, m *memory.Memory) ([]Entry, error) {
	authors, err := m.Authorships(ctx, "")
	if err != nil {
		return nil, err
	}
	ofLessons := func(ctx context.Context, m *memory.Memory) ([]Entry, error) { return lessonEntries(ctx, m, authors) }
	all := []Entry{}
	for _, source := range []func(context.Context, *memory.Memory) ([]Entry, error){
		conflictEntries, keptBackEntries, ofLessons, ruleEntries, candidateEntries, dreamEntries,
	} {
		entries, err := source(ctx, m)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	for i, e := range all {
		if e.Rev != "" {
			all[i].Authorship = authors[e.ID]
		}
	}
	all = textutil.UniqueBy(all, func(e Entry) string { return cmp.Or(e.File, e.Kind+" "+e.ID) })
	slices.SortStableFunc(all, func(a, b Entry) int { return rank(a.Kind) - rank(b.Kind) })
	return all, nil
}

// SumUp counts a queue by kind, as in "1 conflict, 3 stale".
func SumUp(queue []Entry) string {
	counts := map[string]int{}
	for _, e := range queue {
		counts[e.Kind]++
	}
	var parts []string
	for _, kind := range byUrgency {
		switch n := counts[kind]; {
		case n == 0:
		case kind == ReviewDream:
			parts = append(parts, "a clean-up plan")
		case kind == ReviewKeptBack:
			parts = append(parts, fmt.Sprintf("%d that sync will not push", n))
		case n > 1 && (kind == ReviewConflict || kind == ReviewCandidate):
			parts = append(parts, fmt.Sprintf("%d %ss", n, kind))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ReplaceAll(kind, "-", " ")))
		}
	}
	return strings.Join(parts, ", ")
}

// fileEntry returns the entry of a lesson, or of another file of the store.
func fileEntry(ctx context.Context, m *memory.Memory, id, kind, reason string) Entry {
	item, err := m.Find(ctx, id, memory.View{})
	if err != nil || item.ID != id || !m.Owns(item) {
		item = memory.Item{ID: id, Description: id}
	}
	return entryOf(item, kind, reason)
}

func conflictEntries(ctx context.Context, m *memory.Memory) (entries []Entry, err error) {
	const reason = "two changes could not be merged; `gitmem conflicts` shows both"
	found, err := m.Conflicts()
	for _, c := range found {
		entries = append(entries, fileEntry(ctx, m, c.ID, ReviewConflict, reason))
	}
	return entries, err
}

func keptBackEntries(ctx context.Context, m *memory.Memory) (entries []Entry, err error) {
	found, err := m.KeptBack(ctx)
	for _, k := range found {
		reason := "sync leaves it on this machine: " + k.Reason
		if k.Command != "" {
			reason += "; `" + k.Command + "` lets the next sync push it"
		}
		entries = append(entries, fileEntry(ctx, m, k.ID, ReviewKeptBack, reason))
	}
	return entries, err
}

// lessonEntries lists the stale, unhelpful, new and never-recalled lessons.
func lessonEntries(
	ctx context.Context, m *memory.Memory, authors map[string]memory.Authorship,
) (entries []Entry, err error) {
	findings, lessons, err := stale(ctx, m)
	if err != nil {
		return nil, err
	}
	findingsOf, unhelpful := map[string][]Finding{}, map[string]memory.Used{}
	for _, f := range findings {
		findingsOf[f.ID] = append(findingsOf[f.ID], f)
	}
	for _, used := range m.Uses(ctx, func(u memory.Use) bool { return !u.Raised.IsZero() }) {
		unhelpful[used.Key()] = used
	}
	state, shown := local.Load[reviews](m.Local(), local.Reviewed), usage.Total(m.Local()).Lessons
	for _, d := range lessons {
		added, decision, used := authors[d.ID].Added, state.Kept[d.ID], unhelpful[d.Key()]
		addedOn := "added on " + added.Format(time.DateOnly)
		isOld := time.Since(added) > unusedAfter && time.Since(time.Time(d.LastConfirmed)) > unusedAfter
		switch doubts := decision.unaccepted(findingsOf[d.ID], d.Rev); {
		case len(doubts) > 0:
			entries = append(entries, entryOf(d.Item, ReviewStale, doubts...))
		case !d.Current() || !concerns(m, d.Item):
		case used.Use.Raised.After(decision.At) && len(used.Complaints()) > 0:
			entries = append(entries, entryOf(d.Item, ReviewUnhelpful, used.Complaints()...))
		case state.isNew(d.ID, added) && m.VettedBy(d, authors[d.ID]) == "":
			entries = append(entries, entryOf(d.Item, ReviewNew, addedOn))
		case shown[d.Key()].Count == 0 && !d.Sensitive && isOld && time.Since(decision.At) > keptFor:
			reason := "never recalled on this machine; " + addedOn
			entries = append(entries, entryOf(d.Item, ReviewUnused, reason))
		}
	}
	return entries, nil
}

// ruleEntries lists the rules whose pauses are passed over. Only the team can change one, so it still pauses.
func ruleEntries(_ context.Context, m *memory.Memory) (entries []Entry, _ error) {
	decisions := local.Load[reviews](m.Local(), local.Reviewed).Kept
	for _, rule := range m.IgnoredRules() {
		item := memory.Item{ID: usage.RulePrefix + rule.Name, Description: "The rule " + rule.Name}
		if rule.Since.After(decisions[item.ID].At) {
			reason := fmt.Sprintf("agents passed over %d of its pauses in a row; narrow it, or have it show or deny",
				rule.PassedOver)
			entries = append(entries, entryOf(item, ReviewUnhelpful, reason))
		}
	}
	return entries, nil
}

func candidateEntries(ctx context.Context, m *memory.Memory) (entries []Entry, err error) {
	found, err := learn.List(ctx, m)
	for _, c := range found {
		item := memory.Item{ID: c.ID, Description: c.Proposal.Description, Private: c.Private}
		reason := "proposed as a lesson (" + c.Kind + "); `gitmem learn` has the evidence"
		entries = append(entries, entryOf(item, ReviewCandidate, reason))
	}
	return entries, err
}

func dreamEntries(ctx context.Context, m *memory.Memory) ([]Entry, error) {
	plan, err := planSize(ctx, m)
	if err != nil || plan.Changes+plan.Questions == 0 {
		return nil, err
	}
	item := memory.Item{ID: "dream-plan", Description: "A clean-up is planned"}
	reason := fmt.Sprintf("changes that it can make: %d; suggestions for you to decide on, such as duplicates: %d; "+
		"`gitmem dream` prints them", plan.Changes, plan.Questions)
	return []Entry{entryOf(item, ReviewDream, reason)}, nil
}
