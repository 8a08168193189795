package eval

import (
	"context"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/search"
)

// A MemorySubject answers as the recall and search commands do.
type MemorySubject struct {
	*lesson.Resolver
	ctx    context.Context
	memory *memory.Memory
	dir    string
}

// OnMemory returns the subject for prompts that are typed in dir.
func OnMemory(ctx context.Context, m *memory.Memory, dir string) (MemorySubject, error) {
	s := MemorySubject{lesson.NewResolver(), ctx, m, dir}
	items, err := m.List(ctx, memory.Filter{All: true})
	for _, item := range items {
		s.Add(item.ID, item.Name)
	}
	return s, err
}

// Recall lists what the prompt hook would show.
func (s MemorySubject) Recall(prompt string) ([]string, error) {
	outcome, err := recall.Preview(s.ctx, s.memory.Library, recall.Event{Moment: recall.AtPrompt, Dir: s.dir, Prompt: prompt})
	ids := []string{}
	for _, recalled := range outcome.Recalled() {
		ids = append(ids, recalled.ID)
	}
	return ids, err
}

// Search lists the first [Depth] results.
func (s MemorySubject) Search(prompt string) ([]string, error) {
	items, err := search.Lessons(s.ctx, s.memory.Library, memory.Query{Text: prompt, Limit: Depth})
	var ids []string
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids, err
}
