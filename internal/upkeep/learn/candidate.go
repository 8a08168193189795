package learn

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/chats"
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
	Proposal Proposal   `json:"draft"`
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

// A Proposal is the text that a candidate would have as a lesson.
type Proposal struct {
	Description string `json:"description"`
	Body        string `json:"body"`
}

func idOf(kind string, parts ...string) string { return kind + "-" + digest(parts...) }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}

func short(hash string) string { return hash[:min(len(hash), 10)] }

func (c Candidate) commits() (hashes []string) {
	for _, e := range c.Evidence {
		if e.Commit != "" {
			hashes = append(hashes, e.Commit)
		}
	}
	return hashes
}

// masked returns the candidate without secrets, and with lists that are never nil.
func (c Candidate) masked() Candidate {
	c.Proposal = Proposal{secret.Mask(c.Proposal.Description), secret.Mask(c.Proposal.Body)}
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

func (s candidateFolder) found() local.File { return s.top.At("found.json") }

func (s candidateFolder) proposed(id string) local.File { return s.top.At("proposed", id+".json") }

func (s candidateFolder) decided(id string) local.File { return s.top.At("decided", id).Durable() }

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

// dropForgotten erases the candidates that quote a message which `chats forget` has erased since.
func (s candidateFolder) dropForgotten(ctx context.Context) error {
	found := local.Load[[]Candidate](s.Dir, s.found())
	if !slices.ContainsFunc(found, func(c Candidate) bool { return c.Private }) {
		return nil
	}
	db, err := chats.OpenToRead(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	kept := slices.DeleteFunc(slices.Clone(found), func(c Candidate) bool {
		return c.Private && slices.ContainsFunc(c.Evidence, func(e Evidence) bool {
			_, err := db.Get(e.Message)
			return errors.Is(err, chats.ErrNotFound)
		})
	})
	if len(kept) == len(found) {
		return nil
	}
	return s.Save(s.found(), kept)
}
