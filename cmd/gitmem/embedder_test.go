package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// startEmbedder is the script command `embedder MODE`. It starts a stand-in
// embeddings server and puts its address in $EMBEDDER. MODE is plain, wider
// (more dimensions), slow (never answers) or down. The mode folder writes a
// stand-in local model to $WORK/model instead.
func startEmbedder(ts *testscript.TestScript, _ bool, args []string) {
	handler := embeddingsServer(0)
	switch args[0] {
	case "folder":
		ts.Check(writeModel(ts.Getenv("WORK") + "/model"))
		return
	case "wider":
		handler = embeddingsServer(2)
	case "slow":
		handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})
	case "down":
		handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	}
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	ts.Setenv("EMBEDDER", server.URL)
}

// embeddingsServer gives vectors with a dimension for each group of synonyms, one for all other words, and extra ones.
func embeddingsServer(extra int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request) // the client reports a reply without vectors
		var items []string
		for _, text := range request.Input {
			v := make([]float32, 1+len(synonyms())+extra)
			v[0] = 0.1
			for i, group := range synonyms() {
				for _, word := range group {
					v[1+i] += float32(strings.Count(strings.ToLower(text), word))
				}
			}
			vector, _ := json.Marshal(v)
			items = append(items, fmt.Sprintf(`{"embedding":%s}`, vector))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(items, ","))
	}
}

type modelShape struct{ Hidden, Intermediate, Heads, Layers, MaxTokens, Vocabulary int }

// weights returns a safetensors file.
func weights(s modelShape, value func(name string, shape []int, at int) float64) []byte {
	var entries []string
	var data []byte
	tensor := func(name string, shape ...int) {
		start, count := len(data), 1
		for _, n := range shape {
			count *= n
		}
		for at := range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value(name, shape, at))))
		}
		sizes, _ := json.Marshal(shape)
		entries = append(entries, fmt.Sprintf(`%q:{"dtype":"F32","shape":%s,"data_offsets":[%d,%d]}`, name, sizes, start, len(data)))
	}
	affine := func(name string, shape ...int) {
		tensor(name+".weight", shape...)
		tensor(name+".bias", shape[0])
	}
	tensor("embeddings.word_embeddings.weight", s.Vocabulary, s.Hidden)
	tensor("embeddings.position_embeddings.weight", s.MaxTokens, s.Hidden)
	tensor("embeddings.token_type_embeddings.weight", 2, s.Hidden)
	affine("embeddings.LayerNorm", s.Hidden)
	for i := range s.Layers {
		layer := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			affine(layer+"attention."+name, s.Hidden, s.Hidden)
		}
		affine(layer+"attention.output.LayerNorm", s.Hidden)
		affine(layer+"intermediate.dense", s.Intermediate, s.Hidden)
		affine(layer+"output.dense", s.Hidden, s.Intermediate)
		affine(layer+"output.LayerNorm", s.Hidden)
	}
	header := `{"__metadata__":{"format":"pt"},` + strings.Join(entries, ",") + "}"
	header += strings.Repeat(" ", -len(header)&7)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
}

// writeModel writes a small model to a folder. Like the server, it knows a few
// groups of synonyms and takes all other words to mean nothing.
func writeModel(dir string) error {
	words := slices.Concat([]string{"[UNK]", "[CLS]", "[SEP]"}, slices.Concat(synonyms()...))
	s := modelShape{Hidden: 16, Intermediate: 16, Heads: 1, Layers: 1, MaxTokens: 128, Vocabulary: len(words)}
	data := weights(s, func(name string, _ []int, at int) float64 {
		if strings.HasSuffix(name, "LayerNorm.weight") {
			return 1
		}
		if name == "encoder.layer.0.output.LayerNorm.bias" && at == s.Hidden-1 {
			return 0.01 // so that no text's vector is zero
		}
		if name != "embeddings.word_embeddings.weight" {
			return 0
		}
		// Each group has a pair of features, +1 and -1, which a layer norm keeps apart.
		word, feature := words[at/s.Hidden], at%s.Hidden
		group := slices.IndexFunc(synonyms(), func(g []string) bool { return slices.Contains(g, word) })
		if feature/2 == group {
			return float64(1 - feature%2*2)
		}
		return 0
	})
	var vocabulary []string
	for id, word := range words {
		vocabulary = append(vocabulary, fmt.Sprintf("%q:%d", word, id))
	}
	tokenizer := `{"normalizer":{"type":"BertNormalizer","lowercase":true},
		"model":{"unk_token":"[UNK]","continuing_subword_prefix":"##","max_input_chars_per_word":100,"vocab":{` + strings.Join(vocabulary, ",") + `}}}`
	config := fmt.Sprintf(`{"model_type":"bert","hidden_act":"gelu","hidden_size":%d,"intermediate_size":%d,"num_attention_heads":%d,
		"num_hidden_layers":%d,"max_position_embeddings":%d,"vocab_size":%d,"type_vocab_size":2,"layer_norm_eps":1e-12}`,
		s.Hidden, s.Intermediate, s.Heads, s.Layers, s.MaxTokens, s.Vocabulary)
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o644),
		os.WriteFile(filepath.Join(dir, "tokenizer.json"), []byte(tokenizer), 0o644),
		os.WriteFile(filepath.Join(dir, "model.safetensors"), data, 0o644),
	)
}

func synonyms() [][]string {
	return [][]string{{"automobile", "vehicle"}, {"physician", "doctor"}, {"deploy", "rollout"}}
}
