package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// A modelCommit is a commit as the definition of as-of sees it.
type modelCommit struct {
	date      int64
	ancestors map[int]bool      // itself included
	files     map[string]string // id to text
	wrote     map[string]bool   // the ids that differ from every parent
}

type model []modelCommit

const modelStart = 1_700_000_000

// randomHistory has three clones that edit, delete and merge, with the odd
// commit dated far too early or too late.
func randomHistory(random *rand.Rand, im *importer) model {
	m := model{{ancestors: map[int]bool{0: true}, files: map[string]string{}}}
	ids := strings.Fields("a b c d e")
	add := func(files map[string]string, parents ...int) int {
		c := modelCommit{modelStart + int64(len(m))*100, map[int]bool{len(m): true}, files, map[string]bool{}}
		if random.IntN(12) == 0 {
			c.date += int64(random.IntN(80)-40)*100 + int64(len(m))
		}
		changes := map[string]string{}
		for _, id := range ids {
			if files[id] != m[parents[0]].files[id] {
				changes[id] = files[id]
			}
			c.wrote[id] = !slices.ContainsFunc(parents, func(p int) bool { return m[p].files[id] == files[id] })
		}
		for _, p := range parents {
			maps.Copy(c.ancestors, m[p].ancestors)
		}
		m = append(m, c)
		return im.commit(c.date, parents, changes)
	}
	remote, tips, bases := 0, [3]int{}, [3]int{}
	sync := func(clone int) {
		switch ours := tips[clone]; {
		case m[remote].ancestors[ours]:
		case m[ours].ancestors[remote]:
			remote = ours
		default:
			files := maps.Clone(m[remote].files)
			for _, id := range ids {
				switch base, own := m[bases[clone]].files[id], m[ours].files[id]; {
				case own == base:
				case files[id] == base:
					files[id] = own
				case random.IntN(2) == 0: // otherwise a conflict, which the remote wins
					files[id] = fmt.Sprint("merged ", len(m))
				}
			}
			remote = add(files, ours, remote)
		}
		tips[clone], bases[clone] = remote, remote
	}
	for range 45 {
		clone, id := random.IntN(3), ids[random.IntN(len(ids))]
		if random.IntN(3) == 0 {
			sync(clone)
			continue
		}
		files := maps.Clone(m[tips[clone]].files)
		files[id] = fmt.Sprint("text ", len(m))
		if random.IntN(6) == 0 {
			files[id] = ""
		}
		tips[clone] = add(files, tips[clone])
	}
	for clone := range tips {
		sync(clone)
	}
	add(m[remote].files, remote) // the importer's branch ends at its last commit
	return m
}

// asOf returns the texts that may count for a lesson at t: its newest versions
// by ancestry, and among parallel ones the choice of a merge made in time.
func (m model) asOf(id string, t int64) []string {
	inTime := func(at int) bool { return m[at].date <= t }
	var rivals []int
	for at, c := range m {
		if inTime(at) && c.wrote[id] {
			rivals = append(slices.DeleteFunc(rivals, func(old int) bool { return c.ancestors[old] }), at)
		}
	}
	if len(rivals) == 0 {
		return []string{""}
	}
	var all, chosen []string
	for _, at := range rivals {
		all = append(all, m[at].files[id])
	}
	for at, c := range m {
		if inTime(at) && slices.Contains(all, c.files[id]) && !slices.ContainsFunc(rivals, func(r int) bool { return !c.ancestors[r] }) {
			chosen = append(chosen, c.files[id])
		}
	}
	// With a late commit among its ancestors, a merge is no sure guide.
	for at, c := range m {
		for before := range c.ancestors {
			if inTime(at) && !inTime(before) {
				return all
			}
		}
	}
	if len(chosen) > 0 {
		return chosen
	}
	return []string{m[slices.MaxFunc(rivals, func(a, b int) int { return int(m[a].date - m[b].date) })].files[id]}
}

func TestAsOfAndLogAgreeWithTheirDefinitions(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var im importer
		m := randomHistory(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), &im)
		stores := team(t, 2)
		s, clone := stores[0], stores[1]
		runGit(t, s.dir, im.String(), "fast-import", "--quiet")
		runGit(t, s.dir, "", "reset", "-q", "--hard", "imported")
		runGit(t, s.dir, "", "push", "-q") // a sync would leave out the removed versions
		syncAll(t, s, clone)
		check(t, clone.Maintain(t.Context())) // a commit graph must not change an answer
		for id := range m[1].wrote {
			var want []string
			for at, c := range m {
				if c.wrote[id] {
					want = append(want, fmt.Sprint("Edit ", at))
				}
			}
			log, err := s.Log(t.Context(), LogFilter{Path: LessonPath(id)})
			if err != nil || len(log) != len(want) || slices.ContainsFunc(log, func(c Commit) bool { return !slices.Contains(want, c.Subject) }) {
				t.Fatalf("the log of %s is %v, %v; want %q", id, log, err, want)
			}
		}
		for at := 1; at < len(m); at++ {
			when := time.Unix(m[at].date, 0)
			files, err := s.FilesAsOf(t.Context(), when)
			check(t, err)
			if at%4 == 0 {
				if other, err := clone.FilesAsOf(t.Context(), when); err != nil || !slices.Equal(files, other) {
					t.Fatalf("as of commit %d the clones have %v and %v, %v", at, files, other, err)
				}
			}
			got := map[string]string{}
			for _, f := range files {
				id, _ := LessonID(f.Path)
				data, err := s.Blob(f.Blob)
				check(t, err)
				got[id] = string(data)
			}
			for id := range m[1].wrote {
				if want := m.asOf(id, m[at].date); !slices.Contains(want, got[id]) {
					t.Fatalf("as of commit %d, %s is %q, want one of %q\n%s", at, id, got[id], want,
						runGit(t, s.dir, "", "log", "--graph", "--name-status", "-c", "--format=%s %at"))
				}
			}
		}
	})
}

// A long history gives the same answers before and after git has its path filters.
func TestLongHistory(t *testing.T) {
	t.Parallel()
	s := create(t, "sha1")
	var im importer
	const last = 2100
	for at := 1; at <= last; at++ {
		id, date := "often", int64(modelStart+at)
		if at == 3 || at%1000 == 5 {
			id = "with space"
		}
		if at == 2005 {
			date *= 2
		}
		im.commit(date, []int{at - 1}, map[string]string{id: fmt.Sprint("text ", at)})
	}
	runGit(t, s.dir, im.String(), "fast-import", "--quiet")
	runGit(t, s.dir, "", "reset", "-q", "--hard", "imported")
	for range 2 {
		log, err := s.Log(t.Context(), LogFilter{Path: LessonPath("with space"), Limit: 3})
		if err != nil || len(log) != 3 || log[0].Subject != "Edit 2005" || log[2].Subject != "Edit 5" {
			t.Errorf("the log is %v, %v", log, err)
		}
		files, err := s.FilesAsOf(t.Context(), time.Unix(modelStart+last, 0))
		if err != nil || !slices.Contains(files, File{Path: LessonPath("with space"), Blob: s.Hash([]byte("text 1005"))}) {
			t.Errorf("the files are %v, %v", files, err)
		}
		check(t, s.Maintain(t.Context()))
	}
	check(t, s.Purge(t.Context(), LessonPath("with space"), nil))
	if count := runGit(t, s.dir, "", "rev-list", "--count", "--min-parents=1", "HEAD"); count != fmt.Sprint(last-4) {
		t.Errorf("%s commits are left of %d", count, last)
	}
	expect(t, s, "often", fmt.Sprint("text ", last))
	runGit(t, s.dir, "", "fsck", "--strict")
}
