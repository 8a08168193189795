package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"gitmem/internal/client/setup"
	"gitmem/internal/importer/watch"
	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
	"gitmem/internal/project"
	"gitmem/internal/rulecheck"
	"gitmem/internal/session"
	"gitmem/internal/term"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
)

// The overview names the last few lessons that agents were shown in the past week.
const (
	recentPeriod = 7 * 24 * time.Hour
	maxRecent    = 3
)

// overviewCmd is gitmem without a command: what the memory has stopped, how it is doing, and the one
// thing to do next.
type overviewCmd struct{}

func (c *overviewCmd) Run(e *env, parsed *kong.Context) error {
	m, _, err := e.openRefreshed()
	switch {
	case errors.Is(err, project.ErrNotFound):
		return printEveryday(parsed)
	case errors.Is(err, memory.ErrNotInitialized):
		err := printEveryday(parsed)
		e.printNext("`gitmem init` gives this project a memory, or joins the team's.")
		return err
	case err != nil:
		return err
	}
	status, err := m.Status(e.ctx)
	if err != nil {
		return err
	}
	stats, err := upkeep.Stats(e.ctx, m)
	if err != nil {
		return err
	}
	queue, err := upkeep.Queue(e.ctx, m)
	if err != nil {
		return err
	}
	e.printMonth(stats.Results)
	e.printf("%s%s%s.\n", count(status.Lessons, "lesson"),
		when(status.Private > 0, fmt.Sprintf(", %d private", status.Private)),
		describeUnpushed(status))
	if m.Project != nil { // the personal store has no hooks of its own
		e.printRecentlyShown(stats.Fired)
		e.printNext(cmp.Or(e.setupStep(m), nextStep(status, queue, stats.Replies > 0, e.lessonsLackingTriggers(m))))
	}
	return nil
}

// printMonth is the short form of [env.printResults]. It prints nothing before there is something to tell.
func (e *env) printMonth(r upkeep.Results) {
	if r.Outcomes == (usage.Outcomes{}) {
		return
	}
	e.printf("%s\n", headline(r.Outcomes, onThisMachine))
	printNames := func(title string, outcome func(usage.Outcomes) int) {
		var names []string
		for _, l := range r.Ranked(outcome) {
			names = append(names, fmt.Sprintf("%s (%d)", nameOfResult(l), outcome(l.Outcomes)))
		}
		if len(names) > 0 {
			e.printf("  %s: %s\n", title, joinFirst(names, maxRecent))
		}
	}
	printNames("Stopped by", usage.Outcomes.Stopped)
	printNames("Corrected again all the same", repeated)
	e.printf("\n")
}

func describeUnpushed(s memory.Status) string {
	inReview := len(s.Unpushed) - s.Unsent()
	return when(inReview > 0, fmt.Sprintf(", %d sent for review", inReview)) +
		when(s.Remote != "" && s.Unsent() > 0, fmt.Sprintf(", %d not synced yet", s.Unsent()))
}

func (e *env) printNext(step string) {
	e.stdout.Styled(term.Bold, "\nNext: ")
	e.printf("%s\n", step)
}

func (e *env) printRecentlyShown(fired []upkeep.Use) {
	fired = slices.DeleteFunc(fired, func(use upkeep.Use) bool { return time.Since(use.Last) > recentPeriod })
	if len(fired) == 0 {
		e.printf("None was shown to an agent in the last week.\n")
		return
	}
	slices.SortStableFunc(fired, func(a, b upkeep.Use) int { return b.Last.Compare(a.Last) })
	e.printf("Agents were shown %d in the last week, most recently:\n", len(fired))
	for _, use := range fired[:min(len(fired), maxRecent)] {
		e.printf("  %s  %s: %s\n", formatMinute(use.Last), use.ID, textutil.Shorten(use.Description, 80))
	}
}

// setupStep says what keeps the hooks from working as they should, if anything does.
func (e *env) setupStep(m *memory.Memory) string {
	clients, err := setup.Inspect(e.ctx, m.Project)
	inLastDay := func(f session.Failure) bool { return time.Since(f.Time) < 24*time.Hour }
	switch {
	case slices.ContainsFunc(session.Failures(m.Local()), inLastDay):
		return "`gitmem doctor`, since a hook failed in the last day."
	case rulecheck.CountErrors(m.Rules().Problems) > 0:
		return "`gitmem rules check`, since a rule or setting is broken and is ignored."
	case err != nil || m.Project.Bare: // doctor explains these
		return ""
	case len(clients) == 0 && setup.HasTeamHooks(m.Project):
		return "`gitmem init` completes the set-up. Until then only the hooks that the team has committed run here."
	case len(clients) == 0:
		return "`gitmem init`, since no agent client is connected here."
	case slices.ContainsFunc(clients, func(s setup.State) bool { return len(s.Outdated) > 0 }):
		return "`gitmem doctor --fix` brings the clients' hooks and skills up to date."
	case len(watch.Changed(m.Local(), m.Project.Root)) > 0:
		return "`gitmem status` names the imported files that have changed; their lessons are out of date."
	}
	return ""
}

// nextStep names the most useful thing to do, and only that.
func nextStep(status memory.Status, queue []upkeep.Entry, hooksRan bool, lackTriggers int) string {
	switch {
	case len(status.Held)+len(status.Problems) > 0 || status.LastSync.Failure != "":
		return "`gitmem status`, which names a file or a sync that needs attention."
	case len(queue) > 0 && queue[0].Urgent():
		return "`gitmem review`: " + upkeep.SumUp(queue) + "."
	case status.Lessons == 0:
		return "`gitmem init --import` takes the notes that the project already has, " +
			"and `gitmem learn` proposes lessons from its history."
	case !hooksRan:
		return "start an agent session here. If you have, `gitmem doctor` says why no hook has spoken."
	case status.Remote != "" && status.Unsent() > 0:
		return "`" + status.SyncCommand + "` shares what is new with the team."
	case status.Review != nil:
		return "have the pull request from " + status.Review.Branch + " merged; `gitmem sync --pull` then takes it in."
	case lackTriggers > 0:
		return triggersStep(lackTriggers)
	case len(queue) > 0:
		return "`gitmem review`, when it suits: " + upkeep.SumUp(queue) + "."
	}
	return "nothing. The agent records and recalls lessons by itself."
}
