package hooks

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/project"
	"gitmem/rules"
	"gitmem/templates"
)

// maxProblems of one kind are named at a start; doctor lists them all.
const maxProblems = 3

// checkSelf says at a session's start what in the set-up is not working.
func (h *handler) checkSelf() error {
	if !h.settings.Guard.Selfcheck || h.Source == "compact" {
		return nil
	}
	var broken []string
	for _, problem := range h.brokenRules() {
		broken = append(broken, h.say("check.rules", "problem", problem))
	}
	h.notifyOfSome(broken)
	if h.memory.Store == nil {
		return nil
	}
	if h.client.OwnsMemory && h.memoryDirDiffers() {
		h.notify("check.memory_dir")
	}
	var unread []string
	for _, refusal := range h.memory.Store.Pending().Held {
		unread = append(unread, h.say("write.held", "problem", &refusal))
	}
	problems, err := h.memory.Problems(h.ctx)
	for i := range problems {
		unread = append(unread, h.say("check.lesson", "problem", &problems[i]))
	}
	h.notifyOfSome(unread)
	return err
}

func (h *handler) notifyOfSome(notices []string) {
	if len(notices) > maxProblems {
		notices = append(notices[:maxProblems], h.say("notices.more", "count", len(notices)-maxProblems))
	}
	h.notices = append(h.notices, notices...)
}

func (h *handler) brokenRules() []rules.Problem {
	problems := slices.Concat(h.rules.Problems, templates.CheckMessages(h.rules))
	return slices.DeleteFunc(problems, func(p rules.Problem) bool { return p.Warning })
}

// reportBrokenRules tells the user, whatever the guards' settings: a rule that
// is silently off is worse than none. It does so again if other rules break.
func (h *handler) reportBrokenRules() error {
	if !h.reachesUser() {
		return nil
	}
	problems := h.brokenRules()
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		if h.state.Once("rules:" + client.Digest(problem.Message, problem.Source)) {
			h.toUser = append(h.toUser, "gitmem: "+h.say("check.rules", "problem", problem))
		}
	}
	return nil
}

func (h *handler) memoryDirDiffers() bool {
	var settings struct {
		Dir string `json:"autoMemoryDirectory"`
	}
	data, _ := fsutil.ReadTracked(filepath.Join(h.memory.Project.MainRoot(), ".claude", "settings.local.json"))
	return json.Unmarshal(data, &settings) == nil && settings.Dir != "" && project.RealPath(settings.Dir) != project.RealPath(h.memory.LessonsDir())
}
