package web

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/memory"
)

func conflicts(c *call) ([]memory.Conflict, error) { return c.memory.AuthoredConflicts(c.ctx) }

// A resolveRequest ends a conflict with one of its versions, or with a new text.
type resolveRequest struct {
	ID   string   `json:"id"`
	Seen []string `json:"seen"` // the revs that were shown: the current one, then the others
	Keep string   `json:"keep"` // one of them
	Text *string  `json:"text"`
}

func resolve(c *call) (written memory.Written, err error) {
	var r resolveRequest
	if err := c.decode(&r); err != nil {
		return written, err
	}
	unresolved, err := c.memory.Conflicts()
	if err != nil {
		return written, err
	}
	at := slices.IndexFunc(unresolved, func(conflict memory.Conflict) bool { return conflict.ID == r.ID })
	if at < 0 {
		return written, c.noConflict(r.ID)
	}
	revs := []string{unresolved[at].Rev}
	for _, side := range unresolved[at].Others {
		revs = append(revs, side.Rev)
	}
	switch {
	case !slices.Equal(revs, r.Seen):
		return written, changedSince(r.ID)
	case r.Text != nil && strings.TrimSpace(*r.Text) == "":
		return written, badRequest("the text is empty")
	case r.Text != nil:
		return c.memory.Resolve(c.ctx, r.ID, "", []byte(*r.Text))
	case !slices.Contains(revs, r.Keep):
		return written, badRequest("give text, or as keep one of the revs in seen")
	}
	// A current version that is a deletion has no rev.
	return c.memory.Resolve(c.ctx, r.ID, cmp.Or(r.Keep, memory.KeepCurrent), nil)
}

// noConflict returns the error for a lesson that has no conflict, perhaps because it was resolved in the terminal.
func (c *call) noConflict(id string) error {
	_, err := c.memory.Find(c.ctx, id, memory.View{})
	if err != nil && id != "" {
		if removed, _ := c.memory.Removed(c.ctx, id); len(removed) > 0 {
			err = nil // that is how it was resolved
		}
	}
	return cmp.Or(err, outdated("the conflict in %s has been resolved already", id))
}
