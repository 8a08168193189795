package index

import (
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
)

func openWithin(t *testing.T, limit time.Duration, dir string, src Source) *Index {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	ix, err := Open(ctx, dir, src)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = ix.Close() })
	return ix
}

func holdLock(t *testing.T, dir string) (unlock func()) {
	t.Helper()
	unlock, err := lock(t.Context(), dir, 0)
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
			ix, err := Open(t.Context(), dir, src)
			if err != nil || ix.Len() != 200 || ix.Close() != nil {
				t.Errorf("open failed or is incomplete: %v", err)
			}
		})
	}
	group.Wait()
	if src.reads.Load() != 200 {
		t.Errorf("%d reads, want 200", src.reads.Load())
	}
}

func TestCommitDuringListing(t *testing.T) {
	src, dir := newSource("a", note("one", "x")), t.TempDir()
	src.beforeList = sync.OnceFunc(func() { src.commit("a", note("two", "x")) })
	open(t, dir, src)
	src.commit("a", note("one", "x"))
	if e, _ := open(t, dir, src).Get("a"); e.Description != "one" {
		t.Errorf("description is %q after a revert", e.Description)
	}
}

func TestDeadlineGivesPartialIndexThatIsLaterCompleted(t *testing.T) {
	src, dir := newSource(append(filler(100), "zz", note("stuck", "x"))...), t.TempDir()
	release := make(chan struct{})
	src.beforeRead = func(text string) error {
		if strings.Contains(text, "stuck") {
			<-release
		}
		return nil
	}
	first := openWithin(t, time.Second, dir, src)
	if !first.Partial() || first.Len() == 0 {
		t.Fatalf("partial %v with %d lessons", first.Partial(), first.Len())
	}
	close(release)

	unlock, reads := holdLock(t, dir), src.reads.Load()
	if ix := openWithin(t, time.Minute, dir, src); !Rebuilding(dir) || !ix.Partial() || ix.Len() != first.Len() || src.reads.Load() != reads {
		t.Errorf("during a rebuild: partial %v with %d lessons", ix.Partial(), ix.Len())
	}
	src.commit("filler-0", "")
	if _, ok := openWithin(t, time.Minute, dir, src).Get("filler-0"); ok {
		t.Error("a deleted lesson is served during a rebuild")
	}
	unlock()

	if ix := open(t, dir, src); Rebuilding(dir) || ix.Partial() || ix.Len() != 100 {
		t.Errorf("afterwards: partial %v with %d lessons", ix.Partial(), ix.Len())
	}
	if again := src.reads.Load() - reads; again > int64(101-first.Len()) {
		t.Errorf("%d reads to complete %d of 101", again, first.Len())
	}
}

func TestSlowListingServesNothingOutdated(t *testing.T) {
	src, dir := newSource("a", note("old", "x")), t.TempDir()
	open(t, dir, src)
	src.commit("a", "")
	src.beforeList = func() { <-t.Context().Done() }
	if ix := openWithin(t, 20*time.Millisecond, dir, src); !ix.Partial() || ix.Len() != 0 {
		t.Errorf("partial %v with %d lessons", ix.Partial(), ix.Len())
	}
	if st := loadState(dir); !st.complete {
		t.Error("the cache was thrown away")
	} else {
		st.close()
	}
}

func TestBystanderAppliesSmallChangesInMemory(t *testing.T) {
	src, dir := newSource(filler(5)...), t.TempDir()
	open(t, dir, src)
	holdLock(t, dir)
	src.commit("new", note("fresh", "x"))
	if ix := openWithin(t, time.Minute, dir, src); ix.Partial() || ix.Len() != 6 {
		t.Errorf("partial %v with %d lessons", ix.Partial(), ix.Len())
	}
	src.commit(filler(2 * bystanderFiles)...)
	if ix := openWithin(t, time.Minute, dir, src); !ix.Partial() {
		t.Error("a bystander did the whole rebuild")
	}
}

func TestCancelIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, t.TempDir(), newSource(filler(1)...)); !errors.Is(err, context.Canceled) {
		t.Errorf("error is %v", err)
	}
}

func TestUnwritableCacheAnswersFromMemory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if ix := open(t, filepath.Join(file, "index"), newSource(filler(3)...)); ix.Partial() || ix.Len() != 3 {
		t.Errorf("partial %v with %d lessons", ix.Partial(), ix.Len())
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
	_ = open(t, dir, src).Close()
	src.commit("filler-3", note("changed", "sprocket", "pinned: true"))
	ix := open(t, dir, src)
	want := answers(ix, "sprocket gasket g7x")
	_ = ix.Close()
	files := map[string][]byte{}
	names, _ := filepath.Glob(filepath.Join(dir, "[ms]*"))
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
				if err := errors.Join(ix.Close(), Discard(dir)); err != nil {
					t.Fatal(err)
				}
				ix = open(t, dir, src)
				got = answers(ix, "sprocket gasket g7x")
			}
			_ = ix.Close()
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
	if err := os.Truncate(segmentPath(dir, ix.segments[0].id), 0); err != nil {
		t.Skip("this system protects mapped files:", err)
	}
	if hits := Search(Query{Text: "sprocket"}, ix); hits != nil || !errors.Is(ix.Err(), ErrDamaged) {
		t.Errorf("%d hits, error %v", len(hits), ix.Err())
	}
	_ = ix.Close()
	if !strings.Contains(fmt.Sprint(entries), "sprocket") {
		t.Error("entries did not outlive the mapping")
	}
}

// FuzzImage seals each input with valid checksums, to reach the code behind them.
func FuzzImage(f *testing.F) {
	ix := build(f, "a", note("queue cache", "retry_count", "supersedes: [b]", "paths: [src/**]", "pinned: true"),
		"b", note("database", "the queue", "valid_at: 2026-01-01"), "c", "\x00\xff")
	manifest := (&state{key: "k", complete: true, segments: ix.segments}).encode()
	f.Add(manifest[:len(manifest)-trailerSize-4], ix.segments[0].payload)
	f.Fuzz(func(t *testing.T, manifest, payload []byte) {
		st, err := decodeState(seal(manifest, 0), func(id uint64) (*segment, error) { return openSegment(seal(payload, id), id) })
		if err != nil {
			if !errors.Is(err, ErrDamaged) {
				t.Errorf("error is %v", err)
			}
			return
		}
		answers(st.index(), "queue cache database")
		for _, s := range st.segments {
			guard(func() { newSegmentWriter(&strings.Builder{}).copyLive(s) })
		}
	})
}
