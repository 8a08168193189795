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
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/secret"
)

// The kinds of candidate.
const (
	KindRevert     = "revert"
	KindFix        = "fix"
	KindHotspot    = "hotspot"
	KindCorrection = "correction"
	KindCommand    = "command"
)

// ErrNotFound is wrapped when an id names no waiting candidate.
var ErrNotFound = errors.New("no such candidate")

// A Candidate is a lesson that nobody has agreed to yet.
type Candidate struct {
	ID       string     `json:"id"` // the same on every run
	Kind     string     `json:"kind"`
	Evidence []Evidence `json:"evidence"`
	Draft    Draft      `json:"draft"`
	Files    []string   `json:"files"`
	Score    float64    `json:"score"`
	// Private is set for what was said in a conversation, which the team has not seen.
	Private bool `json:"private"`
}

// Evidence is a commit, or a moment of a conversation.
type Evidence struct {
	Commit  string    `json:"commit,omitempty"`
	Session string    `json:"session,omitempty"`
	Message string    `json:"message,omitempty"` // for `gitmem chats get`
	Time    time.Time `json:"time"`
	Quote   string    `json:"quote"`
}

// A Draft is the text that is proposed.
type Draft struct {
	Description string `json:"description"`
	Body        string `json:"body"`
}

func idOf(kind string, parts ...string) string { return kind + "-" + digest(parts...) }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}

// masked returns the candidate without secrets, and with lists that are never nil.
func (c Candidate) masked() Candidate {
	c.Draft = Draft{secret.Mask(c.Draft.Description), secret.Mask(c.Draft.Body)}
	c.Files = append([]string{}, c.Files...)
	c.Evidence = slices.Clone(c.Evidence)
	for i := range c.Evidence {
		c.Evidence[i].Quote = secret.Mask(c.Evidence[i].Quote)
	}
	return c
}

// A candidateFolder holds one project's candidates, in [local.Candidates]. Each writer
// has files of its own, so that parallel hooks need no lock:
//
//	found.json        what the last Run found
//	proposed/ID.json  what a hook proposed
//	decided/ID        empty; the candidate was accepted or rejected
type candidateFolder struct {
	local.Dir
	top local.File
}

func candidatesOf(lib *memory.Library) candidateFolder {
	// Several projects may share one store.
	if lib.Pooled() {
		return candidateFolder{lib.Local(), local.Candidates.At(digest(lib.ProjectNames()[0]))}
	}
	return candidateFolder{lib.Local(), local.Candidates}
}

func (s candidateFolder) found() local.File             { return s.top.At("found.json") }
func (s candidateFolder) proposed(id string) local.File { return s.top.At("proposed", id+".json") }
func (s candidateFolder) decided(id string) local.File  { return s.top.At("decided", id).Durable() }

func (s candidateFolder) read() []Candidate {
	all := local.Load[[]Candidate](s.Dir, s.found())
	var proposed []Candidate
	for _, listed := range s.List(s.top.At("proposed")) {
		if c := local.Load[Candidate](s.Dir, listed.File); c.ID+".json" == listed.Base() {
			proposed = append(proposed, c)
		}
	}
	slices.SortFunc(proposed, func(a, b Candidate) int { return cmp.Compare(a.ID, b.ID) })
	return s.waiting(append(all, proposed...))
}

// waiting returns the undecided candidates, each once and the best first.
func (s candidateFolder) waiting(all []Candidate) []Candidate {
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(b.Score, a.Score) })
	waiting, seen := []Candidate{}, map[string]bool{}
	for _, c := range all {
		if !seen[c.ID] && len(c.Evidence) > 0 && !s.Has(s.decided(c.ID)) {
			waiting = append(waiting, c)
		}
		seen[c.ID] = true
	}
	return waiting
}

func (s candidateFolder) decide(id string) error {
	if err := s.Write(s.decided(id), nil); err != nil {
		return err
	}
	return s.Remove(s.proposed(id))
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
	all, err := dropForgotten(ctx, candidatesOf(m.Library))
	if err != nil || len(all) == 0 {
		return all, err
	}
	known, err := readKnownAbout(ctx, m, all)
	if err != nil {
		return nil, err
	}
	return known.uncovered(all), nil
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
func Accept(ctx context.Context, m *memory.Memory, id string, edited Draft) (memory.Written, error) {
	c, err := Get(m.Library, id)
	if err != nil {
		return memory.Written{}, err
	}
	body := strings.TrimSpace(cmp.Or(edited.Body, c.Draft.Body))
	// The commits are named so that a teammate's run finds them covered.
	var commits []string
	for _, e := range c.Evidence {
		if e.Commit != "" && !strings.Contains(body, short(e.Commit)) {
			commits = append(commits, short(e.Commit))
		}
	}
	if commits != nil {
		body += "\n\nCommits: " + strings.Join(commits, ", ")
	}
	draft := memory.Draft{Description: cmp.Or(edited.Description, c.Draft.Description), Body: body + "\n", Type: "project", Private: c.Private}
	// Nor has the team seen a commit that is not pushed.
	for _, e := range c.Evidence {
		draft.Private = draft.Private || e.Commit != "" && !m.Project.IsPushed(ctx, e.Commit)
	}
	if c.Kind == KindCorrection {
		draft.Type = "feedback"
	}
	written, err := m.Add(ctx, draft)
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

func short(hash string) string { return hash[:min(len(hash), 10)] }
