package bert

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"gitmem/internal/fsutil"
)

// ErrDamaged means that the weights gave no usable numbers, or that their file
// was cut short while it was in use.
var ErrDamaged = errors.New("the model's weights are damaged")

// An Encoder holds the working memory for one text at a time.
type Encoder struct {
	*Model
	threads int
	tokens  int
	panels  int
	faulted atomic.Bool

	// Each is a list of panels; scores has one panel for each head.
	state, query, key, value, context, wide, scores []row
	// The keys by token and the values by feature, as the left side of a product.
	keysByToken, valuesByFeature []float32
	zeros                        []float32
}

// NewEncoder returns an Encoder that spreads each text over some threads. For
// many texts, one single-threaded Encoder a processor is faster.
func (m *Model) NewEncoder(threads int) *Encoder { return &Encoder{Model: m, threads: threads} }

// Encode returns the unit vector of a text's tokens.
func (e *Encoder) Encode(ids []int32) ([]float32, error) {
	if len(ids) == 0 || len(ids) > e.MaxTokens {
		return nil, fmt.Errorf("the model takes 1 to %d tokens, not %d", e.MaxTokens, len(ids))
	}
	for _, id := range ids {
		if id < 0 || int(id) >= e.Vocabulary {
			return nil, fmt.Errorf("token %d is not in the model: its tokenizer is another model's", id)
		}
	}
	e.reserve(len(ids))
	e.each(e.panels, func(p int) { e.lookUp(p, ids) })
	for i := range e.layers {
		e.runLayer(&e.layers[i])
	}
	return e.pool()
}

func (e *Encoder) reserve(tokens int) {
	e.tokens = tokens
	e.panels = (tokens + lanes - 1) / lanes
	size := e.panels * e.Hidden
	if size <= len(e.state) {
		return
	}
	for _, buffer := range []*[]row{&e.state, &e.query, &e.key, &e.value, &e.context} {
		*buffer = make([]row, size)
	}
	e.wide = make([]row, e.panels*e.Intermediate)
	e.scores = make([]row, e.Heads*e.panels*lanes)
	e.keysByToken = make([]float32, size*lanes)
	e.valuesByFeature = make([]float32, size*lanes)
	e.zeros = make([]float32, max(e.Hidden, e.panels*lanes))
}

func (e *Encoder) panel(of []row, p int) []row { return of[p*e.Hidden:][:e.Hidden] }

// lookUp fills a panel with its tokens' embeddings. Spare lanes repeat the last
// token; nothing attends to them.
func (e *Encoder) lookUp(p int, ids []int32) {
	sum := e.panel(e.context, p)
	for lane := range lanes {
		at := min(p*lanes+lane, len(ids)-1)
		word, position := e.words[int(ids[at])*e.Hidden:], e.positions[at*e.Hidden:]
		for f := range sum {
			sum[f][lane] = word[f] + position[f] + e.types[f]
		}
	}
	clear(e.panel(e.state, p))
	e.kernels.addNorm(e.panel(e.state, p), sum, e.norm, e.Epsilon)
}

func (e *Encoder) runLayer(l *layer) {
	e.each(e.Heads, func(head int) { e.attend(l, head) })
	e.linear(e.query, l.attended, e.context, false)
	e.addToState(e.query, l.attendedNorm)
	e.linear(e.wide, l.up, e.state, true)
	e.linear(e.query, l.down, e.wide, false)
	e.addToState(e.query, l.downNorm)
}

func (e *Encoder) addToState(change []row, norm affine) {
	e.faultsIn(func() {
		for p := range e.panels {
			e.kernels.addNorm(e.panel(e.state, p), e.panel(change, p), norm, e.Epsilon)
		}
	})
}

// linear sets out to the map of in, which threads share by output features.
func (e *Encoder) linear(out []row, a affine, in []row, activate bool) {
	const share = 8 * blockRows
	features := len(a.bias)
	e.each((features+share-1)/share, func(i int) {
		from, to := i*share, min((i+1)*share, features)
		e.project(out, a, in, from, to)
		for p := 0; activate && p < e.panels; p++ {
			e.kernels.gelu(out[p*features:][from:to])
		}
	})
}

// project computes the output features from..to of a linear map, for all panels.
func (e *Encoder) project(out []row, a affine, in []row, from, to int) {
	features := len(a.bias)
	depth := len(a.weight) / features
	e.multiply(product{
		out: out[from:], outStep: features, weights: a.weight[from*depth:], stride: depth, bias: a.bias[from:to],
		in: in, inStep: depth, depth: depth, panels: e.panels,
	})
}

// attend writes one head's features of the context.
func (e *Encoder) attend(l *layer, head int) {
	size := e.Hidden / e.Heads
	from, padded := head*size, e.panels*lanes
	e.project(e.query, l.query, e.state, from, from+size)
	e.project(e.key, l.key, e.state, from, from+size)
	e.project(e.value, l.value, e.state, from, from+size)

	keys, values := e.keysByToken[from*padded:], e.valuesByFeature[from*padded:]
	scale := float32(1 / math.Sqrt(float64(size)))
	for p := range e.panels {
		for f := range size {
			at := p*e.Hidden + from + f
			*(*row)(values[f*padded+p*lanes:]) = e.value[at]
			column := keys[p*lanes*size+f:]
			for lane, x := range &e.key[at] {
				column[lane*size] = x * scale
			}
		}
	}
	scores := e.scores[head*padded:][:padded]
	for p := range e.panels {
		at := p*e.Hidden + from
		e.multiply(product{out: scores, weights: keys, stride: size, bias: e.zeros[:padded], in: e.query[at:], depth: size, panels: 1})
		e.kernels.softmax(scores[:e.tokens])
		clear(scores[e.tokens:])
		e.multiply(product{out: e.context[at:], weights: values, stride: padded, bias: e.zeros[:size], in: scores, depth: padded, panels: 1})
	}
}

func (e *Encoder) pool() ([]float32, error) {
	pooled := e.tokens
	if e.FirstToken {
		pooled = 1
	}
	vector := make([]float32, e.Hidden)
	for t := range pooled {
		panel := e.panel(e.state, t/lanes)
		for f := range vector {
			vector[f] += panel[f][t%lanes]
		}
	}
	squares := 0.0
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	if e.faulted.Load() || squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil, ErrDamaged
	}
	scale := float32(1 / math.Sqrt(squares))
	for f := range vector {
		vector[f] *= scale
	}
	return vector, nil
}

// each runs n jobs. The caller takes jobs too, and waits only for those that
// were begun, so a thread that a busy machine starts late costs nothing.
func (e *Encoder) each(n int, job func(i int)) {
	var next atomic.Int32
	var jobs sync.WaitGroup
	jobs.Add(n)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			e.faultsIn(func() { job(i) })
			jobs.Done()
		}
	}
	for range min(e.threads, n) - 1 {
		go work()
	}
	work()
	jobs.Wait()
}

// faultsIn notes if f finds the weights' file cut short.
func (e *Encoder) faultsIn(f func()) {
	if !fsutil.GuardMapped(f) {
		e.faulted.Store(true)
	}
}
