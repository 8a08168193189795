package recall

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestParseReadsFilesAsSaved(t *testing.T) {
	const text = "{\"q\": \"учёт\", \"relevant\": [\"a\"], \"note\": 1}\r\n\r\n{\"q\": \"ok\", \"relevant\": []}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	want := []Case{{Line: 1, Prompt: "учёт", Relevant: []string{"a"}}, {Line: 3, Prompt: "ok", Relevant: []string{}}}
	for _, saved := range []string{text, "\uFEFF" + text, utf16} {
		if got, err := ParseCases("f", []byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestParseNamesLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "f: the file has no prompts",
		"\n{":                         "f:2: the line is not valid JSON",
		`[]`:                          "f:1: each line must be an object",
		`{"q": 1}`:                    `f:1: "q" cannot be a JSON number`,
		`{"relevant": []}`:            `f:1: "q", the prompt, is missing`,
		`{"q": "x"}`:                  `f:1: "relevant" is missing`,
		`{"q": "x", "relevant": "a"}`: `f:1: "relevant" must be a list`,
	} {
		if _, err := ParseCases("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: error is %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"q": "x", "relevant": ["a"]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if cases, err := ParseCases("f", data); (err == nil) == (len(cases) == 0) {
			t.Errorf("%d cases with error %v", len(cases), err)
		}
	})
}
