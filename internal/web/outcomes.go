package web

import (
	"errors"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
)

type outcomesReply struct {
	upkeep.Results
	Team *upkeep.Results `json:"team,omitempty"` // if the team shares its counts
}

func outcomes(c *call) (out outcomesReply, err error) {
	if out.Results, err = upkeep.OwnResults(c.ctx, c.memory); err != nil {
		return out, err
	}
	team, err := upkeep.TeamResults(c.ctx, c.memory)
	if errors.Is(err, memory.ErrCountsNotShared) {
		return out, nil
	}
	out.Team = &team
	return out, err
}
