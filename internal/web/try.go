package web

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/search/index"
	"gitmem/rules"
	"gitmem/templates"
)

// A trial is something that a fresh session might do.
type trial struct {
	On   string `json:"on"` // prompt, read or edit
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

func try(c *call) (tryReply, error) {
	var t trial
	if err := c.decode(&t); err != nil {
		return tryReply{}, err
	}
	switch t.On {
	case "prompt":
		return tryPrompt(c, t.Text)
	case "read":
		return tryPath(c, rules.Read, t.Text)
	case "edit":
		return tryPath(c, rules.Edit, t.Text)
	}
	return tryReply{}, badRequest("on: %q is not prompt, read or edit", t.On)
}

func tryPrompt(c *call, prompt string) (tryReply, error) {
	m, dir := c.memory, ""
	if m.Project != nil {
		dir = m.Project.Root
	}
	page, err := recall.Preview(c.ctx, m, dir, prompt)
	if err != nil {
		return tryReply{}, err
	}
	out := describe(m, rules.Show, page)
	query := memory.Query{Filter: memory.Filter{All: true}, Text: prompt, Limit: maxExplained}
	matches, err := recall.Explain(c.ctx, m, dir, query)
	for _, match := range matches {
		explained := cause{Key: match.Key(), Description: match.Description, Reason: match.Hook.Reason, Score: match.Score, Why: match.Why}
		if at := slices.IndexFunc(out.Shown, func(shown cause) bool { return shown.Key == match.Key() }); at >= 0 {
			out.Shown[at].Score, out.Shown[at].Why = match.Score, match.Why
		} else {
			out.Passed = append(out.Passed, explained)
		}
	}
	return out, err
}

func tryPath(c *call, trigger rules.Trigger, typed string) (tryReply, error) {
	m := c.memory
	path, err := projectPath(m, typed)
	if err != nil {
		return tryReply{}, err
	}
	notes, err := recall.ForPaths(c.ctx, m, trigger, []string{path})
	if err != nil {
		return tryReply{}, err
	}
	action := rules.Show
	for _, n := range notes {
		action = max(action, n.Action)
	}
	// As in the hook, a refusal and its notes lead, and a denial stands alone.
	offered := slices.Clone(notes)
	slices.SortStableFunc(offered, func(a, b recall.Note) int { return int(b.Action - a.Action) })
	offered = slices.DeleteFunc(offered, func(n recall.Note) bool { return action == rules.Deny && n.Action != rules.Deny })
	var notices []string
	if action != rules.Show {
		notices = []string{templates.MessagesFor(&m.Rules().Settings).Text(action.String() + ".intro")}
	}
	page := recall.NewLayout(m).Compose(notices, recall.Merge(offered))
	out := describe(m, action, page)
	for _, n := range recall.Merge(page.Shown, notes)[len(page.Shown):] {
		if action == rules.Deny && n.Action != rules.Deny {
			n.Why += ", but the call is denied"
		} else {
			n.Why += ", but others fill recall.budget"
		}
		out.Passed = append(out.Passed, causeOf(n))
	}
	out.Passed = out.Passed[:min(len(out.Passed), maxExplained)]
	return out, nil
}

// projectPath reads a path from the top of the project, or an absolute one.
func projectPath(m *memory.Memory, typed string) (string, error) {
	path := filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(typed), `\`, "/"))
	if filepath.IsLocal(path) {
		return filepath.ToSlash(filepath.Clean(path)), nil
	}
	if m.Project != nil && filepath.IsAbs(path) {
		if rel, inside := m.Project.Rel(path); inside {
			return rel, nil
		}
	}
	return "", badRequest("%q is not a path inside the project", typed)
}

func describe(m *memory.Memory, action rules.Action, page recall.Page) tryReply {
	out := tryReply{Action: action, Text: page.Text, Budget: recall.NewLayout(m).Budget, Shown: []cause{}, Omitted: page.Omitted, Passed: []cause{}}
	for _, n := range page.Shown {
		out.Shown = append(out.Shown, causeOf(n))
	}
	return out
}

func causeOf(n recall.Note) cause {
	if n.Lesson == nil {
		return cause{Description: cmp.Or(n.Text, n.Heading), Rule: n.Rule, Reason: n.Why}
	}
	return cause{Key: n.Key(), Description: n.Lesson.Description, Rule: n.Rule, Reason: n.Why}
}
