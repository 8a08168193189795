// Package learn proposes lessons from a project's history and from past
// conversations, without a model.
//
// [Run] looks for candidates, and a hook adds one with [Propose]. They stay on
// this machine, outside the store's histories and its index, until someone goes
// through them with [List], [Accept] and [Reject].
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"gitmem/internal/lesson"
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
	s := candidatesOf(m.Library)
	found, err := uncovered(ctx, m.Library, s.waiting(append(all, spoken...)), maxFound)
	if err != nil {
		return nil, err
	}
	for i, c := range found {
		c.Score = math.Round(c.Score*100) / 100
		found[i] = c.masked()
	}
	if err := s.Save(s.found(), found); err != nil {
		return nil, err
	}
	return List(ctx, m)
}

// Propose keeps a candidate for later, unless it has been decided on before.
// It starts no process.
func Propose(lib *memory.Library, c Candidate) error {
	s := candidatesOf(lib)
	if s.Has(s.decided(c.ID)) {
		return nil
	}
	return s.Save(s.proposed(c.ID), c.masked())
}

// List returns the candidates that wait for a decision, the best first. It
// leaves out those that a lesson covers. Never nil.
func List(ctx context.Context, m *memory.Memory) ([]Candidate, error) {
	s := candidatesOf(m.Library)
	if err := s.dropForgotten(ctx); err != nil {
		return nil, err
	}
	all := s.read()
	return uncovered(ctx, m.Library, all, len(all))
}

// Get returns the waiting candidate with this id.
func Get(lib *memory.Library, id string) (Candidate, error) {
	for _, c := range candidatesOf(lib).read() {
		if c.ID == id {
			return c, nil
		}
	}
	return Candidate{}, fmt.Errorf("%w: %s; `gitmem learn` lists them", ErrNotFound, id)
}

// Accept makes a lesson of a candidate. The parts of edited that are not empty
// replace the candidate's own.
func Accept(ctx context.Context, m *memory.Memory, id string, edited Proposal) (memory.Written, error) {
	c, err := Get(m.Library, id)
	if err != nil {
		return memory.Written{}, err
	}
	l := lesson.Lesson{
		Description: cmp.Or(edited.Description, c.Proposal.Description),
		Body:        strings.TrimSpace(cmp.Or(edited.Body, c.Proposal.Body)),
		Type:        "project", Private: c.Private,
	}
	if c.Kind == KindCorrection {
		l.Type = "feedback"
	}
	// The commits are named so that a teammate's run finds them covered.
	var unnamed []string
	for _, commit := range c.commits() {
		l.Private = l.Private || !m.Project.IsPushed(ctx, commit) // the team has not seen it
		if !strings.Contains(l.Body, short(commit)) {
			unnamed = append(unnamed, short(commit))
		}
	}
	if unnamed != nil {
		l.Body += "\n\nCommits: " + strings.Join(unnamed, ", ")
	}
	l.Body += "\n"
	written, err := m.Add(ctx, l, memory.AddOptions{})
	if err != nil {
		return written, err
	}
	return written, candidatesOf(m.Library).decide(id)
}

// Reject drops a candidate for good.
func Reject(lib *memory.Library, id string) error {
	if _, err := Get(lib, id); err != nil {
		return err
	}
	return candidatesOf(lib).decide(id)
}

// Reopen takes back the decision on a candidate, which [Get] returned before it.
func Reopen(lib *memory.Library, c Candidate) error {
	s := candidatesOf(lib)
	if c.ID != filepath.Base(c.ID) || !filepath.IsLocal(c.ID) || !s.Has(s.decided(c.ID)) {
		return fmt.Errorf("%w: %s", ErrNotFound, c.ID)
	}
	if err := s.Remove(s.decided(c.ID)); err != nil {
		return err
	}
	if _, err := Get(lib, c.ID); err == nil {
		return nil // the last run's list still has it
	}
	return Propose(lib, c)
}
