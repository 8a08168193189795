// Package embed finds lessons by meaning, with a model that runs in this process
// or through any OpenAI-compatible embeddings endpoint.
//
// Call [UseLocal] or [Update] once to make a memory's vector cache, and then
// [Rank], which keeps it up to date in small steps.
//
// A private lesson is sent only to an endpoint on the loopback interface.
package embed

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
)

// batchSize is the lessons embedded and saved at a time. Some servers take no more.
const batchSize = 32

// ErrNoCache means that the store has not been embedded with this model.
var ErrNoCache = errors.New("no lessons are embedded yet; run `gitmem embed`")

// A model is where vectors come from.
type model interface {
	name() string
	onThisMachine() bool
	understands(text string) bool
	passages(*lesson.Lesson) []string
	// embed returns a unit vector for each text.
	embed(ctx context.Context, texts []string, kind textKind) ([][]float32, error)
	close()
}

type textKind int

const (
	aPassage textKind = iota
	aQuery
)

// taskPrefix returns the words with which some models were trained to tell a
// query from a passage.
func taskPrefix(model string, kind textKind) string {
	model = strings.ToLower(model)
	switch {
	case strings.Contains(model, "nomic-embed"):
		return [...]string{aPassage: "search_document: ", aQuery: "search_query: "}[kind]
	case strings.Contains(model, "e5-small"), strings.Contains(model, "e5-base"), strings.Contains(model, "e5-large"):
		return [...]string{aPassage: "passage: ", aQuery: "query: "}[kind]
	}
	return ""
}

// A doc is one version of a lesson.
type doc struct {
	key     string
	size    int // of its file
	private bool
	// load is called only if the lesson has no vectors yet.
	load func() (*lesson.Lesson, error)
}

// An index is a model and the file of the vectors that it has given.
type index struct {
	model model
	path  string
}

// A Report says what embedding a store did.
type Report struct {
	Model     string `json:"model"`
	Dimension int    `json:"dimension"`
	Embedded  int    `json:"embedded"`
	Cached    int    `json:"cached"`
	Withheld  int    `json:"withheld"` // private, and the endpoint is not loopback
	Foreign   int    `json:"foreign"`  // in a language that the model does not read
	Restarted bool   `json:"restarted"`
}

// fill embeds the docs that have no vectors and drops the vectors of all others.
// Each batch is saved as it arrives, so after an error the next run goes on from
// there. If the model has changed, it starts afresh. progress may be nil.
func (x *index) fill(ctx context.Context, docs []doc, progress func(done, total int64)) (Report, error) {
	report := Report{Model: x.model.name()}
	unlock, err := local.LockFile(ctx, x.lockFile())
	if err != nil {
		return report, err
	}
	defer unlock()
	c, err := mapCache(x.path)
	if err != nil {
		return report, err
	}
	defer c.close()
	report.Restarted, err = x.prepare(ctx, c, docs)
	if err != nil {
		return report, err
	}
	report.Dimension = c.dimension
	missing, withheld := x.missing(c, docs)
	report.Withheld = withheld
	report.Cached = len(docs) - len(missing) - withheld
	for batch := range slices.Chunk(missing, batchSize) {
		if err := x.add(ctx, c, batch); err != nil {
			return report, err
		}
		report.Embedded += len(batch)
		if progress != nil {
			progress(int64(report.Embedded), int64(len(missing)))
		}
	}
	for _, count := range c.passageCounts() {
		if count == 0 {
			report.Foreign++
		}
	}
	return report, nil
}

func (x *index) lockFile() string { return x.path + ".lock" }

// prepare leaves the cache with only the docs' vectors, and only if the model
// that made them is the one that answers now.
func (x *index) prepare(ctx context.Context, c *cache, docs []doc) (restarted bool, err error) {
	same, err := x.madeCache(ctx, c)
	if err != nil {
		return false, err
	}
	if !same {
		restarted = c.dimension != 0
		return restarted, x.calibrate(ctx, c)
	}
	if c.keepOnly(docs) {
		err = c.rewrite()
	}
	return false, err
}

// keepOnly drops the records of all but docs from memory, and reports whether there were any.
func (c *cache) keepOnly(docs []doc) bool {
	live := map[string]bool{calibrationKey: true}
	for _, d := range docs {
		live[d.key] = true
	}
	before := len(c.records)
	c.records = slices.DeleteFunc(c.records, func(r record) bool { return !live[string(r.key)] })
	return len(c.records) < before
}

// trim rewrites the file with only the docs' vectors, and so without a torn record too.
func (x *index) trim(ctx context.Context, docs []doc) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	unlock, err := local.LockFile(ctx, x.lockFile())
	if err != nil {
		return err
	}
	defer unlock()
	c, err := mapCache(x.path)
	if err != nil {
		return err
	}
	defer c.close()
	c.keepOnly(docs)
	return c.rewrite()
}

// missing returns the docs without vectors that the model may be given.
func (x *index) missing(c *cache, docs []doc) (missing []doc, withheld int) {
	counts := c.passageCounts()
	for _, d := range docs {
		switch _, has := counts[d.key]; {
		case has:
		case d.private && !x.model.onThisMachine():
			withheld++
		default:
			missing = append(missing, d)
		}
	}
	return missing, withheld
}

func (x *index) add(ctx context.Context, c *cache, docs []doc) error {
	var entries []entry
	var texts []string
	for _, d := range docs {
		l, err := d.load()
		if err != nil {
			return err
		}
		if l.Private && !x.model.onThisMachine() {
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

// step embeds those of the docs without vectors that choose picks, if there is
// a cache and no other process is filling it. behind counts the rest.
func (x *index) step(ctx context.Context, docs []doc, choose func(missing []doc) []doc) (behind int, err error) {
	if !fsutil.Exists(x.path) {
		return 0, ErrNoCache // and taking the lock would make the folder, which [Used] looks for
	}
	unlock, err := local.TryLockFile(x.lockFile())
	locked := err == nil
	if locked {
		defer unlock()
	}
	c, err := mapCache(x.path)
	if err != nil {
		return 0, err
	}
	defer c.close()
	if c.dimension == 0 {
		return 0, ErrNoCache
	}
	missing, _ := x.missing(c, docs)
	if locked && len(missing) > 0 {
		err = x.add(ctx, c, choose(missing))
		missing, _ = x.missing(c, docs)
	}
	return len(missing), err
}
