package doctor

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"gitmem/internal/session"
	"gitmem/store"
)

const (
	recentFailure = 7 * 24 * time.Hour
	quietTooLong  = 14 * 24 * time.Hour
)

// checkActivity catches a memory that is set up well and yet does nothing.
func (e *exam) checkActivity() {
	local := session.Dir(e.m.Local())
	e.checkFailures(local.Failures())

	usage := local.Usage()
	const trust = "start an agent session here; if you have, see that its client trusts this folder's hooks"
	e.checkLately("hooks", "a hook last spoke", "no hook has spoken to an agent", latest(usage.Events), trust)
	e.checkLately("recalled", "a lesson was last shown", "no lesson has been shown", latest(usage.Lessons),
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

func latest(tallies map[string]session.Tally) (last time.Time) {
	for tally := range maps.Values(tallies) {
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
