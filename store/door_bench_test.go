//go:build unix

package store

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkUnpushedHistory pushes no commit, as a solo user does. Each adds or
// edits one lesson, and a tenth as many lessons are private. Dropping the first
// lesson rewrites every commit.
//
//	go test ./store -run '^$' -bench UnpushedHistory -benchtime 1x
func BenchmarkUnpushedHistory(b *testing.B) {
	for _, size := range []struct{ lessons, commits int }{{300, 300}, {300, 3000}, {3000, 3000}} {
		measure := func(name string, work func(*Store) error) {
			b.Run(fmt.Sprintf("%s-%d-lessons-%d-commits", name, size.lessons, size.commits), func(b *testing.B) {
				var used time.Duration
				for b.Loop() {
					s := longUnpushed(b, size.lessons, size.commits)
					start := processorTime()
					check(b, work(s))
					used += processorTime() - start
				}
				b.ReportMetric(used.Seconds()*1000/float64(b.N), "cpu-ms")
			})
		}
		measure("check", func(s *Store) error {
			_, err := s.KeptBack(b.Context())
			return err
		})
		measure("reduce", func(s *Store) error {
			check(b, s.Update(b.Context(), "Remove", func(tx *Tx) error { return tx.Remove(LessonPath("lesson-0")) }))
			_, err := s.reduce(b.Context(), headOf(b, s), forPush)
			return err
		})
		measure("purge", func(s *Store) error { return s.Purge(b.Context(), LessonPath("lesson-0"), nil) })
		measure("find-undo", func(s *Store) error {
			_, err := s.LastOwnWrite(b.Context())
			return err
		})
	}
}

func longUnpushed(b *testing.B, lessons, commits int) *Store {
	text := func(n int) string {
		var words strings.Builder
		for word := range 200 {
			fmt.Fprintf(&words, "w%dx%d ", n, word)
		}
		return words.String()
	}
	var im importer
	for n := range commits {
		im.commit(int64(1700000000+n), []int{n}, map[string]string{fmt.Sprint("lesson-", n%lessons): text(n)})
	}
	s := create(b, "sha1")
	runGit(b, s.dir, im.String(), "fast-import", "--quiet")
	runGit(b, s.dir, "", "reset", "-q", "--hard", "imported")
	runGit(b, s.dir, "", "branch", "-qD", "imported")
	check(b, s.Update(b.Context(), "Add", func(tx *Tx) error {
		for n := range lessons / 10 {
			check(b, tx.WritePrivate(LessonPath(fmt.Sprint("own-", n)), []byte(text(commits+n))))
		}
		return nil
	}))
	return s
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
