package web

import (
	"testing"

	"gitmem/internal/upkeep/learn"
)

// propose adds a candidate for each prompt, and returns their ids.
func (r *rig) propose(prompts ...string) (ids []string) {
	for _, prompt := range prompts {
		c := learn.Correction(prompt, learn.Evidence{Session: "s"})
		r.check(learn.Propose(r.open(r.dir).Library, c))
		ids = append(ids, c.ID)
	}
	return ids
}

func TestCandidates(t *testing.T) {
	r := newRig(t)
	ids := r.propose("this repository is on pnpm", "leave the lock file alone")
	r.expect(200, "candidates", nil, `"total":2`)
	for _, blank := range []string{"", " \n"} {
		r.expect(400, "candidates", candidateRequest{"accept", ids[0], &blank, nil}, "needs a description")
	}
	r.expect(200, "candidates", candidateRequest{"accept", ids[0], new("Use pnpm"), new("")}, `"id":"use-pnpm"`, `"private":true`)
	r.expect(200, "candidates", candidateRequest{Action: "reject", ID: ids[1]})
	r.expect(200, "review", nil, `"total":0`)
	r.expect(409, "candidates", candidateRequest{Action: "accept", ID: ids[1]}, "accepted or rejected already")
	r.expect(400, "candidates", candidateRequest{Action: "keep", ID: ids[1]}, "action")
	r.propose("leave the lock file alone")
	r.expect(200, "candidates", nil, `"total":0`)
}
