package index

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gitmem/internal/glob"
)

// prose draws words from a Zipf distribution, as natural text does.
type prose struct{ zipf *rand.Zipf }

func newProse() prose { return prose{rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 20, 30_000)} }

func (p prose) words(n int) string {
	var b strings.Builder
	for range n {
		for w := p.zipf.Uint64() + 1000; w > 0; w /= 50 {
			b.WriteString(string("bdfgklmnpr"[w%10]) + string("aeiou"[w/10%5]))
		}
		b.WriteByte(' ')
	}
	return b.String()
}

// generated gives lessons of about 1.5 KB, one in ten with a path.
func generated(n int) *fakeSource {
	p := newProse()
	var lessons []string
	for i := range n {
		var keys []string
		if i%10 == 0 {
			keys = append(keys, fmt.Sprintf("paths: [src/area%d/**]", i))
		}
		lessons = append(lessons, fmt.Sprint("lesson-", i), note(p.words(10), p.words(240), keys...))
	}
	return newSource(lessons...)
}

func BenchmarkIndex(b *testing.B) {
	for _, n := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			src, dir, p := generated(n), b.TempDir(), newProse()
			open(b, dir, src).Close()
			var paths []string
			for i := range 100 {
				paths = append(paths, fmt.Sprintf("src/area%d/deep/file%d.go", i, i))
			}
			huge := p.words(170_000)
			for _, c := range []struct {
				name string
				use  func(*Index)
			}{
				{"query", func(ix *Index) { Search(Query{Text: p.words(10), Limit: 5}, ix) }},
				{"1MB-query", func(ix *Index) { Search(Query{Text: huge, Limit: 5}, ix) }},
				{"100-paths", func(ix *Index) { ix.ForPaths(paths, glob.MindCase) }},
			} {
				b.Run("open+"+c.name, func(b *testing.B) {
					for b.Loop() {
						ix := open(b, dir, src)
						c.use(ix)
						ix.Close()
					}
				})
			}
			b.Run("update", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					b.StopTimer()
					id := fmt.Sprint("lesson-", i)
					src.commit(id, note(p.words(10), p.words(240)))
					b.StartTimer()
					// This keeps the fake's comparison of states out of the benchmark.
					now := src.now()
					now.Changes, src.states[len(src.states)-2] = Listed([]File{src.states[len(src.states)-1][id]}), nil
					ix, err := Open(b.Context(), dir, now)
					if err != nil {
						b.Fatal(err)
					}
					ix.Close()
				}
			})
			b.Run("rebuild", func(b *testing.B) {
				for b.Loop() {
					open(b, b.TempDir(), src).Close()
				}
			})
		})
	}
}

func BenchmarkForPathsWhenEveryLessonHasOne(b *testing.B) {
	var lessons, paths []string
	for i := range 5000 {
		pattern := []string{"src/area%d/**", "src/**/file%d.go", "*.ext%d", "src/area%d/index.ts"}[i%4]
		lessons = append(lessons, fmt.Sprint("l", i), note("d", "x", "paths: ['"+fmt.Sprintf(pattern, i)+"']"))
	}
	for i := range 100 {
		paths = append(paths, fmt.Sprintf("src/area%d/deep/file%d.go", i, i))
	}
	ix := build(b, lessons...)
	for b.Loop() {
		ix.ForPaths(paths, glob.MindCase)
	}
}
