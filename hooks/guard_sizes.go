package hooks

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gitmem/internal/client"
	"gitmem/internal/fsutil"
	"gitmem/internal/glob"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/session"
	"gitmem/internal/textutil"
	"gitmem/internal/upkeep"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// A sizeGuard keeps what is loaded in every session within its budget.
type sizeGuard struct {
	call     *call
	root     string // of the project
	memory   *memory.Memory
	settings *rules.Settings
	say      templates.Messages

	told session.Told
}

func over(size, limit int) bool { return limit > 0 && size > limit }

func (g sizeGuard) checkStore(ctx context.Context) (a answer, err error) {
	if core, err := g.memory.Store.ReadFile(store.CorePath); err == nil {
		a = g.checkCore(core)
	}
	limit := g.settings.Lesson.MaxCount
	total, err := g.memory.Count(ctx)
	if err != nil || !over(total, limit) || g.call.Source == "compact" {
		return a, err
	}
	// Closed lessons do not count, but telling them apart takes a look at each.
	count, err := g.memory.CountCurrent(ctx)
	if over(count, limit) {
		a.notify(g.say.Text("size.count", "size", count, "limit", limit))
	}
	return a, err
}

func (g sizeGuard) checkCore(data []byte) (a answer) {
	if !g.settings.Guard.Sizes {
		return a
	}
	text, core := textutil.Readable(data), g.settings.Core
	switch chars := utf8.RuneCountInString(text); {
	case over(chars, core.Budget):
		a.notify(g.say.Text("size.core_over", "size", chars, "limit", core.Budget))
	case core.Budget > 0 && core.WarnRatio > 0 && float64(chars) >= core.WarnRatio*float64(core.Budget):
		a.notify(g.say.Text("size.core_near", "size", chars, "limit", core.Budget))
	}
	if lines := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1; over(lines, core.MaxLines) {
		a.notify(g.say.Text("size.core_lines", "size", lines, "limit", core.MaxLines))
	}
	if core.Budget > 0 && len(text) > upkeep.CoreMaxBytes {
		a.notify(g.say.Text("size.core_bytes", "size", len(text), "limit", upkeep.CoreMaxBytes))
	}
	return a
}

func (g sizeGuard) checkAllInstructions(context.Context) (a answer, err error) {
	for _, file := range g.settings.Instructions.Files {
		a.add(g.checkInstructions(file))
	}
	return a, nil
}

func (g sizeGuard) checkEditedInstructions(context.Context) (a answer, err error) {
	for _, file := range g.call.located.Edited {
		if slices.ContainsFunc(g.settings.Instructions.Files, func(pattern string) bool { return glob.Match(pattern, file) }) {
			a.add(g.checkInstructions(file))
			continue
		}
		if filepath.Ext(file) != ".md" {
			continue // spares every edit of code the reading; the next start counts such a file
		}
		for _, top := range g.settings.Instructions.Files {
			edited := filepath.Join(g.root, file)
			if slices.ContainsFunc(client.ReadInstructions(filepath.Join(g.root, top)), func(in client.Instruction) bool { return in.Path == edited }) {
				a.add(g.checkInstructions(top))
			}
		}
	}
	return a, nil
}

// checkInstructions counts as the client loads: with @imports and without comments.
func (g sizeGuard) checkInstructions(file string) answer {
	budget, size := g.settings.Instructions.Budget, 0
	var imported []string
	for i, in := range client.ReadInstructions(filepath.Join(g.root, file)) {
		size += utf8.RuneCountInString(in.Text)
		for _, comment := range comments(in.Text) {
			size -= utf8.RuneCountInString(comment)
		}
		if i > 0 {
			rel, _ := project.Within(g.root, in.Path)
			imported = append(imported, cmp.Or(rel, in.Path))
		}
	}
	if info, err := os.Stat(filepath.Join(g.root, file)); err == nil && info.Size() > fsutil.MaxTracked {
		size = int(info.Size()) // too large to read
	}
	if !over(size, budget) || !g.told.Once("size:"+string(g.call.Kind)+file) {
		return answer{}
	}
	text := g.say.Text("size.instructions", "file", file, "size", size, "limit", budget)
	if imported != nil {
		text += " " + g.say.Text("size.imports", "files", g.say.List(imported))
	}
	return notice(text)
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
func (g sizeGuard) checkMarkers(context.Context) (answer, error) {
	edited, limit := g.call.located.StoreEdited, g.settings.Marker.Limit
	if g.call.Tool != client.EditTool || len(edited) == 0 || limit == 0 {
		return answer{}, nil
	}
	existing, _ := onDisk(g.memory.Store, edited[0])
	for _, comment := range comments(g.call.Text) {
		inside := strings.TrimSpace(strings.TrimPrefix(comment, "<!--"))
		if _, err := time.Parse(time.DateOnly, inside[:min(len(inside), len(time.DateOnly))]); err != nil {
			continue
		}
		size, lines := utf8.RuneCountInString(comment), strings.Count(comment, "\n")+1
		if (lines > 1 || size > limit) && !strings.Contains(textutil.Readable(existing), comment) {
			return refusal(rules.Deny, g.say.Text("size.marker", "size", size, "lines", lines, "limit", limit)), nil
		}
	}
	return answer{}, nil
}
