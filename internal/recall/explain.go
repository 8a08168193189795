package recall

import (
	"context"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/search"
)

// An Explained is a search result with what the prompt hook would make of it.
type Explained struct {
	memory.Item
	Hook Verdict `json:"hook"`
}

// A Verdict says whether the hook would show a lesson to a fresh session, and why.
type Verdict struct {
	Shown  bool   `json:"shown"`
	Reason string `json:"reason"`
}

// Explain searches, then runs the hook's own code on the same words, since the
// hook also heeds rules, paths and limits, and ignores the query's filters.
func Explain(ctx context.Context, m *memory.Memory, dir string, q memory.Query) ([]Explained, error) {
	q.Explain = true
	items, err := search.Lessons(ctx, m.Library, q)
	if err != nil {
		return nil, err
	}
	notes, err := ForPrompt(ctx, m, dir, q.Text, nil)
	if err != nil {
		return nil, err
	}
	page := NewLayout(m).Compose(nil, notes)
	explained := make([]Explained, len(items))
	for i, item := range items {
		isItem := func(n Note) bool { return n.Lesson != nil && n.Key() == item.Key() }
		v := Verdict{Reason: item.Why.Reason}
		switch chosen := slices.IndexFunc(notes, isItem); {
		case slices.ContainsFunc(page.Shown, isItem):
			v.Shown = true
			if !item.Confident || notes[chosen].Rule != "" {
				v.Reason = notes[chosen].Why
			}
		case chosen >= 0 && notes[chosen].Surplus:
			v.Reason = "better lessons fill recall.limit"
		case chosen >= 0:
			v.Reason = "better lessons fill recall.budget"
		case item.Sensitive:
			v.Reason = "it is sensitive"
		case !item.Current():
			v.Reason = "it does not hold today"
		case !m.Rules().Settings.Recall.Enabled:
			v.Reason = "recall.enabled is off"
		case item.Confident:
			v.Reason = "it is not among the best without this search's filters"
		}
		explained[i] = Explained{item, v}
	}
	return explained, nil
}
