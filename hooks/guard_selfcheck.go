package hooks

import (
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/templates"
)

// The selfcheck guard tells the user what in the set-up is not working.

// maxProblems of one kind are named at a start; doctor lists them all.
const maxProblems = 3

// checkLessons names a client whose memory folder is not the store's, and the files that cannot be read.
func checkLessons(e *event) error {
	if e.client.OwnsMemory {
		dir, chosen := e.client.Setup.MemoryDir(e.project)
		if chosen && project.RealPath(dir) != project.RealPath(e.memory.LessonsDir()) {
			e.tell("check.memory_dir")
		}
	}
	var unread []string
	for _, refusal := range e.memory.Store.Pending().Held {
		unread = append(unread, e.say.Text("write.held", "problem", &refusal))
	}
	problems, err := e.memory.Problems(e.ctx)
	for i := range problems {
		unread = append(unread, e.say.Text("check.lesson", "problem", &problems[i]))
	}
	for _, problem := range unread[:min(len(unread), maxProblems)] {
		e.toUser = append(e.toUser, "gitmem: "+problem)
	}
	if len(unread) > maxProblems {
		e.tell("notices.more", "count", len(unread)-maxProblems)
	}
	return err
}

func (e *event) brokenRules() []rules.Problem {
	set := e.library.Rules()
	problems := slices.Concat(set.Problems, templates.CheckMessages(set))
	return slices.DeleteFunc(problems, func(p rules.Problem) bool { return p.Warning })
}

// reportBrokenRules tells the user, whatever the guards' settings: a rule that
// is silently off is worse than none. It does so again if other rules break.
func reportBrokenRules(e *event) error {
	problems := e.brokenRules()
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		if e.state.Told.First("rules:" + client.Digest(problem.Message, problem.Source)) {
			e.tell("check.rules", "problem", problem)
		}
	}
	return nil
}
