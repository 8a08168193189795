package upkeep

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"gitmem/internal/index/words"
	"gitmem/internal/lesson"
	"gitmem/internal/local"
	"gitmem/internal/memory"
)

// Similar lessons are found by MinHash. Each lesson falls into one bucket per
// band, and meets only the last few that fell there, so the work per lesson is
// bounded. Two that share 60% of their terms meet with a chance of 99.7%.
const (
	bands      = 24
	bandRows   = 3
	bucketLook = 4

	nearText    = 0.6 // share of all terms
	sameSubject = 0.6 // share of the descriptions' terms
)

// A Likeness is lessons for a person or an agent to compare.
type Likeness struct {
	IDs        []string `json:"ids"`
	Similarity float64  `json:"similarity"`
	Reason     string   `json:"reason"`
}

// A profile is a lesson as sorted sets of hashed terms.
type profile struct {
	*memory.Detail
	text    []uint64
	subject []uint64          // of the description, without numbers and words of polarity
	numbers []uint64          // of the description
	stances map[uint64]stance // of the description
}

func hashOf(term string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(term))
	return h.Sum64()
}

func setOf(hashes []uint64) []uint64 {
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// A vocabulary remembers each token's terms, since stemming is most of the work.
type vocabulary map[string][]uint64

func (v vocabulary) terms(token string) []uint64 {
	hashes, known := v[token]
	if !known {
		for _, term := range words.Analyze(token) {
			hashes = append(hashes, hashOf(term.Text))
		}
		v[token] = hashes
	}
	return hashes
}

func (v vocabulary) profile(d *memory.Detail) profile {
	p := profile{Detail: d, stances: v.stances(d.Description)}
	for token := range words.Split(d.Description + "\n" + d.Action + "\n" + d.Body) {
		p.text = append(p.text, v.terms(token)...)
	}
	for token := range words.Split(d.Description) {
		if unicode.IsDigit(rune(token[0])) {
			p.numbers = append(p.numbers, hashOf(token))
		} else if polarity(token) == neutral {
			p.subject = append(p.subject, v.terms(token)...)
		}
	}
	p.text, p.subject, p.numbers = setOf(p.text), setOf(p.subject), setOf(p.numbers)
	return p
}

// overlap gives up, and returns zeros, once the share is sure to be under least.
func overlap(a, b []uint64, least float64) (shared int, share float64) {
	maxUnshared := int(float64(len(a)+len(b))*(1-least)/(1+least)) + 1
	for i, j := 0, 0; i < len(a) && j < len(b); {
		if i+j-2*shared > maxUnshared {
			return 0, 0
		}
		// Hashes are in random order, so a branch on them would be mispredicted half the time.
		_, less := bits.Sub64(a[i], b[j], 0)
		_, greater := bits.Sub64(b[j], a[i], 0)
		i += int(1 - greater)
		j += int(1 - less)
		shared += int(1 - less - greater)
	}
	return shared, float64(shared) / float64(max(1, len(a)+len(b)-shared))
}

func bandKeys(set []uint64) (keys [bands]uint64) {
	for row := range uint64(bands * bandRows) {
		least, multiplier := uint64(math.MaxUint64), (row+1)*0x9e3779b97f4a7c15|1
		for _, term := range set {
			mixed := (term ^ multiplier) * 0xbf58476d1ce4e5b9
			least = min(least, (mixed^mixed>>29)*multiplier)
		}
		keys[row/bandRows] = keys[row/bandRows]*0x94d049bb133111eb ^ least
	}
	return keys
}

// compare lists duplicates and likely contradictions among current lessons.
func compare(lessons []*memory.Detail) (duplicates, contradictions []Likeness) {
	distinct, duplicates := withoutCopies(lessons)
	profiles := make([]profile, len(distinct))
	local.InParts(len(profiles), func(from, to int) {
		v := vocabulary{}
		for i := from; i < to; i++ {
			profiles[i] = v.profile(distinct[i])
		}
	})
	series := map[uint64]int{}
	for _, p := range profiles {
		series[sum(p.subject)]++
	}
	// The best of each kind for each lesson, among the lessons before it.
	duplicate, contradiction := make([]Likeness, len(profiles)), make([]Likeness, len(profiles))
	earlier := buckets(profiles)
	local.InParts(len(profiles), func(from, to int) {
		v, metBy := vocabulary{}, make([]int, len(profiles))
		for i := from; i < to; i++ {
			inSeries := series[sum(profiles[i].subject)] > 3
			for _, before := range earlier {
				for other, looked := before[i]-1, 0; other >= 0 && looked < bucketLook; other, looked = before[other]-1, looked+1 {
					if metBy[other] == i+1 {
						continue
					}
					metBy[other] = i + 1
					l, disagree := v.judge(&profiles[other], &profiles[i], inSeries)
					if disagree && l.Similarity > contradiction[i].Similarity {
						contradiction[i] = l
					} else if !disagree && l.Similarity > duplicate[i].Similarity {
						duplicate[i] = l
					}
				}
			}
		}
	})
	return mostSimilarFirst(append(duplicates, duplicate...)), mostSimilarFirst(contradiction)
}

func mostSimilarFirst(list []Likeness) []Likeness {
	list = slices.DeleteFunc(list, func(l Likeness) bool { return l.IDs == nil })
	slices.SortStableFunc(list, func(a, b Likeness) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return list
}

// withoutCopies keeps the first lesson with each text, and lists the copies.
func withoutCopies(lessons []*memory.Detail) (distinct []*memory.Detail, duplicates []Likeness) {
	keys := make([]string, len(lessons))
	local.InParts(len(lessons), func(from, to int) {
		for i := from; i < to; i++ {
			keys[i] = copyKey(lessons[i])
		}
	})
	var copies [][]string
	first := map[string]int{}
	for i, d := range lessons {
		key := keys[i]
		if at, seen := first[key]; seen {
			copies[at] = append(copies[at], d.ID)
			continue
		}
		first[key] = len(distinct)
		distinct = append(distinct, d)
		copies = append(copies, []string{d.ID})
	}
	for _, ids := range copies {
		if len(ids) > 1 {
			duplicates = append(duplicates, Likeness{ids, 1, "the same text"})
		}
	}
	return distinct, duplicates
}

func copyKey(d *memory.Detail) string {
	key := strings.ToLower(d.Project) + "\x00" + d.Lesson.Fingerprint()
	// A few words of body say too little to make two lessons one.
	if len(strings.Fields(d.Body[:min(len(d.Body), 200)])) < 4 {
		key += strings.ToLower(d.Description)
	}
	return key
}

// buckets gives, for each band and lesson, the previous lesson in the same
// bucket, counted from one. Going band by band keeps the table small enough for
// the processor's cache.
func buckets(profiles []profile) (earlier [][]int32) {
	keys := make([][2][bands]uint64, len(profiles))
	local.InParts(len(profiles), func(from, to int) {
		for i := from; i < to; i++ {
			keys[i] = [2][bands]uint64{bandKeys(profiles[i].text), bandKeys(profiles[i].subject)}
		}
	})
	latest := make(map[uint64]int32, len(profiles))
	for band := range 2 * bands {
		clear(latest)
		before := make([]int32, len(profiles))
		for i := range profiles {
			key := keys[i][band/bands][band%bands]
			before[i], latest[key] = latest[key], int32(i+1)
		}
		earlier = append(earlier, before)
	}
	return earlier
}

func sum(set []uint64) (total uint64) {
	for _, term := range set {
		total += term
	}
	return total
}

// judge returns a zero Likeness for lessons that have little in common. In a
// series, many lessons differ by a number alone, which is then no disagreement.
func (v vocabulary) judge(a, b *profile, series bool) (l Likeness, disagree bool) {
	sharedSubject, subject := overlap(a.subject, b.subject, 0)
	related := subject >= sameSubject && sharedSubject >= 2
	least := nearText
	if related {
		least = 0
	}
	_, text := overlap(a.text, b.text, least)
	near := text >= nearText || related && subject >= 0.8 && (text >= 0.3 || sharedSubject >= 4 && !series)
	if !related && !near || a.Project != "" && b.Project != "" && !strings.EqualFold(a.Project, b.Project) {
		return l, false
	}
	switch {
	case opposed(a.stances, b.stances), near && opposed(v.stances(a.Action+"\n\n"+a.Body), v.stances(b.Action+"\n\n"+b.Body)):
		l.Reason, disagree = "one affirms what the other denies", true
	case subject >= 0.8 && related && !series && len(a.numbers) > 0 && len(b.numbers) > 0 && !slices.Equal(a.numbers, b.numbers):
		l.Reason, disagree = "the same subject with different numbers", true
	case near:
		l.Reason = "nearly the same text"
	default:
		return l, false
	}
	// Whoever linked them has seen both.
	if linksTo(a.Detail, b.ID) || linksTo(b.Detail, a.ID) {
		return Likeness{}, false
	}
	l.IDs, l.Similarity = []string{a.ID, b.ID}, min(math.Round(100*max(text, (text+subject)/2))/100, 0.99)
	return l, disagree
}

func linksTo(d *memory.Detail, id string) bool {
	return slices.ContainsFunc(lesson.Links(d.Body), func(link lesson.Link) bool {
		return strings.HasSuffix("/"+id, "/"+strings.TrimSuffix(link.Target, ".md"))
	})
}
