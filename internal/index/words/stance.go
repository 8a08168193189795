package words

import "strings"

// A stance says whether a word affirms or denies what follows it.
type stance uint8

const (
	neutral stance = iota
	affirmed
	denied
)

// Denies reports whether a word denies what follows it, as "never" does.
func Denies(word string) bool { return stanceOf(word) == denied }

// TakesSides reports whether a word affirms or denies what follows it, and so says nothing of the subject.
func TakesSides(word string) bool { return stanceOf(word) != neutral }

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

// Opposed reports whether one text affirms more than half of what the other denies.
func Opposed(first, second string) bool {
	firstAffirms, firstDenies := stances(first)
	secondAffirms, secondDenies := stances(second)
	return firstDenies.Overlap(secondAffirms).OfFirst() > 0.5 || secondDenies.Overlap(firstAffirms).OfFirst() > 0.5
}

// stances sorts a text's terms by whether they follow a denial in their clause.
// A term that is used both ways is in neither set.
func stances(text string) (affirms, denies Set) {
	used, cache := map[string]stance{}, Cache{}
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;:—(\n", r) }) {
		now := affirmed
		for token, gap := range Split(clause) {
			if gap >= Sentence {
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
	return NewSet(terms[affirmed]), NewSet(terms[denied])
}
