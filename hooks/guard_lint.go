package hooks

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/glob"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/search/words"
)

// lint tells the agent what would keep a lesson it has just written from working.
func (h *handler) lint(id string, data []byte) error {
	if !h.settings.Guard.Lint {
		return nil
	}
	l, err := lesson.Parse(id, data)
	if err != nil {
		return err
	}
	if size := utf8.RuneCountInString(l.Description); size == 0 || l.Trigger == "" && !hasOwnDescription(l, data) {
		h.notify("lint.no_description", "id", id)
	} else if over(size, h.settings.Lesson.MaxDescription) {
		h.notify("lint.long_description", "id", id, "size", size, "limit", h.settings.Lesson.MaxDescription)
	}
	for i := range l.Warnings {
		h.notify("lint.problem", "problem", &l.Warnings[i])
	}
	for _, pattern := range l.Paths {
		if err := glob.Check(pattern); err != nil {
			h.notify("lint.bad_path", "id", id, "problem", pattern+": "+err.Error())
		}
	}
	for _, ref := range l.Supersedes {
		if _, err := h.memory.Find(h.ctx, ref, memory.View{}); errors.Is(err, memory.ErrNotFound) {
			h.notify("lint.unknown_lesson", "id", id, "other", ref)
		}
	}
	other, err := h.nearDuplicate(l)
	if other != "" && h.state.Once("duplicate:"+id) {
		h.notify("lint.duplicate", "id", id, "other", other)
	}
	return err
}

// hasOwnDescription is false if the description had to be taken from the body.
func hasOwnDescription(l *lesson.Lesson, data []byte) bool {
	header := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(memory.Text(data)), strings.TrimSpace(l.Body)))
	for line := range strings.Lines(header) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		if (key == "description" || key == "title") && (strings.Trim(value, ` "'`) != "" || !strings.Contains(l.Body, l.Description)) {
			return true
		}
	}
	return false
}

// nearlySame is the share of their terms that two near-duplicates have in common.
const nearlySame = 0.6

func (h *handler) nearDuplicate(l *lesson.Lesson) (string, error) {
	if lesson.Closed(l.Status) {
		return "", nil
	}
	text := l.Description + "\n" + l.Body
	items, err := h.memory.Search(h.ctx, memory.Query{Filter: memory.Filter{Unasked: true}, Text: text[:min(len(text), 2000)], Limit: 4})
	for _, item := range items {
		if item.Key() == l.ID {
			continue
		}
		if d, err := h.memory.Load(item); err == nil && overlap(text, d.Description+"\n"+d.Body) >= nearlySame {
			return item.Key(), nil
		}
	}
	return "", err
}

func overlap(a, b string) float64 {
	termsA, termsB := distinctTerms(a), distinctTerms(b)
	either := len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(termsA, termsB)))))
	return float64(len(termsA)+len(termsB)-either) / float64(max(either, 1))
}

func distinctTerms(text string) []string {
	terms := words.Terms(text)
	slices.Sort(terms)
	return slices.Compact(terms)
}
