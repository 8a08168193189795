// Package bert runs a BERT sentence encoder, such as all-MiniLM-L6-v2, on
// weights that it reads in place from a mapped safetensors file. A [Tokenizer]
// makes its input.
//
// Activations are kept in panels of 16 tokens: a panel is a list of rows, one a
// feature, and each row has that feature of all 16 tokens. A vector instruction
// then works on many tokens at once and takes the weights one number at a time,
// in the order of the file. So nothing is converted or copied at start-up.
package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// Config is the part of a model's config.json that matters here.
type Config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	Positions    string  `json:"position_embedding_type"`
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	MaxTokens    int     `json:"max_position_embeddings"`
	Vocabulary   int     `json:"vocab_size"`
	TokenTypes   int     `json:"type_vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
	// FirstToken takes a text's vector from its first token, not from the mean of all.
	FirstToken bool `json:"pooling_mode_cls_token"`
}

func (c Config) check() error {
	if c.Type != "bert" || c.Activation != "gelu" || c.Positions != "" && c.Positions != "absolute" {
		return fmt.Errorf("only BERT encoders with GELU can be run, and this is %q with %q", c.Type, c.Activation)
	}
	sizes := []int{c.Hidden, c.Intermediate, c.Heads, c.Layers, c.MaxTokens, c.Vocabulary, c.TokenTypes}
	if slices.Min(sizes) <= 0 || slices.Max(sizes) > 1<<20 || c.Hidden%(c.Heads*blockRows) != 0 || c.Intermediate%blockRows != 0 {
		return errors.New("the sizes in its configuration are missing or unusual")
	}
	return nil
}

// A Model is safe for concurrent use.
type Model struct {
	Config
	words, positions, types []float32
	norm                    affine
	layers                  []layer
	kernels                 kernels
}

// An affine is the parameters of a linear map or of a layer norm.
type affine struct{ weight, bias []float32 }

type layer struct {
	query, key, value, attended, attendedNorm affine
	up, down, downNorm                        affine
}

// New returns the model in a safetensors file's content, which must outlive it.
func New(c Config, safetensors []byte) (*Model, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	f, err := parseTensors(safetensors)
	if err != nil {
		return nil, err
	}
	m := &Model{
		Config:    c,
		words:     f.floats("embeddings.word_embeddings.weight", c.Vocabulary, c.Hidden),
		positions: f.floats("embeddings.position_embeddings.weight", c.MaxTokens, c.Hidden),
		types:     f.floats("embeddings.token_type_embeddings.weight", c.TokenTypes, c.Hidden),
		norm:      f.affine("embeddings.LayerNorm", c.Hidden),
		kernels:   availableKernels()[0],
	}
	for i := 0; i < c.Layers && f.err == nil; i++ {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:        f.affine(name+"attention.self.query", c.Hidden, c.Hidden),
			key:          f.affine(name+"attention.self.key", c.Hidden, c.Hidden),
			value:        f.affine(name+"attention.self.value", c.Hidden, c.Hidden),
			attended:     f.affine(name+"attention.output.dense", c.Hidden, c.Hidden),
			attendedNorm: f.affine(name+"attention.output.LayerNorm", c.Hidden),
			up:           f.affine(name+"intermediate.dense", c.Intermediate, c.Hidden),
			down:         f.affine(name+"output.dense", c.Hidden, c.Intermediate),
			downNorm:     f.affine(name+"output.LayerNorm", c.Hidden),
		})
	}
	if f.err != nil {
		return nil, f.err
	}
	return m, nil
}

// A safetensors file is a little-endian uint64, that many bytes of JSON which
// name each tensor's type, shape and place, and then the data.
type tensorFile struct {
	tensors map[string]tensorInfo
	data    []byte
	err     error // the first tensor that could not be had
}

type tensorInfo struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

func parseTensors(file []byte) (*tensorFile, error) {
	const maxHeader = 16 << 20
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(min(len(file)-8, maxHeader)) {
		return nil, errors.New("it is not a safetensors file")
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	f := &tensorFile{data: file[end:]}
	if err := json.Unmarshal(file[8:end], &f.tensors); err != nil {
		return nil, fmt.Errorf("its list of tensors: %w", err)
	}
	return f, nil
}

func (f *tensorFile) affine(name string, shape ...int) affine {
	return affine{f.floats(name+".weight", shape...), f.floats(name+".bias", shape[0])}
}

func (f *tensorFile) floats(name string, shape ...int) []float32 {
	t, found := f.tensors[name]
	if !found {
		t, found = f.tensors["bert."+name]
	}
	count := 1
	for _, n := range shape {
		count *= n
	}
	start, end := t.Offsets[0], t.Offsets[1]
	switch {
	case f.err != nil:
	case !found:
		f.err = fmt.Errorf("tensor %s is missing", name)
	case t.Type != "F32":
		f.err = fmt.Errorf("tensor %s is %s, and only F32 can be read", name, t.Type)
	case !slices.Equal(t.Shape, shape):
		f.err = fmt.Errorf("tensor %s has shape %v, not %v", name, t.Shape, shape)
	case start < 0 || end < start || end > len(f.data) || end-start != 4*count:
		f.err = fmt.Errorf("tensor %s is cut short", name)
	default:
		return unsafe.Slice((*float32)(unsafe.Pointer(&f.data[start])), count)
	}
	return nil
}
