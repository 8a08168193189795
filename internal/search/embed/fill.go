package embed

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
)

// batchSize is the lessons embedded and saved at a time. Some servers take no more.
const batchSize = 32

// A doc is one version of a lesson.
type doc struct {
	key     string // the hash of its content, and its id, which is embedded too
	size    int    // of its file
	private bool
	// load is called only if the lesson has no vectors yet.
	load func() (*lesson.Lesson, error)
}

// An index is a model and the file of the vectors that it has given.
type index struct {
	model embedder
	path  string
}

const vectorsSuffix = ".vectors"

func newIndex(model embedder, dir string) *index {
	return &index{model, filepath.Join(dir, model.id()+vectorsSuffix)}
}

// open maps the file. Only a local model may have none yet: an endpoint gets lessons once the user has asked.
func (x *index) open() (*cache, error) {
	c, err := mapCache(x.path)
	if err == nil && c.dimension == 0 && x.model.place() != inProcess {
		c.close()
		return nil, ErrNoCache
	}
	return c, err
}

// lockFile returns the lock of those who write to any file of vectors in the folder of path.
func lockFile(path string) string { return filepath.Join(filepath.Dir(path), "lock") }

// filesIn lists the files in dir that have one of the suffixes, with what killed writers have left.
func filesIn(dir string, suffixes ...string) (paths []string) {
	files, _ := os.ReadDir(dir) // there may be none
	for _, f := range files {
		if slices.Contains(suffixes, filepath.Ext(f.Name())) || strings.HasPrefix(f.Name(), fsutil.TempPrefix) {
			paths = append(paths, filepath.Join(dir, f.Name()))
		}
	}
	return paths
}

// fill embeds the docs that have no vectors and drops all other vectors, those of
// other models too. Each batch is saved as it arrives, so after an error the next run
// goes on from there. If the model has changed, it starts afresh. progress may be nil.
func (x *index) fill(ctx context.Context, docs []doc, progress func(done, total int64)) (Report, error) {
	report := Report{Model: x.model.name()}
	unlock, err := local.LockFile(ctx, lockFile(x.path))
	if err != nil {
		return report, err
	}
	defer unlock()
	c, err := mapCache(x.path)
	if err != nil {
		return report, err
	}
	defer c.close()
	same, err := x.madeCache(ctx, c)
	if err == nil && !same {
		report.Restarted = c.dimension != 0
		err = x.calibrate(ctx, c)
	} else if err == nil && c.keepOnly(docs) {
		err = c.rewrite()
	}
	if err != nil {
		return report, err
	}
	missing, withheld := x.missing(c, docs)
	report.Dimension, report.Withheld, report.Cached = c.dimension, withheld, len(docs)-len(missing)-withheld
	for batch := range slices.Chunk(missing, batchSize) {
		if err := x.add(ctx, c, batch); err != nil {
			return report, err
		}
		report.Embedded += len(batch)
		if progress != nil {
			progress(int64(report.Embedded), int64(len(missing)))
		}
	}
	for _, r := range c.records {
		if len(r.vectors) == 0 {
			report.Foreign++
		}
	}
	x.removeOtherModels()
	return report, nil
}

// removeOtherModels deletes other models' vectors and prepared files, and what killed writers have left.
func (x *index) removeOtherModels() {
	dir := filepath.Dir(x.path)
	for _, path := range filesIn(dir, vectorsSuffix, quantizedSuffix, compiledSuffix) {
		if !strings.HasPrefix(filepath.Base(path), x.model.id()+".") {
			_ = os.Remove(path) // the next run tries again
		}
	}
}

// topUp embeds the docs without vectors if they are one batch of no more than budget
// bytes, and no other process is filling the file. It counts those that are left.
func (x *index) topUp(ctx context.Context, docs []doc, budget int) (behind int, err error) {
	unlock, lockErr := local.TryLockFile(lockFile(x.path))
	if lockErr == nil {
		defer unlock()
	}
	c, err := x.open()
	if err != nil {
		return 0, err
	}
	defer c.close()
	missing, _ := x.missing(c, docs)
	for _, d := range missing {
		budget -= d.size
	}
	if lockErr == nil && c.dimension == 0 {
		err = x.calibrate(ctx, c)
	}
	if lockErr != nil || err != nil || budget < 0 || len(missing) > batchSize {
		return len(missing), err
	}
	if err := x.add(ctx, c, missing); err != nil {
		return len(missing), err
	}
	return 0, nil
}

// missing returns the docs without vectors that the model may be given.
func (x *index) missing(c *cache, docs []doc) (missing []doc, withheld int) {
	embedded := make(map[string]bool, len(c.records))
	for _, r := range c.records {
		embedded[string(r.key)] = true
	}
	for _, d := range docs {
		switch {
		case embedded[d.key]:
		case d.private && x.model.place() == elsewhere:
			withheld++
		default:
			missing = append(missing, d)
		}
	}
	return missing, withheld
}

// add embeds docs and appends their vectors.
func (x *index) add(ctx context.Context, c *cache, docs []doc) error {
	var entries []entry
	var texts []string
	for _, d := range docs {
		l, err := d.load()
		if err != nil {
			return err
		}
		if l.Private && x.model.place() == elsewhere {
			continue
		}
		passages := slices.DeleteFunc(x.model.passages(l), func(text string) bool { return !x.model.understands(text) })
		entries = append(entries, entry{d.key, make([][]float32, len(passages))})
		texts = append(texts, passages...)
	}
	if len(texts) > 0 {
		vectors, err := x.model.embed(ctx, texts, aPassage)
		if err != nil {
			return err
		}
		for _, e := range entries {
			vectors = vectors[copy(e.vectors, vectors):]
		}
	}
	return c.add(entries...)
}

// trim rewrites a file with only the docs' vectors, and so without a torn record too.
func trim(ctx context.Context, path string, docs []doc) error {
	if !strings.HasSuffix(path, vectorsSuffix) {
		return fsutil.Remove(path)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	unlock, err := local.LockFile(ctx, lockFile(path))
	if err != nil {
		return err
	}
	defer unlock()
	c, err := mapCache(path)
	if err != nil {
		return err
	}
	defer c.close()
	c.keepOnly(docs)
	return c.rewrite()
}
