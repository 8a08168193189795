package learn

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"gitmem/internal/chats"
	"gitmem/internal/index/words"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/shell"
	"gitmem/internal/textutil"
)

const (
	maxSessions = 500
	// RetryWindow is how many commands after a failure may still be its repair.
	RetryWindow = 3
)

// Correction is the candidate for a prompt that corrected the agent.
func Correction(prompt string, where Evidence) Candidate {
	prompt = textutil.Shorten(prompt, 400)
	where.Quote = prompt
	score := 1.0
	if Corrects(prompt, true) { // it reaches beyond its task
		score = 1.6
	}
	files := shell.MentionedPaths(prompt)
	return Candidate{
		ID: idOf(KindCorrection, textutil.Shorten(prompt, 100)), Kind: KindCorrection, Score: score, Private: true,
		Evidence: []Evidence{where}, Files: files[:min(len(files), maxFiles)],
		Proposal: Proposal{textutil.Shorten(prompt, maxDescription), "The user said: " + prompt},
	}
}

// Repair is the candidate for a command that failed, and a changed one that worked.
func Repair(failed, cause, worked string, where Evidence) Candidate {
	failed, worked, cause = textutil.Shorten(failed, 300), textutil.Shorten(worked, 300), textutil.Shorten(cause, 200)
	where.Quote = "`" + failed + "` failed, and `" + worked + "` worked"
	body := "`" + failed + "` fails" + strings.TrimSuffix(": "+cause, ": ") + "\n\n`" + worked + "` works."
	description := "Run `" + textutil.Shorten(worked, 80) + "`, not `" + textutil.Shorten(failed, 80) + "`"
	// One tool's one complaint is one lesson, whatever the arguments were.
	program, _, _ := strings.Cut(failed, " ")
	id := idOf(KindCommand, program, cause)
	if cause == "" {
		id = idOf(KindCommand, failed)
	}
	return Candidate{ID: id, Kind: KindCommand, Score: 1.4, Private: true, Evidence: []Evidence{where},
		Proposal: Proposal{description, body}}
}

func fromConversations(ctx context.Context, p *project.Project) (all []Candidate, err error) {
	db, err := chats.OpenToRead(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	sessions, err := db.Sessions(chats.Query{Roots: memory.FoldersOf(p), Limit: maxSessions})
	if err != nil {
		return nil, err
	}
	for _, session := range sessions {
		conversation, err := db.Export(session.ID)
		if err != nil {
			return nil, err
		}
		all = append(all, corrections(conversation.Messages)...)
		all = append(all, repairs(conversation.Messages)...)
	}
	return mergeRepeats(all), nil
}

func placeOf(m chats.Message) Evidence {
	return Evidence{Session: m.Session, Message: m.ID, Time: m.Time}
}

// corrections finds the prompts that corrected the agent.
func corrections(messages []chats.Message) (found []Candidate) {
	answered := false
	for _, m := range messages {
		answered = answered || m.Role != chats.RoleUser
		if m.Role != chats.RoleUser || m.Agent != "" {
			continue
		}
		if typed := recall.Typed(m.Text); Corrects(typed, !answered) {
			found = append(found, Correction(typed, placeOf(m)))
		}
	}
	return found
}

// repairs finds the commands that were called wrongly and then called right.
// The index does not keep exit codes, so only the output tells a failure.
func repairs(messages []chats.Message) (found []Candidate) {
	type call struct {
		chats.Message
		command, cause string
		failed         bool
	}
	var calls []call
	for i, m := range messages {
		command, ok := m.Command()
		if !ok {
			continue
		}
		c := call{Message: m, command: command}
		if i+1 < len(messages) && messages[i+1].IsOutput() {
			c.cause = Misuse(messages[i+1].Text)
			c.failed = c.cause != "" || strings.HasPrefix(messages[i+1].Text, "Exit code ")
		}
		if _, parallel := messages[max(0, i-1)].Command(); parallel && i > 0 && c.failed {
			c.cause = "" // the output may be the earlier call's
		}
		calls = append(calls, c)
	}
	for i, c := range calls {
		for _, next := range calls[i+1 : min(len(calls), i+1+RetryWindow)] {
			if c.cause != "" && !next.failed && next.Agent == c.Agent && Mends(c.command, next.command, true) {
				found = append(found, Repair(c.command, c.cause, next.command, placeOf(c.Message)))
				break
			}
		}
	}
	return found
}

// mergeRepeats makes one candidate of what was said in several sessions, and ranks it higher.
func mergeRepeats(all []Candidate) (merged []Candidate) {
	// The oldest gives the id, so that a rejected candidate stays rejected as it repeats.
	slices.SortStableFunc(all, func(a, b Candidate) int { return a.Evidence[0].Time.Compare(b.Evidence[0].Time) })
	subjects := map[string]words.Set{} // of the merged, by id
	for _, c := range all {
		subject := subjectOf(c.Proposal.Description)
		at := slices.IndexFunc(merged, func(first Candidate) bool {
			o := subjects[first.ID].Overlap(subject)
			return first.ID == c.ID || first.Kind == c.Kind && o.Common >= 2 && min(o.OfFirst(), o.OfSecond()) >= 2.0/3
		})
		if at < 0 {
			merged, subjects[c.ID] = append(merged, c), subject
			continue
		}
		first, sameSession := &merged[at], func(e Evidence) bool { return e.Session == c.Evidence[0].Session }
		if len(first.Evidence) < maxRepeated && !slices.ContainsFunc(first.Evidence, sameSession) {
			first.Evidence = append(first.Evidence, c.Evidence[0])
			first.Score += 1 / math.Sqrt(float64(len(first.Evidence)))
		}
	}
	return merged
}
