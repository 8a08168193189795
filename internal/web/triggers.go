package web

import (
	"cmp"
	"slices"

	"gitmem/internal/lesson"
	"gitmem/internal/memory/triggercheck"
	"gitmem/internal/memory/usage"
	"gitmem/rules"
)

// A triggerLine is a line of a lesson's when, or all of its paths or its commands.
type triggerLine struct {
	Key  string `json:"key"` // of the lesson: when, paths or commands
	Line string `json:"line"`
	// Kind is the trigger's first word. It is empty for a line that is only text, or that has a Problem.
	Kind    string      `json:"kind,omitempty"`
	Problem string      `json:"problem,omitempty"`
	Fired   usage.Tally `json:"fired,omitzero"` // on this machine
}

// triggerLines lists a lesson's triggers in the order of its file. Never nil.
func triggerLines(l *lesson.Lesson, fired map[string]usage.Tally) []triggerLine {
	all, lines := rules.OfLesson(l), []triggerLine{}
	of := func(t *rules.Trigger) triggerLine {
		return triggerLine{Key: t.Key(), Line: t.Line(), Kind: t.Kind().String(), Fired: fired[usage.NameOf(t)]}
	}
	for _, text := range l.When {
		line := triggerLine{Key: rules.WhenKey, Line: text}
		if at := slices.IndexFunc(all.Triggers, func(t *rules.Trigger) bool { return t.Line() == text }); at >= 0 {
			line = of(all.Triggers[at])
		} else if at := slices.IndexFunc(all.Problems, func(p rules.Problem) bool { return p.Source == text }); at >= 0 {
			line.Problem = all.Problems[at].Message
		}
		lines = append(lines, line)
	}
	for _, t := range all.Triggers {
		if t.Key() != rules.WhenKey {
			lines = append(lines, of(t))
		}
	}
	return lines
}

// A checkRequest has a lesson's whole file, which need not have been saved.
type checkRequest struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

type checkReply struct {
	triggercheck.Result
	Advice []string `json:"advice"` // all that an agent would be told of the triggers
}

// checkTriggers is asked while a person types. It takes no lock, and ends when the page cancels it.
func checkTriggers(c *call) (checkReply, error) {
	var r checkRequest
	if err := c.decode(&r); err != nil {
		return checkReply{}, err
	}
	if r.ID == "" {
		return checkReply{}, badRequest("id is required")
	}
	result, err := c.memory.CheckText(c.ctx, r.ID, []byte(r.Text))
	return checkReply{result, append([]string{}, result.Advice()...)}, cmp.Or(c.ctx.Err(), err)
}
