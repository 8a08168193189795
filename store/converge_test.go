package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitmem/internal/lesson"
)

// Three clones write and sync at random. Every text is unique, so at the end
// each must be in a lesson, in a conflict, or replaced by someone who saw it.
func TestClonesConvergeAndLoseNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := &writers{clones: team(t, 3), owed: map[string]bool{}}
		w.edit(t, w.clones[0], "a", 0)
		syncAll(t, w.clones...)
		// rapid favours small numbers, which would leave the third clone idle.
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range 60 - rapid.IntRange(0, 59).Draw(t, "fewer steps") {
			w.step(t, random)
		}
		syncAll(t, slices.Concat(w.clones, w.clones[:2])...)
		w.verify(t)
	})
}

type writers struct {
	clones []*Store
	texts  int
	owed   map[string]bool // written, and not knowingly replaced
}

func textsIn(file string) []string { return regexp.MustCompile(`text\d+x`).FindAllString(file, -1) }

func (w *writers) fresh() string {
	w.texts++
	text := fmt.Sprintf("text%dx", w.texts)
	w.owed[text] = true
	return text
}

func (w *writers) replaced(file string) {
	for _, text := range textsIn(file) {
		delete(w.owed, text)
	}
}

func (w *writers) step(t *rapid.T, random *rand.Rand) {
	clone, id, action := random.IntN(3), []string{"a", "b"}[random.IntN(2)], random.IntN(14)
	s := w.clones[clone]
	t.Logf("clone %d, lesson %s, action %d", clone, id, action)
	switch file, _ := committed(t, s, id); {
	case action < 6:
		w.edit(t, s, id, action)
	case action < 10:
		syncAll(t, s)
	case action == 10 && file != "":
		retired, err := lesson.Update([]byte(file), lesson.Set("status", lesson.Retired))
		check(t, err)
		write(t, s, id, string(retired))
	case action == 11 && file != "":
		w.replaced(file)
		check(t, os.Remove(fileOf(s, id)))
		capture(t, s)
	case action == 12:
		w.resolve(t, s)
	default:
		write(t, s, "private/"+id, fmt.Sprintf("hush %d\n", random.Int()))
	}
}

// edit replaces one of a lesson's three texts, by command or by hand.
func (w *writers) edit(t *rapid.T, s *Store, id string, action int) {
	file, _ := committed(t, s, id)
	if file == "" {
		file = fmt.Sprintf("---\ndescription: %s\n---\nFirst %s.\n\nSecond %s.\n", w.fresh(), w.fresh(), w.fresh())
	} else {
		old := textsIn(file)[action%3]
		w.replaced(old)
		file = strings.Replace(file, old, w.fresh(), 1)
	}
	if action < 3 {
		write(t, s, id, file)
	} else {
		save(t, s, id, file)
		capture(t, s)
	}
}

// resolve drops one conflict file, having read it.
func (w *writers) resolve(t *rapid.T, s *Store) {
	conflicts, err := s.ConflictFiles(headOf(t, s))
	check(t, err)
	if len(conflicts) == 0 {
		return
	}
	check(t, s.Update(t.Context(), "Resolve", func(tx *Tx) error {
		subject, _ := ConflictOf(conflicts[0].Path)
		kept, _ := tx.Read(subject)
		dropped, _ := tx.Read(conflicts[0].Path)
		for _, text := range textsIn(string(dropped)) {
			if !strings.Contains(string(kept), text) {
				w.replaced(text)
			}
		}
		return tx.Remove(conflicts[0].Path)
	}))
}

func (w *writers) verify(t *rapid.T) {
	for i, s := range w.clones {
		head := headOf(t, s)
		if want := headOf(t, w.clones[0]).Shared; head.Shared != want {
			t.Fatalf("clone %d is at %s, and clone 0 at %s", i, head.Shared, want)
		}
		files, err := s.Files(head)
		check(t, err)
		missing := maps.Clone(w.owed)
		for _, f := range files {
			data, err := s.ReadFile(f.Path)
			if err != nil || s.Hash(data) != f.Blob || strings.Contains(string(data), "<<<<") {
				t.Fatalf("clone %d has %s as %q, %v", i, f.Path, data, err)
			}
			for _, text := range textsIn(string(data)) {
				delete(missing, text)
			}
		}
		if len(missing) > 0 {
			t.Fatalf("clone %d has lost %v", i, sortedKeys(missing))
		}
		if status := runGit(t, s.dir, "", "status", "--porcelain"); status != "" {
			t.Fatalf("clone %d is not clean:\n%s", i, status)
		}
	}
	if log := runGit(t, w.clones[0].dir, "", "log", "-p"); strings.Contains(log, "hush") {
		t.Fatalf("a private lesson is in the shared history")
	}
}
