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

const (
	// searchStep is how many new lessons a search embeds before it answers.
	searchStep = 8
	// A prompt embeds only what was just written: up to promptStep lessons of
	// up to promptStepBytes each, and none after a large import.
	promptStep      = 2
	promptStepBytes = 3000
)

// A Ranking is how close each lesson is in meaning to one text.
type Ranking struct {
	lessons  []scored // no map, which would take longer to build than the few look-ups do
	floor    float64  // from the embed.minSimilarity setting
	hasFloor bool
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
func (r *Ranking) Closest(ctx context.Context, lib *memory.Library, f memory.Filter, least float64, limit int) ([]memory.Item, error) {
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

// Rank compares a query with every lesson, after embedding a few new ones. It
// returns nil, and no error, for a text that the model does not understand.
func Rank(ctx context.Context, lib *memory.Library, text string) (*Ranking, error) {
	return rank(ctx, lib, text, lib.Machine(ctx).Embed.Timeout, func(ctx context.Context, x *index, c *cache) error {
		if c.dimension == 0 && x.isLocal() {
			if _, err := x.fill(ctx, nil, nil); err != nil {
				return err
			}
		}
		behind, err := x.catchUp(ctx, lib, firstOf(searchStep))
		if behind > 0 {
			// If embedding failed, this count says so.
			lib.Warn(fmt.Errorf("lessons not embedded yet: %d; run `gitmem embed`", behind))
			return nil
		}
		return err
	})
}

// RankForPrompt is Rank for a hook, which waits less and leaves more to the
// background. It returns nil if the user has not turned meaning on for prompts.
func RankForPrompt(ctx context.Context, lib *memory.Library, prompt string) (*Ranking, error) {
	if !lib.Machine(ctx).Embed.Recall {
		return nil, nil
	}
	return rank(ctx, lib, prompt, lib.Machine(ctx).Embed.RecallTimeout, func(ctx context.Context, x *index, c *cache) error {
		if !x.isLocal() || c.dimension == 0 {
			return nil
		}
		_, err := x.catchUp(ctx, lib, func(missing []doc) []doc {
			if len(missing) > searchStep {
				return nil
			}
			return firstOf(promptStep)(slices.DeleteFunc(missing, func(d doc) bool { return d.size > promptStepBytes }))
		})
		return err
	})
}

// rank calls catchUp if the cache may lack a lesson. The timeout is for an endpoint.
func rank(ctx context.Context, lib *memory.Library, text string, timeout time.Duration, catchUp func(context.Context, *index, *cache) error) (*Ranking, error) {
	x, err := openIndex(ctx, lib, false)
	if err != nil {
		return nil, err
	}
	defer x.model.close()
	if strings.TrimSpace(text) == "" || !x.model.understands(textutil.Head(text, maxTextRunes)) {
		return nil, nil
	}
	if timeout > 0 && !x.isLocal() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var r *Ranking
	intact := fsutil.GuardMapped(func() {
		r, err = x.rank(ctx, text, lib.Machine(ctx).Embed.MinSimilarity, func(c *cache) (changed bool, err error) {
			if isComplete(ctx, lib, c) {
				return false, nil
			}
			return true, catchUp(ctx, x, c)
		})
	})
	if !intact {
		return nil, errors.New("a file was cut short while it was read")
	}
	return r, err
}

// rank embeds the text before it lets refresh add to the cache, so that a slow
// endpoint spends its time on the query.
func (x *index) rank(ctx context.Context, text string, minCosine float64, refresh func(*cache) (changed bool, err error)) (*Ranking, error) {
	c, err := mapCache(x.path)
	if err != nil {
		return nil, err
	}
	defer func() { c.close() }()
	if c.dimension == 0 && !x.isLocal() {
		return nil, ErrNoCache
	}
	vectors, err := x.model.embed(ctx, []string{text}, aQuery)
	if err != nil {
		return nil, err
	}
	if c.dimension != 0 && len(vectors[0]) != c.dimension {
		return nil, c.changedDimension(vectors[0])
	}
	if changed, err := refresh(c); err != nil {
		return nil, err
	} else if changed {
		fresh, err := mapCache(x.path)
		if err != nil {
			return nil, err
		}
		c.close()
		c = fresh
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
