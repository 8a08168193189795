package bert

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A modelShape is the sizes of a BERT model.
type modelShape struct{ Hidden, Intermediate, Heads, Layers, MaxTokens, Vocabulary int }

// randomWeights returns a safetensors file of random weights.
func randomWeights(s modelShape, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	return weights(s, func(name string, shape []int, _ int) float64 {
		if strings.HasSuffix(name, "LayerNorm.weight") {
			return 1 + random.NormFloat64()/10
		}
		return random.NormFloat64() / math.Sqrt(float64(shape[len(shape)-1]))
	})
}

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
