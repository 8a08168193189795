package hooks

import (
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/local"
	"gitmem/internal/recall"
	"gitmem/internal/textutil"
	"gitmem/rules"
)

// An answer is what a step has to say. The zero answer is silence.
type answer struct {
	// force is what becomes of a tool call. With any but Show, the first notice
	// gives the reason.
	force     rules.Action
	pauseKeys []string // what the pause is for, if it is given only once

	notices   []string // for the agent, in gitmem's own voice
	notes     []recall.Note
	extraRoom int // beyond the budget
	toUser    []string
	jobs      []local.Job
}

func notice(texts ...string) answer { return answer{notices: texts} }

func refusal(force rules.Action, reason string, pauseKeys ...string) answer {
	return answer{force: force, notices: []string{reason}, pauseKeys: pauseKeys}
}

func job(jobs ...local.Job) answer { return answer{jobs: jobs} }

func (a *answer) notify(text string) { a.notices = append(a.notices, text) }

// add joins another answer to this one. The reason for the strongest refusal leads.
func (a *answer) add(other answer) {
	if other.force > a.force {
		a.force = other.force
		a.notices = slices.Concat(other.notices, a.notices)
	} else {
		a.notices = append(a.notices, other.notices...)
	}
	a.pauseKeys = append(a.pauseKeys, other.pauseKeys...)
	a.notes = append(a.notes, other.notes...)
	a.extraRoom += other.extraRoom
	a.toUser = append(a.toUser, other.toUser...)
	a.jobs = append(a.jobs, other.jobs...)
}

func (a *answer) refuses() bool { return a.force != rules.Show }

// cleaned returns a reply without control characters, since clients print each part of it.
func cleaned(r client.Reply) client.Reply {
	for _, part := range []*string{&r.User, &r.Context, &r.Refusal, &r.Block} {
		*part = textutil.Clean(*part)
	}
	return r
}
