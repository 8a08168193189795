package index

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"gitmem/internal/fsutil"
)

// A state is the segments that index one revision: none, a base, or a base and a delta.
type state struct {
	revision string
	segments []*segment
}

func (st *state) close() {
	for _, s := range st.segments {
		s.close()
	}
	*st = state{}
}

// live returns the number of files that are indexed, readable or not.
func (st *state) live() (n int) {
	for _, s := range st.segments {
		n += s.live()
	}
	return n
}

// unread returns the files that the source failed to give.
func (st *state) unread() (files []File) {
	for _, s := range st.segments {
		for _, doc := range s.docsWith(keyUnread.of("")) {
			r := s.record(doc)
			files = append(files, File{ID: r.ID, Rev: r.Rev, Private: r.filePrivate})
		}
	}
	return files
}

// dropOutdated marks as dead the documents that src has replaced or deleted since a
// revision, and returns the files that are not indexed. With no revision it compares all.
func (st *state) dropOutdated(src Source, since string) (missing []File, err error) {
	files, err := src.Changes(since)
	switch {
	case err != nil && since != "": // that revision is gone, as after history has been rewritten
		return st.dropOutdated(src, "")
	case err != nil:
		return nil, fmt.Errorf("list lessons: %w", err)
	case since != "":
		files = append(st.unread(), files...)
	}
	wanted := make(map[uint64]*File, len(files))
	for i := range files {
		wanted[keyID.of(files[i].ID)] = &files[i]
	}
	for _, s := range st.segments {
		var affected []int
		if since == "" {
			affected = slices.Collect(s.liveDocs())
		} else {
			for key := range wanted {
				affected = append(affected, s.docsWith(key)...)
			}
		}
		s.kill(slices.DeleteFunc(affected, func(doc int) bool {
			row := s.row(doc)
			f := wanted[row.idKey()]
			same := f != nil && f.Rev != "" && f.version() == row.version()
			if same {
				delete(wanted, row.idKey())
			}
			return same
		}))
	}
	missing = make([]File, 0, len(wanted))
	for _, f := range wanted {
		if f.Rev != "" {
			missing = append(missing, *f)
		}
	}
	// Git packs blobs roughly in this order.
	slices.SortFunc(missing, func(a, b File) int { return cmp.Compare(a.ID, b.ID) })
	return missing, nil
}

// addDelta replaces the delta, in memory, with one that also has the missing files.
// Without a base, that is the only segment.
func (st *state) addDelta(ctx context.Context, src Source, missing []File) error {
	bases := min(1, len(st.segments))
	l, old := label{revision: src.Revision}, st.segments[bases:]
	for _, base := range st.segments[:bases] {
		l.baseID, l.base = base.id, base.census
	}
	var data bytes.Buffer
	if err := writeSegment(ctx, &data, l, old, src, missing); err != nil {
		return err
	}
	delta, err := openSegment(&fsutil.Mapped{Data: data.Bytes()})
	if err != nil {
		return err
	}
	for _, s := range old {
		s.close()
	}
	*st = state{src.Revision, append(st.segments[:bases], delta)}
	return nil
}

// writeSegment writes one segment of the live documents of others and of files from src.
func writeSegment(ctx context.Context, out io.Writer, l label, old []*segment, src Source, files []File) error {
	w := newSegmentWriter(out)
	for _, s := range old {
		w.copyLive(s)
	}
	const filesPerWorker = 32 // fewer do not pay for a worker's cache of stems
	var next atomic.Int64
	var workers sync.WaitGroup
	docs := make(chan document, 64)
	for range min(runtime.GOMAXPROCS(0), 1+len(files)/filesPerWorker) {
		workers.Go(func() {
			a := newAnalyzer(w.vocabulary)
			for i := int(next.Add(1)) - 1; i < len(files) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				docs <- a.document(src, files[i])
			}
		})
	}
	go func() {
		workers.Wait()
		close(docs)
	}()
	for d := range docs {
		w.add(d)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return w.finish(l)
}
