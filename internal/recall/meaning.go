package recall

import (
	"context"
	"slices"

	"gitmem/internal/memory"
	"gitmem/internal/search"
	"gitmem/internal/search/words"
)

// forMeaning fills the places that words left free with lessons close in
// meaning, for a user who has asked for that.
func forMeaning(ctx context.Context, m *memory.Library, prompt string, byWords []Note) (notes []Note) {
	settings := m.Rules().Settings.Recall
	full := func() bool { return settings.Limit > 0 && len(byWords)+len(notes) >= settings.Limit }
	// "ok" and "go on" are close to something, and mean nothing.
	if !settings.Enabled || full() || len(words.Terms(prompt[:min(len(prompt), 200)])) < 2 {
		return nil
	}
	for _, item := range search.ByMeaningForPrompt(ctx, m, prompt) {
		if !full() && !slices.ContainsFunc(byWords, func(n Note) bool { return n.Key() == item.Key() }) {
			notes = append(notes, Note{Lesson: &item, Why: "it is close in meaning"})
		}
	}
	return notes
}
