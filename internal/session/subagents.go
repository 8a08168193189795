package session

import (
	"slices"
	"time"

	"gitmem/internal/local"
)

// A Subagent is one launch of a sub-agent.
type Subagent struct {
	Call    string    `json:"call"` // the same in the records from before and after the launch
	After   bool      `json:"after,omitempty"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Type    string    `json:"type"`
	Model   string    `json:"model,omitempty"`  // the one it ran on, if known
	Chosen  bool      `json:"chosen,omitempty"` // the agent named a model
	Routine bool      `json:"routine,omitempty"`
	Chars   int       `json:"prompt_chars"`
}

// RecordSubagent logs a launch, or what has become known of it.
func RecordSubagent(d local.Dir, s Subagent) error { return d.Append(local.Subagents, s) }

// subagents lists the launches, each by its latest record.
func subagents(d local.Dir) []Subagent {
	var launches []Subagent
	position := map[string]int{}
	for _, s := range local.Records[Subagent](d, local.Subagents) {
		if at, known := position[s.Call]; known && s.After && !launches[at].After {
			launches[at] = s
		} else {
			position[s.Call], launches = len(launches), append(launches, s)
		}
	}
	return launches
}

// A SubagentGroup is the launches of one type of sub-agent on one model.
type SubagentGroup struct {
	Type     string `json:"type"`
	Model    string `json:"model"`
	Launches int    `json:"launches"`
	Chosen   int    `json:"chosen"` // launches that named a model
	Chars    int    `json:"prompt_chars"`
	Costly   bool   `json:"costly"` // routine work on one of the strongest models
}

// SubagentGroups sums up the launches since a time, the most frequent first. Never nil.
func SubagentGroups(d local.Dir, since time.Time, strongest []string) []SubagentGroup {
	groups := []SubagentGroup{}
	for _, s := range subagents(d) {
		if s.Time.Before(since) {
			continue
		}
		at := slices.IndexFunc(groups, func(g SubagentGroup) bool { return g.Type == s.Type && g.Model == s.Model })
		if at < 0 {
			costly := s.Routine && OfFamily(s.Model, strongest)
			at, groups = len(groups), append(groups, SubagentGroup{Type: s.Type, Model: s.Model, Costly: costly})
		}
		groups[at].Launches++
		groups[at].Chars += s.Chars
		if s.Chosen {
			groups[at].Chosen++
		}
	}
	slices.SortStableFunc(groups, func(a, b SubagentGroup) int { return b.Launches - a.Launches })
	return groups
}
