package shell

import (
	"math"
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// alternatives returns the words that one with braces stands for. Past the limits
// it is one word, in which each pair of braces is an unknown part.
func (s *scope) alternatives(braced *syntax.Word) (words []word) {
	count, parts, size := tameBraces(braced)
	// Each word costs the library the square of its parts.
	if count <= maxAlternatives && s.spend(count*(size+parts*parts+costOfWord)) {
		for alternative, err := range expand.BracesSeq(nil, braced) {
			if err == nil {
				words = append(words, s.word(alternative))
			}
		}
		return words
	}
	s.effects.Incomplete = true
	for _, part := range braced.Parts {
		if _, isBraces := part.(*syntax.BraceExp); isBraces {
			words = append(words, word{value: unknown, text: "*"})
		} else {
			words = append(words, s.word(&syntax.Word{Parts: []syntax.WordPart{part}}))
		}
	}
	return []word{joined(words...)}
}

const (
	maxAlternatives = 16 << 10 // the most that expand.BracesSeq gives
	// maxCounted is the most numbers of a range that are listed. More become a glob, which
	// names more files rather than fewer, so that a loop that counts to a million stays cheap.
	maxCounted = 1000
)

// tameBraces puts a glob in place of each long range in a word. It returns how many
// words that then stands for, and the most parts and bytes of source in one of them.
func tameBraces(w *syntax.Word) (count, parts, size int) {
	count, parts = 1, len(w.Parts)
	for i, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			size += len(part.Value)
		case *syntax.BraceExp:
			var choices, mostParts, mostSize int
			for _, elem := range part.Elems {
				n, elemParts, elemSize := tameBraces(elem)
				choices, mostParts, mostSize = choices+n, max(mostParts, elemParts), max(mostSize, elemSize)
			}
			if part.Sequence {
				if choices = rangeLength(part.Elems); choices > maxCounted {
					w.Parts[i], choices = &syntax.Lit{Value: "[0-9]*"}, 1
				}
			}
			count, parts, size = min(count*choices, maxAlternatives+1), parts+mostParts-1, size+mostSize
		default:
			size += int(part.End().Offset() - part.Pos().Offset())
		}
	}
	return count, parts, size
}

// rangeLength counts the numbers or letters in {FIRST..LAST} or {FIRST..LAST..STEP}, up to one more than maxCounted.
func rangeLength(ends []*syntax.Word) int {
	numbers := []float64{0, 0, 1} // a float cannot overflow
	for i, end := range ends {
		var err error
		if numbers[i], err = strconv.ParseFloat(end.Lit(), 64); err != nil {
			numbers[i] = float64(end.Lit()[0])
		}
	}
	if slices.ContainsFunc(numbers, func(n float64) bool { return math.Abs(n) > 1<<53 }) {
		return maxCounted + 1 // counting there could overflow an integer
	}
	return 1 + int(min(math.Abs(numbers[1]-numbers[0])/max(1, math.Abs(numbers[2])), maxCounted))
}
