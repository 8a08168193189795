package learn

import (
	"context"
	"math"
	"slices"
	"strings"

	"gitmem/internal/index/words"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
	"gitmem/internal/textutil"
)

// known is what the lessons already say, closed ones included: a lesson that
// was retired should not come back as a candidate.
type known struct {
	hashes   map[string]bool  // the first seven digits of each commit that is named
	passages map[string][]int // by term, the passages that have it
	sizes    []int            // of each passage, in distinct terms
}

const (
	// coverage is the share of a candidate's words, weighed by rarity, that a
	// short passage must have to say the same.
	coverage = 0.6
	// A passage of more terms than this has some of anything's words by chance.
	shortPassage = 60
)

func readKnown(ctx context.Context, m *memory.Memory) (*known, error) {
	lessons, err := m.Lessons(ctx, memory.Filter{All: true})
	return knownFrom(lessons), err
}

const (
	// A store up to this size is read whole each time that the candidates are listed.
	readWhole = 2000
	// In a larger one, each candidate is compared with this many of its best matches.
	bestMatches = 20
)

// readKnownAbout is readKnown for candidates that [Run] or a hook has kept.
func readKnownAbout(ctx context.Context, m *memory.Memory, candidates []Candidate) (*known, error) {
	if total, err := m.Count(ctx); err != nil || total <= readWhole {
		return readKnown(ctx, m)
	}
	var items []memory.Item
	for _, c := range candidates {
		texts := []string{c.Draft.Description, c.Evidence[0].Quote, ""}
		for _, e := range c.Evidence {
			texts[2] += " " + short(e.Commit)
		}
		for _, text := range texts {
			found, err := m.Search(ctx, memory.Query{Filter: memory.Filter{All: true}, Text: text, Limit: bestMatches})
			if err != nil {
				return nil, err
			}
			items = append(items, found...)
		}
	}
	var lessons []*memory.Detail
	for _, item := range textutil.UniqueBy(items, memory.Item.Key) {
		d, err := m.Load(item)
		if err != nil {
			return nil, err
		}
		lessons = append(lessons, d)
	}
	return knownFrom(lessons), nil
}

func knownFrom(lessons []*memory.Detail) *known {
	k := &known{hashes: map[string]bool{}, passages: map[string][]int{}}
	analysed := map[string][]words.Term{}
	for _, d := range lessons {
		head := strings.Join(slices.Concat([]string{d.Description, d.Lesson.Title}, d.Lesson.Symptoms, d.Evidence), "\n")
		k.add(head, analysed)
		for _, s := range markdown.Sections(d.Body) {
			k.add(head+"\n"+s.Text, analysed)
		}
	}
	return k
}

func (k *known) add(text string, analysed map[string][]words.Term) {
	passage, size := len(k.sizes), 0
	for word := range words.Split(text) {
		if len(word) >= 7 && strings.Trim(word, "0123456789abcdef") == "" {
			k.hashes[word[:7]] = true
		}
		terms, ok := analysed[word]
		if !ok {
			terms = words.Analyze(word)
			analysed[word] = terms
		}
		for _, term := range terms {
			if in := k.passages[term.Text]; len(in) == 0 || in[len(in)-1] != passage {
				k.passages[term.Text] = append(in, passage)
				size++
			}
		}
	}
	k.sizes = append(k.sizes, size)
}

func (k *known) uncovered(all []Candidate) []Candidate { return slices.DeleteFunc(all, k.covers) }

// covers reports whether a lesson names the candidate's commits, or says what it says.
func (k *known) covers(c Candidate) bool {
	named := 0
	for _, e := range c.Evidence {
		if len(e.Commit) >= 7 && k.hashes[e.Commit[:7]] {
			named++
		}
	}
	return 2*named >= len(c.Evidence) || k.says(c.Draft.Description) || c.Kind != KindHotspot && k.says(c.Evidence[0].Quote)
}

func (k *known) says(text string) bool {
	terms := termsOf(text)
	if len(terms) < 2 {
		return false
	}
	total, found := 0.0, map[int]float64{}
	for _, term := range terms {
		// The padding keeps a store of few lessons from calling its own words common.
		weight := math.Log(float64(len(k.sizes)+100) / float64(len(k.passages[term])+5))
		total += weight
		for _, passage := range k.passages[term] {
			found[passage] += weight
		}
	}
	for passage, weight := range found {
		needed := min(0.9, coverage+0.1*math.Log2(max(1, float64(k.sizes[passage])/shortPassage)))
		if weight >= needed*total {
			return true
		}
	}
	return false
}

// termsOf returns the distinct terms of a text that can name a subject.
func termsOf(text string) []string {
	terms := slices.DeleteFunc(words.Terms(text), func(term string) bool {
		return words.IsChatter(term) || term == "revert" || term == "tri" || term == "fix"
	})
	slices.Sort(terms)
	return slices.Compact(terms)
}

// alike reports whether two lists from termsOf share most of their terms.
func alike(a, b []string) bool {
	shared := 0
	for _, term := range a {
		if _, found := slices.BinarySearch(b, term); found {
			shared++
		}
	}
	return shared > 1 && 3*shared >= 2*max(len(a), len(b))
}
