package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
)

// Stem returns the stem of a word that is in lower case.
func Stem(word string) string { return stem(word) }

// stem reduces a folded word by the rules of the script it ends in.
func stem(word string) string {
	last, _ := utf8.DecodeLastRuneInString(word)
	switch {
	case 'a' <= last && last <= 'z':
		return stemEnglish(word)
	case isRussian(last):
		return stemRussian(word)
	case unicode.Is(unicode.Greek, last):
		return stemGreek(word)
	}
	return word
}

func snowball(rules func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	rules(env)
	return env.Current()
}

func stemEnglish(word string) string {
	switch word {
	case "apis", "uris", "clis", "cpus", "gpus", "guis", "menus":
		return word[:len(word)-1] // Snowball takes these for Latin singulars
	case "ids", "dbs", "prs", "vms":
		return word[:2]
	case "children":
		return "child"
	case "indices":
		return "index"
	case "added", "adding":
		return "add"
	case "built":
		return "build"
	case "broke", "broken":
		return "break"
	case "hidden":
		return "hide"
	case "threw", "thrown":
		return "throw"
	}
	if len(word) <= 3 && !strings.HasSuffix(word, "y") {
		return word // mostly abbreviations: aws, dns, ios
	}
	return snowball(english.Stem, word)
}

// stemRussian mends two gaps in Snowball. It cuts a bare stem that looks like
// an ending (систем, but система), so the rules run until nothing changes;
// and it keeps the vowel that comes and goes (ошибок, but ошибка).
func stemRussian(word string) string {
	const shortest = 3 * len("я")
	if strings.HasSuffix(word, "пись") {
		return strings.TrimSuffix(word, "ь") // запись is no reflexive verb
	}
	word = snowball(russian.Stem, word)
	for {
		next := snowball(russian.Stem, word)
		if next == word || len(next) <= shortest {
			break
		}
		word = next
	}
	for _, ending := range [...]string{"ок", "ек", "ец"} {
		head, ok := strings.CutSuffix(word, ending)
		if !ok || len(head) < shortest {
			continue
		}
		if last, _ := utf8.DecodeLastRuneInString(head); strings.ContainsRune("аеиоуыэюя", last) {
			head += "й"
		}
		return strings.TrimSuffix(head, "ь") + ending[len("о"):]
	}
	if head, ok := strings.CutSuffix(word, "ьк"); ok {
		return head + "к"
	}
	return word
}

// stemGreek removes the commonest endings of nouns and adjectives.
func stemGreek(word string) string {
	for _, ending := range [...]string{
		"τοσ", "των", "τα", "εισ", "εων", "ουσ", "οσ", "ου", "οι", "ων", "εσ", "ησ", "ασ", "α", "η", "ο", "ε", "ι",
	} {
		head, ok := strings.CutSuffix(word, ending)
		if !ok || utf8.RuneCountInString(head) < 3 {
			continue
		}
		if !strings.HasPrefix(ending, "τ") {
			return head
		}
		if strings.HasSuffix(head, "μα") { // σφάλματος, σφάλματα: as σφάλμα
			return strings.TrimSuffix(head, "α")
		}
	}
	return word
}
