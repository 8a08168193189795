package chats

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
)

// Skipped counts the lines that could not be used, by cause.
type Skipped struct {
	Unfinished int `json:"unfinished"` // a last line still being written; read again later
	Oversized  int `json:"oversized"`
	Damaged    int `json:"damaged"`
	Unknown    int `json:"unknown"`
}

// Total is the number of skipped lines.
func (s Skipped) Total() int { return s.Unfinished + s.Oversized + s.Damaged + s.Unknown }

func (s *Skipped) add(more Skipped) {
	s.Unfinished += more.Unfinished
	s.Oversized += more.Oversized
	s.Damaged += more.Damaged
	s.Unknown += more.Unknown
}

// A Report says what one run of Index did.
type Report struct {
	Files    int      `json:"files"`    // transcripts found
	Read     int      `json:"read"`     // those with something new
	Messages int      `json:"messages"` // added or changed
	Excluded int      `json:"excluded"` // messages of excluded projects
	Skipped  Skipped  `json:"skipped"`
	Problems []string `json:"problems,omitempty"` // files that could not be read
}

// IndexOptions says what to index and whom to tell. The zero value reads every
// client's transcripts in silence.
type IndexOptions struct {
	Paths    []string                // files or folders, in place of the clients' own
	Progress func(done, total int64) // in bytes
	Waiting  func()                  // called if another indexer must finish first
}

type source struct {
	path     string
	size     int64
	modified time.Time
}

// Index reads what is new in the transcripts. A file that cannot be read is
// named in the report and stops nothing.
func (db *DB) Index(ctx context.Context, opts IndexOptions) (Report, error) {
	unlock, err := db.lock(ctx, opts.Waiting)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	if opts.Paths == nil {
		opts.Paths = client.TranscriptFolders()
	}
	run := &indexRun{exclusions: hash(db.exclude...), progress: opts.Progress}
	sources, err := run.discover(opts.Paths)
	if err == nil {
		err = run.readAll(ctx, db, sources)
	}
	if err != nil {
		return run.report, fmt.Errorf("index conversations: %w", err)
	}
	return run.report, nil
}

type indexRun struct {
	*writer
	report      Report
	lines       lineReader
	exclusions  string
	progress    func(done, total int64)
	done, total int64
}

// discover lists the transcripts under paths, oldest first.
func (r *indexRun) discover(paths []string) ([]source, error) {
	var sources []source
	seen := map[string]bool{}
	for _, root := range paths {
		root, err := filepath.Abs(root)
		if err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if err != nil {
			return nil, err
		}
		_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			if err == nil && (d.IsDir() || seen[path] || path != root && !isTranscriptName(path)) {
				return nil
			}
			var info fs.FileInfo
			if err == nil {
				info, err = os.Stat(path)
			}
			if err != nil {
				r.report.Problems = append(r.report.Problems, err.Error())
			} else if info.Mode().IsRegular() {
				seen[path] = true
				sources = append(sources, source{path, info.Size(), info.ModTime()})
			}
			return nil
		})
	}
	slices.SortStableFunc(sources, func(a, b source) int { return a.modified.Compare(b.modified) })
	r.report.Files = len(sources)
	return sources, nil
}

func (r *indexRun) readAll(ctx context.Context, db *DB, sources []source) error {
	if err := errors.Join(db.scrub(), db.restem()); err != nil {
		return err
	}
	cursors, err := db.cursors()
	if err != nil {
		return err
	}
	var changed []source
	for _, s := range sources {
		c := cursors[s.path]
		if c.Excluded != "" && c.Excluded != r.exclusions {
			c, cursors[s.path] = cursor{}, cursor{}
		}
		if c.Size != s.size || c.Modified != s.modified.UnixNano() {
			changed = append(changed, s)
			r.total += max(0, s.size-c.Offset)
		} else if c.Problem != "" {
			r.report.Problems = append(r.report.Problems, c.Problem)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	r.writer, err = newWriter(db)
	if err != nil {
		return err
	}
	defer r.abandon()
	for _, s := range changed {
		var unreadable *fs.PathError
		if err := r.readFile(ctx, s, cursors[s.path]); errors.As(err, &unreadable) {
			r.report.Problems = append(r.report.Problems, err.Error())
		} else if err != nil {
			return err
		}
	}
	return r.commit()
}

func (r *indexRun) readFile(ctx context.Context, s source, c cursor) error {
	if query := queryFor(s.path); query != "" {
		return r.readDatabase(ctx, s, c, query)
	}
	f, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer f.Close()
	compressed := strings.HasSuffix(s.path, compressedSuffix)
	if c.Offset == 0 || compressed || c.Check != checksum(f, c.Offset) {
		// New or rewritten. Messages seen before keep their ids.
		c = cursor{State: newTranscript(s.path, s.modified)}
	}
	c.Size, c.Modified, c.Skipped.Unfinished, c.Problem = 0, 0, 0, ""
	r.report.Read++
	var in io.Reader = io.NewSectionReader(f, c.Offset, s.size-c.Offset)
	if compressed {
		u, err := newUnpacker(s.path, in)
		if err != nil {
			return err
		}
		defer u.decoder.Close()
		in = u
	}
	r.lines.reset(in)
	fileEnd := r.done + s.size - c.Offset
	// A cursor holds no text, so it stays before a message that is still queued.
	saved := c
	for last := false; !last; {
		if err := ctx.Err(); err != nil {
			return err
		}
		line, size, err := r.lines.next()
		last = errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		if err := r.readLine(s.path, &c, line, size, last); err != nil {
			return err
		}
		r.done = min(r.done+size, fileEnd)
		if r.progress != nil {
			r.progress(min(r.done, r.total), r.total)
		}
		if len(c.State.Queue) == 0 {
			saved = c
		}
		if last {
			saved.Size, saved.Modified, saved.Excluded = s.size, s.modified.UnixNano(), c.Excluded
			saved.Problem = r.problemOf(s.path, c)
		}
		if last || r.full() {
			saved.Check = checksum(f, saved.Offset)
			if err := r.saveCursor(s.path, saved); err != nil {
				return err
			}
		}
	}
	return nil
}

// problemOf reports a file that has lines, of which none was a client's.
func (r *indexRun) problemOf(path string, c cursor) string {
	lost := c.Skipped.Total() - c.Skipped.Unfinished
	if lost == 0 || c.State.Session != "" || c.State.Start != "" && c.State.Client != "" {
		return ""
	}
	problem := fmt.Sprintf("%s: not a transcript that gitmem can read (%d damaged lines, %d of an unknown kind, %d too long)",
		path, c.Skipped.Damaged, c.Skipped.Unknown, c.Skipped.Oversized)
	r.report.Problems = append(r.report.Problems, problem)
	return problem
}

func (r *indexRun) readLine(path string, c *cursor, line []byte, size int64, last bool) error {
	var skipped Skipped
	var entries []entry
	switch {
	case last && size > 0 && (size > maxLine || len(line) > 0 && !json.Valid(line)):
		skipped.Unfinished, size = 1, 0
	case size > maxLine:
		skipped.Oversized = 1
	case len(line) > 0:
		var err error
		entries, err = c.State.parse(line)
		if errors.Is(err, client.ErrUnknownRecord) {
			skipped.Unknown = 1
		} else if err != nil {
			skipped.Damaged = 1
		}
	}
	c.Offset += size
	c.Skipped.add(skipped)
	r.report.Skipped.add(skipped)
	for _, e := range entries {
		t := c.State
		t.Session = cmp.Or(t.Session, strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), compressedSuffix), ".jsonl"))
		switch outcome, err := r.write(&t, e); {
		case err != nil:
			return err
		case outcome == stored:
			r.report.Messages++
		case outcome == excluded:
			r.report.Excluded++
			c.Excluded = r.exclusions
		}
	}
	return nil
}

// hash gives 60 bits as 12 characters. Message ids and the forgotten table are
// made with it, so it must never change.
func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return strings.ToLower(base32.HexEncoding.EncodeToString(sum[:10])[:12])
}
