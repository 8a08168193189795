package words

import (
	_ "embed"
	"strings"
	"unicode/utf8"
)

// frequencies holds entries such as "build:7", sorted by their bytes and parted
// by one space or line break, so that it can be searched as it stands. Each is a
// term with its commonness in tenths. The English levels come from counts in
// 2,000 prompts and 1,000 notes of public projects, for stems that at least four
// projects use, with a floor for everyday words. Russian, Chinese, Japanese and
// Korean have short lists of everyday words.
//
//go:embed frequency.txt
var frequencies string

const (
	numberCommonness = 0.5 // a count, a day or a line number
	// UnmeasuredCommonness is assumed for a word of a language that the table hardly covers.
	UnmeasuredCommonness = 0.2
)

// Commonness says how much a term from Terms or Analyze is used in work on any
// software: 0 for pgbouncer, 0.9 for file. A store cannot tell this by itself,
// since a word that only one of its lessons has may still be in every other prompt.
func Commonness(term string) float64 {
	if len(term) <= 2 && strings.Trim(term, "0123456789") == "" {
		return numberCommonness
	}
	for rest := frequencies; rest != ""; {
		start := strings.LastIndexAny(rest[:len(rest)/2], " \n") + 1
		colon := start + strings.IndexByte(rest[start:], ':')
		switch listed := rest[start:colon]; {
		case listed == term:
			return float64(rest[colon+1]-'0') / 10
		case listed < term:
			rest = strings.TrimLeft(rest[colon+2:], " \r\n")
		default:
			rest = rest[:start]
		}
	}
	if r, _ := utf8.DecodeRuneInString(term); r >= utf8.RuneSelf && !isRussian(r) {
		return UnmeasuredCommonness
	}
	return 0
}
