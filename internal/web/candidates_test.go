package web

import (
	"fmt"
	"testing"

	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
)

// propose adds a candidate for each prompt, and returns their ids.
func (r *rig) propose(prompts ...string) (ids []string) {
	for _, prompt := range prompts {
		c := learn.Correction(prompt, "", learn.Evidence{Session: "s"})
		r.check(learn.Propose(r.open(r.dir).Library, c))
		ids = append(ids, c.ID)
	}
	return ids
}

func TestCandidates(t *testing.T) {
	r := newRig(t)
	ids := r.propose("this repository is on pnpm", "leave the lock file alone")
	r.expect(200, "candidates", nil, `"total":2`)
	r.expect(200, "candidates", verdict{"accept", ids[0], learn.Draft{Description: "Use pnpm"}}, `"id":"use-pnpm"`, `"private":true`)
	r.expect(200, "candidates", verdict{Action: "reject", ID: ids[1]})
	r.expect(200, "review", nil, `"total":0`)
	r.expect(409, "candidates", verdict{Action: "accept", ID: ids[1]}, "decided on already")
	r.expect(400, "candidates", verdict{Action: "keep", ID: ids[1]}, "action")
	r.propose("leave the lock file alone")
	r.expect(200, "candidates", nil, `"total":0`)
}

// A large store is searched for what covers a candidate, and is not planned on each request.
func TestReviewOfALargeStore(t *testing.T) {
	r := newRig(t)
	lessons := []string{"guess", "---\ndescription: A guess\nstatus: pending\nvalid_at: 2020-01-01\n---\n"}
	for i := range 2000 {
		lessons = append(lessons, fmt.Sprint("filler-", i), fmt.Sprintf("Item%d of batch%d.\n", i, i))
	}
	r.record(r.dir, "", lessons...)
	ids := r.propose("this repository is on pnpm", "leave the lock file alone")
	r.record(r.dir, "", "pnpm", "This repository is on pnpm.\n")
	if got := r.each("candidates", "items", "id"); got != ids[1] {
		t.Errorf("the candidates are %q, want %q", got, ids[1])
	}

	r.expect(200, "review?limit=1", nil, "!dream-plan")
	_, err := upkeep.Dream(t.Context(), r.open(r.dir))
	r.check(err)
	r.expect(200, "review?limit=1", nil, "dream-plan")
}
