package web

import (
	"context"
	"fmt"
	"net/http"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
)

// A changeReply is the answer of every route that changes the memory.
type changeReply struct {
	memory.Written
	// Warnings are the advice on the text, and the faults that did not stop the change.
	Warnings []string `json:"warnings,omitempty"`
	Undo     *receipt `json:"undo,omitempty"`
}

// A receipt says what a change did, for /api/undo to take back.
type receipt struct {
	Commit   string `json:"commit,omitempty"`
	Reviewed bool   `json:"reviewed,omitempty"` // the lesson was taken off the queue
}

// write makes a route that changes the memory. It waits its turn, and finishes
// even if the browser goes away.
func (s *Server) write(change func(*call) (memory.Written, error)) http.Handler {
	return api(s, func(c *call) (out changeReply, err error) {
		s.writing.Lock()
		defer s.writing.Unlock()
		c.ctx = context.WithoutCancel(c.ctx)
		// An edit in the folder is a version that the page has not seen.
		if _, err := c.memory.Writer().Refresh(c.ctx); err != nil {
			return out, err
		}
		before, err := c.memory.Store.Head()
		if err != nil {
			return out, err
		}
		out.Written, err = change(c)
		if err != nil {
			return out, err
		}
		after, err := c.memory.Store.Head()
		done := receipt{Reviewed: c.reviewed}
		switch {
		case after.Shared != before.Shared:
			done.Commit = after.Shared
		case after.Private != before.Private:
			done.Commit = after.Private
		}
		if done != (receipt{}) && !c.undoing {
			out.Undo = &done
		}
		out.Warnings = append(c.warnings.take(), out.Advice...)
		return out, err
	})
}

func undo(c *call) (written memory.Written, err error) {
	var u struct {
		ID string `json:"id"`
		receipt
	}
	if err := c.decode(&u); err != nil {
		return written, err
	}
	if u.ID == "" || u.receipt == (receipt{}) {
		return written, badRequest("give id, and the keys of the change's undo")
	}
	c.undoing = true
	if u.Commit != "" {
		if err := undoCommit(c, u.ID, u.Commit); err != nil {
			return written, err
		}
	}
	if u.Reviewed {
		err = upkeep.UnmarkReviewed(c.memory, u.ID)
	}
	return memory.Written{ID: u.ID}, err
}

// undoCommit only takes back the page's own edits: any other commit may hold
// more than the person can see.
func undoCommit(c *call, id, hash string) error {
	commit, err := c.memory.Store.Commit(c.ctx, hash)
	if err != nil {
		return badRequest("commit: %w", err)
	}
	if commit.Client != client {
		return badRequest("the last change of %s was not made here; see `gitmem undo`", id)
	}
	undone, err := c.memory.Writer().Undo(c.ctx, commit.Hash)
	if err == nil && len(undone.Kept) > 0 {
		return changedSince(id)
	}
	return err
}

func changedSince(id string) error {
	return fmt.Errorf("%w: %s has changed since it was shown; look at it again", memory.ErrConflict, id)
}

// shown returns the lesson that a change names, if rev is still its version.
func (c *call) shown(id, rev string) (memory.Item, error) {
	item, err := c.own(id, rev)
	if err == nil && item.Rev != rev {
		return item, changedSince(item.ID)
	}
	return item, err
}

// own returns the lesson that a change names, if it may be changed here.
func (c *call) own(id, rev string) (memory.Item, error) {
	if id == "" || rev == "" {
		return memory.Item{}, badRequest("id and rev are required")
	}
	item, err := c.memory.Find(c.ctx, id, memory.View{})
	if err == nil && !c.memory.Owns(item) {
		return item, badRequest("%s is in the personal store; change it in `gitmem --global ui`", item.ID)
	}
	return item, err
}

// current names a lesson's version after a change.
func (c *call) current(id string) (memory.Written, error) {
	item, err := c.memory.Find(c.ctx, id, memory.View{})
	return memory.Written{ID: item.ID, Rev: item.Rev, Private: item.Private}, err
}
