package words

import (
	"slices"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	for text, want := range map[string]string{
		"hay que cambiar el color del botón":             "es",
		"não edite uma migração que já foi aplicada":     "pt",
		"il faut vider le cache avant de déployer":       "fr",
		"Die Migration darf nicht mehr geändert werden":  "de",
		"non modificare mai una migrazione già eseguita": "it",
		"de cache moet je niet zelf leegmaken":           "nl",
		"Işık teması için renkler ayrı dosyada":          "tr",
		"nie można tego zmienić bez testów":              "pl",
		"треба оновити це після релізу":                  "uk",
		"migrace se musí spustit před nasazením":         "cs",
		"không được sửa mã đã phát hành":                 "vi",
		"why does the worker die, is it the MIT build?":  "",
		"pros and cons of the DER encoding":              "",
		"run /usr/bin/env in the os package":             "",
		"the café is closed":                             "",
		"поправь миграцию, пожалуйста":                   "",
	} {
		if got := Detect(text).String(); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestEveryFunctionWordCanBeFound(t *testing.T) {
	for line := range strings.Lines(grammarText) {
		for _, word := range strings.Fields(line)[1:] {
			if line[0] != '#' && grammarOfToken(word) == 0 {
				t.Errorf("%q of %s is not found", word, line[:2])
			}
		}
	}
}

func TestDotlessI(t *testing.T) {
	for _, spelling := range []string{"Işık", "IŞIK", "isik", "İşik"} {
		if got := Terms(spelling); !slices.Equal(got, Terms("ışık")) {
			t.Errorf("%s gives %q", spelling, got)
		}
	}
}

// termsIn returns a text's terms as the index has them.
func termsIn(text string) (terms []string) {
	language := Detect(text)
	for token := range Split(text) {
		for _, term := range language.Analyze(token) {
			terms = append(terms, term.Text)
		}
	}
	return terms
}

func TestFunctionWordsGiveNoTerm(t *testing.T) {
	for _, text := range []string{
		"هل يَجِبُ أن يكون هذا قبل ذلك، ولكن كيف", "האם אני צריך את זה וגם לפני כן", "क्या मुझे यह पहले करना चाहिए",
		"我们是不是应该在这之前做呢", "這個可以嗎", "tôi có cần phải làm việc này trước không",
		"mám to udělat před tím, nebo ne", "왜 안 그",
	} {
		if terms := termsIn(text); terms != nil {
			t.Errorf("%s gives %q", text, terms)
		}
	}
}

func TestWordsAmongFunctionWordsAreKept(t *testing.T) {
	for text, words := range map[string]string{
		"在本地的时区里分区":                    "本地 时区 分区",
		"不要在事务里加锁":                     "事务 锁",
		"락은 트랜잭션 밖에서 잡는다":              "락 트랜잭션",
		"không được sửa mã của thẻ":    "mã thẻ",
		"يجب أن تعمل التَّرحيلات أولا": "الترحيلات اولا",
	} {
		for word := range strings.FieldsSeq(words) {
			if terms := Terms(word); len(terms) == 0 || !slices.Contains(termsIn(text), terms[0]) {
				t.Errorf("%s gives %q, and so is not found by %s", text, termsIn(text), word)
			}
		}
	}
}
