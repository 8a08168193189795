package index

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gitmem/internal/index/words"
)

const (
	maxScored  = 64  // the heaviest terms of a query, which are scored
	maxWeighed = 200 // the rarest terms, which are looked up in the word lists
	maxLoans   = 8   // Russian terms that are tried as English ones
)

// A collection is the segments of all the indexes being searched.
type collection struct {
	segments  []*segment
	owners    []int // for each segment, its index's place in the arguments
	lessons   int
	avgLength float64
}

func newCollection(indexes []*Index) *collection {
	c := &collection{}
	terms := 0
	for i, ix := range indexes {
		if ix == nil || ix.Err() != nil {
			continue
		}
		for _, s := range ix.segments {
			c.segments, c.owners = append(c.segments, s), append(c.owners, i)
			c.lessons += s.lessons
			terms += s.bodyTerms
		}
	}
	c.avgLength = max(1, float64(terms)/float64(max(1, c.lessons)))
	return c
}

// count returns the number of lessons that have a term.
func (c *collection) count(term string) int {
	n, hash := 0, keyText.of(term)
	for _, s := range c.segments {
		n += s.liveCount(s.find(hash))
	}
	return n
}

// languages returns those that lessons are written in, apart from the zero one.
func (c *collection) languages() (found []words.Language) {
	for l := range words.Languages() {
		if slices.ContainsFunc(c.segments, func(s *segment) bool {
			return s.liveCount(s.find(keyLanguage.of(l.String()))) > 0
		}) {
			found = append(found, l)
		}
	}
	return found
}

// rarity is the inverse document frequency of a term that some of all the
// lessons have, scaled so that a term in one lesson has 1 in a store of any size.
func rarity(some, all int) float64 {
	total := float64(all) + priorLessons
	idf := math.Log((total+1)/(float64(max(some, 1))+0.5)) / math.Log((total+1)/1.5)
	return max(rarityFloor, math.Pow(max(0, idf), rarityPower))
}

// A plan is a query weighed against a collection.
type plan struct {
	*collection
	terms     []*queryTerm // those that are scored, by slot
	unknown   []*queryTerm // those that no lesson has
	sentences []sentence
	mass      float64 // of all sentences
	pairs     []pair  // sorted
	// bareKeywords is set for a query of nothing but telling words. It was
	// typed to find them, so a mention anywhere in a lesson is enough.
	bareKeywords bool
}

// A sentence is one sentence or line of the query.
type sentence struct {
	slots []int
	mass  float64 // the weight of all its terms, whether any lesson has them or not
}

// A pair is the slots of two terms that stand side by side, in either order.
type pair uint32

func newPair(a, b int) pair      { return pair(min(a, b)<<16 | max(a, b)) }
func (p pair) slots() (a, b int) { return int(p >> 16), int(p & 0xFFFF) }

func newPlan(c *collection, query string) *plan {
	text := readQuery(query)
	p := &plan{collection: c, bareKeywords: !text.dropped}
	p.weigh(text)
	p.arrange(text)
	return p
}

// weigh gives each term its weight, adds synonyms, and picks the terms to score.
func (p *plan) weigh(text *queryText) {
	all := text.terms
	// A log that is pasted with no word beside it, or with "ok?", is the request.
	anyTyped := slices.ContainsFunc(all, func(t *queryTerm) bool { return t.typed && !words.IsChatter(t.text) })
	for _, t := range all {
		t.lessons = p.count(t.text)
		t.force = t.share
		if anyTyped && !t.typed {
			t.force *= pastedWeight
		}
		t.weight = t.force * rarity(t.lessons, p.lessons)
	}
	if len(all) > maxWeighed {
		p.bareKeywords = false
		all = heaviest(slices.DeleteFunc(all, func(t *queryTerm) bool { return t.lessons == 0 }), maxWeighed)
	}
	var unlisted []*queryTerm
	languages := p.languages()
	for _, t := range all {
		t.common = words.Commonness(t.text)
		if text.language != 0 && !t.code {
			t.common = max(t.common, words.UnmeasuredCommonness)
		}
		chatter := words.IsChatter(t.text)
		if chatter {
			t.force, t.weight = t.force*chatterWeight, t.weight*chatterWeight
		}
		if t.lessons > 0 {
			p.terms = append(p.terms, t)
		} else {
			p.unknown = append(p.unknown, t)
		}
		p.bareKeywords = p.bareKeywords && t.lessons > 0 && !chatter && (t.common <= telling || t.share < 1)
		if synonyms := words.Synonyms(t.text); synonyms != nil {
			p.addSynonyms(text, t, synonyms, synonymWeight)
		} else if t.common == 0 && !chatter {
			unlisted = append(unlisted, t)
		}
		for _, l := range languages {
			if stem := l.Stem(t.word); stem != "" && t.share == 1 {
				p.addSynonyms(text, t, []string{stem}, 1)
			}
		}
	}
	tried := 0
	for _, t := range byWeight(unlisted) {
		if loans := words.Loans(t.text); loans != nil {
			p.addSynonyms(text, t, loans, synonymWeight)
			tried++
			if tried == maxLoans {
				break
			}
		}
	}
	p.terms = heaviest(p.terms, maxScored)
	for i, t := range p.terms {
		t.slot = i + 1
	}
	for _, t := range p.terms {
		if t.meaning.slot == 0 {
			t.meaning.slot = t.slot // only its synonyms are scored
		}
	}
}

// addSynonyms scores those of the other terms that some lesson has, in t's place.
func (p *plan) addSynonyms(text *queryText, t *queryTerm, others []string, weight float64) {
	for _, other := range others {
		if lessons := p.count(other); lessons > 0 && text.byText[other] == nil {
			synonym := &queryTerm{text: other, word: t.word, lessons: lessons, meaning: t}
			synonym.weight = weight * t.force * rarity(max(lessons, t.lessons), p.lessons)
			text.byText[other], p.terms = synonym, append(p.terms, synonym)
		}
	}
}

// heaviest returns the n terms with the most weight, or all of them as they are.
func heaviest(terms []*queryTerm, n int) []*queryTerm {
	if len(terms) <= n {
		return terms
	}
	return byWeight(terms)[:n]
}

func byWeight(terms []*queryTerm) []*queryTerm {
	slices.SortFunc(terms, func(a, b *queryTerm) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.text, b.text))
	})
	return terms
}

// arrange notes which scored terms share a sentence, and which are neighbours.
func (p *plan) arrange(text *queryText) {
	pairs := map[pair]bool{}
	bySlots := map[uint64]int{} // a log repeats itself, and each repeat would be scored again
	var s sentence
	var slotSet uint64 // maxScored bits
	number, length, previous := 1, 0, 0
	end := func() {
		if i, seen := bySlots[slotSet]; seen {
			p.sentences[i].mass = min(p.sentences[i].mass, s.mass)
		} else if slotSet != 0 {
			bySlots[slotSet] = len(p.sentences)
			p.sentences, p.mass = append(p.sentences, sentence{slices.Clone(s.slots), s.mass}), p.mass+s.mass
		}
		s, slotSet = sentence{slots: s.slots[:0]}, 0
		number, length, previous = number+1, 0, 0
	}
	for _, word := range text.sequence {
		if word == sentenceEnd {
			end()
			continue
		}
		for _, o := range text.analyses[word] {
			if length == maxSentence {
				end()
			}
			t := o.term
			if t.lastIn != number {
				t.lastIn, s.mass, length = number, s.mass+p.massOf(t), length+1
				if t.slot > 0 {
					s.slots, slotSet = append(s.slots, t.slot-1), slotSet|1<<(t.slot-1)
				}
			}
			if o.whole {
				continue
			}
			if previous > 0 && t.slot > 0 && previous != t.slot {
				pairs[newPair(previous-1, t.slot-1)] = true
			}
			previous = t.slot
		}
	}
	p.pairs = slices.Sorted(maps.Keys(pairs))
}

// massOf is how much a term adds to what its sentence says. The larger the
// store, the surer a word it has never seen marks another subject.
func (p *plan) massOf(t *queryTerm) float64 {
	if t.lessons > 0 || t.slot > 0 {
		return t.weight
	}
	mass := t.weight * (1 + unknownEffect*(1-t.common)*float64(p.lessons)/(float64(p.lessons)+priorLessons))
	if words.IsPair(t.text) {
		mass *= unspacedMass
	}
	return mass
}
