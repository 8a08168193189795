package words

import "slices"

// NearlySame is the [Set.Overlap] from which two texts count as one lesson.
const NearlySame = 0.6

// A Set is the distinct terms of a text, in order.
type Set []string

// SetOf returns the terms of a text.
func SetOf(text string) Set {
	terms := Terms(text)
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Overlap returns the share of their terms that two texts have in common.
func (s Set) Overlap(other Set) float64 {
	common := 0
	for a, b := s, other; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, common = a[1:], b[1:], common+1
		}
	}
	return float64(common) / float64(max(len(s)+len(other)-common, 1))
}
