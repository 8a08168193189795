package rules

import "math/bits"

// mayHave reports whether a search of the folded text for a needle is worth its time. Hundreds of
// triggers may each search one file, so after a few searches the text notes its trigrams, which rule most needles out.
func (t *text) mayHave(needle string) bool {
	const searchesForOneSet = 12 // they take about as long as making it
	if t.searches++; t.searches <= searchesForOneSet {
		return true
	}
	if t.trigrams == nil {
		t.trigrams = trigramsOf(t.folded())
	}
	return t.trigrams.hasAllOf(needle)
}

// A trigramSet has a bit for the hash of each three bytes in a row of some text. Its length is a power of two.
type trigramSet []uint64

func trigramsOf(s string) trigramSet {
	const maxLength = 1 << 10 // the bits that bitOf can tell apart
	set := make(trigramSet, min(maxLength, 1<<bits.Len(uint(len(s)/16))))
	for i := range len(s) - 2 {
		word, bit := set.bitOf(s[i], s[i+1], s[i+2])
		set[word] |= bit
	}
	return set
}

func (set trigramSet) hasAllOf(needle string) bool {
	for i := range len(needle) - 2 {
		if word, bit := set.bitOf(needle[i], needle[i+1], needle[i+2]); set[word]&bit == 0 {
			return false
		}
	}
	return true
}

func (set trigramSet) bitOf(a, b, c byte) (word int, bit uint64) {
	const spread = 0x9E3779B1 // Knuth's multiplicative hash
	hash := (uint32(a) | uint32(b)<<8 | uint32(c)<<16) * spread >> 16
	return int(hash/64) & (len(set) - 1), 1 << (hash % 64)
}
