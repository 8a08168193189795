package bert

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// wordStart stands for the space before a word.
const wordStart = "▁"

// appendUnigrams stops after the word that reaches limit.
func (t *Tokenizer) appendUnigrams(ids []int32, text string, limit int) []int32 {
	for field := range strings.FieldsFuncSeq(t.charMap.apply(text), unicode.IsSpace) {
		for word := range strings.SplitSeq(strings.TrimPrefix(field, wordStart), wordStart) {
			if len(ids) >= limit {
				return ids
			}
			ids = append(ids, t.likeliestPieces(wordStart+word)...)
		}
	}
	return ids
}

// likeliestPieces finds the cut of a word whose pieces have the highest sum of
// scores. Unknown characters in a row make one token.
func (t *Tokenizer) likeliestPieces(word string) []int32 {
	type step struct {
		score   float64
		start   int
		id      int32
		reached bool
	}
	best := make([]step, len(word)+1) // the last piece of the best cut up to each byte
	offer := func(start, end int, id int32, score float64) {
		score += best[start].score
		if !best[end].reached || score > best[end].score {
			best[end] = step{score, start, id, true}
		}
	}
	for start := range word {
		_, size := utf8.DecodeRuneInString(word[start:])
		for end := start + size; end <= min(len(word), start+max(t.Longest, size)); end++ {
			if id, found := t.find(word[start:end]); found {
				offer(start, end, id, t.score(id))
			} else if end == start+size {
				offer(start, end, t.Unknown, t.UnknownScore)
			}
		}
	}
	var ids []int32
	for end := len(word); end > 0; end = best[end].start {
		if id := best[end].id; id != t.Unknown || len(ids) == 0 || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids)
	return ids
}

// A charMap is SentencePiece's table of replacements: a uint32 size, a
// double-array trie of that many bytes, and strings that each end in a zero.
type charMap []byte

func (m charMap) apply(text string) string {
	var out strings.Builder
	for state := -1; text != ""; {
		var cluster string
		cluster, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		// The reference looks a cluster up as a whole only if it is short.
		if replacement, found := m.lookUp(cluster); found && len(cluster) < 6 {
			out.Write(replacement)
			continue
		}
		for _, r := range cluster {
			if replacement, found := m.lookUp(string(r)); found {
				out.Write(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}

// lookUp returns the replacement for the shortest prefix of key that has one.
func (m charMap) lookUp(key string) (replacement []byte, found bool) {
	if len(m) < 4 || int64(binary.LittleEndian.Uint32(m)) > int64(len(m)-4) {
		return nil, false
	}
	end := 4 + int(binary.LittleEndian.Uint32(m))
	trie, texts := m[4:end], m[end:]
	unit := func(at uint32) uint32 {
		if at >= uint32(len(trie)/4) {
			return 0
		}
		return binary.LittleEndian.Uint32(trie[4*at:])
	}
	const isValue, hasValue, isFar = 1 << 31, 1 << 8, 1 << 9
	children := func(u uint32) uint32 { return u >> 10 << (u & isFar >> 6) }
	at := children(unit(0))
	for _, c := range []byte(key) {
		at ^= uint32(c)
		u := unit(at)
		if c == 0 || u&(isValue|0xFF) != uint32(c) {
			break
		}
		at ^= children(u)
		if u&hasValue != 0 {
			replacement, _, _ = bytes.Cut(texts[min(int(unit(at)&^isValue), len(texts)):], []byte{0})
			return replacement, true
		}
	}
	return nil, false
}
