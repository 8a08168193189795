package hooks

import "errors"

// endSession leaves all slow work to another process: clients allow it a second or so.
func (h *handler) endSession() error {
	h.state.Ended = true
	if h.memory.Store == nil {
		return nil
	}
	return errors.Join(h.leaveDebt(), h.background("end", "--transcript="+h.Transcript))
}
