package upkeep

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
)

// sameSubject is the overlap of their descriptions from which two lessons are about one thing,
// and sameStatement that from which they say the same of it. TestCompare has the cases.
const sameSubject, sameStatement = 0.6, 0.8

// A Likeness is lessons for a person or an agent to compare.
type Likeness struct {
	IDs        []string `json:"ids"`
	Similarity float64  `json:"similarity"`
	Reason     string   `json:"reason"`
}

// A profile is a lesson as sets of terms.
type profile struct {
	*memory.Detail
	text    words.Set
	subject words.Set // of the description, without numbers and words that affirm or deny
	numbers words.Set // of the description
}

func profileOf(d *memory.Detail, cache words.Cache) profile {
	var subject, numbers []string
	for token := range words.Split(d.Description) {
		if unicode.IsDigit(rune(token[0])) {
			numbers = append(numbers, token)
		} else if stanceOf(token) == neutral {
			subject = append(subject, cache.Terms(token)...)
		}
	}
	text := words.NewSet(cache.Terms(d.Description + "\n" + d.Action + "\n" + d.Body))
	return profile{d, slices.Clone(text), words.NewSet(subject), words.NewSet(numbers)}
}

// compare lists duplicates and likely contradictions among current lessons. For
// each lesson it lists the best of each kind among the lessons before it.
func compare(lessons []*memory.Detail) (duplicates, contradictions []Likeness) {
	distinct, duplicates := withoutCopies(lessons)
	profiles := make([]profile, len(distinct))
	local.InParts(len(profiles), func(from, to int) {
		cache := words.Cache{}
		for i := from; i < to; i++ {
			profiles[i] = profileOf(distinct[i], cache)
		}
	})
	onSubject := map[string]int{}
	for _, p := range profiles {
		onSubject[strings.Join(p.subject, " ")]++
	}
	byText, bySubject := termIndex{holders: map[string][]int{}}, termIndex{holders: map[string][]int{}}
	for _, p := range profiles {
		var duplicate, contradiction Likeness
		inSeries := onSubject[strings.Join(p.subject, " ")] > 3
		for _, earlier := range append(byText.add(p.text), bySubject.add(p.subject)...) {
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

// judge returns a zero Likeness for lessons that have little in common. In a
// series, many lessons differ by a number alone, which is then no disagreement.
func judge(a, b profile, inSeries bool) (l Likeness, disagree bool) {
	subject, text := a.subject.Overlap(b.subject), a.text.Overlap(b.text).OfBoth()
	related := subject.OfBoth() >= sameSubject && subject.Common >= 2
	restated := related && subject.OfBoth() >= sameStatement
	near := text >= words.NearlySame || restated && (text >= words.NearlySame/2 || subject.Common >= 4 && !inSeries)
	if !related && !near || a.Project != "" && b.Project != "" && !strings.EqualFold(a.Project, b.Project) {
		return l, false
	}
	switch {
	case opposed(a.Description, b.Description), near && opposed(a.Action+"\n\n"+a.Body, b.Action+"\n\n"+b.Body):
		l.Reason, disagree = "one affirms what the other denies", true
	case restated && !inSeries && len(a.numbers) > 0 && len(b.numbers) > 0 && !slices.Equal(a.numbers, b.numbers):
		l.Reason, disagree = "the same subject with different numbers", true
	case near:
		l.Reason = "nearly the same text"
	}
	// Whoever linked them has seen both.
	if l.Reason == "" || linksTo(a.Detail, b.ID) || linksTo(b.Detail, a.ID) {
		return Likeness{}, false
	}
	l.IDs, l.Similarity = []string{a.ID, b.ID}, min(math.Round(100*max(text, (text+subject.OfBoth())/2))/100, 0.99)
	return l, disagree
}

func linksTo(d *memory.Detail, id string) bool {
	return slices.ContainsFunc(lesson.Links(d.Body), func(link lesson.Link) bool {
		return strings.HasSuffix("/"+id, "/"+strings.TrimSuffix(link.Target, ".md"))
	})
}

// A stance says whether a word affirms or denies what follows it.
type stance uint8

const (
	neutral stance = iota
	affirmed
	denied
)

func stanceOf(token string) stance {
	switch strings.ToLower(token) {
	case "always", "must", "should", "prefer", "enable", "allow",
		"всегда", "нужно", "надо", "можно", "обязательно":
		return affirmed
	case "never", "not", "no", "don", "dont", "don't", "don’t", "doesn", "doesn't", "mustn", "shouldn", "cannot",
		"avoid", "stop", "without", "disable", "forbid", "instead", "rather",
		"не", "нельзя", "никогда", "без", "вместо", "избегай", "запрещено":
		return denied
	}
	return neutral
}

// opposed reports whether one text affirms more than half of what the other denies.
func opposed(first, second string) bool {
	firstAffirms, firstDenies := stances(first)
	secondAffirms, secondDenies := stances(second)
	return firstDenies.Overlap(secondAffirms).OfFirst() > 0.5 || secondDenies.Overlap(firstAffirms).OfFirst() > 0.5
}

// stances sorts a text's terms by whether they follow a denial in their clause.
// A term that is used both ways is in neither set.
func stances(text string) (affirms, denies words.Set) {
	used, cache := map[string]stance{}, words.Cache{}
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;:—(\n", r) }) {
		now := affirmed
		for token, gap := range words.Split(clause) {
			if gap >= words.Sentence {
				now = affirmed
			}
			if s := stanceOf(token); s == denied {
				now = denied
			} else if s == neutral {
				for _, term := range cache.Terms(token) {
					used[term] |= now
				}
			}
		}
	}
	terms := map[stance][]string{}
	for term, s := range used {
		terms[s] = append(terms[s], term)
	}
	return words.NewSet(terms[affirmed]), words.NewSet(terms[denied])
}
