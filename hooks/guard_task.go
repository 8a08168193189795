package hooks

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/graph"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// noteTasks remembers the tasks that a commit message or a command closes.
func (h *handler) noteTasks(text string) {
	for _, id := range h.rules.ClosedTasks(text) {
		if h.state.Once("task:" + id) {
			h.state.Tasks = append(h.state.Tasks, id)
		}
	}
}

// remindOfTasks asks, once, for a lesson about each closed task that none mentions.
func (h *handler) remindOfTasks() error {
	tasks := h.state.Tasks
	if h.StopActive || len(tasks) == 0 || !h.settings.Guard.Task || h.memory.Store == nil {
		return nil
	}
	h.state.Tasks = nil
	items, err := h.memory.List(h.ctx, memory.Filter{All: true})
	if err != nil {
		return err
	}
	for _, item := range items {
		// The index leaves out short numbers, so the files themselves are searched.
		data, _ := os.ReadFile(item.File)
		tasks = slices.DeleteFunc(tasks, func(task string) bool {
			return !item.Global && bytes.Contains(data, []byte(task)) && mentions(item.ID, data, task)
		})
		if h.ctx.Err() != nil {
			return nil
		}
	}
	for i, task := range tasks {
		tasks[i] = "#" + task
	}
	if len(tasks) > 0 {
		h.notify("record.task", "tasks", h.list(tasks))
	}
	return nil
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
