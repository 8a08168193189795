package upkeep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gitmem/internal/lesson"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/recall"
	"gitmem/internal/textutil"
	"gitmem/rules"
	"gitmem/store"
	"gitmem/templates"
)

// Lines that leave the core stay private. Entries for lessons are archived,
// since the lessons are recalled themselves; other text becomes a lesson.
const (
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
	return Size{s.Core.Budget, s.Core.MaxLines, memory.CoreMaxBytes}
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

// tidyCore renews the top instincts and brings the core within its limits. It
// returns nil if there is nothing to do.
func (e *editSet) tidyCore(lessons []*memory.Detail) (*CoreChange, error) {
	f, err := e.read(store.CorePath)
	if err != nil || e.unsettled[store.CorePath] {
		return nil, err
	}
	before, err := lesson.Decode(f.data)
	if err != nil {
		e.memory.Warn(fmt.Errorf("MEMORY.md is left as it is: %w", err))
		return nil, nil
	}
	settings := &e.memory.Rules().Settings
	say := templates.MessagesFor(settings)
	change := &CoreChange{Before: sizeOf(before), Limit: coreLimit(settings)}
	top := topInstincts(e.memory, lessons)
	for len(top) > 0 && !sizeOf(withInstincts("", top, say)).within(change.Limit, 0.5) {
		top = top[:len(top)-1]
	}
	after := withInstincts(before, top, say)
	change.InstinctsChanged = after != before
	if change.InstinctsChanged {
		change.Instincts = top
	}
	if !sizeOf(after).within(change.Limit, 1) {
		after, err = e.shrink(after, lessons, change)
		if err != nil {
			return nil, err
		}
	}
	if after == before {
		return nil, nil
	}
	change.After = sizeOf(after)
	change.onlyFigures = change.Moved == 0 && slices.Equal(listedInstincts(before), listedInstincts(after))
	return change, e.editText(store.CorePath, true, func(string) string { return after })
}

const maxInstincts = 7

// An Instinct is one of the feedback lessons held with most confidence.
type Instinct struct {
	ID         string  `json:"id"`
	Confidence float64 `json:"confidence"` // after decay
	Text       string  `json:"text"`

	confirmed time.Time
}

func mayBeInstinct(m *memory.Memory, d *memory.Detail) bool {
	active := d.Lasting() && (d.Status == lesson.Active || !d.Current())
	waiting := d.Unlanded != "" && len(d.Supersedes) > 0 // the lesson that it is to replace has the place
	return active && !waiting && strings.EqualFold(d.Type, "feedback") &&
		d.Confidence > 0 && !d.Sensitive && concerns(m, d.Item)
}

func topInstincts(m *memory.Memory, lessons []*memory.Detail) (top []Instinct) {
	today := memory.Today()
	for _, d := range lessons {
		if !mayBeInstinct(m, d) {
			continue
		}
		text := textutil.Shorten(d.Description, 140)
		if d.Trigger != "" && d.Action != "" {
			text = textutil.Shorten(d.Trigger, 60) + " → " + textutil.Shorten(d.Action, 85)
		}
		confirmed := cmp.Or(d.Lesson.LastConfirmed, d.Lesson.ValidAt)
		top = append(top, Instinct{d.ID, memory.Confidence(d.Lesson, today), text, confirmed})
	}
	slices.SortStableFunc(top, func(a, b Instinct) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), b.confirmed.Compare(a.confirmed))
	})
	return top[:min(len(top), maxInstincts)]
}

// withInstincts returns a core with these instincts in place of the ones that it lists.
func withInstincts(core string, top []Instinct, say templates.Messages) string {
	if !memory.HasInstincts(core) && len(top) > 0 {
		core = strings.TrimLeft(strings.TrimRight(core, "\n")+"\n\n", "\n") + memory.InstinctsBegin +
			" generated by gitmem dream -->\n" + say.Text("core.instincts") + "\n" + memory.InstinctsEnd + "\n"
	}
	var lines []string
	for n, i := range top {
		// A teammate may have written the text, and the client loads the core unframed.
		text := recall.Inert(markdown.Inline(i.Text))
		lines = append(lines, fmt.Sprintf("%d. (%.2f) %s %s", n+1, i.Confidence, text, markdown.Link(i.ID, i.ID+".md")))
	}
	return memory.ChangeInstincts(core, func(string) bool { return true }, lines)
}

func listedInstincts(core string) (ids []string) {
	memory.ChangeInstincts(core, func(id string) bool {
		ids = append(ids, id)
		return false
	}, nil)
	return ids
}
