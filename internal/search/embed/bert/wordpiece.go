package bert

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// appendWordPieces stops after the word that reaches limit.
func (t *Tokenizer) appendWordPieces(ids []int32, text string, limit int) []int32 {
	for word := range strings.FieldsSeq(t.normalizeBERT(text)) {
		if len(ids) >= limit {
			break
		}
		ids = t.appendWord(ids, word)
	}
	return ids
}

// normalizeBERT also puts spaces around what is a word by itself.
func (t *Tokenizer) normalizeBERT(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '\t' || r == '\n' || r == '\r' {
			return ' '
		}
		if r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) {
			return -1
		}
		return r
	}, text)
	if t.StripAccents {
		text = norm.NFD.String(text)
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case t.StripAccents && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || t.SplitHan && isHan(r):
			out.WriteString(" " + string(r) + " ")
		case t.Lowercase:
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isHan has the reference's ranges, which are not quite Unicode's.
func isHan(r rune) bool {
	return 0x4E00 <= r && r <= 0x9FFF || 0x3400 <= r && r <= 0x4DBF || 0xF900 <= r && r <= 0xFAFF ||
		0x20000 <= r && r <= 0x2A6DF || 0x2A700 <= r && r <= 0x2B81F || 0x2B920 <= r && r <= 0x2CEAF || 0x2F800 <= r && r <= 0x2FA1F
}

// appendWord takes the longest known piece again and again. A word that cannot
// be finished so is one unknown token.
func (t *Tokenizer) appendWord(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > t.MaxWord {
		return append(ids, t.Unknown)
	}
	start := len(ids)
	for prefix := ""; word != ""; prefix = t.Continuation {
		end := min(len(word), t.Longest)
		for ; end > 0; end-- {
			if id, found := t.find(prefix + word[:end]); found {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:start], t.Unknown)
		}
		word = word[end:]
	}
	return ids
}
