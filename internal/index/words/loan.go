package words

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// A shorter stem sounds like some English word by chance.
	shortestLoan = 4
	longestLoan  = 12
	maxSpellings = 32
)

// Loans returns the English terms that a Russian one may be a respelling of:
// skill for скилл, statusline for статуслайн. Most are no words, so the caller
// keeps those that its texts have.
func Loans(term string) []string {
	term = strings.ReplaceAll(term, "ь", "")
	if n := utf8.RuneCountInString(term); n < shortestLoan || n > longestLoan {
		return nil
	}
	spellings := []spelling{{}}
	for rest := term; rest != ""; {
		sound, written := englishFor(rest)
		if sound == "" {
			return nil
		}
		spellings, rest = extend(spellings, strings.Fields(written)), rest[len(sound):]
	}
	terms := make([]string, 0, 2*len(spellings))
	for _, s := range spellings {
		terms = append(terms, stem(s.text), stem(s.text+"e")) // a final e is silent
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

type spelling struct {
	text   string
	oddity int // how far down their lists its letters were, in sum
}

// extend returns the likeliest ways to go on with one of the endings.
func extend(starts []spelling, endings []string) []spelling {
	longer := make([]spelling, 0, len(starts)*len(endings))
	for rank, ending := range endings {
		for _, start := range starts {
			longer = append(longer, spelling{start.text + ending, start.oddity + rank})
		}
	}
	slices.SortStableFunc(longer, func(a, b spelling) int { return a.oddity - b.oddity })
	return longer[:min(len(longer), maxSpellings)]
}

// englishFor returns the sound that starts a word and how English writes it, or
// nothing for a letter that borrowed words do not have.
func englishFor(word string) (sound, written string) {
	for entry := range strings.SplitSeq(sounds, ",") {
		if sound, written, _ := strings.Cut(entry, " "); strings.HasPrefix(word, sound) {
			return sound, written
		}
	}
	return "", ""
}

// sounds lists pairs of letters before single ones, and the likeliest spelling first.
const sounds = "ай i y igh,ей a ay ai,эй a ay ai,ой oy oi,ау ou ow au,оу o ow oa," +
	"дж j g dg,кс x ks,кв qu,лл ll,сс ss,шн tion ssion,ци ti ci," +
	"а a u,б b,в v w,г g,д d,е e a ea,э a e,ж g,з z s,и i ee ea y,й y,к c k ck,л l ll,м m,н n,о o a,п p,р r," +
	"с s c ss,т t th,у u oo,ф f ph,х h ch,ц c,ч ch tch,ш sh ch,ю u ew"
