package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/client"
	"gitmem/internal/index"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
	"gitmem/rules"
)

// This file puts what a person has typed to a [recall.Trial], and explains the outcome.

// A tryRequest is an act of a fresh session, and what that session has done before it.
type tryRequest struct {
	act
	Before []act `json:"before,omitempty"`
}

// A cause is a lesson or a rule's text, and why it is shown or is not.
type cause struct {
	Key         string             `json:"key,omitempty"` // of the lesson
	Description string             `json:"description"`
	Rule        string             `json:"rule,omitempty"`
	Reason      string             `json:"reason"`
	Score       float64            `json:"score,omitempty"`
	Why         *index.Explanation `json:"why,omitempty"`
}

type tryReply struct {
	Action  rules.Action `json:"action"`
	Text    string       `json:"text"` // as the agent gets it; empty if the hook is silent
	Budget  int          `json:"budget"`
	Shown   []cause      `json:"shown"`
	Omitted int          `json:"omitted"`
	Passed  []cause      `json:"passed"`            // the nearest misses
	Steps   []string     `json:"steps,omitempty"`   // those of the work that the act takes, or asks for
	Creates bool         `json:"creates,omitempty"` // the act makes a file that does not exist yet
}

const (
	maxExplained = 10 // of the best matches
	maxBefore    = 50
)

func try(c *call) (tryReply, error) {
	var r tryRequest
	if err := c.decode(&r); err != nil {
		return tryReply{}, err
	}
	if len(r.Before) > maxBefore {
		return tryReply{}, badRequest("a session can be tried with %d earlier steps at most", maxBefore)
	}
	event, err := c.eventOf(r.act)
	if err != nil {
		return tryReply{}, err
	}
	trial := recall.NewTrial(c.memory.Library)
	if c.memory.Project != nil {
		trial.Client = client.Sample{}.Client()
		trial.Checklist = func() (string, error) {
			return upkeep.Checklist(c.ctx, c.memory, session.Journal{}, session.Review{}, trial.Client.PicksModels)
		}
	}
	if r.On != onStart {
		if err := c.doAll(trial, append([]act{{On: onStart}}, r.Before...)); err != nil {
			return tryReply{}, err
		}
	}
	event.Explain = true
	outcome, err := trial.Answer(c.ctx, event)
	if err != nil {
		return tryReply{}, err
	}
	return c.explain(event, outcome)
}

func (c *call) doAll(trial *recall.Trial, acts []act) error {
	for _, a := range acts {
		event, err := c.eventOf(a)
		if err == nil {
			err = trial.Do(c.ctx, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) explain(event recall.Event, outcome recall.Outcome) (out tryReply, err error) {
	out = tryReply{
		Action: outcome.Force, Text: outcome.Text, Budget: recall.NewLayout(c.memory.Library).Budget,
		Shown: []cause{}, Omitted: outcome.Omitted, Passed: []cause{}, Steps: event.Steps(),
		Creates: slices.ContainsFunc(event.Changes, func(c rules.Change) bool { return c.Kind == rules.Create }),
	}
	if event.Moment == recall.AfterTurn && outcome.Text != "" {
		out.Action = rules.Pause
	}
	for _, n := range outcome.Shown {
		out.Shown = append(out.Shown, causeOf(n))
	}
	for _, n := range outcome.Missed[:min(len(outcome.Missed), maxExplained)] {
		n.Why += ", but " + n.Withheld
		out.Passed = append(out.Passed, causeOf(n))
	}
	for _, hit := range outcome.Excepted[:min(len(outcome.Excepted), maxExplained)] {
		reason := fmt.Sprintf("rule %s makes an exception for %s", rules.Quote(hit.Rule), hit.Pattern)
		out.Passed = append(out.Passed, cause{Description: cmp.Or(hit.Text, hit.Rule), Rule: hit.Rule, Reason: reason})
	}
	if event.Moment == recall.AtPrompt {
		err = out.explainWords(c, outcome, event.Prompt)
	}
	return out, err
}

// explainWords adds the scores of a prompt's best matches, shown or not.
func (r *tryReply) explainWords(c *call, outcome recall.Outcome, prompt string) error {
	query := memory.Query{Filter: memory.Filter{All: true}, Text: prompt, Limit: maxExplained}
	matches, err := outcome.Explain(c.ctx, c.memory.Library, query)
	for _, match := range matches {
		isIt := func(other cause) bool { return other.Key == match.Key() }
		if at := slices.IndexFunc(r.Shown, isIt); at >= 0 {
			r.Shown[at].Score, r.Shown[at].Why = match.Score, match.Why
		} else if at := slices.IndexFunc(r.Passed, isIt); at >= 0 {
			r.Passed[at].Score, r.Passed[at].Why = match.Score, match.Why
		} else {
			r.Passed = append(r.Passed, cause{
				Key: match.Key(), Description: match.Description,
				Reason: whyMissed(match), Score: match.Score, Why: match.Why,
			})
		}
	}
	return err
}

// whyMissed says in words why a prompt does not bring a lesson. Where the score is the reason, the hook's
// verdict has only figures.
func whyMissed(match recall.Explained) string {
	why := match.Why
	if match.Hook.Reason != why.Reason || len(why.Terms) == 0 {
		return match.Hook.Reason
	}
	if why.Strength >= 1 {
		return "its words match, but another lesson matches much better"
	}
	const maxNamed = 4
	var shared []string
	for _, term := range why.Terms {
		shared = append(shared, rules.Quote(term.Word))
	}
	shared = textutil.Unique(shared)
	named := strings.Join(shared[:min(len(shared), maxNamed)], ", ")
	if len(shared) > maxNamed {
		return "it has some of the prompt's words, such as " + named + ", but they say too little about it"
	}
	return "of the prompt's words it has only " + named + ", which is too little to go on"
}

func causeOf(n recall.Note) cause {
	if n.Lesson == nil {
		return cause{Description: cmp.Or(n.Text, n.Heading), Rule: n.Rule, Reason: n.Why}
	}
	return cause{Key: n.Lesson.Key(), Description: n.Lesson.Description, Rule: n.Rule, Reason: n.Why}
}
