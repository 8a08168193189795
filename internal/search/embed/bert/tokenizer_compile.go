package bert

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// A spec is everything about a tokenizer but its vocabulary.
type spec struct {
	First, Last, Unknown int32
	Special              []addedToken
	Longest              int // bytes in a token

	Unigram      bool
	UnknownScore float64

	// These are for WordPiece.
	Lowercase, StripAccents, SplitHan bool
	Continuation                      string // starts a piece that is not a word's first
	MaxWord                           int    // characters
}

type addedToken struct {
	ID      int32  `json:"id"`
	Content string `json:"content"`
}

// A piece is an entry of the vocabulary. In JSON it is [text, score].
type piece struct {
	text  string
	score float64
}

func (p *piece) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&p.text, &p.score})
}

// tokenizerFile is the part of tokenizer.json that matters here.
type tokenizerFile struct {
	Added      []addedToken `json:"added_tokens"`
	Normalizer struct {
		Type         string `json:"type"`
		Lowercase    bool   `json:"lowercase"`
		StripAccents *bool  `json:"strip_accents"` // as Lowercase, if absent
		SplitHan     bool   `json:"handle_chinese_chars"`
		CharMap      []byte `json:"precompiled_charsmap"`
	} `json:"normalizer"`
	Model struct {
		Vocabulary   json.RawMessage `json:"vocab"`
		Unknown      string          `json:"unk_token"`
		UnknownID    int32           `json:"unk_id"`
		Continuation string          `json:"continuing_subword_prefix"`
		MaxWord      int             `json:"max_input_chars_per_word"`
	} `json:"model"`
}

// CompileTokenizer turns the content of a tokenizer.json into what LoadTokenizer takes.
func CompileTokenizer(tokenizerJSON []byte) ([]byte, error) {
	var f tokenizerFile
	if err := json.Unmarshal(tokenizerJSON, &f); err != nil {
		return nil, err
	}
	var s spec
	var vocabulary []piece
	var err error
	switch f.Normalizer.Type {
	case "BertNormalizer":
		s, vocabulary, err = f.wordPiece()
	case "Precompiled":
		s, vocabulary, err = f.unigram()
	default:
		err = fmt.Errorf("its normalizer is %q; only BERT's WordPiece and SentencePiece's Unigram can be read", f.Normalizer.Type)
	}
	if err != nil {
		return nil, err
	}
	if slices.Min([]int32{s.First, s.Last, s.Unknown}) < 0 {
		return nil, errors.New("it lacks a token for the start, the end or an unknown word")
	}
	s.Special = slices.DeleteFunc(f.Added, func(t addedToken) bool { return t.Content == "" })
	return write(s, vocabulary, f.Normalizer.CharMap)
}

func (f *tokenizerFile) wordPiece() (spec, []piece, error) {
	var ids map[string]uint32
	if err := json.Unmarshal(f.Model.Vocabulary, &ids); err != nil {
		return spec{}, nil, fmt.Errorf("its vocabulary: %w", err)
	}
	vocabulary := make([]piece, len(ids))
	for text, id := range ids {
		if id >= uint32(len(ids)) {
			return spec{}, nil, errors.New("its vocabulary has gaps")
		}
		vocabulary[id].text = text
	}
	n := f.Normalizer
	s := spec{
		First: idOf(vocabulary, "[CLS]"), Last: idOf(vocabulary, "[SEP]"), Unknown: idOf(vocabulary, f.Model.Unknown),
		Lowercase: n.Lowercase, StripAccents: n.Lowercase, SplitHan: n.SplitHan,
		Continuation: f.Model.Continuation, MaxWord: f.Model.MaxWord,
	}
	if n.StripAccents != nil {
		s.StripAccents = *n.StripAccents
	}
	return s, vocabulary, nil
}

func (f *tokenizerFile) unigram() (spec, []piece, error) {
	var vocabulary []piece
	if err := json.Unmarshal(f.Model.Vocabulary, &vocabulary); err != nil {
		return spec{}, nil, fmt.Errorf("its vocabulary: %w", err)
	}
	const unknownPenalty = 10 // SentencePiece's
	s := spec{Unigram: true, First: idOf(vocabulary, "<s>"), Last: idOf(vocabulary, "</s>"), Unknown: f.Model.UnknownID}
	for _, p := range vocabulary {
		s.UnknownScore = min(s.UnknownScore, p.score-unknownPenalty)
	}
	return s, vocabulary, nil
}

func idOf(vocabulary []piece, text string) int32 {
	return int32(slices.IndexFunc(vocabulary, func(p piece) bool { return p.text == text }))
}
