package bert

import (
	"errors"
	"fmt"
	"math"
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

var small = modelShape{Hidden: 48, Intermediate: 136, Heads: 2, Layers: 2, MaxTokens: 70, Vocabulary: 50}

func randomModel(t testing.TB, s modelShape) *Model {
	m, err := New(config(s), randomWeights(s, 1))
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

// textbook is BERT as the paper has it, a token at a time and in float64.
func textbook(m *Model, ids []int32) []float64 {
	apply := func(a affine, x []float64) (y []float64) {
		for i, bias := range a.bias {
			sum := float64(bias)
			for j := range x {
				sum += float64(a.weight[i*len(x)+j]) * x[j]
			}
			y = append(y, sum)
		}
		return y
	}
	addNorm := func(a affine, x, change []float64) (y []float64) {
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
	var states [][]float64
	for at, id := range ids {
		x := make([]float64, m.Hidden)
		for f := range x {
			x[f] = float64(m.words[int(id)*m.Hidden+f] + m.positions[at*m.Hidden+f] + m.types[f])
		}
		states = append(states, addNorm(m.norm, x, make([]float64, m.Hidden)))
	}
	size := m.Hidden / m.Heads
	for _, l := range m.layers {
		var keys, values [][]float64
		for _, x := range states {
			keys = append(keys, apply(l.key, x))
			values = append(values, apply(l.value, x))
		}
		for i, x := range states {
			query, context := apply(l.query, x), make([]float64, m.Hidden)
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
			x = addNorm(l.attendedNorm, x, apply(l.attended, context))
			wide := apply(l.up, x)
			for f, v := range wide {
				wide[f] = v * (1 + math.Erf(v/math.Sqrt2)) / 2
			}
			states[i] = addNorm(l.downNorm, x, apply(l.down, wide))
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
	for _, m.kernels = range availableKernels() {
		for _, threads := range []int{1, 3} {
			e := m.NewEncoder(threads) // reused, so that what a long text leaves behind would show
			for _, tokens := range []int{16, 70, 1, 17, 33} {
				m.FirstToken = tokens == 17
				got, err := e.Encode(someTokens(tokens))
				if err != nil {
					t.Fatal(err)
				}
				for f, want := range textbook(m, someTokens(tokens)) {
					if !(math.Abs(float64(got[f])-want) < 2e-5) {
						t.Fatalf("%s, %d threads, %d tokens: feature %d is %g, want %g", m.kernels.name, threads, tokens, f, got[f], want)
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
	m.layers[0].up.weight[3] = float32(math.NaN())
	if _, err := m.NewEncoder(1).Encode(someTokens(5)); !errors.Is(err, ErrDamaged) {
		t.Errorf("with a NaN: %v", err)
	}
	weights := randomWeights(small, 1)
	if _, err := New(config(small), weights[:len(weights)-1]); err == nil {
		t.Error("a short file was accepted")
	}
}

func TestWeightsCutShortWhileInUse(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be shortened")
	}
	path := filepath.Join(t.TempDir(), "weights")
	if err := os.WriteFile(path, randomWeights(small, 1), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := fsutil.OpenMapped(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	m, err := New(config(small), file.Data)
	if err := errors.Join(err, os.Truncate(path, int64(len(file.Data)/2))); err != nil {
		t.Fatal(err)
	}
	if _, err := m.NewEncoder(2).Encode(someTokens(40)); !errors.Is(err, ErrDamaged) {
		t.Errorf("err = %v", err)
	}
}

func FuzzNew(f *testing.F) {
	tiny := modelShape{Hidden: 8, Intermediate: 8, Heads: 1, Layers: 1, MaxTokens: 2, Vocabulary: 2}
	f.Add(randomWeights(tiny, 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := New(config(tiny), data)
		if err != nil {
			return
		}
		v, err := m.NewEncoder(1).Encode([]int32{0, 1})
		if err == nil && slices.ContainsFunc(v, func(x float32) bool { return math.IsNaN(float64(x)) }) {
			t.Errorf("vector %v", v)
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
