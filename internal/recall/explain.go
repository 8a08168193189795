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

// Explain searches for the prompt that had this outcome, and says what became of
// each result: the hook also heeds rules, paths and limits, and ignores the query's filters.
func (o Outcome) Explain(ctx context.Context, m *memory.Library, q memory.Query) ([]Explained, error) {
	q.Explain = true
	items, err := search.Lessons(ctx, m, q)
	if err != nil {
		return nil, err
	}
	explained := make([]Explained, len(items))
	for i, item := range items {
		isItem := func(n Note) bool { return n.Lesson != nil && n.Lesson.Key() == item.Key() }
		shown, missed := slices.IndexFunc(o.Shown, isItem), slices.IndexFunc(o.Missed, isItem)
		v := Verdict{Shown: shown >= 0, Reason: item.Why.Reason}
		switch {
		case shown >= 0:
			if o.Shown[shown].Strength == 0 || !item.Confident && !item.Doubtful {
				v.Reason = o.Shown[shown].Why
			}
		case missed >= 0:
			v.Reason = o.Missed[missed].Held
		case item.Sensitive:
			v.Reason = "it is sensitive"
		case !item.Current():
			v.Reason = "it does not hold today"
		case !m.Rules().Settings.Recall.Enabled:
			v.Reason = "recall.enabled is off"
		case item.Confident || item.Doubtful:
			v.Reason = "it is not among the best without this search's filters"
		}
		explained[i] = Explained{item, v}
	}
	return explained, nil
}
