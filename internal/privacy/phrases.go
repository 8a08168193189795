package privacy

import "maps"

// Phrases are the short runs of words in a text. An edit changes only those that it touches.
type Phrases map[uint64]bool

const (
	phraseWeight = 3 * wordWeight
	// tellingPhrases is more than two short lessons share by chance.
	tellingPhrases = 8
)

// Most is the share of its phrases from which another text is taken for an edit of a text.
const Most = 0.5

// PhrasesOf returns the phrases of a text.
func PhrasesOf(text string) Phrases {
	phrases := Phrases{}
	for words := wordsOf(text); len(words) > 0; words = words[1:] {
		if key, complete := firstRun(words, phraseWeight); complete {
			phrases[key] = true
		}
	}
	return phrases
}

// Telling reports whether there are too many to be in another text by chance.
func (p Phrases) Telling() bool { return len(p) >= tellingPhrases }

// Without returns the phrases that another text lacks.
func (p Phrases) Without(other Phrases) Phrases {
	rest := maps.Clone(p)
	maps.DeleteFunc(rest, func(key uint64, _ bool) bool { return other[key] })
	return rest
}

// ShareIn returns the share of the phrases that another text has too.
func (p Phrases) ShareIn(other Phrases) float64 {
	common := 0
	for key := range p {
		if other[key] {
			common++
		}
	}
	return float64(common) / float64(max(len(p), 1))
}
