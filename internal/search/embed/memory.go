package embed

import (
	"context"
	"errors"
	"fmt"
	"os"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep/quarterly"
)

// KeyVariable names the environment variable that holds the endpoint's key,
// which so stays out of config files and listings.
const KeyVariable = "GITMEM_EMBED_KEY"

// ErrOff means that no endpoint is set.
var ErrOff = errors.New("search by meaning is off; turn it on with `gitmem config embed.url http://localhost:11434/v1`")

func cacheDir(m *memory.Library) string { return m.Local("cache", "embed") }

func forMemory(ctx context.Context, m *memory.Library) (*Index, error) {
	machine := m.Machine(ctx)
	if err := machine.Err("embed."); err != nil {
		return nil, err
	}
	settings := machine.Embed
	if settings.URL == "" {
		return nil, ErrOff
	}
	return New(Config{URL: settings.URL, Model: settings.Model, Key: os.Getenv(KeyVariable), MinSimilarity: settings.MinSimilarity}, cacheDir(m))
}

// staysLocal also covers quarterly archives, which may hold text of a lesson
// that has since become private.
func staysLocal(item memory.Item) bool {
	_, isArchive := quarterly.KindOf(item.ID)
	return item.Private || item.Global || isArchive
}

// docsOf lists lessons to embed.
func docsOf(ctx context.Context, m *memory.Library, f memory.Filter) ([]Doc, map[string]memory.Item, error) {
	items, err := m.List(ctx, f)
	docs, byKey := make([]Doc, len(items)), make(map[string]memory.Item, len(items))
	for i, item := range items {
		byKey[item.Key()] = item
		docs[i] = Doc{item.Key(), item.Rev, staysLocal(item), func() (*lesson.Lesson, error) {
			detail, err := m.Load(item)
			if err != nil {
				return nil, err
			}
			return detail.Lesson, nil
		}}
	}
	return docs, byKey, err
}

// Update is Fill for all of a memory's lessons.
func Update(ctx context.Context, m *memory.Library, progress func(done, total int64)) (Report, error) {
	x, err := forMemory(ctx, m)
	if err != nil {
		return Report{}, err
	}
	defer x.Close()
	docs, _, err := docsOf(ctx, m, memory.Filter{All: true})
	if err != nil {
		return Report{}, err
	}
	return x.Fill(ctx, docs, progress)
}

// AfterSession embeds a batch of the lessons that are new, if there is a cache.
// Otherwise it costs one look at the disk.
func AfterSession(ctx context.Context, m *memory.Library) error {
	if !fsutil.Exists(cacheDir(m)) {
		return nil
	}
	x, err := forMemory(ctx, m)
	if errors.Is(err, ErrOff) {
		return nil
	} else if err != nil {
		return err
	}
	defer x.Close()
	docs, _, err := docsOf(ctx, m, memory.Filter{})
	if err != nil {
		return err
	}
	return x.Step(ctx, docs, batchSize)
}

// OnForPrompts reports whether the user wants prompts searched by meaning.
// Without a cache it costs one look at the disk.
func OnForPrompts(ctx context.Context, m *memory.Library) bool {
	return m.Initialized() && fsutil.Exists(cacheDir(m)) && m.Machine(ctx).Embed.Recall
}

// Closest returns up to limit lessons that are close in meaning to a query,
// closest first. A hook waits less for the endpoint, and embeds no lessons.
func Closest(ctx context.Context, m *memory.Library, q memory.Query, limit int, forHook bool) ([]memory.Item, error) {
	x, err := forMemory(ctx, m)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	timeout, step := m.Machine(ctx).Embed.Timeout, stepSize
	if forHook {
		timeout, step = m.Machine(ctx).Embed.RecallTimeout, 0
	}
	if q.AsOf != "" {
		// A version that was shared then may be private now, so none is sent.
		step = 0
	}
	docs, byKey, err := docsOf(ctx, m, q.Filter)
	if err != nil || len(docs) == 0 {
		return nil, err
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	keys, behind, err := x.Similar(ctx, q.Text, docs, step)
	if behind > 0 && step > 0 {
		m.Warn(fmt.Errorf("lessons not embedded yet: %d; run `gitmem embed`", behind))
	}
	items := make([]memory.Item, min(len(keys), limit))
	for i := range items {
		items[i] = byKey[keys[i]]
		items[i].ByMeaning = true
	}
	return items, err
}
