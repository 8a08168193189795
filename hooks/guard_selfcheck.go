package hooks

import (
	"context"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/session"
	"gitmem/rules"
	"gitmem/templates"
)

// selfCheck says what in the set-up is not working.
type selfCheck struct {
	client *client.Client
	rules  *rules.Set
	memory *memory.Memory
	say    templates.Messages

	told session.Told
}

// maxProblems of one kind are named at a start; doctor lists them all.
const maxProblems = 3

func (g selfCheck) checkRules(context.Context) (answer, error) {
	var broken []string
	for _, problem := range g.brokenRules() {
		broken = append(broken, g.say.Text("check.rules", "problem", problem))
	}
	return g.firstFew(broken), nil
}

func (g selfCheck) checkStore(ctx context.Context) (a answer, err error) {
	if g.client.OwnsMemory && g.memoryDirDiffers() {
		a.notify(g.say.Text("check.memory_dir"))
	}
	var unread []string
	for _, refusal := range g.memory.Store.Pending().Held {
		unread = append(unread, g.say.Text("write.held", "problem", &refusal))
	}
	problems, err := g.memory.Problems(ctx)
	for i := range problems {
		unread = append(unread, g.say.Text("check.lesson", "problem", &problems[i]))
	}
	a.add(g.firstFew(unread))
	return a, err
}

func (g selfCheck) firstFew(notices []string) answer {
	if len(notices) > maxProblems {
		notices = append(notices[:maxProblems], g.say.Text("notices.more", "count", len(notices)-maxProblems))
	}
	return notice(notices...)
}

func (g selfCheck) brokenRules() []rules.Problem {
	problems := slices.Concat(g.rules.Problems, templates.CheckMessages(g.rules))
	return slices.DeleteFunc(problems, func(p rules.Problem) bool { return p.Warning })
}

// reportBrokenRules tells the user, whatever the guards' settings: a rule that
// is silently off is worse than none. It does so again if other rules break.
func (g selfCheck) reportBrokenRules(context.Context) (a answer, err error) {
	problems := g.brokenRules()
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		if g.told.Once("rules:" + client.Digest(problem.Message, problem.Source)) {
			a.toUser = append(a.toUser, "gitmem: "+g.say.Text("check.rules", "problem", problem))
		}
	}
	return a, nil
}

func (g selfCheck) memoryDirDiffers() bool {
	dir, chosen := g.client.Setup.MemoryDir(g.memory.Project)
	return chosen && project.RealPath(dir) != project.RealPath(g.memory.LessonsDir())
}
