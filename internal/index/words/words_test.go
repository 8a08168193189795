package words

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"The migrations aren't applied": "migrat appli",
		"CI and the DB":                 "ci db",
		"parseHTTPResponse":             "pars http respons parsehttprespons",
		"user_id userIDs":               "user id userid user id userid",
		"src/app.config.ts:42":          "src app config ts appconfigt 42",
		"PROJ-123 TS2345 1fac7b7f":      "proj 123 proj123 ts 2345 ts2345 1fac7b7f",
		"go 1.23, C++ or C#":            "go 23 1.23 c++ c#",
		"the user’s l'erreur":           "user erreur",
		"数据库DB迁移":                       "数据 据库 db 迁移",
		"\xff\xfe -- __ ...":            "",
		strings.Repeat("x", 40_000):     "",
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("Terms(%.40q) = %q, want %q", text, got, want)
		}
	}
}

func TestSpellingsOfOneWordAgree(t *testing.T) {
	for _, forms := range [][]string{
		{"учёт", "учет", "уче\u0308т", "УЧЕТА"},
		{"ошибок", "ошибка", "ошибками"},
		{"настроек", "настройка"},
		{"систем", "система"},
		{"столбец", "столбцы"},
		{"файл", "фаи\u0306лы"},
		{"café", "cafe\u0301", "CAFE"},
		{"Straße", "strasse"},
		{"σφάλμα", "ΣΦΑΛΜΑΤΑ", "σφάλματος"},
		{"βάση", "βάσης"},
		{"try", "tries"},
		{"add", "added"},
		{"API", "APIs", "ＡＰＩ"},
		{"データ", "テ\u3099ータ", "ﾃﾞｰﾀ"},
		{"한글", "\u1112\u1161\u11ab\u1100\u1173\u11af"},
		{"max_retries", "maxRetries", "MAX-RETRIES"},
	} {
		want := Terms(forms[0])
		for _, form := range forms[1:] {
			if got := Terms(form); len(got) == 0 || !slices.Equal(got, want) {
				t.Errorf("%q gives %q, but %q gives %q", form, got, forms[0], want)
			}
		}
	}
}

func TestDifferentWordsStayApart(t *testing.T) {
	for _, pair := range [][2]string{{"interface", "internet"}, {"1.23", "12.3"}, {"aws", "aw"}, {"интерфейс", "интернет"}} {
		if slices.Equal(Terms(pair[0]), Terms(pair[1])) {
			t.Errorf("%q and %q give the same terms", pair[0], pair[1])
		}
	}
}

func TestGaps(t *testing.T) {
	var got []Gap
	for _, gap := range Split("one, two\nthree. four\r\n\r\nfive.six") {
		got = append(got, gap)
	}
	if want := []Gap{Space, Space, Line, Sentence, Paragraph}; !slices.Equal(got, want) {
		t.Errorf("gaps = %v, want %v", got, want)
	}
}

func FuzzTerms(f *testing.F) {
	f.Add("parseHTTP_v1.2 don't учёт 数据库 ﾃﾞｰﾀ σφάλμα c++")
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range Terms(text) {
			if term == "" || !utf8.ValidString(term) {
				t.Errorf("bad term %q", term)
			}
		}
	})
}

func BenchmarkTerms(b *testing.B) {
	text := strings.Repeat("Never edit an applied migration in db/migrations; call addColumn. Ошибки учёта.\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Terms(text)
	}
}
