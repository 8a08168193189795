// Package embed finds lessons by meaning, through any OpenAI-compatible
// embeddings endpoint.
//
// Call Update once to make a memory's vector cache, and then Closest, which
// keeps it up to date in small steps. Both rest on Index, which knows no store.
//
// A private lesson is sent only to an endpoint on the loopback interface.
package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gitmem/internal/lesson"
	"gitmem/internal/secret"
)

const (
	// DefaultModel is Ollama's usual embedding model.
	DefaultModel = "nomic-embed-text"

	batchSize    = 32 // some servers take no more
	stepSize     = 8  // new lessons that one search adds
	maxTextRunes = 2000
	minTextRunes = 200
	batchTimeout = 2 * time.Minute
	maxRetries   = 3

	// The vector of probeText is kept under probeKey. It tells when another
	// model answers to the same name, as llama.cpp's always does.
	probeKey   = "probe"
	probeText  = "Keep what was learned, and recall it when it matters."
	probeAgree = 0.98
)

// ErrNoCache means that Fill has not run for this model.
var ErrNoCache = errors.New("no lessons are embedded yet; run `gitmem embed`")

// Config names an endpoint.
type Config struct {
	URL           string
	Model         string
	Key           string  // sent as a bearer token
	MinSimilarity float64 // the least cosine that counts as a match
}

// A Doc is a lesson to embed or rank.
type Doc struct {
	ID      string
	Blob    string // the hash of its file
	Private bool
	// Load is called only if the lesson has no vector yet.
	Load func() (*lesson.Lesson, error)
}

// An Index is an endpoint and the vectors it has given.
type Index struct {
	client *client
	path   string
	floor  float64
}

// New checks the configuration. It touches neither the network nor dir, which
// is where the cache goes.
func New(c Config, dir string) (*Index, error) {
	c.Model = cmp.Or(c.Model, DefaultModel)
	client, err := newClient(c)
	if err != nil {
		return nil, err
	}
	name := sha256.Sum256([]byte(c.Model))
	return &Index{client, filepath.Join(dir, fmt.Sprintf("%x.vectors", name[:8])), c.MinSimilarity}, nil
}

// Close drops idle connections.
func (x *Index) Close() { x.client.http.CloseIdleConnections() }

// A Report says what Fill did.
type Report struct {
	Model     string `json:"model"`
	Dimension int    `json:"dimension"`
	Embedded  int    `json:"embedded"`
	Cached    int    `json:"cached"`
	Withheld  int    `json:"withheld"` // private, and the endpoint is not loopback
	Restarted bool   `json:"restarted"`
}

// Fill embeds the docs that have no vector and drops the vectors of all other
// blobs. Each batch is saved as it arrives, so after an error the next run
// goes on from there. If the model has changed, it starts afresh. Progress may
// be nil.
func (x *Index) Fill(ctx context.Context, docs []Doc, progress func(done, total int64)) (Report, error) {
	report := Report{Model: x.client.model}
	if err := os.MkdirAll(filepath.Dir(x.path), 0o700); err != nil {
		return report, err
	}
	lock := flock.New(x.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return report, fmt.Errorf("lock the vector cache: %w", err)
	}
	defer lock.Close()
	c, err := loadCache(x.path)
	if err != nil {
		return report, err
	}
	report.Restarted, err = x.prepare(ctx, c, docs)
	if err != nil {
		return report, err
	}
	report.Dimension = c.dimension
	missing, withheld := x.missing(c, docs)
	report.Withheld, report.Cached = withheld, len(docs)-len(missing)-withheld
	for batch := range slices.Chunk(missing, batchSize) {
		if err := x.add(ctx, c, batch); err != nil {
			return report, err
		}
		report.Embedded += len(batch)
		if progress != nil {
			progress(int64(report.Embedded), int64(len(missing)))
		}
	}
	return report, nil
}

// prepare leaves the cache with only the docs' vectors, and only if the model
// that made them is the one that answers now.
func (x *Index) prepare(ctx context.Context, c *cache, docs []Doc) (restarted bool, err error) {
	probe, err := x.persist(ctx, []string{probeText})
	if err != nil {
		return false, err
	}
	if !c.madeBy(probe[0]) {
		restarted, c.dimension = c.dimension != 0, len(probe[0])
		clear(c.records)
		if err := c.rewrite(); err != nil {
			return restarted, err
		}
		return restarted, c.add([]string{probeKey}, probe)
	}
	live := map[string]bool{probeKey: true}
	for _, d := range docs {
		live[d.Blob] = true
	}
	before := len(c.records)
	maps.DeleteFunc(c.records, func(blob string, _ []byte) bool { return !live[blob] })
	if len(c.records) < before {
		err = c.rewrite()
	}
	return false, err
}

func (c *cache) madeBy(probe []float32) bool {
	if len(probe) != c.dimension {
		return false
	}
	cosine, ok := c.similarity(probe, probeKey)
	return ok && (cosine >= probeAgree || dot(probe, probe) == 0)
}

// missing returns the docs without a vector that may be sent.
func (x *Index) missing(c *cache, docs []Doc) (missing []Doc, withheld int) {
	for _, d := range docs {
		switch {
		case c.records[d.Blob] != nil:
		case d.Private && !x.client.loopback:
			withheld++
		default:
			missing = append(missing, d)
		}
	}
	return missing, withheld
}

func (x *Index) add(ctx context.Context, c *cache, docs []Doc) error {
	var blobs, texts []string
	for _, d := range docs {
		l, err := d.Load()
		if err != nil {
			return err
		}
		if l.Private && !x.client.loopback {
			continue
		}
		text := strings.Join(slices.Concat([]string{cmp.Or(l.Description, l.ID), l.Trigger, l.Action}, l.Keywords, l.Symptoms, []string{l.Body}), " ")
		blobs, texts = append(blobs, d.Blob), append(texts, x.input("search_document: ", text))
	}
	if len(texts) == 0 {
		return nil
	}
	vectors, err := x.persist(ctx, texts)
	if err != nil {
		return err
	}
	for _, v := range vectors {
		if len(v) != c.dimension {
			return changedDimension(c, v)
		}
	}
	return c.add(blobs, vectors)
}

func changedDimension(c *cache, v []float32) error {
	return fmt.Errorf("the endpoint now gives %d dimensions, not %d; run `gitmem embed`", len(v), c.dimension)
}

// input prepares a text for the endpoint. Nomic's models were trained with a
// prefix that names the task.
func (x *Index) input(nomicPrefix, text string) string {
	// Masked before the final cut, which could leave half a secret unrecognised.
	text = secret.Mask(shorten(text, 8*maxTextRunes))
	text = shorten(strings.Join(strings.Fields(text), " "), maxTextRunes)
	if strings.Contains(strings.ToLower(x.client.model), "nomic-embed") {
		return nomicPrefix + text
	}
	return text
}

func shorten(text string, runes int) string { return fmt.Sprintf("%.*s", runes, text) }

// persist embeds texts, waiting for a busy endpoint and sending less at a time
// to one that refuses the size.
func (x *Index) persist(ctx context.Context, texts []string) ([][]float32, error) {
	for waits := 0; ; {
		attempt, cancel := context.WithTimeout(ctx, batchTimeout)
		vectors, err := x.client.embed(attempt, texts)
		cancel()
		var r *refusal
		switch length := len([]rune(texts[0])); {
		case !errors.As(err, &r):
			return vectors, err
		case r.busy() && waits < maxRetries:
			waits++
			select {
			case <-ctx.Done():
				return nil, err
			case <-time.After(r.wait):
			}
		case r.maybeTooLarge() && len(texts) > 1:
			vectors, err = x.persist(ctx, texts[:len(texts)/2])
			if err != nil {
				return nil, err
			}
			rest, err := x.persist(ctx, texts[len(texts)/2:])
			return append(vectors, rest...), err
		case r.maybeTooLarge() && length > minTextRunes:
			texts = []string{shorten(texts[0], length/2)}
		default:
			return nil, err
		}
	}
}

// Step embeds up to limit docs that have no vector, if there is a cache and no
// other process is filling it.
func (x *Index) Step(ctx context.Context, docs []Doc, limit int) error {
	lock := flock.New(x.path + ".lock")
	defer lock.Close()
	if locked, _ := lock.TryLock(); !locked {
		return nil
	}
	c, err := loadCache(x.path)
	if err != nil || c.dimension == 0 {
		return err
	}
	missing, _ := x.missing(c, docs)
	return x.add(ctx, c, missing[:min(len(missing), limit)])
}

// Similar returns the ids of the docs close to the query, closest first. The
// context's deadline bounds it. With the time left after the query, it embeds
// up to step docs that have no vector; behind counts those that still have none.
func (x *Index) Similar(ctx context.Context, query string, docs []Doc, step int) (ids []string, behind int, err error) {
	c, err := loadCache(x.path)
	switch {
	case err != nil || strings.TrimSpace(query) == "":
		return nil, 0, err
	case c.dimension == 0:
		return nil, 0, ErrNoCache
	}
	vectors, err := x.persist(ctx, []string{x.input("search_query: ", query)})
	if err != nil {
		return nil, 0, err
	}
	if len(vectors[0]) != c.dimension {
		return nil, 0, changedDimension(c, vectors[0])
	}
	missing, _ := x.missing(c, docs)
	if len(missing) > 0 && step > 0 {
		// If this fails, the count of those behind says so.
		if err := x.Step(ctx, missing, step); err == nil {
			if fresh, err := loadCache(x.path); err == nil && fresh.dimension == c.dimension {
				c = fresh
				missing, _ = x.missing(c, missing)
			}
		}
	}
	cosines := map[string]float64{}
	for _, d := range docs {
		if cosine, ok := c.similarity(vectors[0], d.Blob); ok && cosine > 0 && cosine >= x.floor {
			ids, cosines[d.ID] = append(ids, d.ID), cosine
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(cosines[b], cosines[a]) })
	return ids, len(missing), nil
}
