package hooks

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/client/setup"
	"gitmem/internal/local"
	"gitmem/internal/project"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
)

// An origin is how a payload reached gitmem.
type origin struct {
	digest  string         // of the payload
	entries *client.Client // whose settings hold the entry; another client may have run it
	user    bool           // they are the user's own settings, not the project's
}

func (o origin) entry() string {
	if o.user {
		return o.entries.Name + " --user"
	}
	return o.entries.Name
}

const (
	// repeatWindow is longer than a client lets one hook run.
	repeatWindow = 30 * time.Second
	maxAnswered  = 16 // covers the parallel calls of a turn
)

// isRepeat reports whether another entry has brought this very event already. A
// client may load the project's entries, the user's and another client's.
func (h *handler) isRepeat() bool {
	d, o := &h.state.Delivery, h.origin
	d.Answered = slices.DeleteFunc(d.Answered, func(a session.Answered) bool { return time.Since(a.At).Abs() > repeatWindow })
	for _, a := range d.Answered {
		if a.Digest == o.digest && (a.Entry != o.entry() || h.entryIsDoubled()) {
			return true
		}
	}
	latest := d.Answered[max(0, len(d.Answered)-maxAnswered+1):]
	d.Answered = append(latest, session.Answered{Digest: o.digest, Entry: o.entry(), At: time.Now()})
	return false
}

// keepDenying takes a denied call off the list of those answered. Silence to
// another entry, or to the same call made again, could let it through.
func (h *handler) keepDenying() {
	if d := &h.state.Delivery; h.said.force == rules.Deny {
		d.Answered = slices.DeleteFunc(d.Answered, func(a session.Answered) bool { return a.Digest == h.origin.digest })
	}
}

// entryIsDoubled reports whether the entry is in both a local and a shared file.
// Their own client runs it once, but one that borrows them may run both.
func (h *handler) entryIsDoubled() bool {
	files := h.origin.entries.Host().Setup
	has := func(file string) bool {
		return client.HasHooks(h.library.Project.Root, file)
	}
	return h.origin.entries.Name != h.client.Name && files.SharedFile != "" && has(files.SharedFile) && has(files.HooksFile)
}

// followClient does what depends on how the client works, before any step.
func (h *handler) followClient() {
	e, d := h.event, &h.state.Delivery
	switch e.Kind {
	case client.SessionStart:
		h.inheritFromParent()
		h.checkSetup()
		d.Held = nil
	case client.UserPrompt, client.Stop, client.SessionEnd:
		// What was held for an earlier turn no longer fits.
		d.Held = slices.DeleteFunc(d.Held, func(held session.Held) bool { return held.Event != string(client.SessionStart) })
	case client.BeforeTool:
		if e.Tool == client.MemoryTool && h.memory != nil {
			h.fail(h.local.NoteCall(e.Session, e.Arguments))
		}
	}
	if e.Kind == client.Stop {
		d.LastAnswer = time.Now()
	}
}

// inheritFromParent makes a fork, which keeps the conversation, a resumption of it.
func (h *handler) inheritFromParent() {
	e := h.event
	if e.Source != "fork" {
		return
	}
	var lastAnswer time.Time
	if e.Idle >= 0 {
		lastAnswer = time.Now().Add(-e.Idle)
	}
	if parent := h.local.Forked(h.client.Name, e.Session, lastAnswer); parent != nil {
		*h.state.Context("") = *parent.Context("")
		e.Source = "resume"
	}
}

// checkSetup notes whether the client has loaded the core by itself, and has the
// project's settings mended if they are gone or were written on another machine.
func (h *handler) checkSetup() {
	if h.memory == nil {
		return
	}
	c, p := h.client, h.library.Project
	status := setup.StatusOf(p)
	broken := status.Moved || status.Missing && h.origin.user
	if broken {
		h.said.add(job(local.RefreshJob))
	}
	if c.OwnsMemory {
		dir, _ := c.Setup.MemoryDir(p)
		elsewhere := broken && project.RealPath(dir) != project.RealPath(h.memory.LessonsDir())
		h.memoryOff = elsewhere || c.Setup.MemoryOffBy(p, cmp.Or(os.Getenv(c.ProjectVariable), p.Root)) != ""
	}
}

// hold keeps a page for the next event at which the client takes context. Its
// lessons do not count as shown until then.
func (h *handler) hold(page recall.Page, injection session.Injection) {
	if page.Text == "" {
		return
	}
	held := session.Held{Agent: h.event.Agent, Text: page.Text, Shows: map[string]bool{}, Injection: injection}
	page.Record(held.Shows)
	h.state.Delivery.Held = append(h.state.Delivery.Held, held)
}

// release returns the held text that this event can carry, and records it as shown.
func (h *handler) release() string {
	e, d := h.event, &h.state.Delivery
	if e.Deaf || e.Kind != client.AfterTool && e.Kind != client.UserPrompt {
		return ""
	}
	var text string
	var left []session.Held
	for _, held := range d.Held {
		if held.Agent != e.Agent || text != "" && len(text)+len(held.Text) >= recall.ClientCap {
			left = append(left, held)
			continue
		}
		text += held.Text + "\n"
		maps.Copy(h.seen.Shown, held.Shows)
		h.state.Shown = session.Remember(h.state.Shown, held.Lessons...)
		h.fail(h.local.RecordInjection(held.Injection))
	}
	d.Held = left
	return text
}
