package words

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A word that is misspelled for the search, or that stems in a way that
// linesWith does not foresee, would be ignored without a sign.
func TestEveryListedWordCanBeFound(t *testing.T) {
	for _, list := range []string{chatter, synonyms} {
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

func TestEveryFrequencyCanBeFound(t *testing.T) {
	for entry := range strings.FieldsSeq(frequencies) {
		term, tenths, _ := strings.Cut(entry, ":")
		if got := fmt.Sprintf("%.0f", 10*Commonness(term)); got != tenths {
			t.Errorf("%s is found with %s tenths; is it out of order?", entry, got)
		}
	}
}

func TestCommonness(t *testing.T) {
	var last float64
	for i, word := range []string{"pgbouncer", "数据", "migrations", "42", "добавь", "making"} {
		got := Commonness(Terms(word)[0])
		if i == 0 && got != 0 || i > 0 && got <= last {
			t.Errorf("%s has %v after %v", word, got, last)
		}
		last = got
	}
	if !IsChatter(Terms("Thanks")[0]) || !IsChatter(Terms("tries")[0]) || IsChatter("webhook") {
		t.Error("chatter is not told from a subject")
	}
}

func TestSynonyms(t *testing.T) {
	for word, other := range map[string]string{"DB": "databases", "миграции": "migration", "k8s": "Kubernetes"} {
		if got := Synonyms(Terms(word)[0]); !slices.Contains(got, Terms(other)[0]) {
			t.Errorf("%s gives %q", word, got)
		}
	}
}
