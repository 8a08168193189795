package hooks

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
)

// A journalKeeper writes down what the session does.
type journalKeeper struct {
	call    *call
	client  string
	project *project.Project

	journal *session.Journal
	turn    *session.Turn
	marks   *session.Marks
}

// How much of each text the work journal keeps.
const (
	taskExcerpt    = 200
	commandExcerpt = 120
	answerExcerpt  = 400
)

// gitPatience is how long a hook waits for an answer about the project that it
// can do without.
const gitPatience = 1500 * time.Millisecond

func (k journalKeeper) noteEvent(ctx context.Context) (answer, error) {
	j := k.journal
	j.Client = k.client
	j.Ended = k.call.Kind == client.SessionEnd
	if k.call.Agent == "" {
		j.Root, j.Branch = k.project.Root, k.project.Branch()
		j.Model = cmp.Or(k.call.Model, j.Model)
	}
	if k.marks.StoreAtStart.Shared == "" {
		k.marks.StoreAtStart = k.call.storeAt
	}
	if k.marks.FirstHead == "" {
		k.marks.FirstHead = k.project.Head(ctx)
	}
	return answer{}, nil
}

func (k journalKeeper) beginTurn(ctx context.Context) (answer, error) {
	if recall.FromClient(k.call.Prompt) {
		return answer{}, nil
	}
	// A turn that the user interrupted had no stop, so its commands still count.
	if !k.turn.RanShell {
		*k.turn = session.Turn{Started: time.Now()}
	}
	// "Yes, go on" says nothing of the task.
	if task := session.Excerpt(recall.Typed(k.call.Prompt), taskExcerpt); len(strings.Fields(task)) > 3 || k.journal.Task == "" {
		k.journal.Task = task
	}
	markHead(ctx, k.marks, k.project)
	k.marks.StoreAtCall = k.call.storeAt
	return answer{}, nil
}

// noteUnforeseen has the end of the turn look for what a call changes out of
// sight. It runs before the call too, since one that fails may get no later hook.
func (k journalKeeper) noteUnforeseen(context.Context) (answer, error) {
	c := k.call
	if c.Tool != client.ShellTool && !c.Unforeseen {
		return answer{}, nil
	}
	k.turn.RanShell = true
	dirs := map[string]bool{"": true, filepath.ToSlash(k.project.Root): true}
	for _, subject := range c.located.Effects.Subjects {
		if dirs[subject.Dir] {
			continue
		}
		dirs[subject.Dir] = true
		p, err := project.Find(filepath.FromSlash(subject.Dir))
		if err == nil && !project.Same(p.Root, k.project.Root) && !slices.Contains(k.turn.Checkouts, p.Root) {
			k.turn.Checkouts = append(k.turn.Checkouts, p.Root)
		}
	}
	if k.turn.Started.IsZero() { // its start went unseen
		k.turn.Started = time.Now()
		if c.Kind == client.AfterTool {
			k.turn.Started = k.turn.Started.Add(-time.Minute)
		}
	}
	return answer{}, nil
}

func (k journalKeeper) noteCall(context.Context) (answer, error) {
	c, j := k.call, k.journal
	// A command that writes a lesson holds its text, which may be sensitive,
	// and a recap is shown unasked.
	if c.Tool == client.ShellTool && !c.writesStore() {
		j.Commands = session.Remember(j.Commands, session.Excerpt(c.Command, commandExcerpt))
	}
	if c.Failed {
		return answer{}, nil
	}
	j.Read = session.Remember(j.Read, c.located.Read...)
	if edited := c.located.Edited; len(edited) > 0 {
		j.Edits++
		j.Edited = session.Remember(j.Edited, edited...)
		k.turn.Edited = session.Remember(k.turn.Edited, edited...)
	}
	return answer{}, nil
}

func (k journalKeeper) endTurn(context.Context) (answer, error) {
	j := k.journal
	// The answer to a reminder is not where the work stopped.
	if k.call.Answer != "" && (!k.call.StopActive || j.Answer == "") {
		j.Answer = session.Excerpt(k.call.Answer, answerExcerpt)
		j.AnswerEnd = session.Ending(k.call.Answer, answerExcerpt)
	}
	return answer{}, nil
}
