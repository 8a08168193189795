package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/memory/usage"
	"gitmem/internal/search/embed"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

func (e *exam) checkRules() {
	set := e.m.Rules()
	var broken, doubtful []string
	for _, p := range slices.Concat(set.Problems, templates.CheckMessages(set)) {
		if p.Warning {
			doubtful = append(doubtful, p.Error())
		} else {
			broken = append(broken, p.Error())
		}
	}
	const remedy = "correct that line; `gitmem rules check` shows it"
	e.addEach(Failed, "rules", remedy, broken)
	e.addEach(Warning, "rules", remedy, doubtful)
	if len(broken) == 0 {
		e.ok("rules", "%d in force", len(set.Rules()))
	}
}

// checkStore reports whether the store can be read.
func (e *exam) checkStore() bool {
	if _, err := e.m.Store.Head(); err != nil {
		e.add(Failed, "store", "run `gitmem init`, which finds the branch again in the reflog", "%v", err)
		return false
	}
	if _, err := e.m.Refresh(e.ctx); err != nil {
		e.add(Failed, "store", "check that you can write to "+e.m.Store.Dir(),
			"changes to lessons cannot be committed: %v", err)
	}
	s, err := e.m.Status(e.ctx)
	if err != nil {
		e.add(Failed, "store", "run `git fsck` in "+e.m.Store.Dir(), "%v", err)
		return false
	}
	e.ok("store", "%s", s.Store)
	e.checkLessons(s)
	if s.FetchRemedy != "" {
		e.add(Warning, "sync", "run `"+s.FetchRemedy+"`",
			"this clone does not fetch the memory branch, so `git pull` brings no lessons")
	}
	if failed := s.LastSync; failed.Failure != "" {
		e.add(Warning, "sync", "run `"+s.SyncCommand+"`",
			"the last sync failed on %s: %s", when(failed.Failed), failed.Failure)
	}
	return true
}

func (e *exam) checkLessons(s memory.Status) {
	var held, flawed []string
	for i := range s.Held {
		held = append(held, "not committed: "+s.Held[i].Error())
	}
	for i := range s.Problems {
		flawed = append(flawed, "lessons/"+s.Problems[i].Error())
	}
	const remedy = "correct the file, which is under .gitmem/"
	e.addEach(Failed, "lessons", remedy, held)
	e.addEach(Warning, "lessons", remedy, flawed)
	e.addEach(Warning, "lessons", "`gitmem triggers ID` gives the right form", e.brokenTriggers())
	if len(s.Missing) > 0 {
		e.add(Failed, "lessons", "run `gitmem missing` to restore or delete them",
			"%d files vanished from the folder at once", len(s.Missing))
	}
	if len(s.Conflicts) > 0 {
		e.add(Warning, "lessons", "run `gitmem conflicts`",
			"two versions are kept of %s", strings.Join(s.Conflicts, ", "))
	}
	e.ok("lessons", "%d current, %d no longer in force", s.Lessons, s.Closed)
}

func (e *exam) brokenTriggers() (broken []string) {
	items, _ := e.m.List(e.ctx, memory.Filter{}) // the status has just read them
	for _, item := range items {
		if len(item.Triggers()) >= len(item.When) && len(item.Paths)+len(item.Commands) == 0 {
			continue // every line has compiled
		}
		for _, p := range rules.OfLesson(&lesson.Lesson{When: item.When}).Problems {
			broken = append(broken, fmt.Sprintf("%s: the trigger `%s` is ignored: %s", item.Key(), p.Source, p.Message))
		}
	}
	return broken
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// checkMeaning opens the model, but asks no endpoint.
func (e *exam) checkMeaning() {
	switch model, err := embed.ModelName(e.ctx, e.m.Library); {
	case errors.Is(err, embed.ErrOff):
		e.ok("meaning", "search goes by words; `gitmem embed --local` adds search by meaning")
	case err != nil:
		e.add(Warning, "meaning", "until then, search goes by words alone", "%v", err)
	default:
		e.ok("meaning", "search by meaning uses %s", model)
	}
}

// How far back doctor looks for failed hooks, and for any lesson written or recalled.
const (
	recentFailure = 7 * 24 * time.Hour
	quietTooLong  = 14 * 24 * time.Hour
)

// checkActivity catches a memory that is set up well and yet does nothing.
func (e *exam) checkActivity() {
	e.checkFailures(session.Failures(e.m.Local()))

	total := usage.Total(e.m.Local())
	const trust = "start an agent session here; if you have, see that its client trusts this folder's hooks"
	e.checkLately("hooks", "a hook last spoke", "no hook has spoken to an agent", latest(total.Events), trust)
	e.checkLately("recalled", "a lesson was last shown", "no lesson has been shown", latest(total.Lessons),
		"try `gitmem recall PROMPT`; descriptions and keywords decide what is found")

	commits, err := e.m.Store.Log(e.ctx, store.LogFilter{Limit: 100})
	if err != nil {
		e.add(Failed, "store", "run `git fsck` in "+e.m.Store.Dir(), "%v", err)
		return
	}
	var written time.Time
	if i := slices.IndexFunc(commits, changesLesson); i >= 0 {
		written = commits[i].Time
	}
	e.checkLately("written", "a lesson was last written", "no lesson has been written", written,
		"ask the agent to remember something, then look at `gitmem log`")
}

func changesLesson(c store.Commit) bool {
	return slices.ContainsFunc(c.Changes, func(change store.Change) bool {
		_, isLesson := store.LessonID(change.Path)
		return isLesson
	})
}

func latest(tallies map[string]usage.Tally) (last time.Time) {
	for _, tally := range tallies {
		if tally.Last.After(last) {
			last = tally.Last
		}
	}
	return last
}

func (e *exam) checkLately(check, happened, never string, last time.Time, remedy string) {
	switch {
	case last.IsZero():
		e.add(Warning, check, remedy, "%s yet", never)
	case time.Since(last) > quietTooLong:
		e.add(Warning, check, remedy, "%s since %s", never, when(last))
	default:
		e.ok(check, "%s on %s", happened, when(last))
	}
}

// checkFailures names each recent failure once, the latest first. They are
// warnings, since the cause may have been mended since.
func (e *exam) checkFailures(failures []session.Failure) {
	var recent []string
	seen := map[string]bool{}
	for _, f := range slices.Backward(failures) {
		if time.Since(f.Time) < recentFailure && !seen[f.Error] {
			seen[f.Error] = true
			recent = append(recent, fmt.Sprintf("%s failed on %s: %s", f.Event, when(f.Time), f.Error))
		}
	}
	e.addEach(Warning, "failures", "mend the cause if it lasts; this goes after a week", recent)
	if len(recent) == 0 {
		e.ok("failures", "no hook has failed in the last week")
	}
}
