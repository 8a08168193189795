package web

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// withMany records 5,000 linked lessons of about 1.5 KB over ten months.
func withMany(t testing.TB) *rig {
	const lessons, months = 5000, 10
	r := newRig(t)
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := rand.NewZipf(random, 1.1, 4, 20_000)
	words := func(n int) string {
		var text strings.Builder
		for range n {
			fmt.Fprintf(&text, " word%d", vocabulary.Uint64())
		}
		return text.String()
	}
	for month := range months {
		var files []string
		date := fmt.Sprintf("2024-%02d-01", month+1)
		for i := month * lessons / months; i < (month+1)*lessons/months; i++ {
			files = append(files, fmt.Sprint("lesson-", i), fmt.Sprintf("---\ndescription:%s\ntopic: topic%d\ntype: project\nvalid_at: %s\n---\n%s\n\nSee [[lesson-%d]].\n",
				words(9), i%25, date, words(170), random.IntN(i+1)))
		}
		r.record(r.dir, date, files...)
	}
	return r
}

// BenchmarkRoutes times whole requests at 5,000 lessons:
//
//	go test ./internal/web -run '^$' -bench Routes -benchtime 10x
//
// "first-graph" starts without the graph that the server keeps between requests.
func BenchmarkRoutes(b *testing.B) {
	r := withMany(b)
	r.propose("leave the lock file alone")
	for _, c := range []struct {
		name, route string
		body        any
		answer      string
	}{
		{"overview", "overview", nil, "shop"},
		{"list", "lessons", nil, `"total":5000`},
		{"search", "lessons?q=word3+word250", nil, `"score"`},
		{"lesson", "lesson?id=lesson-4000", nil, `"tag":"lesson"`},
		{"history", "history?id=lesson-4000", nil, `"total":1`},
		{"valid-at", "lessons?valid_at=2024-05-15", nil, `"total":2500`},
		{"as-of", "lessons?as_of=2024-09-15", nil, `"total":4500`},
		{"timeline", "timeline", nil, `"count":500`},
		{"graph", "graph?limit=250", nil, `"kind":"links"`},
		{"first-graph", "graph?limit=250", nil, `"kind":"links"`},
		{"review", "review?limit=25", nil, `"total":5000`},
		{"candidates", "candidates", nil, `"total":1`},
		{"try", "try", act{"prompt", "word3 word250 word900"}, `"terms"`},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := &rig{TB: b, dir: r.dir, server: r.server}
			r.expect(200, c.route, c.body, c.answer)
			for b.Loop() {
				if c.name == "first-graph" {
					r.server = r.serve(Options{Dir: r.dir})
				}
				r.expect(200, c.route, c.body, c.answer)
			}
		})
	}
}
