package eval

import (
	"encoding/json"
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
		if got, err := Parse("f", []byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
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
		if _, err := Parse("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: error is %v, want %s", text, err, want)
		}
	}
}

// echo reads its answers from the prompt: "shown ids / found ids".
type echo struct{}

func (echo) Recall(prompt string) ([]string, error) {
	shown, _, _ := strings.Cut(prompt, "/")
	return strings.Fields(shown), nil
}

func (echo) Search(prompt string) ([]string, error) {
	_, found, _ := strings.Cut(prompt, "/")
	return strings.Fields(found), nil
}

func (echo) Resolve(ref string) []string { return strings.Fields(strings.TrimPrefix(ref, "gone")) }

func TestRun(t *testing.T) {
	r, err := Run([]Case{
		{Line: 1, Prompt: "a b / a b", Relevant: []string{"a"}},
		{Line: 2, Prompt: "/ b a", Relevant: []string{"a"}},
		{Line: 3, Prompt: "b / b", Relevant: []string{"gone"}},
		{Line: 4, Prompt: "/ a"},
		{Line: 5, Prompt: "a / a"},
	}, echo{})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := [...]Share{r.Served, r.Quiet, r.Precision, r.Hit}, [...]Share{{1, 3}, {1, 2}, {1, 4}, {2, 3}}; got != want {
		t.Errorf("figures are %v, want %v", got, want)
	}
	if len(r.Misses) != 3 || r.Misses[0].Rank != 2 || !reflect.DeepEqual(r.Unknown, []Label{{3, "gone"}}) {
		t.Errorf("misses %+v, unknown %+v", r.Misses, r.Unknown)
	}
	if text, _ := json.Marshal([]Share{{1, 4}, {}}); string(text) != "[0.25,null]" {
		t.Errorf("JSON is %s", text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"q": "x", "relevant": ["a"]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if cases, err := Parse("f", data); (err == nil) == (len(cases) == 0) {
			t.Errorf("%d cases with error %v", len(cases), err)
		}
	})
}
