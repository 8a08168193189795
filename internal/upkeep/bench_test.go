package upkeep

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitmem/internal/lesson"
	"gitmem/internal/memory"
)

// populate gives each lesson an anchor, a path and a link, in a project that
// grows with the store. Then a tenth of the files are renamed and a tenth
// changed. One lesson in fifty nearly repeats the one before it.
func populate(t testing.TB, n int) fixture {
	f := newFixture(t, memory.Placement{})
	random := rand.New(rand.NewPCG(1, 2))
	zipf := rand.NewZipf(random, 1.1, 20, 8000)
	sentence := func(length int) (text string) {
		for range length {
			text += " w" + strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(zipf.Uint64())) + "x"
		}
		return text
	}
	commit := func(script string) {
		cmd := exec.Command("sh", "-ec", script+"; git add -A; git commit -qm Work")
		cmd.Dir = f.Project.Root
		f.check(cmd.Run())
	}
	source := func(i int) string { return fmt.Sprintf("src/d%d/f%d.go", i/5%10, i/5) }
	var lessons []string
	body := ""
	for i := range n {
		if i%5 == 0 {
			f.put(filepath.Join(f.Project.Root, source(i)), repeated(50, fmt.Sprint("file ", i, " line %d\n")))
		}
		if i%50 != 49 {
			body = sentence(80)
		}
		keys := fmt.Sprintf("description:%s; type: feedback; confidence: 0.8; paths: [%s]; anchors: [\"%[2]s:%d-%d\"]", sentence(8), source(i), i%5*10+1, i%5*10+6)
		text := body + sentence(5) + fmt.Sprintf(" [[l%d]]", random.IntN(n))
		if i%20 == 0 {
			text += "\n\n**Precedent 2026-01-05:**" + sentence(10)
		}
		lessons = append(lessons, fmt.Sprint("l", i), file(keys, text))
	}
	commit("true")
	f.teach(lessons...)
	commit("git mv src/d0 src/moved; for f in src/d1/*; do echo changed >$f; done")
	return f
}

func TestPlantedFaultsAreFound(t *testing.T) {
	f := populate(t, 200)
	findings, err := Stale(t.Context(), f.Memory)
	f.check(err)
	kinds := map[string]int{}
	for _, finding := range findings {
		kinds[finding.Kind]++
	}
	if fmt.Sprint(kinds) != "map[anchor:20 path:20]" {
		t.Errorf("found %v", kinds)
	}
	if p := f.apply(); len(p.Duplicates) != 4 || len(p.Contradictions) != 0 || len(p.Moves) != 10 {
		t.Errorf("planned %+v", p)
	}
}

// BenchmarkGrowth reports the time per lesson, which must not rise with the store.
func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			f := populate(b, n)
			f.check(f.Store.Maintain(b.Context()))
			measure := func(name string, run func(*memory.Memory) error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						m, err := memory.Open(f.Project.Root, memory.Options{})
						f.check(err)
						f.check(run(m))
						m.Close()
					}
					b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/lesson")
				})
			}
			measure("stale", func(m *memory.Memory) error { _, err := Stale(b.Context(), m); return err })
			measure("dream", func(m *memory.Memory) error { _, err := Dream(b.Context(), m); return err })
			added := 0
			measure("add", func(m *memory.Memory) error { // with the upkeep of CATALOG.md
				added++
				_, err := m.Add(b.Context(), lesson.Lesson{Description: fmt.Sprint("Added lesson ", added)}, memory.AddOptions{})
				return err
			})
		})
	}
}

// BenchmarkNames checks 500 lessons without anchors against 30,000 files, in which a commit has renamed 25 functions.
func BenchmarkNames(b *testing.B) {
	f := newFixture(b, memory.Placement{})
	write := func(i int, function string) {
		code := fmt.Sprintf("func %s%d() {}\n", function, i) + repeated(60, "\tresult = append(result, compute(value%d))\n")
		f.put(filepath.Join(f.Project.Root, fmt.Sprintf("src/d%d/f%d.go", i%300, i)), code)
	}
	commit := func() {
		cmd := exec.Command("sh", "-ec", "git add -A; git commit -qm Work")
		cmd.Dir = f.Project.Root
		f.check(cmd.Run())
	}
	for i := range 30000 {
		write(i, "loadCart")
	}
	commit()
	var lessons []string
	for i := range 500 {
		body := fmt.Sprintf("Call `loadCart%d` from `src/d%d/f%[1]d.go`.", i, i%300)
		lessons = append(lessons, fmt.Sprint("l", i), file(fmt.Sprint("description: Cart ", i), body))
	}
	f.teach(lessons...)
	for i := range 25 {
		write(i, "readCart")
	}
	commit()
	for b.Loop() {
		findings, err := Stale(b.Context(), f.Memory)
		f.check(err)
		if len(findings) != 25 {
			b.Fatalf("found %d", len(findings))
		}
	}
}
