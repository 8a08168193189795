package bert

import "strings"

// A Tokenizer cuts text into a model's tokens, exactly as Hugging Face's tokenizers
// library does for WordPiece and Unigram models. It is safe for concurrent use.
//
// Parsing a tokenizer.json takes longer than a hook may, so [CompileTokenizer] turns it
// once into a table that [LoadTokenizer] uses in place.
type Tokenizer struct {
	spec
	table
}

// Encode returns a text's tokens between the model's opening and closing ones,
// at most limit in all.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	ids := []int32{t.First}
	for text != "" && len(ids) < limit-1 {
		before, special, after := t.cutAtSpecial(text)
		if t.Unigram {
			ids = t.appendUnigrams(ids, before, limit-1)
		} else {
			ids = t.appendWordPieces(ids, before, limit-1)
		}
		if special != nil {
			ids = append(ids, special.ID)
		}
		text = after
	}
	return append(ids[:min(len(ids), limit-1)], t.Last)
}

// cutAtSpecial finds the first token such as [SEP] that the text spells out.
func (t *Tokenizer) cutAtSpecial(text string) (before string, special *addedToken, after string) {
	before = text
	for i, token := range t.Special {
		if at := strings.Index(text, token.Content); at >= 0 && at < len(before) {
			before, special, after = text[:at], &t.Special[i], text[at+len(token.Content):]
		}
	}
	return before, special, after
}

// Size returns the number of tokens in the vocabulary.
func (t *Tokenizer) Size() int { return len(t.starts)/4 - 1 }
