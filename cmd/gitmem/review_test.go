package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/upkeep"
	"gitmem/internal/upkeep/learn"
	"gitmem/store"
)

// A reviewer has a memory with a remote, in a home directory of its own.
type reviewer struct {
	*testing.T
	memory *memory.Memory
	remote string
}

func newReviewer(t *testing.T) *reviewer {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "LOCALAPPDATA"} {
		t.Setenv(name, home)
	}
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("VISUAL", "echo Edited. >>")
	r := &reviewer{T: t, remote: t.TempDir()}
	r.check(exec.Command("git", "init", "-q", "--bare", r.remote).Run())
	r.memory = r.clone()
	return r
}

func (r *reviewer) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *reviewer) clone() *memory.Memory {
	root := r.TempDir()
	r.check(exec.Command("git", "init", "-q", root).Run())
	p, err := project.Find(root)
	r.check(err)
	m, _, err := memory.Create(r.Context(), p, memory.Placement{Repo: r.remote}, memory.Options{})
	r.check(err)
	r.Cleanup(m.Close)
	return m
}

func (r *reviewer) add(d lesson.Lesson) {
	d.Description = "About " + d.ID
	_, err := r.memory.Add(r.Context(), d, memory.AddOptions{})
	r.check(err)
}

// write puts a file in a memory's folder, or with "" removes it.
func (r *reviewer) write(m *memory.Memory, name, text string) {
	if file := filepath.Join(m.LessonsDir(), name); text == "" {
		r.check(os.Remove(file))
	} else {
		r.check(os.WriteFile(file, []byte(text), 0o644))
	}
	_, err := m.Refresh(r.Context())
	r.check(err)
}

func (r *reviewer) sync(m *memory.Memory) {
	_, err := m.Sync(r.Context(), store.SyncOptions{Yes: true})
	r.check(err)
}

// press goes through the queue with these keys, and requires the parts in what is printed.
func (r *reviewer) press(keys string, parts ...string) {
	r.Helper()
	queue, err := upkeep.Queue(r.Context(), r.memory)
	r.check(err)
	var out strings.Builder
	r.check(newEnv(r.Context(), strings.NewReader(keys), &out, &out).review(r.memory, queue))
	r.Log(out.String())
	for _, part := range parts {
		if !strings.Contains(out.String(), part) {
			r.Errorf("%q was not printed", part)
		}
	}
}

func (r *reviewer) hasLessons(want string) {
	r.Helper()
	lessons, err := r.memory.Lessons(r.Context(), memory.Filter{All: true})
	r.check(err)
	var got []string
	for _, d := range lessons {
		got = append(got, strings.Join(strings.Fields(d.ID+" "+d.Status+when(d.Private, " private")+" "+d.Body), " "))
	}
	if strings.Join(got, ", ") != want {
		r.Errorf("lessons: got %q\nwant %q", got, want)
	}
}

func (r *reviewer) hasQueue(want string) {
	r.Helper()
	queue, err := upkeep.Queue(r.Context(), r.memory)
	r.check(err)
	var got []string
	for _, entry := range queue {
		got = append(got, entry.Kind+" "+entry.ID)
	}
	if strings.Join(got, ", ") != want {
		r.Errorf("queue: got %q\nwant %q", got, want)
	}
}

func TestReviewLessons(t *testing.T) {
	r := newReviewer(t)
	for _, id := range []string{"1keep", "2edit", "3retire", "4delete", "5share", "6hide", "7next", "8quit"} {
		r.add(lesson.Lesson{ID: id, Private: id == "5share"})
	}
	// The first "d" is declined, and "?" means nothing.
	r.press("dn?vker"+"dy"+"sy"+"pnq", "description: About 1keep", "Settled 6 of 8.")
	r.hasLessons("1keep active, 2edit active Edited., 3retire retired, 5share active, 6hide active private, 7next active, 8quit active")
	r.hasQueue("new 7next, new 8quit")

	t.Setenv("VISUAL", "true")
	r.press("eq", "Settled 0 of 2.")
	r.hasQueue("new 7next, new 8quit")
}

func TestReviewConflicts(t *testing.T) {
	r := newReviewer(t)
	for _, name := range []string{"a.md", "b.md", "c.md", "d.md"} {
		r.write(r.memory, name, "Start of "+name)
	}
	r.sync(r.memory)
	ann, bob := r.clone(), r.clone()
	r.sync(ann)
	r.sync(bob)
	r.write(ann, "a.md", "Apples")
	r.write(ann, "b.md", "Beans")
	r.write(ann, "c.md", "")
	r.write(ann, "d.md", "Dates")
	r.write(bob, "d.md", "Dill")
	for name, text := range map[string]string{"a.md": "Anchors", "b.md": "Boats", "c.md": "Canoes", "d.md": "Docks"} {
		r.write(r.memory, name, text)
	}
	r.sync(ann)
	r.sync(bob)
	r.sync(r.memory)
	conflicts, err := r.memory.Conflicts()
	r.check(err)
	second := conflicts[3].Others[1]

	// With two other versions, "o" means nothing.
	r.press("coo"+"o2", "+Anchors", "    Canoes", "the other [o], which removes it", second.Rev[:10]+" [2]", "Settled 4 of")
	r.hasLessons("a active Apples, b active Boats, d active " + second.Text)
	r.hasQueue("new a, new b, new d")
}

func TestReviewKeptBack(t *testing.T) {
	r := newReviewer(t)
	const rent, raise = "my landlord is raising the rent again in early spring", "she has asked for a raise and will leave without one"
	const trip = "the whole family flies to the coast for three weeks"
	r.add(lesson.Lesson{ID: "me", Private: true, Body: rent + ".\n\nAlso " + raise + ".\n\nLastly " + trip})
	r.add(lesson.Lesson{ID: "1edit", Body: "Plan for this:\n" + rent})
	r.add(lesson.Lesson{ID: "2hide", Body: "Away since " + trip})
	r.add(lesson.Lesson{ID: "3share", Body: "Budget, as " + raise})
	r.add(lesson.Lesson{ID: "4same", Body: "Hire, because " + raise})

	r.press("eq", "    "+rent, "sync still will not push it", "Settled 0 of")
	t.Setenv("VISUAL", "printf Free. >")
	r.press("e"+"p"+"snsy"+"q", "4same needs no decision any more", "Settled 4 of")
	if kept, err := r.memory.KeptBack(t.Context()); err != nil || len(kept) > 0 {
		t.Errorf("still kept back: %v, %v", kept, err)
	}
	if hidden, err := r.memory.Find(t.Context(), "2hide", memory.View{}); err != nil || !hidden.Private {
		t.Errorf("2hide is not private: %v", err)
	}
	r.hasQueue("new 4same, new me")
}

func TestReviewCandidates(t *testing.T) {
	r := newReviewer(t)
	for i, text := range []string{"Use pnpm", "Spare lockfiles", "Indent widely"} {
		r.check(learn.Propose(r.memory.Library, learn.Candidate{
			ID: "fix-" + text[:3], Score: float64(-i), Proposal: learn.Proposal{Description: text, Body: "Why."}, Evidence: []learn.Evidence{{Quote: text}, {Quote: "Why."}},
		}))
	}
	r.press("aer", ": as quoted above", "Added use-pnpm", "Settled 3 of 3.")
	r.hasLessons("spare-lockfiles active Why. Edited., use-pnpm active Why.")
	r.hasQueue("")
}

func TestReviewPlan(t *testing.T) {
	r := newReviewer(t)
	r.write(r.memory, "guess.md", "---\ndescription: A guess\nstatus: pending\nvalid_at: 2020-01-01\n---\n")
	r.press("nq", "guess: pending since 2020-01-01")
	r.hasQueue("dream dream-plan, new guess")
	r.press("a", "guess needs no decision any more", "Settled 2 of 2.")
	r.hasLessons("guess archived")
	r.hasQueue("")
}
