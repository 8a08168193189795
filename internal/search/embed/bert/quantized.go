package bert

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"unsafe"
)

// A quantized model is a header, the tensors in the order of [Model.tensors], and a CRC-32
// of all that. Each is as it lies in memory, and starts at a multiple of 64 bytes.
//
//	header  quantizedMagic, which ends in the format's version; the [tables]; zeros
//	vector  float32s
//	linear  the scales of each panel; the quads of each panel; the vectors usualIn and usualOut
const (
	quantizedMagic = "gitmem-weights-1"
	headerSize     = 64
)

// A tensor is a part of the model: its name and shape in a safetensors file, and the
// field of a [Model] that holds it, which is either vector or linear.
type tensor struct {
	name   string
	shape  []int
	factor float32 // by which it is multiplied
	vector *[]float32
	linear *linear // its bias is a tensor of its own
}

// tensors gives the model its layers, and lists all that it keeps in the quantized file.
func (m *Model) tensors() (all []tensor) {
	vector := func(to *[]float32, name string, factor float32, shape ...int) {
		all = append(all, tensor{name: name, shape: shape, factor: factor, vector: to})
	}
	norm := func(to *affine, name string) {
		vector(&to.weight, name+".LayerNorm.weight", 1, m.Hidden)
		vector(&to.bias, name+".LayerNorm.bias", 1, m.Hidden)
	}
	dense := func(to *linear, name string, factor float32, outputs, inputs int) {
		all = append(all, tensor{name: name + ".weight", shape: []int{outputs, inputs}, factor: factor, linear: to})
		vector(&to.bias, name+".bias", factor, outputs)
	}
	vector(&m.types, "embeddings.token_type_embeddings.weight", 1, m.TokenTypes, m.Hidden)
	norm(&m.norm, "embeddings")
	// Attention divides its scores by the root of a head's size, which is done to the queries' weights instead.
	perRoot := float32(1 / math.Sqrt(float64(m.Hidden/m.Heads)))
	m.layers = make([]layer, m.Layers)
	for i := range m.layers {
		l, name := &m.layers[i], fmt.Sprintf("encoder.layer.%d.", i)
		dense(&l.query, name+"attention.self.query", perRoot, m.Hidden, m.Hidden)
		dense(&l.key, name+"attention.self.key", 1, m.Hidden, m.Hidden)
		dense(&l.value, name+"attention.self.value", 1, m.Hidden, m.Hidden)
		dense(&l.attended, name+"attention.output.dense", 1, m.Hidden, m.Hidden)
		norm(&l.attendedNorm, name+"attention.output")
		dense(&l.up, name+"intermediate.dense", 1, m.Intermediate, m.Hidden)
		dense(&l.down, name+"output.dense", 1, m.Hidden, m.Intermediate)
		norm(&l.downNorm, name+"output")
	}
	return all
}

// Quantize turns a safetensors file of float32 weights into what [Load] takes.
// sample is the tokens of any text, such as the empty one.
func Quantize(c Config, safetensors io.ReaderAt, sample []int32) ([]byte, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	f, err := openTensors(safetensors)
	if err != nil {
		return nil, err
	}
	m := &Model{Config: c, source: safetensors, kernels: availableKernels()[0]}
	if m.tables.Words, _, err = f.find("embeddings.word_embeddings.weight", c.Vocabulary, c.Hidden); err != nil {
		return nil, err
	}
	if m.tables.Positions, _, err = f.find("embeddings.position_embeddings.weight", c.MaxTokens, c.Hidden); err != nil {
		return nil, err
	}
	tensors, exact := m.tensors(), map[*linear][]float32{}
	for _, t := range tensors {
		values, err := f.floats(t.name, t.shape...)
		if err != nil {
			return nil, err
		}
		for i := range values {
			values[i] *= t.factor
		}
		if l := t.linear; l != nil {
			outputs, inputs := t.shape[0], t.shape[1]
			m.kernels.quantize(&l.weights, inPanels(values, inputs), inputs, toSevenBits)
			l.usualIn, l.usualOut, exact[l] = make([]float32, inputs), make([]float32, outputs), values
		} else {
			*t.vector = values
		}
	}
	if err := m.learnUsual(sample, exact); err != nil {
		return nil, err
	}
	return m.marshal(tensors), nil
}

// learnUsual takes the usual input of each [linear] from the first token of a sample. It passes
// over the one that follows attention, whose input depends on the text and has no outliers.
func (m *Model) learnUsual(sample []int32, exact map[*linear][]float32) error {
	learn := func(in []row, maps ...*linear) {
		for _, l := range maps {
			for f := range l.usualIn {
				l.usualIn[f] = in[f][0]
			}
			for i, weight := range exact[l] {
				l.usualOut[i/len(l.usualIn)] += weight * l.usualIn[i%len(l.usualIn)]
			}
		}
	}
	e := m.NewEncoder(1)
	if err := e.begin(sample); err != nil {
		return err
	}
	for i := range m.layers {
		l := &m.layers[i]
		learn(e.state, &l.query, &l.key, &l.value)
		e.attend(l)
		learn(e.state, &l.up)
		e.feedForward(l)
		learn(e.wide, &l.down)
	}
	return nil
}

func (m *Model) marshal(tensors []tensor) []byte {
	header := make([]byte, headerSize)
	copy(header[copy(header, quantizedMagic):], bytesOf([]tables{m.tables}))
	parts := [][]byte{header}
	for _, t := range tensors {
		if l := t.linear; l != nil {
			parts = append(parts, bytesOf(l.weights.scales), bytesOf(l.weights.quads), bytesOf(l.usualIn), bytesOf(l.usualOut))
		} else {
			parts = append(parts, bytesOf(*t.vector))
		}
	}
	out := slices.Concat(parts...)
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// inPanels gives each run of size values a lane.
func inPanels(values []float32, size int) []row {
	panels := make([]row, len(values)/lanes)
	for i := range len(values) / size {
		panel := panels[i/lanes*size:]
		for f, v := range values[i*size:][:size] {
			panel[f][i%lanes] = v
		}
	}
	return panels
}

// Load returns the model that [Quantize] made from a safetensors file. Both must outlive it.
func Load(c Config, quantized []byte, safetensors io.ReaderAt) (*Model, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	end := len(quantized) - crc32.Size
	if end < headerSize || !bytes.HasPrefix(quantized, []byte(quantizedMagic)) ||
		crc32.ChecksumIEEE(quantized[:end]) != binary.LittleEndian.Uint32(quantized[end:]) {
		return nil, ErrDamaged
	}
	m := &Model{Config: c, source: safetensors, kernels: availableKernels()[0]}
	header, rest := quantized[len(quantizedMagic):], quantized[headerSize:end]
	m.tables = take[tables](&header, 1)[0]
	for _, t := range m.tensors() {
		count := 1
		for _, n := range t.shape {
			count *= n
		}
		if l := t.linear; l != nil {
			outputs, inputs := t.shape[0], t.shape[1]
			l.weights = matrix{take[scales](&rest, outputs/lanes), take[quad](&rest, count/lanes/4), inputs / 4}
			l.usualIn, l.usualOut = take[float32](&rest, inputs), take[float32](&rest, outputs)
		} else {
			*t.vector = take[float32](&rest, count)
		}
	}
	if rest == nil || len(rest) > 0 {
		return nil, ErrDamaged // it was made for another configuration
	}
	return m, nil
}

// take returns the first n values in data, in place, and moves data past them.
// If there are fewer, both are nil.
func take[T any](data *[]byte, n int) []T {
	var value T
	size := int(unsafe.Sizeof(value))
	if n > len(*data)/size {
		*data = nil
		return nil
	}
	values := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(*data))), n)
	*data = (*data)[n*size:]
	return values
}
