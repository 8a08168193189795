package upkeep

import (
	"strings"

	"gitmem/internal/index/words"
)

type stance uint8

const (
	neutral stance = iota
	affirmed
	denied
)

func polarity(token string) stance {
	switch strings.ToLower(token) {
	case "always", "must", "should", "prefer", "enable", "allow", "всегда", "нужно", "надо", "можно", "обязательно":
		return affirmed
	case "never", "not", "no", "don", "dont", "don't", "don’t", "doesn", "doesn't", "mustn", "shouldn", "cannot", "avoid", "stop", "without",
		"disable", "forbid", "instead", "rather", "не", "нельзя", "никогда", "без", "вместо", "избегай", "запрещено":
		return denied
	}
	return neutral
}

// stances notes for each term whether it follows a denial in its clause. A term
// that is used both ways has both bits.
func (v vocabulary) stances(text string) map[uint64]stance {
	found := map[uint64]stance{}
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;:—(\n", r) }) {
		now := affirmed
		for token, gap := range words.Split(clause) {
			if gap >= words.Sentence {
				now = affirmed
			}
			switch polarity(token) {
			case denied:
				now = denied
			case neutral:
				for _, term := range v.terms(token) {
					found[term] |= now
				}
			case affirmed:
			}
		}
	}
	return found
}

// opposed reports whether one text affirms more than half of what the other denies.
func opposed(first, second map[uint64]stance) bool {
	contradicts := func(one, other map[uint64]stance) bool {
		denials, flipped := 0, 0
		for term, s := range one {
			if s == denied {
				denials++
				if other[term] == affirmed {
					flipped++
				}
			}
		}
		return 2*flipped > denials
	}
	return contradicts(first, second) || contradicts(second, first)
}
