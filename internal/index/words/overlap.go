package words

import "slices"

// NearlySame is the [Overlap.OfBoth] from which two texts count as one lesson.
const NearlySame = 0.6

// A Set is distinct words in order.
type Set []string

// NewSet sorts a list of words in place, and returns it without repeats.
func NewSet(list []string) Set {
	slices.Sort(list)
	return slices.Compact(list)
}

// SetOf returns the terms of a text.
func SetOf(text string) Set { return NewSet(Terms(text)) }

// An Overlap is what two sets have in common. It is gitmem's one measure of whether two texts say the same.
type Overlap struct {
	Common        int // the number of words that are in both
	First, Second int // the sizes of the sets
}

// Overlap compares s, as the first set, with another.
func (s Set) Overlap(other Set) Overlap {
	o := Overlap{First: len(s), Second: len(other)}
	for len(s) > 0 && len(other) > 0 {
		switch {
		case s[0] == other[0]:
			s, other = s[1:], other[1:]
			o.Common++
		case s[0] < other[0]:
			s = s[1:]
		default:
			other = other[1:]
		}
	}
	return o
}

// OfBoth returns the common words as a share of all the words of both sets.
func (o Overlap) OfBoth() float64 { return share(o.Common, o.First+o.Second-o.Common) }

// OfFirst returns the share of the first set that the second has too.
func (o Overlap) OfFirst() float64 { return share(o.Common, o.First) }

// OfSecond returns the share of the second set that the first has too.
func (o Overlap) OfSecond() float64 { return share(o.Common, o.Second) }

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
