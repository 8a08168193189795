//go:build model

package embed

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitmem/internal/local"
	"gitmem/internal/search/embed/bert"
)

// A reference is what tokenizers 0.22 and ONNX Runtime, in float32, gave for a text. The
// vector is the default model's, in thousandths.
type reference struct {
	Text               string
	Tokens             []int32
	MultilingualTokens []int32 `json:"multilingual_tokens"`
	Vector             []float32
}

func references(t *testing.T) (all []reference) {
	data, err := os.ReadFile("testdata/reference.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var r reference
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func TestRealModelsTokensEqualTheReference(t *testing.T) {
	for _, m := range knownModels() {
		m.Files = slices.DeleteFunc(m.Files, func(f hubFile) bool { return f.Path != tokenizerFile })
		dir, err := fetch(t.Context(), m, Progress{})
		if err != nil {
			t.Fatal(err)
		}
		source, err := os.ReadFile(filepath.Join(dir, tokenizerFile))
		if err != nil {
			t.Fatal(err)
		}
		compiled, err := bert.CompileTokenizer(source)
		if err != nil {
			t.Fatal(err)
		}
		tokenizer, err := bert.LoadTokenizer(compiled)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range references(t) {
			want := r.Tokens
			if m.Name == MultilingualModel {
				want = r.MultilingualTokens
			}
			if got := tokenizer.Encode(r.Text, 512); !slices.Equal(got, want) {
				t.Errorf("%s, %q:\n got %v\nwant %v", m.Name, r.Text, got, want)
			}
		}
	}
}

func TestRealModelsVectorsAreCloseToTheReference(t *testing.T) {
	dir, err := Obtain(t.Context(), "", Progress{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := openLocal(dir, local.Dir(t.TempDir()), preparing)
	if err != nil {
		t.Fatal(err)
	}
	defer m.close()
	for _, r := range references(t) {
		got, err := m.embed(t.Context(), []string{r.Text}, aPassage)
		if err != nil {
			t.Fatal(err)
		}
		if cosine := dot(got[0], normalise(r.Vector)); cosine < 0.993 {
			t.Errorf("%q: cosine %f", r.Text, cosine)
		}
	}
}
