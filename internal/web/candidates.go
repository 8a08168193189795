package web

import (
	"errors"
	"fmt"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
)

type candidatesReply struct {
	Total int               `json:"total"`
	Items []learn.Candidate `json:"items"`
}

func listCandidates(c *call) (candidatesReply, error) {
	all, err := learn.List(c.ctx, c.memory)
	return candidatesReply{len(all), append([]learn.Candidate{}, pageOf(c, all)...)}, err
}

// A verdict is what a person made of a candidate. Its draft holds their changes, if any.
type verdict struct {
	Action string `json:"action"`
	ID     string `json:"id"`
	learn.Proposal
}

func decideCandidate(c *call) (written memory.Written, err error) {
	var v verdict
	if err := c.decode(&v); err != nil {
		return written, err
	}
	if candidate, err := learn.Get(c.memory.Library, v.ID); err == nil {
		c.done.Candidate = &candidate
	}
	switch v.Action {
	case "accept":
		written, err = learn.Accept(c.ctx, c.memory, v.ID, v.Proposal)
		if err == nil { // or it would be back in the queue, as a new lesson
			err = c.takeOffQueue(upkeep.Entry{Item: memory.Item{ID: written.ID, Rev: written.Rev}, Kind: upkeep.ReviewNew})
		}
	case "reject":
		written.ID = v.ID
		err = learn.Reject(c.memory.Library, v.ID)
	default:
		err = badRequest("action: %q is not accept or reject", v.Action)
	}
	if errors.Is(err, learn.ErrNotFound) {
		err = fmt.Errorf("%w: %s has been decided on already", memory.ErrConflict, v.ID)
	}
	return written, err
}
