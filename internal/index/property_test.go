package index

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/glob"
	"gitmem/internal/lesson"
)

var (
	someWords = strings.Fields("database db migration schema cache deploy retry_count webhook ошибка учёт 数据库 token queue. lock\n parseURL the")
	someIDs   = strings.Fields("a b c x/a y/a feedback_b x/Old_Note old-note archive/c c#/d d.md e f g h i j k l m n o p q r s t u v w")
	someRefs  = append(strings.Fields("[[a]] a.md ../x/a.md B project-b [[c|alias]] e#part missing Nick"), someIDs...)
)

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func phrase(r *rand.Rand, n int) string {
	var words []string
	for range n {
		words = append(words, pick(r, someWords))
	}
	return strings.Join(words, " ")
}

func randomLesson(r *rand.Rand) string {
	switch r.IntN(10) {
	case 0, 1:
		return "" // deleted
	case 2:
		return "\x00\x01\xff not text"
	case 3:
		return note("the same as others", "queue cache")
	}
	var keys []string
	for _, key := range []string{
		"pinned: true", "name: nick", "status: retired", "reverify_after: 01.02.2026",
		fmt.Sprintf("supersedes: [%q]", pick(r, someRefs)), fmt.Sprintf("superseded_by: %q", pick(r, someRefs)),
		fmt.Sprintf("valid_at: 2026-01-0%d", 1+r.IntN(9)), fmt.Sprintf("paths: [src/p%d/**]", r.IntN(3)),
	} {
		if r.IntN(4) == 0 {
			keys = append(keys, key)
		}
	}
	return note(fmt.Sprintf("%q", phrase(r, 3)), phrase(r, r.IntN(40)), keys...)
}

// answers asks an index everything.
func answers(ix *Index, queries ...string) []any {
	all := []any{ix.Len(), ix.Entries(), ix.Pinned(), ix.Problems(), ix.ForPaths([]string{"src/p1/a.go"}, glob.MindCase)}
	for _, ref := range someRefs {
		e, _ := ix.Get(ref)
		all = append(all, e, ix.Resolve(ref))
	}
	for _, text := range queries {
		all = append(all, Search(Query{Text: text, Limit: 5, Explain: true, Context: []string{"src/p1/cache.go"}}, ix))
	}
	return append(all, ix.Err())
}

func TestIncrementalAndRebuiltAnswerAlike(t *testing.T) {
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 1))
		src, dir := newSource(), t.TempDir()
		bases, deltas := map[uint64]bool{}, 0
		for step := range 30 {
			changes := 1 + r.IntN(3)
			if step%20 == 0 {
				changes = 300
			}
			var commit []string
			for range changes {
				id := pick(r, someIDs)
				if r.IntN(2) == 0 {
					id = fmt.Sprint("bulk-", r.IntN(200))
				}
				commit = append(commit, id, randomLesson(r))
			}
			// Too many for a delta come, and go again.
			for i, many := 0, filler(maxDelta); i < len(many) && (step == 10 || step == 12); i += 2 {
				commit = append(commit, many[i], map[int]string{10: many[i+1]}[step])
			}
			if r.IntN(10) == 0 {
				src.commit()
				src.states[len(src.states)-2] = nil // as after a rewrite of history
			}
			src.commit(commit...)
			src.flipPrivate(pick(r, someIDs))
			open(t, dir, src).Close()
			cached := open(t, dir, src)
			rebuilt, err := Build(src.now())
			if err != nil {
				t.Fatal(err)
			}
			queries := []string{phrase(r, 1), phrase(r, 4), phrase(r, 30)}
			want := answers(rebuilt, queries...)
			for i, got := range answers(cached, queries...) {
				if !reflect.DeepEqual(got, want[i]) {
					t.Fatalf("seed %d, step %d, answer %d:\ncached  %+v\nrebuilt %+v", seed, step, i, got, want[i])
				}
			}
			bases[cached.segments[0].id], deltas = true, deltas+len(cached.segments)-1
			cached.Close()
		}
		if len(bases) < 2 || deltas == 0 {
			t.Errorf("seed %d: %d bases and %d deltas, so not both were tried", seed, len(bases), deltas)
		}
	}
}

func TestResolveAgreesWithResolver(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		resolver := lesson.NewResolver()
		var lessons []string
		for _, id := range someIDs {
			if name := pick(r, []string{"", "nick", "Project B", "fix #12", "c"}); r.IntN(2) == 0 {
				resolver.Add(id, name)
				lessons = append(lessons, id, note("d", "b", fmt.Sprintf("name: %q", name)))
			}
		}
		ix := build(t, lessons...)
		for _, ref := range append([]string{"fix #12", "d", ""}, someRefs...) {
			if got, want := ix.Resolve(ref), resolver.Resolve(ref); !slices.Equal(got, want) {
				t.Fatalf("Resolve(%q) = %q, want %q", ref, got, want)
			}
		}
	}
}

func TestForPathsAgreesWithMatch(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	names := strings.Fields("src sr a.go b.test.ts [id] café cafe\u0301 .env x1")
	pieces := append(strings.Fields("* ** *.go s* *.{go,ts} {src,sr/x1} {a,b}.go x[0-9] ?.go . *.test.ts SRC *.Go"), names...)
	join := func(from []string) string {
		parts := make([]string, 1+r.IntN(3))
		for i := range parts {
			parts[i] = pick(r, from)
		}
		return strings.Join(parts, "/")
	}
	var lessons []string
	for i := range 600 {
		pattern := pick(r, []string{"", "", "./", "/"}) + join(pieces) + pick(r, []string{"", "", "/"})
		lessons = append(lessons, fmt.Sprint("l", i), note("d", "b", fmt.Sprintf("paths: [%q, %q]", pattern, join(names))))
	}
	ix := build(t, lessons...)
	entries := ix.Entries()
	for i := range 150 {
		paths, letters := []string{join(names), strings.ToUpper(join(names))}, glob.Case(i%2 == 0)
		var want []string
		for _, e := range entries {
			if slices.ContainsFunc(e.Paths, func(p string) bool { return letters.Match(p, paths[0]) || letters.Match(p, paths[1]) }) {
				want = append(want, e.ID)
			}
		}
		if got := ids(ix.ForPaths(paths, letters)); !slices.Equal(got, want) {
			t.Fatalf("ForPaths(%q) = %q, want %q", paths, got, want)
		}
	}
}
