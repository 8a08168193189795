package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/store"
)

// An Authorship says who first wrote a lesson, and when. Restoring or changing a lesson does not make it one's own.
type Authorship struct {
	Author string    `json:"author,omitempty"`
	Email  string    `json:"email,omitempty"`
	Added  time.Time `json:"added,omitzero"`
	// ByTeammate is set for a lesson that was first written as a shared one, under another address than the user's.
	ByTeammate bool `json:"by_teammate,omitempty"`

	othersEdits []authoredChange // oldest first
}

type authoredChange struct {
	store.Change
	author string
}

// Authorships returns, by id, the authorship of the lesson with one id, or for "" of all that the store has had.
func (m *Memory) Authorships(ctx context.Context, id string) (map[string]Authorship, error) {
	_, me, err := m.Store.Author(ctx)
	if err != nil {
		return nil, err
	}
	var filter store.LogFilter
	if id != "" {
		filter.Path = store.LessonPath(id)
	}
	commits, err := m.Store.Log(ctx, filter)
	all := map[string]Authorship{}
	for _, commit := range slices.Backward(commits) {
		byPerson := isPerson(commit.Session, commit.Client)
		for _, c := range commit.Changes {
			id, isLesson := store.LessonID(c.Path)
			if !isLesson || c.New == "" {
				continue
			}
			a, known := all[id]
			if !known {
				a = Authorship{Author: commit.Author, Email: commit.Email, Added: m.Misdates().TimeOf(commit)}
				a.ByTeammate = !c.Private && !strings.EqualFold(commit.Email, me)
			} else if byPerson && len(commit.Parents) == 1 && !strings.EqualFold(commit.Email, a.Email) {
				a.othersEdits = append(a.othersEdits, authoredChange{c, commit.Author})
			}
			all[id] = a
		}
	}
	return all, err
}

// isPerson tells a person's write from an agent's, whose client may name no session. Plain git names no client.
func isPerson(session, client string) bool {
	return session == "" && slices.Contains([]string{"", "cli", "ui", "editor"}, client)
}

// UsedByPerson reports whether a person has opened the memory, and not an agent.
func (m *Memory) UsedByPerson() bool { return isPerson(m.opts.Session, m.opts.Client) }

// VettedBy names the person other than its author who has confirmed a lesson as it now reads, or returns "".
// An agent's confirmation does not count.
func (m *Memory) VettedBy(d *Detail, a Authorship) string {
	if d.LastConfirmed.IsZero() {
		return ""
	}
	for _, edit := range slices.Backward(a.othersEdits) {
		versions, err := m.Store.Blobs(edit.Old, edit.New)
		if err != nil {
			continue // the lesson then stays in the queue
		}
		before, after := parseOrEmpty(versions[0]), parseOrEmpty(versions[1])
		isAdded := func(entry string) bool { return !slices.Contains(before.Evidence, entry) }
		readsTheSame := after.Description == d.Lesson.Description && after.Fingerprint() == d.Lesson.Fingerprint()
		if readsTheSame && slices.ContainsFunc(after.Evidence, isAdded) {
			return edit.author
		}
	}
	return ""
}

// Vet records for the whole team that the user has read a teammate's lesson, and agrees.
// Unlike [Memory.Confirm] it says nothing about this checkout, so the lesson's anchors and branch stay.
func (m *Memory) Vet(ctx context.Context, id, evidence string) (Written, error) {
	return only(m.Change(ctx, "Confirm", []string{id}, func(tx *Tx, w *Written) error {
		return tx.SetKeys(w.ID, func(l *lesson.Lesson) []lesson.Change { return confirmationKeys(l, evidence) })
	}))
}
