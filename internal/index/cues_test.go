package index

import (
	"fmt"
	"strings"
	"testing"

	"gitmem/internal/index/cue"
)

func cued(ix *Index, edits ...cue.Edit) string {
	var lines []string
	for _, c := range ForEdits(EditQuery{Edits: edits}, ix) {
		lines = append(lines, fmt.Sprintf("%s %.4f %s", c.ID, c.Score, c.Reason.Text))
	}
	return strings.Join(lines, "\n")
}

func TestCuesAreAlikeInAnUpdatedAndARebuiltIndex(t *testing.T) {
	src, dir, p := newSource(), t.TempDir(), newProse()
	bodies := map[int]string{}
	for step := range 90 {
		n := step % 40
		bodies[n] = p.words(40)
		src.commit(fmt.Sprint("l", n), note("A lesson", fmt.Sprintf("%s `holdLock%d` in `src/f%d.go`", bodies[n], step%50, n%3)))
		open(t, dir, src).Close()
	}
	updated := open(t, dir, src)
	defer updated.Close()
	rebuilt, err := Build(src.now())
	if err != nil {
		t.Fatal(err)
	}
	for n, body := range bodies {
		edit := cue.NewEdit(fmt.Sprintf("src/f%d.go", n%4), fmt.Sprintf("holdLock%d\n%s", n, body[:len(body)/2]), "")
		if got, want := cued(updated, edit), cued(rebuilt, edit); got != want || want == "" {
			t.Errorf("edit %d:\nupdated %s\nrebuilt %s", n, got, want)
		}
	}
}

func TestEditsCallUpTogetherWhatEachDoesAlone(t *testing.T) {
	src, p := newSource(), newProse()
	var edits []cue.Edit
	for n := range 40 {
		body := p.words(40)
		src.commit(fmt.Sprint("l", n), note("A lesson", body))
		edits = append(edits, cue.NewEdit("src/a.go", "", body[:len(body)/2]+"\n"+p.words(n*n%7*100)))
	}
	ix := open(t, t.TempDir(), src)
	defer ix.Close()
	var alone []string
	for _, edit := range edits {
		if found := cued(ix, edit); found != "" {
			alone = append(alone, found)
		}
	}
	if got, want := cued(ix, edits...), strings.Join(alone, "\n"); got != want || len(alone) < 5 {
		t.Errorf("together:\n%s\nalone:\n%s", got, want)
	}
}

func BenchmarkForEdit(b *testing.B) {
	src, dir, p := generated(5000), b.TempDir(), newProse()
	open(b, dir, src).Close()
	for _, words := range []int{1, 100, 100_000} {
		text := p.words(words)
		b.Run(fmt.Sprint(words, "-words"), func(b *testing.B) {
			for b.Loop() {
				ix := open(b, dir, src)
				cued(ix, cue.NewEdit("src/a.go", text, ""))
				ix.Close()
			}
		})
	}
}
