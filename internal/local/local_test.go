package local

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newDir(t *testing.T) Dir { return Dir(filepath.Join(t.TempDir(), "not made yet")) }

func age(t *testing.T, d Dir, n Name, by time.Duration) {
	t.Helper()
	check(t, os.Chtimes(d.Path(n), time.Now().Add(-by), time.Now().Add(-by)))
}

func TestAFileReadsAsItWasLastSavedOrAsEmpty(t *testing.T) {
	for _, f := range []File{Link, Passed, Sessions.For("../any id")} { // one of each way of saving
		d := newDir(t)
		for _, value := range [][]string{{"a long first value"}, {"short"}} {
			check(t, d.Save(f, value))
			if got := Load[[]string](d, f); !slices.Equal(got, value) {
				t.Errorf("%s: got %q, want %q", f.name, got, value)
			}
		}
		check(t, os.WriteFile(d.Path(f), []byte(`["read", 1]`), 0o600))
		if got := Load[[]string](d, f); got != nil {
			t.Errorf("%s: a damaged file gave %q", f.name, got)
		}
	}
}

func TestFormerFilesAreReadUntilTheFirstWrite(t *testing.T) {
	d := newDir(t)
	check(t, d.Write(File{name: "sync.json"}, []byte(`1`)))
	check(t, d.Write(File{name: "sync-private.json"}, []byte(`{damaged`)))
	check(t, d.Write(File{name: "team.json"}, []byte(`3`)))
	type merged struct{ Shared, Private, Team int }
	check(t, Update(t.Context(), d, Exchanges, func(m *merged) { m.Private = 2 }))
	check(t, d.Write(File{name: "team.json"}, []byte(`4`)))
	if got := Load[merged](d, Exchanges); got != (merged{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestParallelUpdatesAndAppendsLoseNothing(t *testing.T) {
	const writers = 20
	d := newDir(t)
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			if err := errors.Join(Update(t.Context(), d, Link, func(n *int) { *n++ }), d.Append(Failures, i)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if count, records := Load[int](d, Link), Records[int](d, Failures); count != writers || len(records) != writers {
		t.Errorf("counted %d, and logged %v", count, records)
	}
}

func TestALockIsHeldByOneAtATime(t *testing.T) {
	d := newDir(t)
	unlock, err := d.Lock(t.Context(), StoreLock)
	check(t, err)
	if _, err := d.TryLock(StoreLock); !errors.Is(err, ErrLocked) {
		t.Errorf("a held lock gave %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := d.Lock(ctx, StoreLock); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("waiting gave %v", err)
	}
	unlock()
	unlock, err = d.TryLock(StoreLock)
	check(t, err)
	unlock()
}

func TestACacheIsDerivedAgainOnlyIfStaleOrDamaged(t *testing.T) {
	d, derived := newDir(t), 0
	want := func(key string, times int) {
		t.Helper()
		got, err := Cached(d, Count, key, func() (string, error) {
			derived++
			return "for " + key, nil
		})
		if err != nil || got != "for "+key || derived != times {
			t.Fatalf("got %q, %v, derived %d times; want %d", got, err, derived, times)
		}
	}
	want("one\nkey", 1)
	want("one\nkey", 1)
	want("", 2)
	saved, err := os.ReadFile(d.Path(Count))
	check(t, err)
	check(t, os.WriteFile(d.Path(Count), []byte(strings.Replace(string(saved), "for", "fur", 1)), 0o600))
	want("", 3)

	failure := errors.New("cannot derive")
	if _, err := Cached(d, Count, "new", func() (string, error) { return "half", failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	want("", 3)
}

func TestACacheOfAnEarlierReleaseIsStaleButCanBeRead(t *testing.T) {
	d, marks := newDir(t), CodeChanges.For("/a/checkout")
	check(t, d.Write(File{name: name("cache/changed/" + Digest("/a/checkout") + ".json")}, []byte(`["marked"]`)))
	if got, key := Last[[]string](d, marks); len(got) != 1 || key != "" {
		t.Errorf("got %q under %q", got, key)
	}
}

func FuzzReadCache(f *testing.F) {
	f.Add("key\n", []byte("data\n"), 3)
	f.Fuzz(func(t *testing.T, key string, data []byte, cut int) {
		d := newDir(t)
		d.WriteCache(Stamps, key, data)
		if gotKey, got := d.ReadCache(Stamps); gotKey != key || string(got) != string(data) {
			t.Fatalf("got %q and %q", gotKey, got)
		}
		if cut >= 0 && cut < len(data) {
			check(t, os.Truncate(d.Path(Stamps), int64(cut)))
			if gotKey, got := d.ReadCache(Stamps); gotKey != "" || len(got) > 0 {
				t.Fatalf("a cache that was cut short gave %q and %q", gotKey, got)
			}
		}
	})
}

func TestAPurgeLeavesNoLessonInAnyCache(t *testing.T) {
	d, undeclared := newDir(t), cacheNamed("of another release")
	lessons := []string{"purged", "other"}
	for _, c := range []Cache{Rules.For("a"), undeclared, Stale, CodeChanges.For("a"), Vectors.At("model"), Count} {
		d.Keep(c, "key", lessons)
	}
	check(t, d.Write(File{name: CodeChanges.At("left by a killed writer").name}, []byte(`["purged"`)))
	check(t, d.Save(Passed, "a decision"))

	check(t, d.PurgeCaches(func(c Cache) error {
		if c == Vectors {
			return errors.New("cannot be trimmed")
		}
		return Trim(d, c, func(ids *[]string) { *ids = (*ids)[1:] })
	}))
	if d.Has(Rules) || d.Has(undeclared) || d.Has(Vectors) || len(d.cachesIn(CodeChanges)) != 1 {
		t.Error("a cache that may hold the lesson is left")
	}
	for _, c := range []Cache{Stale, CodeChanges.For("a")} {
		if ids, key := Last[[]string](d, c); !slices.Equal(ids, lessons[1:]) || key != "key" {
			t.Errorf("%s holds %q under %q", c.name, ids, key)
		}
	}
	check(t, d.PurgeCaches(nil))
	if d.Has(Stale) || !d.Has(Count) || !d.Has(Passed) {
		t.Error("without a way to trim, only the caches that hold no lessons and the files should stay")
	}
}

func TestCachesOfOldCheckoutsAreSwept(t *testing.T) {
	d := newDir(t)
	for _, c := range []Cache{Rules.For("gone"), Rules.For("in use"), Vectors.At("model")} {
		d.Keep(c, "", 1)
	}
	age(t, d, Rules.For("gone"), 2*time.Hour)
	age(t, d, Vectors.At("model"), 2*time.Hour)
	check(t, d.SweepCaches(time.Hour))
	if d.Has(Rules.For("gone")) || !d.Has(Rules.For("in use")) || !d.Has(Vectors.At("model")) {
		t.Error("only the old checkout's cache should go")
	}
}

func TestALongLogKeepsItsLatestRecords(t *testing.T) {
	d := newDir(t)
	for _, letter := range "abcde" {
		check(t, d.Append(Failures, strings.Repeat(string(letter), longLog/5)))
	}
	check(t, d.Shorten(Failures))
	if kept := Records[string](d, Failures); len(kept) != 2 || kept[0][0] != 'd' {
		t.Errorf("%d records are left", len(kept))
	}
}

func TestClaimsAreEachSessionsOwn(t *testing.T) {
	d := newDir(t)
	first, second := Claim{On: "lessons/a.md", Session: "first"}, Claim{On: "lessons/a.md", Session: "second"}
	claimedAlone := func(c Claim, maxAge time.Duration) bool {
		claimed, err := d.ClaimAlone(t.Context(), c, maxAge)
		check(t, err)
		return claimed
	}
	check(t, d.Claim(second))
	if !claimedAlone(first, time.Minute) || claimedAlone(second, time.Minute) || !claimedAlone(first, time.Minute) {
		t.Error("only a claim that is made alone keeps others out, and not its own session")
	}
	check(t, d.Claim(first))
	if claimedAlone(second, time.Minute) {
		t.Error("renewing a claim let another session in")
	}
	if claims := d.Claims().On(first.On, time.Minute); len(claims) != 2 || claims[0].Session != "first" {
		t.Errorf("claims: %v", claims)
	}
	if !claimedAlone(second, 0) {
		t.Error("an older claim kept another session out")
	}
	check(t, d.Release(second))
	age(t, d, first.file(), 2*claimLifetime)
	if claims := d.Claims(); len(claims) > 0 || d.Has(first.file()) {
		t.Errorf("claims after a release and an expiry: %v", claims)
	}
}

func TestAJobServesEveryRequestInOneProcessAtATime(t *testing.T) {
	const askers = 20
	d := newDir(t)
	var served, working atomic.Int32
	var all sync.WaitGroup
	for range askers {
		all.Go(func() {
			err := d.Serve(t.Context(), UpkeepJob, Request{Session: "s"}, func(waiting []Request) error {
				defer working.Add(-1)
				if working.Add(1) > 1 || waiting[0].Session != "s" {
					return errors.New("two are at work, or a request is empty")
				}
				time.Sleep(time.Millisecond)
				served.Add(int32(len(waiting)))
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if served.Load() != askers || d.LastRequested(UpkeepJob).IsZero() || !d.LastRequested(SyncJob).IsZero() {
		t.Errorf("served %d of %d, last asked for at %v", served.Load(), askers, d.LastRequested(UpkeepJob))
	}
}
