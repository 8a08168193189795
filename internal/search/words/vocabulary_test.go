package words

import (
	"slices"
	"strings"
	"testing"
)

// A word that is misspelled for the search, or that stems in a way that
// linesWith does not foresee, would be ignored without a sign.
func TestEveryListedWordCanBeFound(t *testing.T) {
	for _, list := range []string{chatter, common, familiar, synonyms} {
		for line := range strings.Lines(list) {
			if line[0] == '#' {
				continue
			}
			for word := range strings.FieldsSeq(line) {
				terms := Terms(word)
				if len(terms) == 0 {
					t.Errorf("%q is a stop word", word)
				} else if len(slices.Collect(linesWith(list, terms[len(terms)-1]))) == 0 {
					t.Errorf("%q is not found as %q", word, terms)
				}
			}
		}
	}
}

func TestFrequencyOf(t *testing.T) {
	for word, want := range map[string]Frequency{
		"Thanks": Chatter, "tries": Chatter, "making": Common, "42": Common, "добавь": Common,
		"errors": Familiar, "webhook": Rare, "conversation": Rare, "404": Rare,
	} {
		if got := FrequencyOf(Terms(word)[0]); got != want {
			t.Errorf("%s is in class %d, want %d", word, got, want)
		}
	}
}

func TestSynonyms(t *testing.T) {
	for word, other := range map[string]string{"DB": "databases", "миграции": "migration", "k8s": "Kubernetes"} {
		if got := Synonyms(Terms(word)[0]); !slices.Contains(got, Terms(other)[0]) {
			t.Errorf("%s gives %q", word, got)
		}
	}
}
