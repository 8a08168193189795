package main

import (
	"os/exec"
	"strings"
	"testing"

	"gitmem/internal/memory"
	"gitmem/internal/project"
	"gitmem/internal/upkeep"
)

func TestReviewByKeys(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", "")
	t.Setenv("VISUAL", "echo Edited. >>")
	check(exec.Command("git", "init", "-q", root).Run())
	p, err := project.Find(root)
	check(err)
	m, _, err := memory.Create(t.Context(), p, memory.Placement{}, memory.Options{})
	check(err)
	defer m.Close()
	for _, id := range []string{"1keep", "2edit", "3retire", "4delete", "5share", "6hide", "7next", "8quit"} {
		_, err := m.Writer().Add(t.Context(), memory.Draft{ID: id, Description: "About " + id, Private: id == "5share"})
		check(err)
	}
	queue, err := upkeep.Queue(t.Context(), m)
	check(err)
	var out strings.Builder
	// The first "d" is declined, and "?" means nothing.
	check(newEnv(t.Context(), strings.NewReader("dn?ker"+"dy"+"sy"+"pnq"), &out, &out).review(m, queue))

	lessons, err := m.Lessons(t.Context(), memory.Filter{All: true})
	check(err)
	var got []string
	for _, d := range lessons {
		got = append(got, strings.TrimSpace(d.ID+" "+d.Status+when(d.Private, " private")+" "+d.Body))
	}
	want := "1keep active, 2edit active Edited., 3retire retired, 5share active, 6hide active private, 7next active, 8quit active"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q\nwant %q\n%s", got, want, &out)
	}
	queue, err = upkeep.Queue(t.Context(), m)
	if err != nil || len(queue) != 2 || queue[0].ID != "7next" {
		t.Errorf("want only the undecided lessons left, got %v, %v", queue, err)
	}
}
