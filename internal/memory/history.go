package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/textutil"
	"gitmem/store"
)

// A LogEntry is one commit of the memory.
type LogEntry struct {
	Commit  string       `json:"commit"`
	Date    time.Time    `json:"date"`
	Author  string       `json:"author"`
	Email   string       `json:"email"`
	Session string       `json:"session,omitempty"`
	Client  string       `json:"client,omitempty"`
	Subject string       `json:"subject"`
	Private bool         `json:"private"`
	Changes []FileChange `json:"changes"`
}

// A FileChange is one file going from one version to another.
type FileChange struct {
	ID      string `json:"id"`     // a lesson's id, or the path of another file
	Action  string `json:"action"` // added, changed or removed; in a sync or a lesson's log also conflict or resolved
	Rev     string `json:"rev,omitempty"`
	OldRev  string `json:"old_rev,omitempty"`
	Private bool   `json:"private"`
	Diff    string `json:"diff,omitempty"` // see [Memory.WithDiffs]
}

// fileChanges describes changes for people and programs. Never nil.
func fileChanges(changes []store.Change) []FileChange {
	described := make([]FileChange, len(changes))
	for i, c := range changes {
		described[i] = FileChange{ID: nameOf(c.Path), Action: "changed", Rev: c.New, OldRev: c.Old, Private: c.Private}
		if c.Old == "" {
			described[i].Action = "added"
		} else if c.New == "" {
			described[i].Action = "removed"
		}
	}
	return described
}

// SyncChanges is fileChanges for what a sync carries: each lesson once, and a
// conflict file as a change to its lesson. Never nil.
func SyncChanges(changes []store.Change) []FileChange {
	var lessons, conflicts []store.Change
	for _, c := range changes {
		if subject, isConflict := store.ConflictOf(c.Path); isConflict {
			c.Path = subject
			conflicts = append(conflicts, c)
		} else {
			lessons = append(lessons, c)
		}
	}
	all, listed := []FileChange{}, map[string]bool{}
	for at, c := range fileChanges(slices.Concat(lessons, conflicts)) {
		if at >= len(lessons) {
			c.Action = "conflict"
			if c.Rev == "" {
				c.Action = "resolved"
			}
		}
		if !listed[c.ID] {
			all, listed[c.ID] = append(all, c), true
		}
	}
	return all
}

// nameOf returns what people call a file of the store: a lesson's id, or else its path from lessons/ or the top.
func nameOf(path string) string {
	if id, isLesson := store.LessonID(path); isLesson {
		return id
	}
	return strings.TrimPrefix(path, "lessons/")
}

// A LogQuery narrows the log. Zero fields do not.
type LogQuery struct {
	Lesson  string // may be the id of a removed lesson
	Session string // or the start of one
	Limit   int
}

// Log lists commits, newest first. Never nil.
func (m *Memory) Log(ctx context.Context, q LogQuery) ([]LogEntry, error) {
	commits, err := m.commits(ctx, q)
	entries := make([]LogEntry, len(commits))
	for i, c := range commits {
		entries[i] = LogEntry{
			Commit: c.Hash, Date: c.Time, Author: c.Author, Email: c.Email, Session: c.Session, Client: c.Client,
			Subject: c.Subject, Private: c.Private, Changes: fileChanges(c.Changes),
		}
		if q.Lesson != "" && err == nil {
			entries[i].Changes, err = m.lessonChanges(c)
		}
	}
	return entries, err
}

// lessonChanges describes a commit in one lesson's log. One that changed only
// its conflict is shown as a step between the other side and the version in use.
func (m *Memory) lessonChanges(commit store.Commit) ([]FileChange, error) {
	own := slices.DeleteFunc(slices.Clone(commit.Changes), func(c store.Change) bool {
		_, isConflict := store.ConflictOf(c.Path)
		return isConflict
	})
	if len(own) > 0 {
		return fileChanges(own), nil
	}
	changes := SyncChanges(commit.Changes)
	subject, _ := store.ConflictOf(commit.Changes[0].Path)
	inUse, err := m.Store.VersionAt(commit, subject)
	changes[0].OldRev, changes[0].Rev = cmp.Or(changes[0].OldRev, changes[0].Rev), inUse
	return changes, err
}

func (m *Memory) commits(ctx context.Context, q LogQuery) ([]store.Commit, error) {
	filter := store.LogFilter{Session: q.Session, Limit: q.Limit}
	if q.Lesson != "" {
		id, err := m.anyID(ctx, q.Lesson)
		if err != nil {
			return nil, err
		}
		filter.Path, filter.Conflicts = store.LessonPath(id), true
	}
	commits, err := m.Store.Log(ctx, filter)
	if err != nil || q.Session == "" {
		return commits, err
	}
	var sessions []string
	for _, c := range commits {
		if strings.HasPrefix(c.Session, q.Session) && !slices.Contains(sessions, c.Session) {
			sessions = append(sessions, c.Session)
		}
	}
	session := q.Session
	if !slices.Contains(sessions, session) && len(sessions) > 0 {
		if len(sessions) > 1 {
			return nil, fmt.Errorf("session %q could mean any of: %s", session, strings.Join(sessions, ", "))
		}
		session = sessions[0]
	}
	return slices.DeleteFunc(commits, func(c store.Commit) bool { return c.Session != session }), nil
}

// lastWrite returns the commits of one write: the given revision, the last
// change of the given lesson, or with neither the last change of all.
func (m *Memory) lastWrite(ctx context.Context, target string) ([]store.Commit, error) {
	// Merges are not changes of their own; a few may sit on top.
	recent, err := m.commits(ctx, LogQuery{Lesson: target, Limit: 50})
	for len(recent) > 1 && target != "" && recent[0].Action == store.ActionTidy {
		recent = recent[1:] // gitmem's own upkeep of the file
	}
	if at := slices.IndexFunc(recent, func(c store.Commit) bool { return len(c.Parents) == 1 }); at >= 0 {
		target = recent[at].Hash
	} else if target == "" {
		return nil, err
	}
	commit, revErr := m.Store.Commit(ctx, target)
	if revErr != nil && err != nil {
		return nil, fmt.Errorf("%w, and %w", err, revErr)
	} else if revErr != nil {
		return nil, fmt.Errorf("%s has no committed change of its own", target)
	}
	if commit.Write == "" || len(commit.Parents) != 1 {
		return []store.Commit{commit}, nil
	}
	return m.Store.Log(ctx, store.LogFilter{Write: commit.Write})
}

// A Span is the times of a lesson's first and last commits.
type Span struct{ First, Last time.Time }

// Spans returns the span of each lesson that the store has ever had, by id.
// Unless until is zero, later commits are left out.
func (m *Memory) Spans(ctx context.Context, until time.Time) (map[string]Span, error) {
	commits, err := m.Store.Log(ctx, store.LogFilter{})
	spans := map[string]Span{}
	for _, commit := range commits {
		at := m.Misdates().TimeOf(commit)
		for _, c := range commit.Changes {
			id, isLesson := store.LessonID(c.Path)
			if !isLesson || !until.IsZero() && at.After(until) {
				continue
			}
			span := cmp.Or(spans[id], Span{at, at})
			if at.Before(span.First) {
				span.First = at
			} else if at.After(span.Last) {
				span.Last = at
			}
			spans[id] = span
		}
	}
	return spans, err
}

// A DiffQuery chooses what to compare. With From, the memory as it was then is
// compared with To, by default the present. Without it, the changes are those
// of the last write, or of Target's.
type DiffQuery struct {
	Target   string // a lesson, or without From also a revision
	From, To string // dates or revisions
}

// Diff lists changes with their text. Never nil.
func (m *Memory) Diff(ctx context.Context, q DiffQuery) ([]FileChange, error) {
	var changes []store.Change
	if q.From == "" {
		commits, err := m.lastWrite(ctx, q.Target)
		if err != nil {
			return nil, err
		}
		for _, c := range commits {
			changes = append(changes, c.Changes...)
		}
	} else {
		var err error
		changes, err = m.between(ctx, q.From, q.To)
		if err != nil {
			return nil, err
		}
	}
	if q.Target != "" {
		if id, err := m.anyID(ctx, q.Target); err == nil {
			changes = slices.DeleteFunc(changes, func(c store.Change) bool {
				subject, _ := store.ConflictOf(c.Path)
				return c.Path != store.LessonPath(id) && (subject != store.LessonPath(id) || q.From != "")
			})
		} else if q.From != "" {
			return nil, err
		}
	}
	return m.WithDiffs(fileChanges(changes))
}

// WithDiffs fills in the Diff of each change.
func (m *Memory) WithDiffs(changes []FileChange) ([]FileChange, error) {
	for i, c := range changes {
		versions, err := m.Store.Blobs(c.OldRev, c.Rev)
		if err != nil {
			return nil, err
		}
		changes[i].Diff = Difference("a/"+c.ID, "b/"+c.ID, versions[0], versions[1])
	}
	return changes, nil
}

// Difference returns a unified diff of two versions of a file.
func Difference(oldName, newName string, old, current []byte) string {
	return textutil.Diff(oldName, newName, textutil.Readable(old), textutil.Readable(current))
}

func (m *Memory) between(ctx context.Context, from, to string) ([]store.Change, error) {
	before, err := m.filesAt(ctx, from)
	if err != nil {
		return nil, err
	}
	after, err := m.filesAt(ctx, to)
	if err != nil {
		return nil, err
	}
	byPath := map[string]store.Change{}
	for _, f := range before {
		byPath[f.Path] = store.Change{Path: f.Path, Old: f.Blob, Private: f.Private}
	}
	for _, f := range after {
		byPath[f.Path] = store.Change{Path: f.Path, Old: byPath[f.Path].Old, New: f.Blob, Private: f.Private}
	}
	var changes []store.Change
	for _, c := range byPath {
		if c.Old != c.New && strings.Contains(c.Path, "/") { // no file at the top is a lesson or a rule
			changes = append(changes, c)
		}
	}
	slices.SortFunc(changes, func(a, b store.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// filesAt returns the store's files at a date or revision; "" means now.
func (m *Memory) filesAt(ctx context.Context, when string) ([]store.File, error) {
	if when != "" {
		files, _, err := m.filesAsOf(ctx, m.own, when)
		return files, err
	}
	head, err := m.Store.Head()
	if err != nil {
		return nil, err
	}
	return m.Store.Files(head)
}
