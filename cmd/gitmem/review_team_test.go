package main

import (
	"slices"
	"strings"
	"testing"

	"gitmem/internal/memory"
	"gitmem/internal/upkeep"
)

func TestKeepingATeammatesNewLessonTakesItOffEveryQueue(t *testing.T) {
	r := newReviewer(t)
	ann, bo, cy := r.memory, r.clone(), r.clone()
	for m, name := range map[*memory.Memory]string{ann: "Ann", bo: "Bo", cy: "Cy"} {
		r.check(m.Store.SetConfig(t.Context(), "user.name", name))
		r.check(m.Store.SetConfig(t.Context(), "user.email", name+"@example.com"))
	}
	sync := func(clones ...*memory.Memory) {
		for _, m := range clones {
			r.sync(m)
		}
	}
	queued := func(m *memory.Memory) (upkeep.Entry, bool) {
		queue, err := upkeep.Queue(t.Context(), m)
		r.check(err)
		if at := slices.IndexFunc(queue, func(e upkeep.Entry) bool { return e.ID == "drain" }); at >= 0 {
			return queue[at], true
		}
		return upkeep.Entry{}, false
	}
	const text = "---\ndescription: Workers drain\nfrom_branch: topic 1772366400 3f2a9c1d04be\n---\nBefore they exit.\n"
	r.write(ann, "drain.md", text)
	sync(ann)

	// Neither the author's keep nor the author's confirmation counts for the others.
	own, _ := queued(ann)
	r.check(upkeep.Keep(t.Context(), ann, own))
	if ann.Store.Ahead() || own.ByTeammate {
		t.Fatalf("keeping %+v made a commit", own.Authorship)
	}
	_, err := ann.Vet(t.Context(), "drain", "")
	r.check(err)
	sync(ann, bo)
	// Nor does that of a teammate's agent.
	agent, err := memory.Open(bo.Root(), memory.Options{Client: "gemini"})
	r.check(err)
	defer agent.Close()
	_, err = agent.Vet(t.Context(), "drain", "it looks right")
	r.check(err)
	sync(bo, cy)
	entry, _ := queued(bo)
	if entry.Kind != upkeep.ReviewNew || entry.Author != "Ann" || !entry.ByTeammate || entry.Added.IsZero() {
		t.Fatalf("the entry is %q, %+v", entry.Kind, entry.Authorship)
	}

	r.check(upkeep.Keep(t.Context(), bo, entry))
	sync(bo, cy, ann)
	d, err := cy.Get(t.Context(), "drain", memory.View{})
	r.check(err)
	if _, still := queued(cy); still || !strings.Contains(string(d.Raw), "kept in review by Bo") || d.Lesson.FromBranch == "" {
		t.Errorf("queued: %v, as\n%s", still, d.Raw)
	}

	// What Bo read is not what it says now.
	r.write(ann, "drain.md", strings.Replace(string(d.Raw), "Before", "After", 1))
	sync(ann, cy)
	if _, again := queued(cy); !again {
		t.Error("the rewritten lesson counts as vetted")
	}
}
