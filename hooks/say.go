package hooks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/recall"
	"gitmem/internal/session"
)

// compose lays out what the steps have to say, and records what was shown.
func (h *handler) compose() recall.Page {
	if len(h.notices)+len(h.notes) == 0 {
		return recall.Page{}
	}
	layout := recall.NewLayout(h.memory)
	layout.Budget = min(layout.Budget+h.extraRoom, recall.ClientCap)
	if h.client.CountsBytes {
		layout.Size = func(text string) int { return len(text) }
	}
	page := layout.Compose(h.notices, h.notes)
	if page.Text == "" && h.verdict != proceed {
		page.Text = h.notices[0] // a refusal needs a reason, however small the budget
	}
	injection := session.Injection{Time: time.Now(), Event: string(h.Kind), Chars: len([]rune(page.Text))}
	for _, note := range page.Shown {
		h.seen.Shown[note.Key()] = true
		if note.Lesson != nil {
			injection.Lessons = append(injection.Lessons, note.Key())
		}
	}
	h.state.Shown = session.Remember(h.state.Shown, injection.Lessons...)
	if page.Text != "" {
		h.fail(h.local.RecordInjection(injection))
	}
	return page
}

// say returns a message of the catalogue.
func (h *handler) say(id string, namesAndValues ...any) string {
	return h.messages.Text(id, namesAndValues...)
}

// notify tells the agent something in gitmem's own voice.
func (h *handler) notify(id string, namesAndValues ...any) {
	h.notices = append(h.notices, h.say(id, namesAndValues...))
}

// refuse stops the call. The reason leads the reply.
func (h *handler) refuse(v verdict, reason string) {
	if v > h.verdict {
		h.verdict, h.notices = v, slices.Insert(h.notices, 0, reason)
	} else {
		h.notices = append(h.notices, reason)
	}
}

// show adds the notes that this context has not seen.
func (h *handler) show(notes []recall.Note) {
	for _, note := range notes {
		if !h.seen.Shown[note.Key()] {
			h.notes = append(h.notes, note)
		}
	}
}

// maxListed keeps a list in a notice short enough to read.
const maxListed = 12

// list joins names, and counts those past the first few.
func (h *handler) list(names []string) string {
	switch {
	case len(names) == 0:
		return h.say("word.none")
	case len(names) > maxListed:
		return fmt.Sprintf("%s (+%d)", strings.Join(names[:maxListed], ", "), len(names)-maxListed)
	}
	return strings.Join(names, ", ")
}
