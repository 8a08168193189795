// Package bert runs a BERT sentence encoder, such as all-MiniLM-L6-v2, with
// matrix products in 8-bit integers. [Quantize] converts a safetensors file once,
// and [Load] uses the result in place. A [Tokenizer] makes the input.
//
// Activations are kept in panels of 16 tokens: a panel is a list of rows, one a
// feature, and each row has that feature of all 16 tokens. A vector instruction
// then works on many tokens at once. Weights are kept alike, with a lane for each
// of 16 output features.
package bert

import (
	"errors"
	"fmt"
	"io"
	"slices"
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
	const maxSize, maxVocabulary = 1 << 16, 1 << 20 // the first keeps a dot product within an int32
	sizes := []int{c.Hidden, c.Intermediate, c.Heads, c.Layers, c.MaxTokens, c.TokenTypes}
	if slices.Min(sizes) <= 0 || slices.Max(sizes) > maxSize || c.Vocabulary <= 0 || c.Vocabulary > maxVocabulary ||
		c.Hidden%(c.Heads*lanes) != 0 || c.Intermediate%lanes != 0 {
		return errors.New("the sizes in its configuration are missing or unusual")
	}
	return nil
}

// A Model is safe for concurrent use.
type Model struct {
	Config
	source  io.ReaderAt // the safetensors file
	tables  tables
	types   []float32
	norm    affine
	layers  []layer
	kernels kernels
}

// tables are the offsets of the embeddings in the safetensors file. They are read from
// there, since they are half of a model or more and a text needs only a few of their rows.
type tables struct{ Words, Positions int64 }

// An affine is the parameters of a layer norm.
type affine struct{ weight, bias []float32 }

type layer struct {
	query, key, value, attended, up, down linear
	attendedNorm, downNorm                affine
}
