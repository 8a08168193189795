package learn

import (
	"bytes"
	"context"
	"math"
	"slices"
	"strings"

	"gitmem/internal/index/words"
	"gitmem/internal/markdown"
	"gitmem/internal/memory"
)

const (
	// coverage is the share of a candidate's terms that a short passage must have to say the same.
	// On public projects, 0.6 hid candidates that only shared a subject with a lesson.
	coverage = 2.0 / 3
	// A passage of more terms than this has some of anything's by chance, and needs a greater share.
	shortPassage = 60
	// bestMatches is how many lessons a text is compared with.
	bestMatches = 3
	// leastHash is the length of the shortest name that git gives a commit.
	leastHash = 7
)

// uncovered returns the first candidates, up to limit, that no lesson covers. Closed lessons
// count too: one that was retired should not come back as a candidate. Never nil.
func uncovered(ctx context.Context, lib *memory.Library, all []Candidate, limit int) ([]Candidate, error) {
	kept := []Candidate{}
	for _, c := range all {
		if len(kept) == limit {
			break
		}
		if covered, err := isCovered(ctx, lib, c); err != nil {
			return nil, err
		} else if !covered {
			kept = append(kept, c)
		}
	}
	return kept, nil
}

// isCovered reports whether lessons name half of a candidate's commits, or one says what it says.
func isCovered(ctx context.Context, lib *memory.Library, c Candidate) (bool, error) {
	named := 0
	for _, commit := range c.commits() {
		// The index has whole words, so ask for each length to which a hash is commonly cut.
		spellings := commit
		for length := leastHash; length <= min(12, len(commit)); length++ {
			spellings += " " + commit[:length]
		}
		found, err := anyMatch(ctx, lib, spellings, func(d *memory.Detail) bool {
			return len(commit) >= leastHash && bytes.Contains(d.Raw, []byte(commit[:leastHash]))
		})
		if err != nil {
			return false, err
		} else if found {
			named++
		}
	}
	if 2*named >= len(c.Evidence) {
		return true, nil
	}
	said, err := isSaid(ctx, lib, c.Proposal.Description)
	if err != nil || said || c.Kind == KindHotspot {
		return said, err
	}
	return isSaid(ctx, lib, c.Evidence[0].Quote)
}

// isSaid reports whether a lesson's header, with the section that matches best, has most of a text's terms.
func isSaid(ctx context.Context, lib *memory.Library, text string) (bool, error) {
	terms := subjectOf(text)
	if len(terms) < 2 {
		return false, nil
	}
	return anyMatch(ctx, lib, text, func(d *memory.Detail) bool {
		head := slices.Concat([]string{d.Description, d.Lesson.Title}, d.Lesson.Symptoms, d.Evidence)
		passage := d.ShortBody
		if len(d.Sections) > 0 {
			if sections := markdown.Sections(d.Body); d.Sections[0] < len(sections) {
				passage = sections[d.Sections[0]].Text
			}
		}
		o := terms.Overlap(words.SetOf(strings.Join(head, "\n") + "\n" + passage))
		return o.OfFirst() >= min(0.9, coverage+0.1*math.Log2(max(1, float64(o.Second)/shortPassage)))
	})
}

// anyMatch reports whether one of the lessons that best match a text passes a test.
func anyMatch(ctx context.Context, lib *memory.Library, text string, test func(*memory.Detail) bool) (bool, error) {
	items, err := lib.Search(ctx, memory.Query{Filter: memory.Filter{All: true}, Text: text, Limit: bestMatches})
	for _, item := range items {
		if d, err := lib.Load(item); err != nil || test(d) {
			return err == nil, err
		}
	}
	return false, err
}

// subjectOf returns the terms of a text that can name a subject.
func subjectOf(text string) words.Set {
	return slices.DeleteFunc(words.SetOf(text), func(term string) bool {
		return words.IsChatter(term) || term == "revert" || term == "tri" || term == "fix" // "tri" is of "tried"
	})
}
