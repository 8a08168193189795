package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/glob"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/store"
)

// The sizes guard keeps what is loaded in every session within its budget.

// over takes a limit of zero for none.
func over(size, limit int) bool { return limit > 0 && size > limit }

func checkStoreSize(e *event) error {
	if core, err := e.memory.Store.ReadFile(store.CorePath); err == nil {
		e.checkCoreSize(core)
	}
	limit := e.settings.Lesson.MaxCount
	if limit <= 0 || e.Source == "compact" {
		return nil
	}
	count, err := e.memory.Count(e.ctx)
	if over(count, limit) {
		e.tell("size.count", "size", count, "limit", limit)
	}
	return err
}

func (e *event) checkCoreSize(data []byte) {
	text, core := textutil.Readable(data), e.settings.Core
	switch chars := utf8.RuneCountInString(text); {
	case over(chars, core.Budget):
		e.notify("size.core_over", "size", chars, "limit", core.Budget)
	case core.Budget > 0 && core.WarnRatio > 0 && float64(chars) >= core.WarnRatio*float64(core.Budget):
		e.notify("size.core_near", "size", chars, "limit", core.Budget)
	}
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; over(lines, core.MaxLines) {
		e.notify("size.core_lines", "size", lines, "limit", core.MaxLines)
	}
	if core.Budget > 0 && len(text) > memory.CoreMaxBytes {
		e.notify("size.core_bytes", "size", len(text), "limit", memory.CoreMaxBytes)
	}
}

func checkAllInstructions(e *event) error {
	for _, file := range e.settings.Instructions.Files {
		e.checkInstructions(file)
	}
	return nil
}

func checkEditedInstructions(e *event) error {
	e.checkInstructionsAmong(e.call.Edited)
	return nil
}

func (e *event) checkInstructionsAmong(edited []string) {
	for _, file := range edited {
		matches := func(pattern string) bool { return glob.Match(pattern, file) }
		if slices.ContainsFunc(e.settings.Instructions.Files, matches) {
			e.checkInstructions(file)
			continue
		}
		if filepath.Ext(file) != ".md" {
			continue // spares every edit of code the reading; the next start counts such a file
		}
		isEdited := func(in client.Instruction) bool { return in.Path == filepath.Join(e.project.Root, file) }
		for _, top := range e.settings.Instructions.Files {
			if slices.ContainsFunc(client.ReadInstructions(filepath.Join(e.project.Root, top)), isEdited) {
				e.checkInstructions(top)
			}
		}
	}
}

// checkInstructions counts as the client loads: with @imports and without comments.
func (e *event) checkInstructions(file string) {
	budget, size := e.settings.Instructions.Budget, 0
	var imported []string
	for i, in := range client.ReadInstructions(filepath.Join(e.project.Root, file)) {
		size += utf8.RuneCountInString(in.Text)
		for _, comment := range comments(in.Text) {
			size -= utf8.RuneCountInString(comment)
		}
		if i > 0 {
			rel, _ := project.Within(e.project.Root, in.Path)
			imported = append(imported, cmp.Or(rel, in.Path))
		}
	}
	if info, err := os.Stat(filepath.Join(e.project.Root, file)); err == nil && info.Size() > fsutil.MaxTracked {
		size = int(info.Size()) // too large to read
	}
	if !over(size, budget) || !e.state.Told.First("size:"+strconv.FormatBool(e.Kind == start)+file) {
		return
	}
	text := e.say.Text("size.instructions", "file", file, "size", size, "limit", budget)
	if imported != nil {
		text += " " + e.say.Text("size.imports", "files", e.say.List(imported))
	}
	if e.Kind == start {
		e.toUser = append(e.toUser, "gitmem: "+text) // this agent did not make it so, and has another task
	} else {
		e.notices = append(e.notices, text)
	}
}

// comments returns the HTML comments of a text. One that is never closed is ordinary text.
func comments(text string) (found []string) {
	for {
		after := strings.Index(text, "-->")
		if after < 0 {
			return found
		}
		after += len("-->")
		if at := strings.LastIndex(text[:after], "<!--"); at >= 0 {
			found = append(found, text[at:after])
		}
		text = text[after:]
	}
}

// checkMarkers refuses a new session marker, a comment that starts with a date,
// unless it is one short line.
func checkMarkers(e *event) error {
	edited, limit := e.call.StoreEdited, e.settings.Marker.Limit
	if e.Tool != client.EditTool || len(edited) == 0 || limit == 0 {
		return nil
	}
	existing, _ := e.onDisk(edited[0])
	for _, comment := range comments(e.Text) {
		inside := strings.TrimSpace(strings.TrimPrefix(comment, "<!--"))
		if _, err := time.Parse(time.DateOnly, inside[:min(len(inside), len(time.DateOnly))]); err != nil {
			continue
		}
		size, lines := utf8.RuneCountInString(comment), strings.Count(comment, "\n")+1
		if (lines > 1 || size > limit) && !strings.Contains(textutil.Readable(existing), comment) {
			e.refuse(rules.Deny, e.say.Text("size.marker", "size", size, "lines", lines, "limit", limit))
			return nil
		}
	}
	return nil
}
