//go:build unix

package memory

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"gitmem/internal/project"
)

const benchCommits = 10_000

func benchDate(commit int) time.Time {
	return time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(commit) * time.Hour)
}

// BenchmarkHistory opens a store of 10,000 commits afresh for each question:
//
//	go test ./internal/memory -run '^$' -bench History -benchtime 5x
func BenchmarkHistory(b *testing.B) {
	for _, shape := range []struct {
		name     string
		lessons  int
		misdated map[int]int // a commit, to the one whose date it gets
	}{
		{"2000-lessons", 2000, nil},
		{"fast-clock", 2000, map[int]int{5: 10 * benchCommits}},
		{"slow-clock", 2000, map[int]int{benchCommits - 5: 1}},
		{"10000-lessons", benchCommits, nil},
	} {
		b.Run(shape.name, func(b *testing.B) {
			m := longHistory(b, shape.lessons, shape.misdated)
			questions := func(b *testing.B) {
				benchQuestion(b, m, "log", func(m *Memory) (int, error) {
					entries, err := m.Log(b.Context(), LogQuery{Lesson: "lesson-7", Limit: 100})
					return len(entries), err
				})
				for _, commit := range []int{benchCommits / 10, benchCommits / 2, benchCommits - 100} {
					benchQuestion(b, m, fmt.Sprint("as-of-", commit), func(m *Memory) (int, error) {
						view := View{AsOf: benchDate(commit).Format(time.RFC3339)}
						items, err := m.Search(b.Context(), Query{Filter: Filter{View: view}, Text: "topic7", Limit: 10})
						return len(items), err
					})
				}
			}
			b.Run("no-graph", questions)
			if err := m.Store.Maintain(b.Context()); err != nil {
				b.Fatal(err)
			}
			b.Run("graph", questions)
		})
	}
}

func benchQuestion(b *testing.B, m *Memory, name string, ask func(*Memory) (answers int, err error)) {
	b.Run(name, func(b *testing.B) {
		start := processorTime()
		for b.Loop() {
			fresh, err := Open(m.Project.Root, Options{})
			if err != nil {
				b.Fatal(err)
			}
			if answers, err := ask(fresh); err != nil || answers == 0 {
				b.Fatalf("%d answers, %v", answers, err)
			}
			fresh.Close()
		}
		b.ReportMetric((processorTime()-start).Seconds()*1000/float64(b.N), "cpu-ms")
	})
}

// processorTime includes git's. Unlike the clock, it means something on a busy machine.
func processorTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if syscall.Getrusage(who, &usage) == nil {
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	return total
}

// longHistory adds the lessons, of about 1.5 KB, and then edits them at random.
func longHistory(b *testing.B, lessons int, misdated map[int]int) *Memory {
	home := b.TempDir()
	b.Setenv("HOME", home)
	b.Setenv("XDG_DATA_HOME", filepath.Join(home, "data"))
	b.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git := func(dir string, stdin []byte, args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("git %s: %v\n%s", args[0], err, out)
		}
	}
	git(home, nil, "init", "-q", "app")
	p, err := project.Find(filepath.Join(home, "app"))
	if err != nil {
		b.Fatal(err)
	}
	m, _, err := Create(b.Context(), p, Placement{}, Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(m.Close)

	random := rand.New(rand.NewPCG(1, 1))
	words := rand.NewZipf(random, 1.1, 20, 30_000)
	var stream []byte
	for commit := range benchCommits {
		id, dated := commit, commit
		if commit >= lessons {
			id = random.IntN(lessons)
		}
		if other, wrong := misdated[commit]; wrong {
			dated = other
		}
		text := fmt.Appendf(nil, "---\ndescription: About topic%d\n---\n", id)
		for range 220 {
			text = fmt.Appendf(text, "w%dx ", words.Uint64())
		}
		stream = fmt.Appendf(stream, "commit refs/heads/gitmem\ncommitter Dev <dev@example.com> %d +0000\ndata 4\nEdit\n",
			benchDate(dated).Unix())
		if commit == 0 {
			stream = append(stream, "from refs/heads/gitmem^0\n"...)
		}
		stream = fmt.Appendf(stream, "M 100644 inline lessons/lesson-%d.md\ndata %d\n%s\n", id, len(text), text)
	}
	git(m.Store.Dir(), stream, "fast-import", "--quiet")
	git(m.Store.Dir(), nil, "-c", "core.hooksPath="+os.DevNull, "reset", "-q", "--hard")
	if _, err := m.Refresh(b.Context()); err != nil {
		b.Fatal(err)
	}
	return m
}
