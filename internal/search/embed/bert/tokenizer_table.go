package bert

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
)

// A compiled tokenizer is magic, six parts that each follow their uint32 size,
// and a CRC-32 of all that. Numbers are little-endian.
//
//	spec     JSON
//	slots    a hash table with linear probing: uint32 id+1, or zero for none
//	starts   for each id, and one more, the uint32 offset of its text
//	texts    the tokens' texts
//	scores   for each id of a Unigram model, a float64
//	charMap  see charMap
const magic = "gitmem-tokens-1\n"

type table struct {
	slots, starts, texts, scores []byte
	charMap                      charMap
}

func (t *table) find(text string) (id int32, found bool) {
	mask := uint32(len(t.slots)/4 - 1)
	for at := hash(text) & mask; ; at = (at + 1) & mask {
		next := binary.LittleEndian.Uint32(t.slots[4*at:])
		if next == 0 {
			return 0, false
		}
		start, end := binary.LittleEndian.Uint32(t.starts[4*next-4:]), binary.LittleEndian.Uint32(t.starts[4*next:])
		if string(t.texts[start:end]) == text {
			return int32(next - 1), true
		}
	}
}

func (t *table) score(id int32) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(t.scores[8*id:]))
}

// hash is FNV-1a.
func hash(text string) uint32 {
	h := uint32(2166136261)
	for i := range len(text) {
		h = (h ^ uint32(text[i])) * 16777619
	}
	return h
}

func write(s spec, vocabulary []piece, charMap []byte) ([]byte, error) {
	t := table{slots: make([]byte, 4<<bits.Len(uint(2*len(vocabulary))))}
	mask := uint32(len(t.slots)/4 - 1)
	for id, p := range vocabulary {
		s.Longest = max(s.Longest, len(p.text))
		t.starts = binary.LittleEndian.AppendUint32(t.starts, uint32(len(t.texts)))
		t.texts = append(t.texts, p.text...)
		if s.Unigram {
			t.scores = binary.LittleEndian.AppendUint64(t.scores, math.Float64bits(p.score))
		}
		at := hash(p.text) & mask
		for binary.LittleEndian.Uint32(t.slots[4*at:]) != 0 {
			at = (at + 1) & mask
		}
		if p.text != "" {
			binary.LittleEndian.PutUint32(t.slots[4*at:], uint32(id+1))
		}
	}
	t.starts = binary.LittleEndian.AppendUint32(t.starts, uint32(len(t.texts)))
	header, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	out := []byte(magic)
	for _, part := range [][]byte{header, t.slots, t.starts, t.texts, t.scores, charMap} {
		out = append(binary.LittleEndian.AppendUint32(out, uint32(len(part))), part...)
	}
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out)), nil
}

// LoadTokenizer returns the tokenizer in what CompileTokenizer made, which must outlive it.
func LoadTokenizer(compiled []byte) (*Tokenizer, error) {
	damaged := errors.New("the compiled tokenizer is damaged")
	end := len(compiled) - 4
	if end < len(magic) || !bytes.HasPrefix(compiled, []byte(magic)) || crc32.ChecksumIEEE(compiled[:end]) != binary.LittleEndian.Uint32(compiled[end:]) {
		return nil, damaged
	}
	t := &Tokenizer{}
	var header []byte
	rest := compiled[len(magic):end]
	for _, part := range []*[]byte{&header, &t.slots, &t.starts, &t.texts, &t.scores, (*[]byte)(&t.charMap)} {
		if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
			return nil, damaged
		}
		size := binary.LittleEndian.Uint32(rest)
		*part, rest = rest[4:4+size], rest[4+size:]
	}
	return t, json.Unmarshal(header, &t.spec)
}
