package hooks

import (
	"errors"
	"fmt"

	"gitmem/internal/client"
	"gitmem/internal/recall"
	"gitmem/internal/session"
)

// withoutState takes back what would repeat for ever when nothing can be
// remembered: a pause becomes advice, and a stop goes ahead.
func (h *handler) withoutState(page recall.Page, cause error) recall.Page {
	_ = h.local.RecordFailure(h.Session, h.Name, cause)
	h.toUser = nil
	if h.reachesUser() && h.local.FirstUnsaved(h.Session) {
		h.tellOfFailure(cause)
	}
	switch {
	case h.Kind == client.Stop:
		return recall.Page{}
	case h.verdict == paused:
		h.verdict, h.notices = proceed, nil
		return h.compose()
	}
	return page
}

// reachesUser reports whether the client shows a message in reply to this event.
func (h *handler) reachesUser() bool {
	return h.Kind != client.SessionEnd && h.Kind != client.ModelTurn
}

func (h *handler) tellOfFailure(failure error) {
	h.toUser = append(h.toUser, h.say("hook.failed", "error", session.Excerpt(failure.Error(), 400)))
}

func (h *handler) run(s step) {
	defer func() {
		if cause := recover(); cause != nil {
			h.fail(fmt.Errorf("internal error: %v", cause))
		}
	}()
	h.fail(s(h))
}

func (h *handler) fail(err error) {
	if err != nil {
		h.failures = append(h.failures, err)
	}
}

func (h *handler) reportFailures() {
	if len(h.failures) == 0 {
		return
	}
	// There is nowhere left to report a failure to log.
	_ = h.local.RecordFailure(h.Session, h.Name, errors.Join(h.failures...))
	if h.reachesUser() && h.state.Once("failure") {
		h.tellOfFailure(h.failures[0])
	}
}
