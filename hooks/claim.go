package hooks

import "context"

// claimWrites tells the store which files this call is about to change. Another
// process may commit them first, and the commit must still name this session.
func (w writeKeeper) claimWrites(context.Context) (answer, error) {
	return answer{}, w.memory.Store.Claim(w.call.located.StoreEdited...)
}
