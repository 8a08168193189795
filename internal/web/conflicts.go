package web

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gitmem/internal/memory"
)

// An authorship says who recorded a version, and when.
type authorship struct {
	Author string    `json:"author,omitempty"`
	Date   time.Time `json:"date,omitzero"`
}

type authoredSide struct {
	memory.Side
	authorship
}

type authoredConflict struct {
	memory.Conflict
	authorship                // of the version in use
	Others     []authoredSide `json:"others"`
}

func conflicts(c *call) ([]authoredConflict, error) {
	unresolved, err := c.memory.Conflicts()
	if err != nil || len(unresolved) == 0 {
		return []authoredConflict{}, err
	}
	authorships, err := c.authorships()
	authored := make([]authoredConflict, len(unresolved))
	for i, conflict := range unresolved {
		authored[i] = authoredConflict{Conflict: conflict, authorship: authorships.of(conflict.ID, conflict.Rev)}
		for _, side := range conflict.Others {
			rev := side.Rev
			if side.Deleted {
				rev = ""
			}
			authored[i].Others = append(authored[i].Others, authoredSide{side, authorships.of(conflict.ID, rev)})
		}
	}
	return authored, err
}

// A version is a lesson at a rev, which is empty for its removal. An empty id
// stands for any file: a version that lost at once was only ever a conflict file.
type version struct{ id, rev string }

type authorships map[version]authorship

func (s authorships) of(id, rev string) authorship {
	return cmp.Or(s[version{id, rev}], s[version{"", rev}])
}

// authorships returns who first wrote each version, and not who later put it back. For a removal it names the
// last to remove it.
func (c *call) authorships() (authorships, error) {
	entries, err := c.memory.Log(c.ctx, memory.LogQuery{})
	found := authorships{}
	for _, e := range entries { // newest first
		for _, change := range e.Changes {
			by := authorship{e.Author, e.Date}
			if change.Rev != "" {
				found[version{change.ID, change.Rev}] = by
				found[version{"", change.Rev}] = by
			} else if _, known := found[version{change.ID, ""}]; !known {
				found[version{change.ID, ""}] = by
			}
		}
	}
	return found, err
}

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
