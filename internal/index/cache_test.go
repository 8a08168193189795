package index

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/local"
)

func openWithin(t *testing.T, limit time.Duration, dir string, src *fakeSource) *Index {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	ix, err := Open(ctx, dir, src.now())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ix.Close)
	return ix
}

func holdLock(t *testing.T, dir string) (unlock func()) {
	t.Helper()
	unlock, err := local.TryLockFile(filepath.Join(dir, lockName))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(unlock)
	return unlock
}

func TestOpenReadsOnlyWhatChanged(t *testing.T) {
	src, dir := newSource(filler(100)...), t.TempDir()
	open(t, dir, src)
	open(t, dir, src)
	if reads, lists := src.reads.Load(), src.lists.Load(); reads != 100 || lists != 1 {
		t.Errorf("two opens made %d reads and %d lists", reads, lists)
	}
	src.commit("filler-1", note("changed", "x"), "filler-2", "")
	ix := open(t, dir, src)
	if e, _ := ix.Get("filler-1"); e.Description != "changed" || ix.Len() != 99 || src.reads.Load() != 101 {
		t.Errorf("got %q of %d lessons after %d reads", e.Description, ix.Len(), src.reads.Load())
	}
}

func TestParallelOpensBuildOnce(t *testing.T) {
	src, dir := newSource(filler(200)...), t.TempDir()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			ix, err := Open(t.Context(), dir, src.now())
			if err != nil || ix.Len() != 200 {
				t.Errorf("open failed or is incomplete: %v", err)
				return
			}
			ix.Close()
		})
	}
	group.Wait()
	if src.reads.Load() != 200 {
		t.Errorf("%d reads, want 200", src.reads.Load())
	}
}

func TestAHookBuildsAStoreOfOrdinarySize(t *testing.T) {
	src, dir := newSource(filler(4*maxDelta)...), t.TempDir()
	if ix := openWithin(t, time.Minute, dir, src); ix.Behind() || ix.Len() != 4*maxDelta {
		t.Errorf("behind %v with %d lessons", ix.Behind(), ix.Len())
	}
}

func TestASmallDifferenceWaitsForNobody(t *testing.T) {
	src, dir := newSource(filler(5)...), t.TempDir()
	open(t, dir, src)
	holdLock(t, dir)
	src.commit("new", note("fresh", "x"))
	if ix := openWithin(t, time.Minute, dir, src); ix.Behind() || ix.Len() != 6 {
		t.Errorf("behind %v with %d lessons", ix.Behind(), ix.Len())
	}
}

func TestAnIndexThatIsBehindHoldsNothingOutdated(t *testing.T) {
	for cause, c := range map[string]struct {
		pulled int
		limit  time.Duration
		locked bool
	}{
		"too many lessons":  {maxBaseInTime, time.Minute, false},
		"another is at it":  {maxDelta, 20 * time.Millisecond, true},
		"the time has gone": {1, 0, false},
	} {
		src := newSource("kept", note("fine", "x"), "purged", note("old", "x"), "hidden", note("old", "x"))
		dir := t.TempDir()
		open(t, dir, src).Close()
		src.commit("late", note("in the delta", "x"))
		open(t, dir, src).Close()
		src.commit(append(filler(c.pulled), "purged", "", "late", "", "hidden", note("old", "x", "sensitive: true"))...)
		unlock := func() {}
		if c.locked {
			unlock = holdLock(t, dir)
		}
		ix := openWithin(t, c.limit, dir, src)
		if got := ids(ix.Entries()); !ix.Behind() || !slices.Equal(got, []string{"kept"}) {
			t.Errorf("%s: behind %v with %q", cause, ix.Behind(), got)
		}
		unlock()
		if ix := open(t, dir, src); ix.Behind() || ix.Len() != c.pulled+2 || int(src.reads.Load()) != c.pulled+5 {
			t.Errorf("%s: afterwards behind %v with %d lessons, after %d reads", cause, ix.Behind(), ix.Len(), src.reads.Load())
		}
	}
}

func TestANewBaseLeavesNoOtherFile(t *testing.T) {
	src, dir := newSource(filler(3)...), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "segment-1"), []byte("of an earlier release"), 0o600); err != nil {
		t.Fatal(err)
	}
	open(t, dir, src)
	if files, _ := os.ReadDir(dir); len(files) != 2 || files[0].Name() != baseName || files[1].Name() != lockName {
		t.Errorf("the cache holds %v", files)
	}
}

func TestCancelIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, t.TempDir(), newSource(filler(1)...).now()); !errors.Is(err, context.Canceled) {
		t.Errorf("error is %v", err)
	}
}

func TestUnwritableCacheAnswersFromMemory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if ix := open(t, filepath.Join(file, "index"), newSource(filler(3)...)); ix.Behind() || ix.Len() != 3 {
		t.Errorf("behind %v with %d lessons", ix.Behind(), ix.Len())
	}
}

func TestCacheDeletedAtAnyTime(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("open files cannot be deleted")
	}
	for _, during := range []string{"list", "read"} {
		src, dir := newSource(filler(50)...), filepath.Join(t.TempDir(), "index")
		open(t, dir, src)
		src.commit("new", note("fresh", "x"))
		remove := sync.OnceFunc(func() { _ = os.RemoveAll(dir) })
		if during == "list" {
			src.beforeList = remove
		} else {
			src.beforeRead = func(string) error { remove(); return nil }
		}
		for range 2 {
			if ix := open(t, dir, src); len(ix.Entries()) != 51 {
				t.Errorf("deleted during %s: %d lessons", during, len(ix.Entries()))
			}
		}
	}
}

func TestFailedReadIsReportedAndRetried(t *testing.T) {
	src, dir := newSource("a", note("fine", "x"), "b", note("unlucky", "x")), t.TempDir()
	src.beforeRead = func(text string) error {
		if strings.Contains(text, "unlucky") {
			return errors.New("pack is missing")
		}
		return nil
	}
	ix := open(t, dir, src)
	if problems := ix.Problems(); ix.Len() != 1 || len(problems) != 1 || problems[0].Cause != "pack is missing" {
		t.Errorf("%d lessons, problems %v", ix.Len(), problems)
	}
	src.beforeRead = nil
	ix = open(t, dir, src)
	if ix.Len() != 2 || ix.Problems() != nil {
		t.Errorf("%d lessons, problems %v", ix.Len(), ix.Problems())
	}
}

func TestUnreadableLessonIsNamedAndOthersServed(t *testing.T) {
	ix := build(t, "good", note("fine", "x"), "cp1251", "---\ndescription: \xcf\xf0\xe8\xe2\xe5\xf2\n---\n")
	problems := ix.Problems()
	if !slices.Equal(ids(ix.Entries()), []string{"good"}) || len(problems) != 1 || !strings.Contains(problems[0].File, "cp1251") {
		t.Errorf("entries %v, problems %v", ids(ix.Entries()), problems)
	}
}

func TestDamageIsNeverTrusted(t *testing.T) {
	src, dir := newSource(filler(150)...), t.TempDir()
	open(t, dir, src).Close()
	src.commit("filler-3", note("changed", "sprocket", "pinned: true"))
	ix := open(t, dir, src)
	want := answers(ix, "sprocket gasket g7x")
	ix.Close()
	files := map[string][]byte{}
	names, _ := filepath.Glob(filepath.Join(dir, "*[ea]"))
	for _, name := range names {
		files[name], _ = os.ReadFile(name)
	}
	found := 0
	for name, data := range files {
		variants := [][]byte{nil, data[:len(data)/2], data[:len(data)-1], append(slices.Clone(data), 0), make([]byte, len(data))}
		for at := len(data) - 1; at >= 0; at -= 1 + len(data)/25 {
			flipped := slices.Clone(data)
			flipped[at] ^= 0x10
			variants = append(variants, flipped)
		}
		for other := range files {
			variants = append(variants, files[other])
		}
		for i, variant := range variants {
			err := Discard(dir)
			for name, data := range files {
				err = errors.Join(err, os.WriteFile(name, data, 0o600))
			}
			err = errors.Join(err, os.WriteFile(name, variant, 0o600))
			if err != nil {
				t.Fatal(err)
			}
			ix := open(t, dir, src)
			got := answers(ix, "sprocket gasket g7x")
			if errors.Is(ix.Err(), ErrDamaged) {
				found++
				ix.Close()
				if err := Discard(dir); err != nil {
					t.Fatal(err)
				}
				ix = open(t, dir, src)
				got = answers(ix, "sprocket gasket g7x")
			}
			ix.Close()
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("variant %d of %s gives wrong answers", i, filepath.Base(name))
			}
		}
	}
	if found == 0 {
		t.Error("no read ever reported damage")
	}
}

func TestFileCutOffWhileMapped(t *testing.T) {
	dir := t.TempDir()
	ix := open(t, dir, newSource(filler(200)...))
	entries := ix.Entries()
	if err := os.Truncate(filepath.Join(dir, baseName), 0); err != nil {
		t.Skip("this system protects mapped files:", err)
	}
	if hits := Search(Query{Text: "sprocket"}, ix); hits != nil || !errors.Is(ix.Err(), ErrDamaged) {
		t.Errorf("%d hits, error %v", len(hits), ix.Err())
	}
	ix.Close()
	if !strings.Contains(fmt.Sprint(entries), "sprocket") {
		t.Error("entries did not outlive the mapping")
	}
}

// FuzzImage seals each input with valid checksums, to reach the code behind them.
func FuzzImage(f *testing.F) {
	ix := build(f, "a", note("queue cache", "retry_count", "supersedes: [b]", "paths: [src/**]", "pinned: true"),
		"b", note("database", "the queue", "valid_at: 2026-01-01"), "c", "\x00\xff")
	f.Add(ix.segments[0].payload)
	f.Fuzz(func(t *testing.T, payload []byte) {
		var data bytes.Buffer
		w := newImageWriter(&data)
		w.write(payload)
		_ = w.finish() // a bytes.Buffer cannot fail
		s, err := openSegment(&fsutil.Mapped{Data: data.Bytes()})
		if err != nil {
			if !errors.Is(err, ErrDamaged) {
				t.Errorf("error is %v", err)
			}
			return
		}
		answers(&Index{state: *newState(s, nil)}, "queue cache database")
		guard(func() { newSegmentWriter(&strings.Builder{}).copyLive(s) })
	})
}

func TestCompactLeavesNothingOfALessonAndReadsNoOther(t *testing.T) {
	src, dir := newSource("a", note("Drain the queue", "Workers first."), "gone", note("Zebra crossing", "Zebra.")), t.TempDir()
	open(t, dir, src).Close()
	src.commit("gone-too", note("Okapi crossing", "Okapi."), "b", note("Rotate the keys", "Monthly."))
	open(t, dir, src).Close()
	src.commit("gone", "", "gone-too", "")
	reads := src.reads.Load()
	if err := Compact(t.Context(), dir, src.now()); err != nil {
		t.Fatal(err)
	}
	ix := open(t, dir, src)
	defer ix.Close()
	if _, found := ix.Get("b"); !found || src.reads.Load() != reads {
		t.Errorf("b is found: %v; files read: %d", found, src.reads.Load()-reads)
	}
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		data, _ := os.ReadFile(filepath.Join(dir, file.Name()))
		for _, word := range []string{"gone", "Zebra", "Okapi", "zebra", "okapi"} {
			if bytes.Contains(data, []byte(word)) || bytes.Contains(data, le.AppendUint64(nil, keyText.of(word))) {
				t.Errorf("%s still has %q", file.Name(), word)
			}
		}
	}
}
