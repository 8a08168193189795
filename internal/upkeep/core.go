package upkeep

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/memory/catalog"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

const (

	// Lines that leave the core stay private. Entries for lessons are archived,
	// since the lessons are recalled themselves; other text becomes a lesson.
	entriesOverflow = privateArchive + "/memory-entries"
	textOverflow    = "private/memory-overflow"
)

func isOverflow(id string) bool { return strings.HasPrefix(id, textOverflow) }

// A Size is the three measures of the core. As a limit, zero is none.
type Size struct {
	Characters int `json:"characters"`
	Lines      int `json:"lines"`
	Bytes      int `json:"bytes"`
}

func sizeOf(text string) Size {
	lines := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines++
	}
	return Size{utf8.RuneCountInString(text), lines, len(text)}
}

func (s Size) plus(other Size, times int) Size {
	return Size{s.Characters + times*other.Characters, s.Lines + times*other.Lines, s.Bytes + times*other.Bytes}
}

func (s Size) within(limit Size, share float64) bool {
	fits := func(n, limit int) bool { return limit == 0 || float64(n) <= share*float64(limit) }
	return fits(s.Characters, limit.Characters) && fits(s.Lines, limit.Lines) && fits(s.Bytes, limit.Bytes)
}

func coreLimit(s *rules.Settings) Size {
	if s.Core.Budget == 0 {
		return Size{Lines: s.Core.MaxLines}
	}
	return Size{s.Core.Budget, s.Core.MaxLines, catalog.CoreMaxBytes}
}

// A CoreChange is what a plan does to MEMORY.md.
type CoreChange struct {
	Before Size `json:"before"`
	After  Size `json:"after"`
	Limit  Size `json:"limit"`
	// Moved counts the lines that go, word for word, to the lessons in To.
	Moved int      `json:"moved_lines,omitempty"`
	To    []string `json:"to,omitempty"`
	// Instincts is the new block, if that changes. InstinctsChanged is also set when it empties.
	Instincts        []Instinct `json:"instincts,omitempty"`
	InstinctsChanged bool       `json:"instincts_changed,omitempty"`

	onlyFigures bool // the same instincts in the same order, a little more decayed
}

// tendCore renews the top instincts and brings the core within its limits. It
// returns nil if there is nothing to do.
func (d *draft) tendCore(lessons []*memory.Detail) (*CoreChange, error) {
	f, err := d.read(store.CorePath)
	if err != nil || d.unsettled[store.CorePath] {
		return nil, err
	}
	before, err := lesson.Decode(f.data)
	if err != nil {
		d.memory.Warn(fmt.Errorf("MEMORY.md is left as it is: %w", err))
		return nil, nil
	}
	settings := &d.memory.Rules().Settings
	say := templates.MessagesFor(settings)
	change := &CoreChange{Before: sizeOf(before), Limit: coreLimit(settings)}
	top := topInstincts(d.memory, lessons)
	for len(top) > 0 && !sizeOf(withInstincts("", top, say)).within(change.Limit, 0.5) {
		top = top[:len(top)-1]
	}
	after := withInstincts(before, top, say)
	change.InstinctsChanged = after != before
	if change.InstinctsChanged {
		change.Instincts = top
	}
	if !sizeOf(after).within(change.Limit, 1) {
		after, err = d.shrink(after, lessons, change)
		if err != nil {
			return nil, err
		}
	}
	if after == before {
		return nil, nil
	}
	change.After, change.onlyFigures = sizeOf(after), change.Moved == 0 && slices.Equal(listedInstincts(before), listedInstincts(after))
	return change, d.editText(store.CorePath, true, func(string) string { return after })
}
