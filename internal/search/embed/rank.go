package embed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
)

// How many bytes of new lessons are embedded before an answer. A prompt
// has time only for what was just written, which takes up to 100 ms or so.
const (
	searchBudget = 100_000
	promptBudget = 6000
)

// A Ranking is how close each lesson is in meaning to one text.
type Ranking struct {
	lessons  []scored // no map, which would take longer to build than the few look-ups do
	floor    float64  // from the embed.minSimilarity setting
	hasFloor bool
	behind   int // lessons that have no vectors yet
}

type scored struct {
	version   string
	closeness float64
}

// Closeness is about 0 for a lesson that is unrelated to the text, and about 0.3
// for one that answers it, whatever the model. known is false if the model has
// not read the lesson.
func (r *Ranking) Closeness(item memory.Item) (closeness float64, known bool) {
	version := item.Version()
	for _, l := range r.lessons {
		if l.version == version {
			return l.closeness, true
		}
	}
	return 0, false
}

// Closest returns up to limit lessons that are at least this close, closest first.
func (r *Ranking) Closest(
	ctx context.Context, lib *memory.Library, f memory.Filter, least float64, limit int,
) ([]memory.Item, error) {
	return lib.Versions(ctx, f, r.from(least), limit)
}

// Floor returns the closeness that the embed.minSimilarity setting stands for, or else unset.
func (r *Ranking) Floor(unset float64) float64 {
	if r.hasFloor {
		return r.floor
	}
	return unset
}

func (r *Ranking) from(least float64) (versions []string) {
	var near []scored
	for _, l := range r.lessons {
		if l.closeness >= least {
			near = append(near, l)
		}
	}
	slices.SortStableFunc(near, func(a, b scored) int { return cmp.Compare(b.closeness, a.closeness) })
	for _, l := range near {
		versions = append(versions, l.version)
	}
	return versions
}

// Rank compares a query with every lesson, after embedding the new ones if they are few.
// It returns nil, and no error, for a text that the model does not understand,
// and in a hook for as long as the model waits for [InBackground] to prepare it.
func Rank(ctx context.Context, lib *memory.Library, text string) (*Ranking, error) {
	r, err := rank(ctx, lib, text, lib.Machine(ctx).Embed.Timeout, false)
	if r != nil && r.behind > 0 {
		lib.Warn(fmt.Errorf("lessons not embedded yet: %d; run `gitmem embed`", r.behind))
	}
	return r, err
}

// RankForPrompt is Rank for a hook, which waits less and leaves more to the
// background. It returns nil if the user has not turned meaning on for prompts.
func RankForPrompt(ctx context.Context, lib *memory.Library, prompt string) (*Ranking, error) {
	if settings := lib.Machine(ctx).Embed; settings.Recall {
		return rank(ctx, lib, prompt, settings.RecallTimeout, true)
	}
	return nil, nil
}

// rank is Rank with a timeout, which only an endpoint needs.
func rank(
	ctx context.Context, lib *memory.Library, text string, timeout time.Duration, isPrompt bool,
) (*Ranking, error) {
	x, err := open(ctx, lib)
	if errors.Is(err, errNotPrepared) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer x.model.close()
	if strings.TrimSpace(text) == "" || !x.model.understands(textutil.Head(text, maxTextRunes)) {
		return nil, nil
	}
	isEndpoint := x.model.place() != inProcess
	if timeout > 0 && isEndpoint {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var r *Ranking
	behind := 0
	catchUp := func(c *cache) (changed bool) {
		if isPrompt && isEndpoint || isComplete(ctx, lib, c) {
			return false
		}
		budget := searchBudget
		if isPrompt {
			budget = promptBudget
		}
		// After a failure the vectors that there are will do, and the count tells of it.
		docs, revision, err := docsOf(ctx, lib)
		if err == nil {
			behind, err = x.topUp(ctx, docs, budget)
		}
		if err == nil && behind == 0 {
			x.noteComplete(lib, revision)
		}
		return true
	}
	if !fsutil.GuardMapped(func() { r, err = x.rank(ctx, text, lib.Machine(ctx).Embed.MinSimilarity, catchUp) }) {
		return nil, errors.New("a file was cut short while it was read")
	}
	if r != nil {
		r.behind = behind
	}
	return r, err
}

// rank embeds the text before it lets catchUp add to the file, so that a slow
// endpoint spends its time on the query.
func (x *index) rank(ctx context.Context, text string, minCosine float64, catchUp func(*cache) bool) (*Ranking, error) {
	c, err := x.open()
	if err != nil {
		return nil, err
	}
	defer c.close()
	vectors, err := x.model.embed(ctx, []string{text}, aQuery)
	if err != nil {
		return nil, err
	}
	if catchUp(c) {
		if c, err = x.open(); err != nil {
			return nil, err
		}
		defer c.close()
	}
	if c.dimension == 0 {
		return nil, ErrNoCache
	}
	return c.rank(vectors[0], minCosine)
}

func (c *cache) rank(query []float32, minCosine float64) (*Ranking, error) {
	p, err := c.probe(query)
	if err != nil {
		return nil, err
	}
	// Every lesson is somewhat close to a text from the store's own field, so a
	// share of the mean is taken off. A small store is padded with usual lessons,
	// or its one match would be its mean.
	const fieldShare, usualLessons, usualCloseness = 0.5, 10, 0.1
	unrelated := c.unrelatedCosine()
	scaled := func(cosine float64) float64 { return (cosine - unrelated) / (1 - unrelated) }
	r := &Ranking{lessons: make([]scored, 0, len(c.records)), hasFloor: minCosine >= 0}
	sum := usualLessons * usualCloseness
	var cosines []float64
	for _, record := range c.records[1:] {
		cosines = p.cosines(cosines[:0], record)
		if len(cosines) > 0 {
			// The first passage says what the whole lesson is about.
			closeness := scaled((cosines[0] + 2*slices.Max(cosines)) / 3)
			r.lessons = append(r.lessons, scored{string(record.key), closeness})
			sum += closeness
		}
	}
	field := fieldShare * sum / float64(len(r.lessons)+usualLessons)
	for i := range r.lessons {
		r.lessons[i].closeness -= field
	}
	r.floor = scaled(minCosine) - field
	return r, nil
}
