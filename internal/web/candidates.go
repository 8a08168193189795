package web

import (
	"errors"

	"gitmem/internal/memory"
	"gitmem/internal/textutil"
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

// A candidateRequest accepts or rejects a candidate. A text that is left out stays as it was proposed.
type candidateRequest struct {
	Action      string  `json:"action"`
	ID          string  `json:"id"`
	Description *string `json:"description,omitempty"`
	Body        *string `json:"body,omitempty"`
}

// changes returns the person's changes to the proposal.
func (r candidateRequest) changes() (p learn.Proposal, err error) {
	if r.Description != nil {
		if p.Description = textutil.Squeeze(*r.Description); p.Description == "" {
			return p, badRequest("a lesson needs a description: say in one line what is true")
		}
	}
	if r.Body != nil {
		p.Body = *r.Body + "\n" // so a text that was emptied counts as a change
	}
	return p, nil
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
		var changes learn.Proposal
		if changes, err = v.changes(); err == nil {
			written, err = upkeep.Accept(c.ctx, c.memory, v.ID, changes)
		}
		c.done.Reviewed = true
	case "reject":
		written.ID = v.ID
		err = learn.Reject(c.memory.Library, v.ID)
	default:
		err = badRequest("action: %q is not accept or reject", v.Action)
	}
	if errors.Is(err, learn.ErrNotFound) {
		err = outdated("%s has been accepted or rejected already", v.ID)
	}
	return written, err
}
