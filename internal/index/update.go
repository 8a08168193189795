package index

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Limits for an update with a deadline. They bound a hook's memory, and keep
// it from competing with a rebuild that is under way.
const (
	hurriedBytes       = 12 << 20 // of lessons read
	hurriedMerge       = 4 << 20  // of segments copied
	hurriedHeap        = 11 << 20
	hurriedHeapPerFile = 640 // the listing, and git's index of its pack
	hurriedWorkers     = 2   // each has its own caches
	bystanderFiles     = 200

	retryDelay = time.Minute
)

var errUnwritable = errors.New("the search index cannot be written")

// An update brings a state up to date with its source.
type update struct {
	src       Source
	dir       string // where the new segment goes; empty for memory
	hurried   bool   // there is a deadline
	bystander bool   // another process holds the lock and is doing the same
}

// A listing is what the source said has changed.
type listing struct {
	key   string
	files []File
	all   bool // files that are not listed are gone
	err   error
}

func (u update) run(ctx context.Context, st *state) error {
	list, inTime := u.listInTime(ctx, st)
	if !inTime {
		st.close() // nothing is known to be current
		return u.cancelled(ctx)
	}
	if list.err != nil {
		return fmt.Errorf("list lessons: %w", list.err)
	}
	if u.hurried && len(list.files) > bystanderFiles {
		defer limitHeap(hurriedHeap + hurriedHeapPerFile*int64(len(list.files)))()
	}
	var err error
	if !guard(func() { err = u.apply(ctx, st, list) }) {
		return ErrDamaged
	}
	return cmp.Or(err, u.cancelled(ctx))
}

var heapLimit sync.Mutex

// limitHeap has the collector keep the process near a size, where it would
// otherwise let garbage double it. Of concurrent callers, only the first counts.
func limitHeap(size int64) (restore func()) {
	if !heapLimit.TryLock() {
		return func() {}
	}
	old := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(old, size))
	return func() {
		debug.FreeOSMemory() // before a search adds the mapped pages on top
		debug.SetMemoryLimit(old)
		heapLimit.Unlock()
	}
}

// cancelled treats a deadline as a reason for a partial index, not an error.
func (u update) cancelled(ctx context.Context) error {
	if err := ctx.Err(); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

func (u update) listInTime(ctx context.Context, st *state) (listing, bool) {
	since := st.key
	if !st.complete && !u.bystander {
		since = "" // only a full list shows what is still missing
	}
	if ctx.Err() != nil {
		return listing{}, false
	}
	done := make(chan listing, 1)
	go func() { done <- u.list(since) }()
	select {
	case list := <-done:
		return list, true
	case <-ctx.Done():
		return listing{}, false
	}
}

// list asks again if a commit arrives meanwhile, so that files and key agree.
func (u update) list(since string) listing {
	list := listing{key: u.src.Key()}
	for range 5 {
		if since != "" {
			list.files, list.err = u.src.Changes(since)
			if list.err != nil {
				since = ""
			}
		}
		if since == "" {
			list.files, list.err = u.src.Changes("")
		}
		before := list.key
		list.all, list.key = since == "", u.src.Key()
		if list.key == before || list.err != nil {
			return list
		}
	}
	list.key = "" // good enough to answer from, but not to cache
	return list
}

func (u update) apply(ctx context.Context, st *state, list listing) error {
	fresh := st.dropOutdated(list)
	complete := st.complete || list.all
	if u.bystander && len(fresh) > bystanderFiles {
		fresh, complete = fresh[:bystanderFiles], false
	}
	merged := u.chooseMerge(st, len(fresh))
	if len(fresh) > 0 || slices.ContainsFunc(merged, func(s *segment) bool { return s.live() > 0 }) {
		s, all, err := u.writeSegment(ctx, merged, fresh)
		if err != nil {
			return err
		}
		st.segments, complete = append(st.segments, s), complete && all
	}
	st.segments = slices.DeleteFunc(st.segments, func(s *segment) bool { return slices.Contains(merged, s) })
	for _, s := range merged {
		_ = s.close()
	}
	st.key, st.complete, st.retryAt = list.key, complete, time.Time{}
	if len(st.unread()) > 0 {
		st.retryAt = time.Now().Add(retryDelay)
	}
	return nil
}

// unread returns the files that the source failed to give. The cause may have
// passed, so they are asked for again.
func (st *state) unread() []File {
	var files []File
	for _, s := range st.segments {
		for _, doc := range s.docsWith(keyUnread.of("")) {
			r := s.record(doc)
			files = append(files, File{ID: r.ID, Rev: r.Rev, Private: r.filePrivate})
		}
	}
	return files
}

// dropOutdated kills the documents that the listing replaces or deletes, and
// returns the files that are not indexed.
func (st *state) dropOutdated(list listing) []File {
	// A lesson that moves between the shared and the private history may be
	// listed twice, once as deleted.
	wanted := make(map[uint64]*File, len(list.files))
	for i := range list.files {
		f := &list.files[i]
		key := keyID.of(f.ID)
		if other := wanted[key]; other == nil || other.Deleted || !f.Deleted && f.Private {
			wanted[key] = f
		}
	}
	if !list.all {
		for _, f := range st.unread() {
			if key := keyID.of(f.ID); wanted[key] == nil {
				wanted[key] = &f
			}
		}
	}
	for _, s := range st.segments {
		var affected []int
		if list.all {
			for doc := range s.docs {
				if !s.isDead(doc) {
					affected = append(affected, doc)
				}
			}
		} else {
			for key := range wanted {
				affected = append(affected, s.docsWith(key)...)
			}
		}
		s.kill(slices.DeleteFunc(affected, func(doc int) bool {
			row := s.row(doc)
			f := wanted[row.idKey()]
			same := f != nil && !f.Deleted && f.version() == row.version()
			if same {
				delete(wanted, row.idKey())
			}
			return same
		}))
	}
	fresh := make([]File, 0, len(wanted))
	for _, f := range wanted {
		if !f.Deleted {
			fresh = append(fresh, *f)
		}
	}
	// Git packs blobs roughly in this order.
	slices.SortFunc(fresh, func(a, b File) int { return cmp.Compare(a.ID, b.ID) })
	return fresh
}

// chooseMerge picks the segments to fold into the new one: those that are not
// much larger than it, and those that are a third dead. Sizes thus grow
// geometrically, so there are few segments and a lesson is copied few times.
func (u update) chooseMerge(st *state, docs int) []*segment {
	if u.dir == "" {
		return nil
	}
	slices.SortStableFunc(st.segments, func(a, b *segment) int { return cmp.Compare(a.live(), b.live()) })
	var merged []*segment
	size := 0
	for _, s := range st.segments {
		small := docs > 0 && s.live() <= max(4*docs, 16)
		affordable := !u.hurried || size+len(s.payload) <= hurriedMerge
		if s.live() == 0 {
			merged = append(merged, s)
		} else if affordable && (small || 3*len(s.dead) > s.docs) {
			merged, docs, size = append(merged, s), docs+s.live(), size+len(s.payload)
		}
	}
	return merged
}

// writeSegment makes one segment of merged and fresh, and reports whether all
// of fresh is in it.
func (u update) writeSegment(ctx context.Context, merged []*segment, fresh []File) (s *segment, all bool, err error) {
	id := rand.Uint64()
	var w *segmentWriter
	var memory bytes.Buffer
	var file *os.File
	if u.dir == "" {
		w = newSegmentWriter(&memory)
	} else {
		file, err = os.OpenFile(segmentPath(u.dir, id), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return nil, false, fmt.Errorf("%w: %w", errUnwritable, err)
		}
		defer func() {
			_ = file.Close()
			if s == nil {
				_ = os.Remove(file.Name())
			}
		}()
		w = newSegmentWriter(file)
	}
	for _, old := range merged {
		if old.live() > 0 {
			w.copyLive(old)
		}
	}
	all = u.addFiles(ctx, w, fresh)
	err = w.finish(id)
	switch {
	case errors.Is(err, errTooLarge):
		return nil, false, err
	case err == nil && file == nil:
		s, err = openSegment(memory.Bytes(), id)
	case err == nil:
		s, err = openSegmentFile(file, id)
	}
	if err != nil {
		return nil, false, fmt.Errorf("%w: %w", errUnwritable, err)
	}
	s.lessons, s.bodyTerms = w.lessons, w.bodyTerms
	return s, all, nil
}

// addFiles reads and analyzes files on all cores, and reports whether it got
// through them all.
func (u update) addFiles(ctx context.Context, w *segmentWriter, files []File) bool {
	workers := min(runtime.GOMAXPROCS(0), 1+len(files)/32)
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc // the rest of the time is for writing the segment
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*3/4)
		defer cancel()
		workers = min(workers, hurriedWorkers)
	}
	var next, size atomic.Int64
	var group sync.WaitGroup
	docs := make(chan document, 64)
	for range workers {
		group.Go(func() {
			a := newAnalyzer(w.vocabulary)
			for ctx.Err() == nil && (!u.hurried || size.Load() < hurriedBytes) {
				i := int(next.Add(1)) - 1
				if i >= len(files) {
					return
				}
				data, err := u.src.Read(files[i].Rev)
				size.Add(int64(len(data)))
				select {
				case docs <- a.document(u.src, files[i], data, err):
				case <-ctx.Done():
				}
			}
		})
	}
	go func() {
		group.Wait()
		close(docs)
	}()
	for added := 0; ; added++ {
		select {
		case d, ok := <-docs:
			if !ok {
				return added == len(files)
			}
			w.add(d)
		case <-ctx.Done():
			return added == len(files)
		}
	}
}
