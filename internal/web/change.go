package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
	"gitmem/store"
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
	Writes   []string `json:"writes,omitempty"`   // see [memory.Memory.Writes]
	Reviewed bool     `json:"reviewed,omitempty"` // the lesson was taken off the queue
	Unmarked bool     `json:"unmarked,omitempty"` // it lost its mark of changed code
	// These two are as they were before the change.
	Use       *memory.Use      `json:"use,omitempty"`
	Candidate *learn.Candidate `json:"candidate,omitempty"`
}

func (r receipt) isEmpty() bool {
	return len(r.Writes) == 0 && !r.Reviewed && r.Use == nil && r.Candidate == nil
}

// write makes a route that changes the memory. It waits its turn, and finishes
// even if the browser goes away.
func (s *Server) write(change func(*call) (memory.Written, error)) http.Handler {
	return api(s, func(c *call) (out changeReply, err error) {
		s.writing.Lock()
		defer s.writing.Unlock()
		c.ctx = context.WithoutCancel(c.ctx)
		// An edit in the folder is a version that the page has not seen.
		if _, err := c.memory.Refresh(c.ctx); err != nil {
			return out, err
		}
		before, err := c.memory.Store.Head()
		if err != nil {
			return out, err
		}
		earlier := len(c.memory.Writes())
		out.Written, err = change(c)
		if err != nil {
			return out, err
		}
		after, err := c.memory.Store.Head()
		if after != before {
			c.done.Writes = c.memory.Writes()[earlier:]
		}
		if c.withdrewUnpushed(before, out.Written) {
			c.memory.Warn(fmt.Errorf("%s is private now; %s shares it again", out.ID, c.command("share "+out.ID)))
		} else if !c.done.isEmpty() && !c.undoing {
			out.Undo = &c.done
		}
		out.Warnings = append(c.warnings.take(), out.Advice...)
		return out, err
	})
}

// withdrewUnpushed reports whether a change made a lesson private that the team has
// never had. Sharing that is for the terminal, so the change cannot be taken back here.
func (c *call) withdrewUnpushed(before store.Revision, written memory.Written) bool {
	if !written.Private {
		return false
	}
	path := store.LessonPath(written.ID)
	if was, err := c.memory.Store.Lookup(before, path); err == nil && (was.Blob == "" || was.Private) {
		return false
	}
	pushedTo, _, _ := c.memory.Store.PushedTo(c.ctx, path) // in doubt, no undo is offered
	return pushedTo == nil
}

func undo(c *call) (written memory.Written, err error) {
	var u struct {
		ID string `json:"id"`
		receipt
	}
	if err := c.decode(&u); err != nil {
		return written, err
	}
	if u.ID == "" || u.isEmpty() {
		return written, badRequest("give id, and the keys of the change's undo")
	}
	if err := c.takeBack(u.ID, u.Writes); err != nil {
		return written, err
	}
	if u.Reviewed {
		err = upkeep.UnmarkReviewed(c.memory, u.ID)
	}
	if u.Use != nil {
		err = errors.Join(err, c.memory.SaveUse(*u.Use))
	}
	if u.Candidate != nil {
		err = errors.Join(err, learn.Reopen(c.memory.Library, *u.Candidate))
	}
	if u.Unmarked {
		_, staleErr := upkeep.Stale(c.ctx, c.memory)
		err = errors.Join(err, staleErr)
	}
	return memory.Written{ID: u.ID}, err
}

// takeBack reverts the page's own writes, if there are any.
func (c *call) takeBack(id string, writes []string) error {
	c.undoing = true
	if len(writes) == 0 {
		return nil
	}
	undone, err := c.memory.Undo(c.ctx, memory.UndoQuery{Writes: writes})
	if err == nil && len(undone.Kept) > 0 {
		return changedSince(id)
	}
	return err
}

func changedSince(id string) error {
	return outdated("%s has changed since it was shown; look at it again", id)
}

// findUnchanged returns the lesson that a change names, if rev is still its version.
func (c *call) findUnchanged(id, rev string) (memory.Item, error) {
	item, err := c.findOwn(id, rev)
	if err == nil && item.Rev != rev {
		return item, changedSince(item.ID)
	}
	return item, err
}

// findOwn returns the lesson that a change names, if it is in this store and so may be changed here.
func (c *call) findOwn(id, rev string) (memory.Item, error) {
	if id == "" || rev == "" {
		return memory.Item{}, badRequest("id and rev are required")
	}
	item, err := c.memory.Find(c.ctx, id, memory.View{})
	if err == nil && !c.memory.Owns(item) {
		return item, badRequest("%s is in the personal store; change it in `gitmem --global ui`", item.ID)
	}
	return item, err
}

// currentVersion returns a lesson's id and rev after a change.
func (c *call) currentVersion(id string) (memory.Written, error) {
	item, err := c.memory.Find(c.ctx, id, memory.View{})
	return memory.Written{ID: item.ID, Rev: item.Rev, Private: item.Private}, err
}
