package hooks

import (
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
)

// recentWork is how long the past is worth mentioning at a start.
const recentWork = 14 * 24 * time.Hour

// recapWork says where the last session stopped or, after compaction, this one.
func recapWork(e *event) error {
	if e.Source == "compact" {
		if e.state.Worked() || len(e.state.Shown) > 0 {
			e.quote(e.say.Text("start.working_set"), e.state.Recap(8, e.say.Text))
		}
		return nil
	}
	for _, j := range e.lastSession() {
		// Which lessons mattered then says little about now.
		j.Shown, j.Written = nil, nil
		heading := e.say.Text("start.recap", "when", j.Updated.Local().Format("2006-01-02 15:04"))
		e.quote(heading, j.Recap(3, e.say.Text))
	}
	return nil
}

// lastSession returns the journal of the latest session on this work, if there is one.
func (e *event) lastSession() []session.Journal {
	root, branch := e.project.Root, e.project.Branch()
	return session.Recent(e.local, 1, recentWork, func(j session.Journal) bool {
		return j.ID != e.state.ID && (j.Root == root || j.Branch == branch)
	})
}

const maxSuggested = 3

// suggestLessons names the lessons that the work in progress calls up. They are
// only named, so each is still shown in full when its moment comes.
func suggestLessons(e *event) error {
	files := e.state.Edited
	if e.Source != "compact" {
		files = e.recentChanges()
		for _, j := range e.lastSession() {
			files = append(slices.Clone(j.Edited), files...)
		}
	}
	subject := ""
	if branch := e.project.Branch(); !slices.Contains([]string{"main", "master", "trunk", "develop"}, branch) {
		subject = strings.NewReplacer("/", " ", "-", " ", "_", " ").Replace(branch)
	}
	items, err := recall.ForWork(e.ctx, e.library, files, subject)
	var lines []string
	for _, item := range items {
		if len(lines) < maxSuggested && !item.Pinned {
			lines = append(lines, item.ID+": "+textutil.Shorten(item.Description, 140))
		}
	}
	if len(lines) > 0 {
		e.quote(e.say.Text("start.suggested", "dir", e.memory.LessonsDir()), strings.Join(lines, "\n"))
	}
	return err
}

// recentChanges is [lastCommitted], but runs git only at the day's first start at a commit.
func (e *event) recentChanges() []string {
	key := e.project.Head(e.ctx) + " " + time.Now().Format(time.DateOnly)
	files, _ := local.Cached(e.local, local.RecentChanges, key, func() ([]string, error) {
		return lastCommitted(e.ctx, e.project), nil
	})
	return files
}

// lastCommitted lists the files of the last commits. It gives up quietly on a repository that is empty or slow.
func lastCommitted(ctx context.Context, p *project.Project) (files []string) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience/3)
	defer cancel()
	commits, _ := p.Commits(ctx, "HEAD", 3)
	for _, c := range commits {
		if time.Since(c.CommitTime) < recentWork && len(c.Parents) > 0 {
			files = append(files, c.Paths()...)
		}
	}
	const maxFiles = 50
	files = slices.DeleteFunc(files, func(file string) bool { return file == memory.RulesFile || file[0] == '.' })
	return files[:min(len(files), maxFiles)]
}
