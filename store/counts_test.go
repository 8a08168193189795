package store

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"
)

func countsSeenBy(t *testing.T, s *Store) map[string]string {
	_, err := s.SyncCounts(t.Context(), nil)
	check(t, err)
	seen := map[string]string{}
	check(t, s.EachClonesCounts(func(clone string, data []byte) { seen[clone] = string(data) }))
	return seen
}

func TestCountsSentAtOnceAllArrive(t *testing.T) {
	stores, want := team(t, 3), map[string]string{}
	syncAll(t, stores...)
	var sending sync.WaitGroup
	for i, s := range stores {
		name := fmt.Sprint("clone", i)
		want[name] = name
		sending.Go(func() {
			if sent, err := s.SyncCounts(t.Context(), &OwnCounts{name, []byte(name)}); !sent || err != nil {
				t.Errorf("%s: sent %v: %v", name, sent, err)
			}
		})
	}
	sending.Wait()
	if got := countsSeenBy(t, stores[0]); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCountsOnALaterDay(t *testing.T) {
	s := team(t, 1)[0]
	syncAll(t, s)
	daysAgo := func(n int) string { return time.Now().UTC().AddDate(0, 0, -n).Format(time.DateOnly) }
	b, files := s.newBatch(s.shared), map[string]string{}
	for name, text := range map[string]string{
		daysAgo(1) + "-same.json": "1", daysAgo(1) + "-changed.json": "1", daysAgo(1) + "-emptied.json": "1",
		daysAgo(200) + "-silent.json": "1", daysAgo(1) + "-huge.json": strings.Repeat("1", maxCountsSize+1), "x.json": "1",
	} {
		files[name] = b.blob([]byte(text))
	}
	mark := b.add(pendingCommit{files: files, message: "Earlier counts"})
	check(t, b.run(t.Context()))
	runGit(t, s.dir, "", "push", "--no-verify", "origin", b.hashOf(mark)+":refs/gitmem/stats/gitmem")
	for _, c := range []struct {
		own  OwnCounts
		sent bool
	}{
		{OwnCounts{"same", []byte("1")}, false}, {OwnCounts{"idle", nil}, false}, {OwnCounts{"emptied", nil}, true},
		{OwnCounts{"changed", []byte("2")}, true}, {OwnCounts{"changed", []byte("3")}, false},
	} {
		if sent, err := s.SyncCounts(t.Context(), &c.own); sent != c.sent || err != nil {
			t.Errorf("%s: sent %v: %v", c.own.Clone, sent, err)
		}
	}
	if got := countsSeenBy(t, s); !maps.Equal(got, map[string]string{"same": "1", "changed": "2", "emptied": ""}) {
		t.Errorf("got %.40v", got)
	}
}
