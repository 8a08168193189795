package web

import (
	"errors"
	"slices"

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
	Closed bool     `json:"closed"`          // so it can only be kept
	Rules  []string `json:"rules,omitempty"` // those that name it
}

func reviewQueue(c *call) (queueReply, error) {
	// Candidates and conflicts have cards, and routes, of their own in the same view.
	queue, err := upkeep.Queue(c.ctx, c.memory)
	queue = slices.DeleteFunc(queue, func(e upkeep.Entry) bool {
		return e.Kind == upkeep.ReviewConflict || e.Kind == upkeep.ReviewCandidate
	})
	out := queueReply{len(queue), []queued{}}
	for _, entry := range pageOf(c, queue) {
		out.Entries = append(out.Entries, queued{entry, lesson.Closed(entry.Status), c.memory.RulesNaming(c.ctx, entry.Item)})
	}
	return out, err
}

// A reviewRequest is a person's decision on one version of a lesson.
type reviewRequest struct {
	Action    string `json:"action"`
	ID        string `json:"id"`
	Rev       string `json:"rev"`
	Evidence  string `json:"evidence"`   // for confirm
	InvalidAt string `json:"invalid_at"` // for retire
	Reason    string `json:"reason"`     // likewise
	// Kind and Reasons are those of the queue's entry, if the person saw one.
	Kind    string   `json:"kind"`
	Reasons []string `json:"reasons"`
}

func review(c *call) (written memory.Written, err error) {
	var d reviewRequest
	if err := c.decode(&d); err != nil {
		return written, err
	}
	item, err := c.findUnchanged(d.ID, d.Rev)
	if err != nil {
		return written, err
	}
	entry := upkeep.Entry{Item: item, Kind: d.Kind, Reasons: d.Reasons}
	switch d.Action {
	case "keep":
		err = c.takeOffQueue(entry, func(e upkeep.Entry) error { return upkeep.Keep(c.ctx, c.memory, e) })
	case "confirm":
		err = c.confirm(entry, d.Evidence)
	case "dismiss":
		c.done.Use = new(c.memory.UseOf(item))
		_, err = c.memory.Dismiss(item)
	case "retire":
		err = c.retire(item, d.InvalidAt, d.Reason)
	case "undo":
		err = c.undoLastChange(item)
	default:
		err = badRequest("action: %q is not confirm, dismiss, keep, retire or undo", d.Action)
	}
	if err != nil {
		return written, err
	}
	return c.currentVersion(item.ID)
}

// takeOffQueue makes a decision that may confirm a lesson, and notes how to take it back. On a lesson's
// own page the person saw no reasons, and accepts all that there are.
func (c *call) takeOffQueue(entry upkeep.Entry, decide func(upkeep.Entry) error) error {
	if entry.Kind == "" {
		reasons, err := upkeep.StaleReasons(c.ctx, c.memory, entry.ID)
		if err != nil {
			return err
		}
		entry.Kind, entry.Reasons = upkeep.ReviewStale, reasons
	}
	c.done.Reviewed, c.done.Use, c.done.Unmarked = true, new(c.memory.UseOf(entry.Item)), entry.CodeChanged != nil
	return decide(entry)
}

func (c *call) confirm(entry upkeep.Entry, evidence string) error {
	if lesson.Closed(entry.Status) {
		return badRequest("%s is %s, so it cannot be confirmed", entry.ID, entry.Status)
	}
	return c.takeOffQueue(entry, func(e upkeep.Entry) error {
		if _, err := c.memory.Confirm(c.ctx, e.ID, evidence); err != nil {
			return err
		}
		return upkeep.MarkReviewed(c.memory, e)
	})
}

func (c *call) retire(item memory.Item, date, reason string) error {
	invalidAt, err := optionalDate("invalid_at", date)
	if err != nil {
		return err
	}
	_, err = c.memory.Retire(c.ctx, item.ID, invalidAt, reason)
	if errors.Is(err, memory.ErrEndsBeforeStart) {
		return requestError{err}
	}
	return err
}

func (c *call) undoLastChange(item memory.Item) error {
	last, err := c.memory.Log(c.ctx, memory.LogQuery{Lesson: item.ID, Limit: 1})
	if err != nil {
		return err
	}
	if len(last) == 0 {
		return badRequest("%s has no change to undo", item.ID)
	}
	commit, err := c.memory.Store.Commit(c.ctx, last[0].Commit)
	if err != nil {
		return err
	}
	return c.takeBack(item.ID, []string{commit.Write})
}
