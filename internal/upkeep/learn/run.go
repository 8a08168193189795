package learn

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gitmem/internal/memory"
)

// maxFound is more than anyone goes through at once. The next run finds the rest.
const maxFound = 100

// Options say where [Run] looks.
type Options struct {
	Revisions string // a revision or range; HEAD if empty
	// Progress, if set, is called as commits are read.
	Progress func(done, total int64)
}

// Run looks through the project's history and its indexed conversations, and
// returns what [List] will give from then on.
func Run(ctx context.Context, m *memory.Memory, opts Options) ([]Candidate, error) {
	if m.Project == nil {
		return nil, errors.New("learn reads a project's history; run it in one, without --global")
	}
	all, err := fromHistory(ctx, m.Project, opts)
	if err != nil {
		return nil, fmt.Errorf("read the project's history: %w", err)
	}
	spoken, err := fromConversations(ctx, m.Project)
	if err != nil {
		m.Warn(fmt.Errorf("conversations were left out: %w", err))
	}
	known, err := readKnown(ctx, m)
	if err != nil {
		return nil, err
	}
	s := candidatesOf(m.Library)
	found := []Candidate{}
	for _, c := range s.waiting(append(all, spoken...)) {
		if len(found) == maxFound {
			break
		}
		if !known.covers(c) {
			c.Score = math.Round(c.Score*100) / 100
			found = append(found, c.masked())
		}
	}
	if err := s.Save(s.found(), found); err != nil {
		return nil, err
	}
	return known.uncovered(s.read()), nil
}
