package shell

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// alternatives returns the words that parts with braces stand for, at least one.
// Past the limits each pair of braces is an unknown part.
func (s *scope) alternatives(parts []syntax.WordPart) []word {
	var groups [][]word
	count, size := 1, costOfWord
	for len(parts) > 0 {
		var group []word
		plain := 0
		for plain < len(parts) && !isBraces(parts[plain]) {
			plain++
		}
		if plain > 0 {
			group = []word{s.expand(parts[:plain], false)}
		} else {
			group = s.braces(parts[0].(*syntax.BraceExp))
		}
		groups, parts = append(groups, group), parts[max(plain, 1):]
		count = min(count*len(group), *s.budget+1)
		size += len(joinText(group)) / len(group)
	}
	if !s.spend(count * size) {
		count = 1
		for i, group := range groups {
			if len(group) > 1 {
				groups[i] = []word{{value: unknown, text: "*"}}
			}
		}
	}
	words, pieces := make([]word, count), make([]word, len(groups))
	for n := range words {
		// The last group varies fastest, as in the shell.
		for i, rest := len(groups)-1, n; i >= 0; i-- {
			pieces[i], rest = groups[i][rest%len(groups[i])], rest/len(groups[i])
		}
		words[n] = joined(pieces...)
	}
	return words
}

func isBraces(part syntax.WordPart) bool {
	_, ok := part.(*syntax.BraceExp)
	return ok
}

// braces returns the words of {a,b} or {1..9}, at least one.
func (s *scope) braces(braces *syntax.BraceExp) (words []word) {
	if braces.Sequence {
		return s.sequence(braces.Elems)
	}
	for _, elem := range braces.Elems {
		words = append(words, s.alternatives(elem.Parts)...)
	}
	return words
}

// maxCounted is the most numbers that are listed. More become a glob, which names
// more files rather than fewer, so that a loop that counts to a million stays cheap.
const maxCounted = 1000

// sequence returns the words of {FIRST..LAST} or {FIRST..LAST..STEP}, in numbers or letters.
func (s *scope) sequence(ends []*syntax.Word) (words []word) {
	number := func(w *syntax.Word) float64 { // a float cannot overflow
		if n, err := strconv.ParseFloat(w.Lit(), 64); err == nil {
			return n
		}
		return float64(w.Lit()[0])
	}
	format := "%.0f"
	for _, end := range ends[:2] {
		if digits := strings.TrimPrefix(end.Lit(), "-"); len(digits) > 1 && digits[0] == '0' {
			format = "%0" + strconv.Itoa(max(len(ends[0].Lit()), len(ends[1].Lit()))) + ".0f"
		}
	}
	first, last, step := number(ends[0]), number(ends[1]), 1.0
	if len(ends) > 2 {
		step = max(1, math.Abs(number(ends[2])))
	}
	if math.Abs(last-first)/step >= maxCounted {
		return []word{plainWord("[0-9]*")}
	}
	count := int(math.Abs(last-first)/step) + 1
	if !s.spend(count * (costOfWord + len(ends[0].Lit()) + len(ends[1].Lit()))) {
		return []word{{value: unknown, text: "*"}}
	}
	for i := range count {
		n := first + math.Copysign(step, last-first)*float64(i)
		if isLetter(ends[0].Lit()[0]) {
			words = append(words, plainWord(string(rune(n))))
		} else {
			words = append(words, plainWord(fmt.Sprintf(format, n)))
		}
	}
	return words
}
