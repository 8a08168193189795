package hooks

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/fsutil"
	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/session"
	"gitmem/templates"
)

// A taskGuard asks, once, for a lesson about each closed task that none mentions.
type taskGuard struct {
	library *memory.Library
	say     templates.Messages

	told  session.Told
	owing *session.Owing
}

// note remembers the tasks that a commit message or a command closes.
func (g taskGuard) note(text string) {
	for _, id := range g.library.Rules().ClosedTasks(text) {
		if g.told.Once("task:" + id) {
			g.owing.Tasks = append(g.owing.Tasks, id)
		}
	}
}

func (g taskGuard) remind(ctx context.Context) (answer, error) {
	tasks := g.owing.Tasks
	if len(tasks) == 0 {
		return answer{}, nil
	}
	g.owing.Tasks = nil
	items, err := g.library.List(ctx, memory.Filter{All: true})
	if err != nil {
		return answer{}, err
	}
	for _, item := range items {
		// The index leaves out short numbers, so the files themselves are searched.
		data, _ := fsutil.ReadTracked(item.File)
		tasks = slices.DeleteFunc(tasks, func(task string) bool {
			return !item.Global && bytes.Contains(data, []byte(task)) && mentions(item.ID, data, task)
		})
		if len(tasks) == 0 || ctx.Err() != nil {
			return answer{}, nil
		}
	}
	for i, task := range tasks {
		tasks[i] = "#" + task
	}
	return notice(g.say.Text("record.task", "tasks", g.say.List(tasks))), nil
}

func mentions(id string, data []byte, task string) bool {
	if strings.Trim(task, "0123456789") != "" {
		return slices.Contains(strings.FieldsFunc(string(data), func(r rune) bool {
			return r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}), task)
	}
	// The graph knows an issue's number from a colour such as #333.
	l, err := lesson.Parse(id, data)
	if err != nil {
		return false
	}
	node, err := graph.New([]*lesson.Lesson{l}).Find("#" + task)
	return err == nil && node.Kind != graph.KindLesson
}
