package hooks

import (
	"context"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/templates"
)

// A recapper tells a new context where the work stands.
type recapper struct {
	source  string // of the start
	library *memory.Library
	memory  *memory.Memory
	say     templates.Messages
	work    session.Journal
}

// recentWork is how long the past is worth mentioning at a start.
const recentWork = 14 * 24 * time.Hour

// recapWork says where the last session stopped or, after compaction, this one.
func (r recapper) recapWork(context.Context) (a answer, err error) {
	if r.source == "compact" {
		if r.work.Worked() || len(r.work.Shown) > 0 {
			a.notes = []recall.Note{{Heading: r.say.Text("start.working_set"), Text: r.work.Recap(8, r.say.Text)}}
		}
		return a, nil
	}
	for _, j := range r.lastSession() {
		// Which lessons mattered then says little about now.
		j.Shown, j.Written = nil, nil
		heading := r.say.Text("start.recap", "when", j.Updated.Local().Format("2006-01-02 15:04"))
		a.notes = append(a.notes, recall.Note{Heading: heading, Text: j.Recap(3, r.say.Text)})
	}
	return a, nil
}

// lastSession returns the journal of the latest session on this work, if there is one.
func (r recapper) lastSession() []session.Journal {
	root, branch := r.library.Project.Root, r.library.Project.Branch()
	return session.Dir(r.library.Local()).Recent(1, recentWork, func(j session.Journal) bool {
		return j.ID != r.work.ID && (j.Root == root || j.Branch == branch)
	})
}

const maxSuggested = 3

// suggestLessons names the lessons that the work in progress calls up. They are
// only named, so each is still shown in full when its moment comes.
func (r recapper) suggestLessons(ctx context.Context) (a answer, err error) {
	files := r.work.Edited
	if r.source != "compact" {
		files = recentChanges(ctx, r.library.Workspace)
		for _, j := range r.lastSession() {
			files = append(slices.Clone(j.Edited), files...)
		}
	}
	subject := ""
	if branch := r.library.Project.Branch(); !slices.Contains([]string{"main", "master", "trunk", "develop"}, branch) {
		subject = strings.NewReplacer("/", " ", "-", " ", "_", " ").Replace(branch)
	}
	items, err := recall.ForWork(ctx, r.library, files, subject)
	var lines []string
	for _, item := range items {
		if len(lines) < maxSuggested && !item.Pinned {
			lines = append(lines, item.ID+": "+textutil.Shorten(item.Description, 140))
		}
	}
	if len(lines) > 0 {
		a.notes = []recall.Note{{Heading: r.say.Text("start.suggested", "dir", r.memory.LessonsDir()), Text: strings.Join(lines, "\n")}}
	}
	return a, err
}

// surveyCode has the code looked through in the background, when that is due.
func (r recapper) surveyCode(ctx context.Context) (answer, error) {
	if !r.library.NeedsSurvey(ctx) {
		return answer{}, nil
	}
	return job(local.AnalyzeJob), nil
}

// savedChanges spares every start but the day's first at one commit a run of git log.
type savedChanges struct {
	For   string   `json:"for"` // the commit and the day
	Files []string `json:"files"`
}

func recentChanges(ctx context.Context, ws *memory.Workspace) []string {
	file := ws.Local("cache", "recent-changes.json")
	key := ws.Project.Head(ctx) + " " + time.Now().Format(time.DateOnly)
	saved := fsutil.ReadState[savedChanges](file)
	if saved.For != key {
		saved = savedChanges{key, lastCommitted(ctx, ws.Project)}
		_ = fsutil.WriteJSON(file, saved) // only a cache
	}
	return saved.Files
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
