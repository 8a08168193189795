package bert

import (
	"slices"
	"strings"
	"testing"
)

const (
	wordPieceJSON = `{"added_tokens":[{"id":2,"content":"[SEP]"}],
		"normalizer":{"type":"BertNormalizer","lowercase":true,"handle_chinese_chars":true},
		"model":{"unk_token":"[UNK]","continuing_subword_prefix":"##","max_input_chars_per_word":10,
		"vocab":{"[UNK]":0,"[CLS]":1,"[SEP]":2,"cafe":3,"##s":4,"ca":5,"+":6,"中":7,"и":8}}}`
	unigramJSON = `{"normalizer":{"type":"Precompiled"},
		"model":{"unk_id":2,"vocab":[["<s>",0],["</s>",0],["<unk>",0],["▁",-1],["▁ab",-9],["▁a",-2],["b",-2],["▁да",-3]]}}`
)

func load(t testing.TB, source string) *Tokenizer {
	compiled, err := CompileTokenizer([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	tokenizer, err := LoadTokenizer(compiled)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestEncode(t *testing.T) {
	for _, c := range []struct {
		source, text string
		want         []int32
	}{
		{wordPieceJSON, "", []int32{1, 2}},
		{wordPieceJSON, "CAFÉS+ca\u200bs", []int32{1, 3, 4, 6, 5, 4, 2}},
		{wordPieceJSON, "cax 中中\tЙ", []int32{1, 0, 7, 7, 8, 2}},
		{wordPieceJSON, "ca[SEP]cafesssssss", []int32{1, 5, 2, 0, 2}},
		{wordPieceJSON, strings.Repeat("cafes ", 9), []int32{1, 3, 4, 3, 4, 3, 4, 3, 2}},
		{unigramJSON, " ab  да", []int32{0, 5, 6, 7, 1}},
		{unigramJSON, "xyb", []int32{0, 3, 2, 6, 1}},
	} {
		if got := load(t, c.source).Encode(c.text, 9); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %v, want %v", c.text, got, c.want)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	compiled, _ := CompileTokenizer([]byte(wordPieceJSON))
	for at := range compiled {
		flipped := slices.Clone(compiled)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, compiled[:at]} {
			if _, err := LoadTokenizer(damaged); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", at)
			}
		}
	}
}

func FuzzTokenizer(f *testing.F) {
	f.Add(wordPieceJSON, "Cafés \xff[SEP]")
	f.Add(strings.Replace(unigramJSON, `"Precompiled"`, `"Precompiled","precompiled_charsmap":"CAAAAAAAAABhAQAAeAA="`, 1), "a▁▁b \xff")
	f.Fuzz(func(t *testing.T, source, text string) {
		compiled, err := CompileTokenizer([]byte(source))
		if err != nil {
			return
		}
		tokenizer, err := LoadTokenizer(compiled)
		if err != nil {
			t.Fatal(err)
		}
		if ids := tokenizer.Encode(text, 8); len(ids) < 2 || len(ids) > 8 {
			t.Errorf("got %v", ids)
		}
	})
}
