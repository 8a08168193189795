package hooks

import (
	"errors"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/internal/session"
	"gitmem/rules"
)

func (h *handler) fail(err error) {
	if err != nil {
		h.failures = append(h.failures, err)
	}
}

func (h *handler) reportFailures() {
	if len(h.failures) == 0 {
		return
	}
	// If the log itself cannot be written, there is nowhere left to say so.
	_ = h.local.RecordFailure(h.event.Session, h.event.Name, errors.Join(h.failures...))
	if reachesUser(h.event) && h.state.Told.Once("failure") {
		h.tellOfFailure(h.failures[0])
	}
}

// withoutState takes back what would repeat for ever when the session's state
// cannot be saved: a pause becomes advice, and a stop goes ahead.
func (h *handler) withoutState(page recall.Page, cause error) recall.Page {
	_ = h.local.RecordFailure(h.event.Session, h.event.Name, cause)
	h.said.toUser = nil
	if reachesUser(h.event) && h.local.FirstUnsaved(h.event.Session) {
		h.tellOfFailure(cause)
	}
	switch {
	case h.event.Kind == client.Stop:
		return recall.Page{}
	case h.said.force == rules.Pause:
		h.said.force, h.said.notices = rules.Show, nil
		return h.compose()
	}
	return page
}

// reachesUser reports whether the client shows a message in reply to this event.
func reachesUser(e *client.Event) bool {
	return e.Kind != client.SessionEnd && e.Kind != client.ModelTurn
}

func (h *handler) tellOfFailure(failure error) {
	h.said.toUser = append(h.said.toUser, h.say.Text("hook.failed", "error", session.Excerpt(failure.Error(), 400)))
}
