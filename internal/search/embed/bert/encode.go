package bert

import (
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"gitmem/internal/fsutil"
)

// ErrDamaged means that the weights gave no usable numbers, or that a file of
// them fails its check or was cut short while it was in use.
var ErrDamaged = errors.New("the model's weights are damaged")

// An Encoder holds the working memory for one text at a time.
type Encoder struct {
	*Model
	tokens  int
	panels  int
	faulted atomic.Bool

	state, change, wide []row     // each is a list of panels
	input               matrix    // of the linear map that is being applied
	embeddings          []float32 // a panel's positions, and one word
	attention           []attention
}

// NewEncoder returns an Encoder that spreads each text over some threads. For
// many texts, one single-threaded Encoder a processor is faster.
func (m *Model) NewEncoder(threads int) *Encoder {
	return &Encoder{Model: m, attention: make([]attention, threads), embeddings: make([]float32, (lanes+1)*m.Hidden)}
}

// Encode returns the unit vector of a text's tokens.
func (e *Encoder) Encode(ids []int32) (vector []float32, err error) {
	err = ErrDamaged
	fsutil.GuardMapped(func() { vector, err = e.encode(ids) })
	return vector, err
}

func (e *Encoder) encode(ids []int32) ([]float32, error) {
	if err := e.begin(ids); err != nil {
		return nil, err
	}
	for i := range e.layers {
		e.attend(&e.layers[i])
		e.feedForward(&e.layers[i])
	}
	return e.pool()
}

// begin sets the state to what the first layer takes.
func (e *Encoder) begin(ids []int32) error {
	if len(ids) == 0 || len(ids) > e.MaxTokens {
		return fmt.Errorf("the model takes 1 to %d tokens, not %d", e.MaxTokens, len(ids))
	}
	for _, id := range ids {
		if id < 0 || int(id) >= e.Vocabulary {
			return fmt.Errorf("token %d is not in the model: its tokenizer is another model's", id)
		}
	}
	e.tokens, e.panels = len(ids), (len(ids)+lanes-1)/lanes
	e.state = resized(e.state, e.panels*e.Hidden)
	e.change = resized(e.change, e.panels*e.Hidden)
	e.wide = resized(e.wide, e.panels*e.Intermediate)
	for p := range e.panels {
		if err := e.lookUp(e.panel(e.change, p), p*lanes, ids[p*lanes:min((p+1)*lanes, len(ids))]); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	clear(e.state)
	e.addToState(e.norm)
	return nil
}

func (e *Encoder) panel(of []row, p int) []row { return of[p*e.Hidden:][:e.Hidden] }

// lookUp fills a panel with the embeddings of the tokens from position first on.
// Spare lanes repeat the last token; nothing attends to them.
func (e *Encoder) lookUp(panel []row, first int, ids []int32) error {
	word, positions := e.embeddings[:e.Hidden], e.embeddings[e.Hidden:][:len(ids)*e.Hidden]
	if err := readFloats(e.source, positions, e.tables.Positions+4*int64(first*e.Hidden)); err != nil {
		return err
	}
	for lane := range lanes {
		at := min(lane, len(ids)-1)
		if err := readFloats(e.source, word, e.tables.Words+4*int64(ids[at])*int64(e.Hidden)); err != nil {
			return err
		}
		for f, position := range positions[at*e.Hidden:][:e.Hidden] {
			panel[f][lane] = word[f] + position + e.types[f]
		}
	}
	return nil
}

func (e *Encoder) attend(l *layer) {
	e.setInput(e.state, l.query.usualIn) // the keys' and the values' is the same
	e.each(e.Heads, func(thread, head int) { e.attention[thread].run(e, l, head) })
	e.apply(e.change, l.attended, e.change, false)
	e.addToState(l.attendedNorm)
}

func (e *Encoder) feedForward(l *layer) {
	e.apply(e.wide, l.up, e.state, true)
	e.apply(e.change, l.down, e.wide, false)
	e.addToState(l.downNorm)
}

func (e *Encoder) addToState(norm affine) {
	for p := range e.panels {
		e.kernels.addNorm(e.panel(e.state, p), e.panel(e.change, p), norm, e.Epsilon)
	}
}

// setInput quantizes the panels in x, with usual taken off the first token.
func (e *Encoder) setInput(x []row, usual []float32) {
	for f, v := range usual {
		x[f][0] -= v
	}
	e.kernels.quantize(&e.input, x, len(usual), toEightBits)
	for f, v := range usual {
		x[f][0] += v
	}
}

// apply sets out to the map of in, which may be the same. Threads share it by output features.
func (e *Encoder) apply(out []row, l linear, in []row, activate bool) {
	const share = 4 * lanes
	e.setInput(in, l.usualIn)
	features := len(l.bias)
	e.each((features+share-1)/share, func(_, i int) {
		from, to := i*share, min((i+1)*share, features)
		e.kernels.multiply(out[from:], features, l.outputs(from, to), e.input)
		for p := 0; activate && p < e.panels; p++ {
			e.kernels.gelu(out[p*features:][from:to])
		}
	})
}

// An attention is one thread's working memory for one head at a time.
type attention struct {
	query, key, value []row
	byFeature         []row // the values again, with a lane for each feature and a row for each token
	scores            []row
	keys, values      linear // their biases stay zero
	input             matrix
}

// run writes one head's features of e.change, from e.input.
func (a *attention) run(e *Encoder, l *layer, head int) {
	k, size, padded := &e.kernels, e.Hidden/e.Heads, e.panels*lanes
	from := head * size
	project := func(out []row, by linear) []row {
		out = resized(out, e.panels*size)
		k.multiply(out, size, by.outputs(from, from+size), e.input)
		return out
	}
	a.query, a.key, a.value = project(a.query, l.query), project(a.key, l.key), project(a.value, l.value)
	a.byFeature, a.scores = resized(a.byFeature, len(a.value)), resized(a.scores, padded)
	for p := range e.panels {
		for f := 0; f < size; f += lanes {
			transpose((*[lanes]row)(a.byFeature[f*e.panels+p*lanes:]), (*[lanes]row)(a.value[p*size+f:]))
		}
	}
	k.quantize(&a.keys.weights, a.key, size, toSevenBits)
	k.quantize(&a.values.weights, a.byFeature, padded, toSevenBits)
	a.keys.bias, a.values.bias = resized(a.keys.bias, padded), resized(a.values.bias, size)
	for p := range e.panels {
		k.quantize(&a.input, a.query[p*size:][:size], size, toEightBits)
		k.multiply(a.scores, padded, a.keys, a.input)
		k.softmax(a.scores[:e.tokens])
		clear(a.scores[e.tokens:])
		k.quantize(&a.input, a.scores, padded, toEightBits)
		k.multiply(e.panel(e.change, p)[from:], size, a.values, a.input)
	}
}

func transpose(to, from *[lanes]row) {
	for i := 0; i < lanes; i += 4 {
		for j := range lanes {
			out := (*[4]float32)(to[j][i:])
			out[0], out[1], out[2], out[3] = from[i][j], from[i+1][j], from[i+2][j], from[i+3][j]
		}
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
func (e *Encoder) each(n int, job func(thread, i int)) {
	var next atomic.Int32
	var jobs sync.WaitGroup
	jobs.Add(n)
	work := func(thread int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if !fsutil.GuardMapped(func() { job(thread, i) }) {
				e.faulted.Store(true)
			}
			jobs.Done()
		}
	}
	for thread := 1; thread < min(len(e.attention), n); thread++ {
		go work(thread)
	}
	work(0)
	jobs.Wait()
}
