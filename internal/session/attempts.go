package session

import (
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory/triggercheck"
	"gitmem/internal/secret"
	"gitmem/rules"
)

// This file keeps what the triggers of a new lesson are tried on.

// Every hook reads a session's state, so it holds only a few attempts, and only short texts.
const (
	maxEdits, maxFailures, maxCorrected = 6, 3, 5
	maxEditText, maxOutput              = 800, 2000 // bytes
	maxCompared                         = 64 << 10
)

func latest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// NoteEdits keeps the edits of a call that is about to be made. The user may yet refuse it, which is a correction.
func (s *State) NoteEdits(changes []rules.Change) {
	for _, c := range latest(changes, maxEdits) {
		e := triggercheck.Edit{At: time.Now(), Path: c.Path}
		e.Created, e.Deleted = c.Kind == rules.Create, c.Kind == rules.Delete
		if e.Cut = len(c.Removed)+len(c.Added) > maxCompared; !e.Cut {
			removed, added := linesOnlyIn(c.Removed, c.Added), linesOnlyIn(c.Added, c.Removed)
			e.Removed, e.Added = firstLines(removed), firstLines(added)
			e.Cut = max(len(removed), len(added)) > maxEditText
		}
		s.Attempts.Edits = latest(append(s.Attempts.Edits, e), maxEdits)
	}
}

// linesOnlyIn returns the lines of one side of an edit that the other lacks.
func linesOnlyIn(side, other string) string {
	if other == "" {
		return side
	}
	has := map[string]bool{}
	for line := range strings.Lines(other) {
		has[strings.TrimSpace(line)] = true
	}
	var own strings.Builder
	for line := range strings.Lines(side) {
		if !has[strings.TrimSpace(line)] {
			own.WriteString(line)
		}
	}
	return own.String()
}

// firstLines returns the whole lines that fit in an attempt, secrets masked.
func firstLines(text string) string {
	text = masked(text, maxEditText)
	if len(text) > maxEditText {
		return text[:strings.LastIndexByte(text[:maxEditText], '\n')+1]
	}
	return text
}

// NoteFailure keeps a failed command, which has been through [Excerpt], and its output.
func (s *State) NoteFailure(command, output string) {
	f := triggercheck.Failure{Command: command}
	if len(output) <= maxOutput {
		f.Output = secret.Mask(output)
	}
	isRepeated := func(old triggercheck.Failure) bool { return old.Command == command }
	others := slices.DeleteFunc(s.Attempts.Failures, isRepeated)
	s.Attempts.Failures = latest(append(others, f), maxFailures)
}

// NoteMended records that a changed form of a failed command has worked.
func (s *State) NoteMended(command string) {
	for i, f := range s.Attempts.Failures {
		s.Attempts.Failures[i].Mended = f.Mended || f.Command == command
	}
}

// NoteCorrection keeps the latest commands, since the user has just corrected the agent.
func (s *State) NoteCorrection() {
	s.Attempts.Corrected = slices.Clone(latest(s.Commands, maxCorrected))
}

// Work returns what a session has just done, and what has lately been run on this machine. The id may be "".
func Work(d local.Dir, id string) triggercheck.Work {
	s := &State{}
	if id != "" {
		s = Read(d, id)
	}
	return triggercheck.Work{
		Attempts: s.Attempts, Turn: s.Turn.Started, Base: s.FirstHead, Edited: s.JustEdited(),
		Commands: func() (commands []string) {
			const sessions = 20
			for _, j := range Recent(d, sessions, keptFor, func(j Journal) bool { return len(j.Commands) > 0 }) {
				commands = append(commands, j.Commands...)
			}
			return commands
		},
	}
}
