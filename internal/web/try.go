package web

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/index"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/upkeep"
	"gitmem/rules"
)

// A tryRequest is something that a fresh session might do.
type tryRequest struct {
	On   string `json:"on"` // a trigger of the rule language
	Text string `json:"text"`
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
	Passed  []cause      `json:"passed"` // the nearest misses
}

// maxExplained is how many of the best matches are explained.
const maxExplained = 10

// withText gives a change the lines that start with "-" and "+", as in a diff.
func withText(change rules.Change, lines string) rules.Change {
	if change.Kind == rules.Edit {
		change.Kind = rules.Modify
	}
	for line := range strings.Lines(lines + "\n") {
		if removed, ok := strings.CutPrefix(line, "-"); ok {
			change.Removed += removed
		} else if added, ok := strings.CutPrefix(line, "+"); ok {
			change.Added += added
		}
	}
	return change
}

func try(c *call) (tryReply, error) {
	var t tryRequest
	if err := c.decode(&t); err != nil {
		return tryReply{}, err
	}
	trigger, known := rules.KindNamed(t.On)
	if !known {
		return tryReply{}, badRequest("on: %q is not prompt, read, edit, command or error", t.On)
	}
	m, dir := c.memory, c.memory.Root()
	subject, lines := t.Text, ""
	if trigger.IsChange() {
		subject, lines, _ = strings.Cut(strings.TrimSpace(t.Text), "\n")
	}
	event, err := recall.EventFor(c.ctx, m.Library, dir, trigger, subject)
	if err != nil {
		return tryReply{}, badRequest("%q is not a path inside the project", subject)
	}
	if lines != "" {
		event.Changes[0] = withText(event.Changes[0], lines)
	}
	outcome, err := recall.Preview(c.ctx, m.Library, event)
	if err == nil && outcome.Closes && m.Project != nil && m.Rules().Settings.Guard.Close {
		var checklist string
		checklist, err = upkeep.Checklist(c.ctx, m, session.Journal{}, session.Review{}, true)
		if err == nil {
			outcome, err = recall.Preview(c.ctx, m.Library, event, checklist)
		}
	}
	if err != nil {
		return tryReply{}, err
	}
	out := tryReply{
		Action: outcome.Force, Text: outcome.Text, Budget: recall.NewLayout(m.Library).Budget,
		Shown: []cause{}, Omitted: outcome.Omitted, Passed: []cause{},
	}
	for _, n := range outcome.Shown {
		out.Shown = append(out.Shown, causeOf(n))
	}
	if trigger == rules.Prompt {
		err = out.explainWords(c, outcome, t.Text)
		return out, err
	}
	for _, n := range outcome.Missed[:min(len(outcome.Missed), maxExplained)] {
		n.Why += ", but " + n.Withheld
		out.Passed = append(out.Passed, causeOf(n))
	}
	return out, nil
}

// explainWords adds the scores of a prompt's best matches, shown or not.
func (r *tryReply) explainWords(c *call, outcome recall.Outcome, prompt string) error {
	query := memory.Query{Filter: memory.Filter{All: true}, Text: prompt, Limit: maxExplained}
	matches, err := outcome.Explain(c.ctx, c.memory.Library, query)
	for _, match := range matches {
		if at := slices.IndexFunc(r.Shown, func(shown cause) bool { return shown.Key == match.Key() }); at >= 0 {
			r.Shown[at].Score, r.Shown[at].Why = match.Score, match.Why
		} else {
			r.Passed = append(r.Passed, cause{
				Key: match.Key(), Description: match.Description,
				Reason: match.Hook.Reason, Score: match.Score, Why: match.Why,
			})
		}
	}
	return err
}

func causeOf(n recall.Note) cause {
	if n.Lesson == nil {
		return cause{Description: cmp.Or(n.Text, n.Heading), Rule: n.Rule, Reason: n.Why}
	}
	return cause{Key: n.Lesson.Key(), Description: n.Lesson.Description, Rule: n.Rule, Reason: n.Why}
}
