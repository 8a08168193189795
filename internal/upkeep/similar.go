package upkeep

import (
	"cmp"
	"slices"
	"strings"

	"gitmem/internal/index/words"
	"gitmem/internal/local"
	"gitmem/internal/memory"
)

// A Likeness is lessons for a person or an agent to compare.
type Likeness struct {
	IDs        []string `json:"ids"`
	Similarity float64  `json:"similarity"`
	Reason     string   `json:"reason"`
}

// compare lists duplicates and likely contradictions among current lessons. For
// each lesson it lists the best of each kind among the lessons before it.
func compare(lessons []*memory.Detail) (duplicates, contradictions []Likeness) {
	distinct, duplicates := withoutCopies(lessons)
	profiles := make([]memory.Profile, len(distinct))
	local.InParts(len(profiles), func(from, to int) {
		cache := words.Cache{}
		for i := from; i < to; i++ {
			profiles[i] = memory.ProfileOf(distinct[i].Lesson, cache)
		}
	})
	onSubject := map[string]int{}
	for _, p := range profiles {
		onSubject[strings.Join(p.Subject, " ")]++
	}
	byText, bySubject := termIndex{holders: map[string][]int{}}, termIndex{holders: map[string][]int{}}
	for _, p := range profiles {
		var duplicate, contradiction Likeness
		inSeries := onSubject[strings.Join(p.Subject, " ")] >= memory.LeastSeries
		for _, earlier := range append(byText.add(p.Text), bySubject.add(p.Subject)...) {
			l, disagree := judge(profiles[earlier], p, inSeries)
			if disagree && l.Similarity > contradiction.Similarity {
				contradiction = l
			} else if !disagree && l.Similarity > duplicate.Similarity {
				duplicate = l
			}
		}
		duplicates, contradictions = append(duplicates, duplicate), append(contradictions, contradiction)
	}
	return mostSimilarFirst(duplicates), mostSimilarFirst(contradictions)
}

func mostSimilarFirst(list []Likeness) []Likeness {
	list = slices.DeleteFunc(list, func(l Likeness) bool { return l.IDs == nil })
	slices.SortStableFunc(list, func(a, b Likeness) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return list
}

// withoutCopies keeps the first lesson with each text, and lists the copies.
func withoutCopies(lessons []*memory.Detail) (distinct []*memory.Detail, duplicates []Likeness) {
	first := map[string]int{}
	for _, d := range lessons {
		key := strings.ToLower(d.Project) + "\x00" + d.Lesson.Fingerprint()
		// A few words of body say too little to make two lessons one.
		if len(strings.Fields(d.Body[:min(len(d.Body), 200)])) < 4 {
			key += strings.ToLower(d.Description)
		}
		if at, seen := first[key]; seen {
			duplicates[at].IDs = append(duplicates[at].IDs, d.ID)
			continue
		}
		first[key] = len(distinct)
		distinct, duplicates = append(distinct, d), append(duplicates, Likeness{[]string{d.ID}, 1, "the same text"})
	}
	return distinct, slices.DeleteFunc(duplicates, func(l Likeness) bool { return len(l.IDs) == 1 })
}

// A termIndex lists the lessons that have each term, to find those that are worth comparing.
// The store's own index ranks what it finds, which for every lesson would take ten times as long.
type termIndex struct {
	holders map[string][]int
	shared  []uint8 // for each lesson, a count that add uses and clears
}

// These bound the work for each lesson: so many of its rarest terms are looked up, each
// for so many of the latest lessons, and so many of those that have most are compared.
const rareTerms, maxHolders, maxCandidates = 16, 100, 4

// add gives the next lesson's terms to the index, and returns the earlier ones that share most of its rarest.
func (ix *termIndex) add(terms words.Set) (candidates []int) {
	var lists [][]int
	for _, term := range terms {
		earlier := ix.holders[term]
		if len(earlier) > 0 {
			lists = append(lists, earlier)
		}
		ix.holders[term] = append(earlier, len(ix.shared))
	}
	ix.shared = append(ix.shared, 0)
	defer clear(ix.shared)
	slices.SortFunc(lists, func(a, b []int) int { return len(a) - len(b) })
	for _, earlier := range lists[:min(len(lists), rareTerms)] {
		for _, other := range earlier[max(0, len(earlier)-maxHolders):] {
			if ix.shared[other]++; ix.shared[other] == 2 {
				candidates = append(candidates, other)
			}
		}
	}
	slices.SortFunc(candidates, func(a, b int) int { return cmp.Or(int(ix.shared[b])-int(ix.shared[a]), b-a) })
	return candidates[:min(len(candidates), maxCandidates)]
}

// judge returns a zero Likeness for lessons that have little in common.
func judge(a, b memory.Profile, inSeries bool) (l Likeness, disagree bool) {
	r := a.Relate(b, inSeries)
	if r.Reason == "" {
		return l, false
	}
	return Likeness{[]string{a.ID, b.ID}, r.Similarity, r.Reason}, r.Disagree
}
