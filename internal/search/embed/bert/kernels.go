package bert

import "math"

const (
	lanes     = 16 // tokens in a panel
	blockRows = 8  // output features that one call of a kernel computes
)

// A row is one feature of a panel's tokens.
type row = [lanes]float32

// A blockFunc computes blockRows rows of out, for one panel or for two:
//
//	out[r] = bias[r] + the sum over k < depth of weights[r*stride+k] * in[k]
//
// The second panel is outStep and inStep rows on. depth is a multiple of 4.
type blockFunc func(out []row, weights, bias []float32, in []row, stride, depth, outStep, inStep int)

// kernels are the loops in which the time goes, for one kind of processor.
type kernels struct {
	name      string
	block     blockFunc
	twoBlocks blockFunc // nil if two panels at once are no faster
	gelu      func(x []row)
	softmax   func(x []row) // down the rows, for each lane
	addNorm   func(x, change []row, norm affine, epsilon float32)
}

func portableKernels() kernels {
	return kernels{name: "portable", block: blockPortable, gelu: geluPortable, softmax: softmaxPortable, addNorm: addNormPortable}
}

// A product is a matrix of len(bias) rows times some panels; see blockFunc.
type product struct {
	out, in         []row
	outStep, inStep int
	weights, bias   []float32
	stride, depth   int
	panels          int
}

// multiply takes each block of weights through all panels while it is in the
// processor's nearest cache, so the weights are read from memory once.
func (m *Model) multiply(p product) {
	// Assembly checks no bounds, so the last element of each operand is checked here.
	rows := len(p.bias)
	_ = p.out[(p.panels-1)*p.outStep+rows-1]
	_ = p.in[(p.panels-1)*p.inStep+p.depth-1]
	_ = p.weights[(rows-1)*p.stride+p.depth-1]
	for r := 0; r < rows; r += blockRows {
		for at := 0; at < p.panels; {
			block, taken := m.kernels.block, 1
			if m.kernels.twoBlocks != nil && at+2 <= p.panels {
				block, taken = m.kernels.twoBlocks, 2
			}
			block(p.out[at*p.outStep+r:], p.weights[r*p.stride:], p.bias[r:], p.in[at*p.inStep:], p.stride, p.depth, p.outStep, p.inStep)
			at += taken
		}
	}
}

// blockPortable keeps eight sums in registers, for half a row at a time.
func blockPortable(out []row, weights, bias []float32, in []row, stride, depth, _, _ int) {
	in = in[:depth]
	for r := range blockRows {
		w := weights[r*stride:][:depth]
		for half := 0; half < lanes; half += 8 {
			b := bias[r]
			s0, s1, s2, s3, s4, s5, s6, s7 := b, b, b, b, b, b, b, b
			for k, weight := range w {
				x := (*[8]float32)(in[k][half:])
				s0 += weight * x[0]
				s1 += weight * x[1]
				s2 += weight * x[2]
				s3 += weight * x[3]
				s4 += weight * x[4]
				s5 += weight * x[5]
				s6 += weight * x[6]
				s7 += weight * x[7]
			}
			*(*[8]float32)(out[r][half:]) = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// The polynomial p, lowest power first, for which 1 - erf(x/√2) = p(x)^-16 to
// within 3e-7: formula 7.1.28 of Abramowitz and Stegun.
var erfPolynomial = [7]float32{
	1, 0.0705230784 / math.Sqrt2, 0.0422820123 / 2, 0.0092705272 / (2 * math.Sqrt2),
	0.0001520143 / 4, 0.0002765672 / (4 * math.Sqrt2), 0.0000430638 / 8,
}

// Beyond these, GELU and the exponential have reached their limits, and going
// on would only make denormal numbers, which are slow.
const (
	geluLimit = 6
	expLimit  = -30
)

func geluPortable(x []row) {
	c := &erfPolynomial
	for i := range x {
		for lane, v := range &x[i] {
			size := math.Float32frombits(math.Float32bits(v) &^ (1 << 31))
			a := min(size, geluLimit)
			p := c[0] + a*(c[1]+a*(c[2]+a*(c[3]+a*(c[4]+a*(c[5]+a*c[6])))))
			p *= p
			p *= p
			p *= p
			x[i][lane] = (v + size - a/(p*p)) / 2
		}
	}
}

// The Taylor series of exp(x/32), lowest power first. Its 32nd power is exp(x),
// closely enough wherever the result matters to a softmax.
var expPolynomial = [6]float32{1, 1. / (1 << 5), 1. / (2 << 10), 1. / (6 << 15), 1. / (24 << 20), 1. / (120 << 25)}

func softmaxPortable(x []row) {
	c := &expPolynomial
	highest, sums := x[0], row{}
	for i := range x {
		for lane, v := range &x[i] {
			highest[lane] = max(highest[lane], v)
		}
	}
	for i := range x {
		for lane, v := range &x[i] {
			a := max(v-highest[lane], expLimit)
			p := c[0] + a*(c[1]+a*(c[2]+a*(c[3]+a*(c[4]+a*c[5]))))
			p *= p
			p *= p
			p *= p
			p *= p
			x[i][lane] = p * p
			sums[lane] += p * p
		}
	}
	for i := range x {
		for lane := range lanes {
			x[i][lane] /= sums[lane]
		}
	}
}

// addNormPortable sets x to the layer norm of x + change.
func addNormPortable(x, change []row, norm affine, epsilon float32) {
	var mean, scale row
	share := 1 / float32(len(x))
	for f := range x {
		for lane, v := range &change[f] {
			x[f][lane] += v
			mean[lane] += x[f][lane] * share
		}
	}
	for f := range x {
		for lane := range lanes {
			x[f][lane] -= mean[lane]
			scale[lane] += x[f][lane] * x[f][lane]
		}
	}
	for lane, squares := range scale {
		scale[lane] = float32(1 / math.Sqrt(float64(squares*share+epsilon)))
	}
	for f := range x {
		weight, bias := norm.weight[f], norm.bias[f]
		for lane := range lanes {
			x[f][lane] = x[f][lane]*scale[lane]*weight + bias
		}
	}
}
