package hooks

import (
	"time"

	"gitmem/internal/recall"
	"gitmem/internal/session"
)

// recentWork is how long the past is worth mentioning at a start.
const recentWork = 14 * 24 * time.Hour

// recapWork says where the last session stopped, if it left work to do, or after compaction where this one stands.
func recapWork(e *event) error {
	if e.Source == "compact" {
		if j := e.state.Journal; j.Worked() || len(j.Shown) > 0 {
			j.Commands = nil
			e.quote(e.say.Text("start.working_set"), j.Recap(8, e.say.Text))
		}
	} else if e.unfinished != nil {
		j := *e.unfinished
		// Which commands and lessons mattered then says little about now.
		j.Commands, j.Shown, j.Written = nil, nil, nil
		heading := e.say.Text("start.recap", "when", j.Updated.Local().Format("2006-01-02 15:04"))
		e.quote(heading, j.Recap(3, e.say.Text))
	}
	return nil
}

// findUnfinished finds the journal of the latest session on this work, unless its task was finished.
func findUnfinished(e *event) error {
	root, branch := e.project.Root, e.project.Branch()
	last := session.Recent(e.local, 1, recentWork, func(j session.Journal) bool {
		return j.ID != e.state.ID && (j.Root == root || j.Branch == branch)
	})
	if len(last) > 0 && last[0].LeftWork(e.project.Head()) {
		e.unfinished = &last[0]
	}
	return nil
}

// workInProgress returns the files of the work that a session starts in, and the words of its branch's name.
func (e *event) workInProgress() (files []string, subject string) {
	if e.Source == "compact" {
		files = e.state.Edited
	} else if e.unfinished != nil {
		files = e.unfinished.Edited
	}
	return files, recall.SubjectOfBranch(e.project.Branch())
}
