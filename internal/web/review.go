package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
)

type queueReply struct {
	Total   int      `json:"total"`
	Entries []queued `json:"entries"`
}

type queued struct {
	upkeep.Entry
	Closed bool `json:"closed"` // so it can only be kept
}

func reviewQueue(c *call) (queueReply, error) {
	queue, err := upkeep.Queue(c.ctx, c.memory)
	out := queueReply{len(queue), []queued{}}
	for _, entry := range pageOf(c, queue) {
		out.Entries = append(out.Entries, queued{entry, lesson.Closed(entry.Status)})
	}
	return out, err
}

// A decision is what a person made of one version of a lesson.
type decision struct {
	Action    string `json:"action"`
	ID        string `json:"id"`
	Rev       string `json:"rev"`
	Evidence  string `json:"evidence"`   // for confirm
	InvalidAt string `json:"invalid_at"` // for retire
	// Kind and Reasons are those of the queue's entry, if the person saw one.
	Kind    string   `json:"kind"`
	Reasons []string `json:"reasons"`
}

func review(c *call) (written memory.Written, err error) {
	var d decision
	if err := c.decode(&d); err != nil {
		return written, err
	}
	if d.ID == "" || d.Rev == "" {
		return written, badRequest("id and rev are required")
	}
	item, err := c.memory.Find(c.ctx, d.ID, memory.View{})
	switch {
	case err != nil:
		return written, err
	case item.Rev != d.Rev:
		return written, changedSince(item.ID)
	case !c.memory.Owns(item):
		return written, badRequest("%s is in the personal store; change it in `gitmem --global ui`", item.ID)
	}
	if err := d.carryOut(c, upkeep.Entry{Item: item, Kind: d.Kind, Reasons: d.Reasons}); err != nil {
		return written, err
	}
	item, err = c.memory.Find(c.ctx, item.ID, memory.View{})
	return memory.Written{ID: item.ID, Rev: item.Rev, Private: item.Private}, err
}

func (d decision) carryOut(c *call, entry upkeep.Entry) error {
	m := c.memory
	switch d.Action {
	case "keep":
		return upkeep.Keep(c.ctx, m, entry)
	case "confirm":
		if lesson.Closed(entry.Status) {
			return badRequest("%s is %s, so it cannot be confirmed", entry.ID, entry.Status)
		}
		if _, err := m.Writer().Confirm(c.ctx, entry.ID, d.Evidence); err != nil {
			return err
		}
		return upkeep.MarkReviewed(m, entry)
	case "retire":
		invalidAt, err := optionalDate("invalid_at", d.InvalidAt)
		if err == nil {
			_, err = m.Writer().Retire(c.ctx, entry.ID, invalidAt)
		}
		return err
	case "undo":
		return undoLastChange(c, entry.Item)
	}
	return badRequest("action: %q is not confirm, keep, retire or undo", d.Action)
}

// undoLastChange only takes back the page's own edits: any other commit may hold
// more than the person can see.
func undoLastChange(c *call, item memory.Item) error {
	last, err := c.memory.Log(c.ctx, memory.LogQuery{Lesson: item.ID, Limit: 1})
	if err != nil {
		return err
	}
	if len(last) == 0 || last[0].Client != client {
		return badRequest("the last change of %s was not made here; see `gitmem undo`", item.ID)
	}
	_, err = c.memory.Writer().Undo(c.ctx, last[0].Commit)
	return err
}

func changedSince(id string) error {
	return fmt.Errorf("%w: %s has changed since it was shown; look at it again", memory.ErrConflict, id)
}

func conflicts(c *call) ([]memory.Conflict, error) { return c.memory.Conflicts() }

// A resolution ends a conflict with one of its versions, or with a new text.
type resolution struct {
	ID   string   `json:"id"`
	Seen []string `json:"seen"` // the revs that were shown: the current one, then the others
	Keep string   `json:"keep"` // one of them
	Text *string  `json:"text"`
}

func resolve(c *call) (written memory.Written, err error) {
	var r resolution
	if err := c.decode(&r); err != nil {
		return written, err
	}
	unresolved, err := c.memory.Conflicts()
	if err != nil {
		return written, err
	}
	at := slices.IndexFunc(unresolved, func(conflict memory.Conflict) bool { return conflict.ID == r.ID })
	if at < 0 {
		return written, fmt.Errorf("%w with a conflict: %s", memory.ErrNotFound, r.ID)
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
		return c.memory.Writer().Resolve(c.ctx, r.ID, "", []byte(*r.Text))
	case !slices.Contains(revs, r.Keep):
		return written, badRequest("give text, or as keep one of the revs in seen")
	}
	// A current version that is a deletion has no rev.
	return c.memory.Writer().Resolve(c.ctx, r.ID, cmp.Or(r.Keep, memory.KeepCurrent), nil)
}
