package doctor

import (
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
	"gitmem/templates"
)

// maxNamed is how many faults of one kind are listed before the rest are counted.
const maxNamed = 10

func (e *exam) addEach(status Status, check, remedy string, faults []string) {
	for _, fault := range faults[:min(len(faults), maxNamed)] {
		e.add(status, check, remedy, "%s", fault)
	}
	if more := len(faults) - maxNamed; more > 0 {
		e.add(status, check, remedy, "and %d more", more)
	}
}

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
	if _, err := e.m.Writer().Refresh(e.ctx); err != nil {
		e.add(Failed, "store", "check that you can write to "+e.m.Store.Dir(), "changes to lessons cannot be committed: %v", err)
	}
	s, err := e.m.Status(e.ctx)
	if err != nil {
		e.add(Failed, "store", "run `git fsck` in "+e.m.Store.Dir(), "%v", err)
		return false
	}
	e.ok("store", "%s", s.Store)
	e.checkLessons(s)
	if s.FetchRemedy != "" {
		e.add(Warning, "sync", "run `"+s.FetchRemedy+"`", "this clone's refspec leaves the memory branch out, so `git pull` brings no lessons")
	}
	if failed := s.LastSync; failed.Failure != "" {
		e.add(Warning, "sync", "run `gitmem sync`", "the last sync failed on %s: %s", when(failed.Failed), failed.Failure)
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
	if len(s.Missing) > 0 {
		e.add(Failed, "lessons", "run `gitmem missing` to restore or delete them", "%d files vanished from the folder at once", len(s.Missing))
	}
	if len(s.Conflicts) > 0 {
		e.add(Warning, "lessons", "run `gitmem conflicts`", "two versions are kept of %s", strings.Join(s.Conflicts, ", "))
	}
	e.ok("lessons", "%d current, %d closed", s.Lessons, s.Closed)
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }
