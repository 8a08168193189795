package embed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"gitmem/internal/fsutil"
	"gitmem/internal/lesson"
	"gitmem/internal/memory"
	"gitmem/internal/upkeep/quarterly"
)

// KeyVariable names the environment variable that holds the endpoint's key,
// which so stays out of config files and listings.
const KeyVariable = "GITMEM_EMBED_KEY"

const (
	searchTimeout = 5 * time.Second
	recallTimeout = 300 * time.Millisecond
	// fusedDepth is how much of each ranking is fused.
	fusedDepth = 50
	// maxUnasked is how many lessons the prompt hook takes by meaning alone.
	maxUnasked = 2
)

// ErrOff means that no endpoint is set.
var ErrOff = errors.New("search by meaning is off; turn it on with `gitmem config embed.url http://localhost:11434/v1`")

func cacheDir(m *memory.Memory) string { return m.Local("cache", "embed") }

func forMemory(ctx context.Context, m *memory.Memory) (*Index, error) {
	if m.Store == nil {
		return nil, ErrOff
	}
	url, err := m.Setting(ctx, "embed.url")
	if err != nil {
		return nil, err
	}
	if url == "" {
		return nil, ErrOff
	}
	model, modelErr := m.Setting(ctx, "embed.model")
	floor, floorErr := m.Fraction(ctx, "embed.minSimilarity", DefaultMinSimilarity)
	if err := errors.Join(modelErr, floorErr); err != nil {
		return nil, err
	}
	return New(Config{URL: url, Model: model, Key: os.Getenv(KeyVariable), MinSimilarity: floor}, cacheDir(m))
}

// staysLocal also covers quarterly archives, which may hold text of a lesson
// that has since become private.
func staysLocal(item memory.Item) bool {
	_, isArchive := quarterly.KindOf(item.ID)
	return item.Private || item.Global || isArchive
}

// docsOf lists lessons to embed.
func docsOf(ctx context.Context, m *memory.Memory, f memory.Filter) ([]Doc, map[string]memory.Item, error) {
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
func Update(ctx context.Context, m *memory.Memory, progress func(done, total int64)) (Report, error) {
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
func AfterSession(ctx context.Context, m *memory.Memory) error {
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

// Search is m.Search fused with search by meaning, if an endpoint is set. When
// that fails, the memory's Warn is told why and the lexical results stand.
func Search(ctx context.Context, m *memory.Memory, q memory.Query) ([]memory.Item, error) {
	similar, err := similarItems(ctx, m, q, false)
	if err != nil && !errors.Is(err, ErrOff) {
		m.Warn(lexicalOnly(err))
	}
	if len(similar) == 0 {
		return m.Search(ctx, q)
	}
	limit := q.Limit
	if limit > 0 {
		q.Limit = max(limit, fusedDepth)
	}
	lexical, err := m.Search(ctx, q)
	if err != nil {
		return nil, err
	}
	var lexicalKeys, similarKeys []string
	byKey := map[string]memory.Item{}
	for _, item := range similar {
		similarKeys, byKey[item.Key()] = append(similarKeys, item.Key()), item
	}
	for _, item := range lexical {
		item.ByMeaning = byKey[item.Key()].ByMeaning
		lexicalKeys, byKey[item.Key()] = append(lexicalKeys, item.Key()), item
	}
	var fused []memory.Item
	for _, key := range Fuse(lexicalKeys, similarKeys) {
		fused = append(fused, byKey[key])
		if len(fused) == limit {
			break
		}
	}
	return fused, nil
}

// ForPrompt returns the few lessons closest in meaning to a prompt, if the user
// has asked for that. Without a cache it costs one look at the disk. A failure
// goes to the memory's Warn.
func ForPrompt(ctx context.Context, m *memory.Memory, prompt string) []memory.Item {
	if m.Store == nil || !fsutil.Exists(cacheDir(m)) {
		return nil
	}
	var items []memory.Item
	on, err := m.Enabled(ctx, "embed.recall")
	if on {
		items, err = similarItems(ctx, m, memory.Query{Text: prompt, Filter: memory.Filter{Unasked: true}}, true)
	}
	if err != nil && !errors.Is(err, ErrOff) {
		m.Warn(lexicalOnly(err))
	}
	return items[:min(len(items), maxUnasked)]
}

func lexicalOnly(cause error) error {
	return fmt.Errorf("searched by words only, not by meaning: %w", cause)
}

func similarItems(ctx context.Context, m *memory.Memory, q memory.Query, forHook bool) ([]memory.Item, error) {
	x, err := forMemory(ctx, m)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	setting, timeout, step := "embed.timeout", searchTimeout, stepSize
	if forHook {
		setting, timeout, step = "embed.recallTimeout", recallTimeout, 0
	}
	if q.AsOf != "" {
		// A version that was shared then may be private now, so none is sent.
		step = 0
	}
	timeout, err = m.Duration(ctx, setting, timeout)
	if err != nil {
		return nil, err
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
	items := make([]memory.Item, min(len(keys), fusedDepth))
	for i := range items {
		items[i] = byKey[keys[i]]
		items[i].ByMeaning = true
	}
	return items, err
}
