package bert

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"gitmem/internal/fsutil"
)

func config(s modelShape) Config {
	return Config{
		Type: "bert", Activation: "gelu", Hidden: s.Hidden, Intermediate: s.Intermediate, Heads: s.Heads, Layers: s.Layers,
		MaxTokens: s.MaxTokens, Vocabulary: s.Vocabulary, TokenTypes: 2, Epsilon: 1e-12,
	}
}

var small = modelShape{Hidden: 64, Intermediate: 144, Heads: 2, Layers: 2, MaxTokens: 70, Vocabulary: 50}

func quantizeAndLoad(c Config, safetensors []byte) (*Model, error) {
	quantized, err := Quantize(c, bytes.NewReader(safetensors), []int32{0, 1})
	if err != nil {
		return nil, err
	}
	return Load(c, quantized, bytes.NewReader(safetensors))
}

func randomModel(t testing.TB, s modelShape) *Model {
	m, err := quantizeAndLoad(config(s), randomWeights(s, 1))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func someTokens(n int) (ids []int32) {
	for i := range n {
		ids = append(ids, int32(i*7%50))
	}
	return ids
}

// textbook is BERT as the paper has it, a token at a time and in float64, on the weights before quantizing.
func textbook(t *testing.T, m *Model, ids []int32) []float64 {
	file, err := openTensors(m.source)
	if err != nil {
		t.Fatal(err)
	}
	read := map[string][]float32{}
	for name, info := range file.tensors {
		read[name], _ = file.floats(name, info.Shape...) // one entry is no tensor
	}
	named := func(name string) affine { return affine{read[name+".weight"], read[name+".bias"]} }
	apply := func(name string, x []float64) (y []float64) {
		a := named(name)
		for i, bias := range a.bias {
			sum := float64(bias)
			for j := range x {
				sum += float64(a.weight[i*len(x)+j]) * x[j]
			}
			y = append(y, sum)
		}
		return y
	}
	addNorm := func(name string, x, change []float64) (y []float64) {
		a := named(name + ".LayerNorm")
		var mean, variance float64
		for i := range x {
			mean += (x[i] + change[i]) / float64(len(x))
		}
		for i := range x {
			deviation := x[i] + change[i] - mean
			variance += deviation * deviation / float64(len(x))
		}
		for i := range x {
			y = append(y, (x[i]+change[i]-mean)/math.Sqrt(variance)*float64(a.weight[i])+float64(a.bias[i]))
		}
		return y
	}
	words, positions := named("embeddings.word_embeddings").weight, named("embeddings.position_embeddings").weight
	types := named("embeddings.token_type_embeddings").weight
	var states [][]float64
	for at, id := range ids {
		x := make([]float64, m.Hidden)
		for f := range x {
			x[f] = float64(words[int(id)*m.Hidden+f] + positions[at*m.Hidden+f] + types[f])
		}
		states = append(states, addNorm("embeddings", x, make([]float64, m.Hidden)))
	}
	size := m.Hidden / m.Heads
	for n := range m.Layers {
		l := fmt.Sprintf("encoder.layer.%d.", n)
		var keys, values [][]float64
		for _, x := range states {
			keys = append(keys, apply(l+"attention.self.key", x))
			values = append(values, apply(l+"attention.self.value", x))
		}
		for i, x := range states {
			query, context := apply(l+"attention.self.query", x), make([]float64, m.Hidden)
			for from := 0; from < m.Hidden; from += size {
				total := 0.0
				for j := range states {
					score := 0.0
					for f := from; f < from+size; f++ {
						score += query[f] * keys[j][f] / math.Sqrt(float64(size))
					}
					total += math.Exp(score)
					for f := from; f < from+size; f++ {
						context[f] += math.Exp(score) * values[j][f]
					}
				}
				for f := from; f < from+size; f++ {
					context[f] /= total
				}
			}
			x = addNorm(l+"attention.output", x, apply(l+"attention.output.dense", context))
			wide := apply(l+"intermediate.dense", x)
			for f, v := range wide {
				wide[f] = v * (1 + math.Erf(v/math.Sqrt2)) / 2
			}
			states[i] = addNorm(l+"output", x, apply(l+"output.dense", wide))
		}
	}
	if m.FirstToken {
		states = states[:1]
	}
	vector, length := make([]float64, m.Hidden), 0.0
	for f := range vector {
		for _, x := range states {
			vector[f] += x[f]
		}
		length = math.Hypot(length, vector[f])
	}
	for f := range vector {
		vector[f] /= length
	}
	return vector
}

func TestEveryKernelAgreesWithTheTextbook(t *testing.T) {
	m := randomModel(t, small)
	encoders := []*Encoder{m.NewEncoder(1), m.NewEncoder(3)} // reused, so that what a long text leaves behind would show
	for _, tokens := range []int{16, 70, 1, 17, 33} {
		m.FirstToken = tokens == 17
		want := textbook(t, m, someTokens(tokens))
		for _, m.kernels = range availableKernels() {
			for _, e := range encoders {
				got, err := e.Encode(someTokens(tokens))
				if err != nil {
					t.Fatal(err)
				}
				cosine := 0.0
				for f := range want {
					cosine += float64(got[f]) * want[f]
				}
				if !(cosine > 0.9995) {
					t.Errorf("%s, %d threads, %d tokens: cosine %f", m.kernels.name, len(e.attention), tokens, cosine)
				}
			}
		}
	}
}

// TestEveryKernelMultipliesAsThePortableOne has lanes that are nearly all at their
// highest or lowest, whose products are those that would saturate, and constant ones.
func TestEveryKernelMultipliesAsThePortableOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{4, 32, 1536} {
		x := make([]row, 2*rows)
		for i := range x {
			for lane := range lanes {
				x[i][lane] = float32(random.NormFloat64())
			}
			x[i][0], x[i][5], x[i][10], x[i][15] = float32(min(i%rows, 1)), -float32(min(i%rows, 1)), 0, 3
		}
		bias := slices.Concat(x[0][:], x[1][:])
		run := func(k kernels) (left, right matrix, out []row) {
			k.quantize(&left, x, rows, toSevenBits)
			k.quantize(&right, x, rows, toEightBits)
			out = make([]row, 4*lanes)
			k.multiply(out, 2*lanes, linear{weights: left, bias: bias}, right)
			return left, right, out
		}
		wantLeft, wantRight, want := run(portableKernels())
		for _, k := range availableKernels() {
			left, right, got := run(k)
			if !slices.Equal(left.quads, wantLeft.quads) || !slices.Equal(right.quads, wantRight.quads) {
				t.Fatalf("%s, %d rows: other whole numbers", k.name, rows)
			}
			for i := range got {
				for lane, v := range &got[i] {
					if !(math.Abs(float64(v-want[i][lane])) < 1e-5*float64(rows)) {
						t.Fatalf("%s, %d rows: product %d, %d is %g, want %g", k.name, rows, i, lane, v, want[i][lane])
					}
				}
			}
		}
	}
}

func TestKernelsAtExtremes(t *testing.T) {
	for _, k := range availableKernels() {
		x := []row{{-1e6, -7, 7, 1e6}}
		k.gelu(x)
		if got := x[0]; math.Abs(float64(got[0])) > 1e-6 || math.Abs(float64(got[1])) > 1e-6 || got[2] != 7 || got[3] != 1e6 {
			t.Errorf("%s: gelu gives %v", k.name, got[:4])
		}
		x = []row{{900, -900}, {0, -900}}
		k.softmax(x)
		if x[0][0] < 0.99999 || x[1][0] > 1e-9 || x[0][1] != 0.5 {
			t.Errorf("%s: softmax gives %v", k.name, x)
		}
	}
}

func TestBadInputIsAnError(t *testing.T) {
	m := randomModel(t, small)
	for _, ids := range [][]int32{nil, {50}, {-1}, someTokens(71)} {
		if _, err := m.NewEncoder(1).Encode(ids); err == nil {
			t.Errorf("%v was encoded", ids)
		}
	}
	withNaN := weights(small, func(name string, _ []int, at int) float64 {
		if name == "encoder.layer.0.intermediate.dense.weight" && at == 3 {
			return math.NaN()
		}
		return float64(at % 3)
	})
	m, err := quantizeAndLoad(config(small), withNaN)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := m.NewEncoder(1).Encode(someTokens(5)); !errors.Is(err, ErrDamaged) {
		t.Errorf("with a NaN: %v", err)
	}
	if _, err := quantizeAndLoad(config(small), withNaN[:len(withNaN)-1]); err == nil {
		t.Error("a short file was accepted")
	}
}

var tiny = modelShape{Hidden: 16, Intermediate: 16, Heads: 1, Layers: 1, MaxTokens: 2, Vocabulary: 2}

func quantizeRandom(t testing.TB, s modelShape) (quantized []byte, source *bytes.Reader) {
	source = bytes.NewReader(randomWeights(s, 1))
	quantized, err := Quantize(config(s), source, []int32{0, 1})
	if err != nil {
		t.Fatal(err)
	}
	return quantized, source
}

func TestDamagedWeightsAreRefused(t *testing.T) {
	quantized, source := quantizeRandom(t, tiny)
	for at := range quantized {
		flipped := slices.Clone(quantized)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, quantized[:at]} {
			if _, err := Load(config(tiny), damaged, source); !errors.Is(err, ErrDamaged) {
				t.Fatalf("damage at byte %d: %v", at, err)
			}
		}
	}
	if _, err := Load(config(small), quantized, source); !errors.Is(err, ErrDamaged) {
		t.Errorf("another model's weights: %v", err)
	}
}

func TestWeightsCutShortWhileInUse(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be shortened")
	}
	quantized, source := quantizeRandom(t, small)
	path := filepath.Join(t.TempDir(), "weights")
	if err := os.WriteFile(path, quantized, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := fsutil.OpenMapped(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	m, err := Load(config(small), file.Data, source)
	if err := errors.Join(err, os.Truncate(path, int64(len(file.Data)/2))); err != nil {
		t.Fatal(err)
	}
	if _, err := m.NewEncoder(2).Encode(someTokens(40)); !errors.Is(err, ErrDamaged) {
		t.Errorf("the quantized file: %v", err)
	}
	if m, err = Load(config(small), quantized, source); err != nil {
		t.Fatal(err)
	}
	source.Reset(nil)
	if _, err := m.NewEncoder(2).Encode(someTokens(40)); !errors.Is(err, ErrDamaged) {
		t.Errorf("the safetensors file: %v", err)
	}
}

func encodeWithoutNaN(t *testing.T, m *Model) {
	v, err := m.NewEncoder(1).Encode([]int32{0, 1})
	if err == nil && slices.ContainsFunc(v, func(x float32) bool { return math.IsNaN(float64(x)) }) {
		t.Errorf("vector %v", v)
	}
}

func FuzzQuantize(f *testing.F) {
	f.Add(randomWeights(tiny, 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := quantizeAndLoad(config(tiny), data); err == nil {
			encodeWithoutNaN(t, m)
		}
	})
}

func FuzzLoad(f *testing.F) {
	quantized, source := quantizeRandom(f, tiny)
	f.Add(quantized[:len(quantized)-crc32.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		data = binary.LittleEndian.AppendUint32(slices.Clone(data), crc32.ChecksumIEEE(data))
		if m, err := Load(config(tiny), data, source); err == nil {
			encodeWithoutNaN(t, m)
		}
	})
}

// BenchmarkEncode has the shape of all-MiniLM-L6-v2, on one thread.
func BenchmarkEncode(b *testing.B) {
	m := randomModel(b, modelShape{Hidden: 384, Intermediate: 1536, Heads: 12, Layers: 6, MaxTokens: 128, Vocabulary: 50})
	for _, m.kernels = range availableKernels() {
		for _, tokens := range []int{16, 64, 128} {
			b.Run(fmt.Sprintf("%s/%d", m.kernels.name, tokens), func(b *testing.B) {
				e := m.NewEncoder(1)
				for b.Loop() {
					if _, err := e.Encode(someTokens(tokens)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
