package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gitmem/internal/client"
	"gitmem/internal/glob"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/store"
)

func over(size, limit int) bool { return limit > 0 && size > limit }

func (h *handler) checkSizesAtStart() error {
	if !h.settings.Guard.Sizes {
		return nil
	}
	for _, file := range h.settings.Instructions.Files {
		h.checkInstructions(file)
	}
	if h.memory.Store == nil {
		return nil
	}
	if core, err := h.memory.Store.ReadFile(store.CorePath); err == nil {
		h.checkCore(core)
	}
	total, err := h.memory.Count(h.ctx)
	if err != nil || !over(total, h.settings.Lesson.MaxCount) || h.Source == "compact" {
		return err
	}
	// Closed lessons cost nothing, but telling them apart takes a look at each.
	count, err := h.memory.CountCurrent(h.ctx)
	if over(count, h.settings.Lesson.MaxCount) {
		h.notify("size.count", "size", count, "limit", h.settings.Lesson.MaxCount)
	}
	return err
}

func (h *handler) checkCore(data []byte) {
	if !h.settings.Guard.Sizes {
		return
	}
	text, core := memory.Text(data), h.settings.Core
	switch chars := utf8.RuneCountInString(text); {
	case over(chars, core.Budget):
		h.notify("size.core_over", "size", chars, "limit", core.Budget)
	case core.Budget > 0 && core.WarnRatio > 0 && float64(chars) >= core.WarnRatio*float64(core.Budget):
		h.notify("size.core_near", "size", chars, "limit", core.Budget)
	}
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; over(lines, core.MaxLines) {
		h.notify("size.core_lines", "size", lines, "limit", core.MaxLines)
	}
	if core.Budget > 0 && len(text) > upkeep.CoreMaxBytes {
		h.notify("size.core_bytes", "size", len(text), "limit", upkeep.CoreMaxBytes)
	}
}

func (h *handler) checkInstructionFiles() error {
	for _, file := range h.touched.edited {
		if h.settings.Guard.Sizes && slices.ContainsFunc(h.settings.Instructions.Files, func(pattern string) bool { return glob.Match(pattern, file) }) {
			h.checkInstructions(file)
		}
	}
	return nil
}

// checkInstructions leaves comments out of the count, as the client does.
func (h *handler) checkInstructions(file string) {
	path, budget := filepath.Join(h.memory.Project.Root, file), h.settings.Instructions.Budget
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !over(int(info.Size()), budget) {
		return
	}
	data, _ := os.ReadFile(path)
	text := memory.Text(data)
	size := utf8.RuneCountInString(text)
	for _, comment := range comments(text) {
		size -= utf8.RuneCountInString(comment)
	}
	if over(size, budget) && h.state.Once("size:"+string(h.Kind)+file) {
		h.notify("size.instructions", "file", file, "size", size, "limit", budget)
	}
}

// comments returns the HTML comments of a text. One that is never closed is ordinary text.
func comments(text string) (found []string) {
	for {
		end := strings.Index(text, "-->")
		if end < 0 {
			return found
		}
		end += len("-->")
		if start := strings.LastIndex(text[:end], "<!--"); start >= 0 {
			found = append(found, text[start:end])
		}
		text = text[end:]
	}
}

// checkMarkers refuses a new session marker, a comment that starts with a date,
// unless it is one short line.
func (h *handler) checkMarkers() error {
	if h.Tool != client.EditTool || len(h.touched.storeEdited) == 0 || !h.settings.Guard.Sizes || h.settings.Marker.Limit == 0 {
		return nil
	}
	existing, _ := h.onDisk(h.touched.storeEdited[0])
	for _, comment := range comments(h.Text) {
		inside := strings.TrimSpace(strings.TrimPrefix(comment, "<!--"))
		if _, err := time.Parse(time.DateOnly, inside[:min(len(inside), len(time.DateOnly))]); err != nil {
			continue
		}
		size, lines := utf8.RuneCountInString(comment), strings.Count(comment, "\n")+1
		if (lines > 1 || size > h.settings.Marker.Limit) && !strings.Contains(memory.Text(existing), comment) {
			h.refuse(denied, h.say("size.marker", "size", size, "lines", lines, "limit", h.settings.Marker.Limit))
			break
		}
	}
	return nil
}
