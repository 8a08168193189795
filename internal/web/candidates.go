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
	return candidatesReply{len(all), pageOf(c, all)}, err
}

// A candidateRequest accepts or rejects a candidate. Its proposal holds the person's changes, if any.
type candidateRequest struct {
	Action string `json:"action"`
	ID     string `json:"id"`
	learn.Proposal
}

func decideCandidate(c *call) (written memory.Written, err error) {
	var v candidateRequest
	if err := c.decode(&v); err != nil {
		return written, err
	}
	if candidate, err := learn.Get(c.memory.Library, v.ID); err == nil {
		c.done.Candidate = &candidate
	}
	switch v.Action {
	case "accept":
		written, err = upkeep.Accept(c.ctx, c.memory, v.ID, v.Proposal)
		c.done.Reviewed = true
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
