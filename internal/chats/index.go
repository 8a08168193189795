package chats

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/client"
	"gitmem/internal/config"
	"gitmem/internal/fsutil"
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

// AfterSession indexes the given transcripts, which may be missing, and whatever
// else is new, unless the user has turned that off. It waits its turn behind
// another indexer and may take minutes at first, so run it detached.
func AfterSession(ctx context.Context, transcripts ...string) (Report, error) {
	paths := append(client.TranscriptFolders(), transcripts...)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !fsutil.Exists(path) })
	if len(paths) == 0 {
		return Report{}, nil
	}
	machine := config.ReadForUser(ctx)
	if err := machine.Err("chats.auto"); err != nil || !machine.Chats.Auto {
		return Report{}, err
	}
	db, err := Open(ctx)
	if err != nil {
		return Report{}, err
	}
	defer db.Close()
	return db.Index(ctx, IndexOptions{Paths: paths})
}

// Index reads what is new in the transcripts. A file that cannot be read is
// named in the report and stops nothing.
func (db *DB) Index(ctx context.Context, opts IndexOptions) (Report, error) {
	unlock, err := db.lock(ctx, opts.Waiting)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	if len(opts.Paths) == 0 {
		opts.Paths = client.TranscriptFolders()
	}
	x := &indexer{exclusions: hash(db.exclude...), progress: opts.Progress}
	if err := x.run(ctx, db, opts.Paths); err != nil {
		return x.report, fmt.Errorf("index conversations: %w", err)
	}
	return x.report, nil
}

// An indexer is one run of Index.
type indexer struct {
	*writer
	report      Report
	exclusions  string // a hash of the excluded folders
	progress    func(done, total int64)
	done, total int64
}

// A source is a transcript, and how far it has been read.
type source struct {
	path     string
	size     int64
	modified time.Time
	cursor
}

func (x *indexer) run(ctx context.Context, db *DB, paths []string) error {
	sources, err := x.discover(paths)
	if err != nil {
		return err
	}
	cursors, err := db.cursors()
	if err := errors.Join(err, db.scrub(), db.restem()); err != nil {
		return err
	}
	var changed []source
	for _, s := range sources {
		if c := cursors[s.path]; c.Excluded == "" || c.Excluded == x.exclusions {
			s.cursor = c
		}
		if s.Size != s.size || s.Modified != s.modified.UnixNano() {
			changed = append(changed, s)
			x.total += max(0, s.size-s.Offset)
		} else if s.Problem != "" {
			x.report.Problems = append(x.report.Problems, s.Problem)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	x.writer, err = newWriter(db)
	if err != nil {
		return err
	}
	defer func() { x.rollback() }()
	for _, s := range changed {
		var unreadable *fs.PathError
		if err := x.read(ctx, s); errors.As(err, &unreadable) {
			x.report.Problems = append(x.report.Problems, err.Error())
		} else if err != nil {
			return err
		}
	}
	return x.commitBatch()
}

// discover lists the transcripts under paths, oldest first.
func (x *indexer) discover(paths []string) (sources []source, _ error) {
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
			isTranscript := path == root || strings.HasSuffix(strings.TrimSuffix(path, compressedSuffix), ".jsonl")
			if err == nil && (d.IsDir() || seen[path] || !isTranscript) {
				return nil
			}
			var info fs.FileInfo
			if err == nil {
				info, err = os.Stat(path)
			}
			if err != nil {
				x.report.Problems = append(x.report.Problems, err.Error())
			} else if info.Mode().IsRegular() {
				seen[path] = true
				sources = append(sources, source{path: path, size: info.Size(), modified: info.ModTime()})
			}
			return nil
		})
	}
	slices.SortStableFunc(sources, func(a, b source) int { return a.modified.Compare(b.modified) })
	x.report.Files = len(sources)
	return sources, nil
}
