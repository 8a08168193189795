package bert

import (
	"math"
)

const lanes = 16 // tokens, or output features, in a panel

// A row is one feature of a panel's lanes.
type row = [lanes]float32

// A quad is four rows in whole steps. A lane's four numbers are side by side, as
// processors' dot-product instructions take them.
type quad = [lanes][4]int8

// scales turn the dot product of two lanes' whole numbers into that of the n real
// numbers that each stands for:
//
//	step*step'*dot - rounded*rounded' + exact*exact'
//
// The second term takes the lanes' means out, and with them wherever each lane's
// zero was. The third puts the means back as they were before rounding.
type scales struct {
	step    row
	rounded row // the sum of the whole numbers, times step, over √n
	exact   row // the sum of the real numbers, over √n
}

// A matrix is a list of quantized panels.
type matrix struct {
	scales []scales // one for each panel
	quads  []quad
	depth  int // quads in a panel
}

func (m *matrix) panel(p int) []quad { return m.quads[p*m.depth:][:m.depth] }

// A linear is a linear map, with a lane of weights and a bias for each output feature.
//
// A text's first token has a few features that are tens of times the others, and much the same
// in every text. They would coarsen its steps and magnify the weights' rounding. So usualIn is taken
// off that token, and usualOut, which the weights gave for it before rounding, is added to the result.
type linear struct {
	weights           matrix
	bias              []float32
	usualIn, usualOut []float32
}

// outputs returns the part of the map that gives some whole panels of its features.
func (l linear) outputs(from, to int) linear {
	l.weights.scales = l.weights.scales[from/lanes : to/lanes]
	l.weights.quads = l.weights.quads[from/lanes*l.weights.depth:]
	l.bias, l.usualOut = l.bias[from:to], l.usualOut[from:to]
	return l
}

// A rounding spreads a lane's values, from its lowest to its highest, over whole numbers.
type rounding struct {
	steps     float32
	lowest    int32
	leastSpan float32 // keeps the step of a constant lane from being zero
}

var (
	// toSevenBits is for the left side of a product. Numbers from 0 to 127 suit both x86, which
	// takes that side as unsigned, and arm64, which takes it as signed. They also keep
	// the sum of two products within the int16 that AVX2 has for it.
	toSevenBits = rounding{steps: 127, lowest: 0, leastSpan: 1e-12}
	// toEightBits is for the right side, whose outliers need the finer steps.
	toEightBits = rounding{steps: 255, lowest: -128, leastSpan: 1e-12}
)

// quantize sets m to the panels in x, each of which has a multiple of four rows.
func (k *kernels) quantize(m *matrix, x []row, rows int, r rounding) {
	m.scales, m.quads, m.depth = resized(m.scales, len(x)/rows), resized(m.quads, len(x)/4), rows/4
	perRoot := float32(1 / math.Sqrt(float64(rows)))
	for p := range m.scales {
		k.round(&m.scales[p], m.panel(p), x[p*rows:][:rows], r, perRoot)
	}
}

// multiply writes the map of each panel of in to out, stride rows apart. It takes each panel of weights
// through all of in while that is in the processor's nearest cache, so the weights are read from memory once.
func (k *kernels) multiply(out []row, stride int, l linear, in matrix) {
	for i := range l.weights.scales {
		bias, weights := (*row)(l.bias[i*lanes:]), l.weights.panel(i)
		for p := range in.scales {
			tile := (*[lanes]row)(out[p*stride+i*lanes:])
			k.product(tile, bias, &l.weights.scales[i], &in.scales[p], weights, in.panel(p)[:len(weights)])
		}
	}
	for f, usual := range l.usualOut {
		out[f][0] += usual
	}
}

// resized returns a slice of n elements, in s's memory if there is room.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}
