package bert

import "math"

// kernels are the loops in which the time goes, for one kind of processor.
// Assembly checks no bounds, so [kernels.quantize] and [kernels.multiply] do.
type kernels struct {
	name string
	// round fills quads and s from x, which has four rows for each quad.
	round func(s *scales, quads []quad, x []row, r rounding, perRoot float32)
	// product sets out[i][j] to bias[i] plus the dot product of left's lane i and right's lane j.
	// left was rounded [toSevenBits], and both have the same number of quads.
	product func(out *[lanes]row, bias *row, ls, rs *scales, left, right []quad)
	gelu    func(x []row)
	softmax func(x []row) // down the rows, for each lane
	addNorm func(x, change []row, norm affine, epsilon float32)
}

func portableKernels() kernels {
	return kernels{
		name: "portable", round: roundPortable, product: productPortable,
		gelu: geluPortable, softmax: softmaxPortable, addNorm: addNormPortable,
	}
}

func roundPortable(s *scales, quads []quad, x []row, r rounding, perRoot float32) {
	for lane := range lanes {
		low, high, exact := x[0][lane], x[0][lane], float32(0)
		for i := range x {
			v := x[i][lane]
			low, high, exact = min(low, v), max(high, v), exact+v
		}
		step := max(high-low, r.leastSpan) / r.steps
		perStep, sum := 1/step, int32(0)
		for i := range x {
			n := int32(math.RoundToEven(float64((x[i][lane]-low)*perStep))) + r.lowest
			quads[i/4][lane][i%4] = int8(n)
			sum += n
		}
		s.step[lane], s.rounded[lane], s.exact[lane] = step, float32(sum)*step*perRoot, exact*perRoot
	}
}

func productPortable(out *[lanes]row, bias *row, ls, rs *scales, left, right []quad) {
	var dots [lanes][lanes]int32
	for k := range left {
		for i := range lanes {
			l := &left[k][i]
			a, b, c, d := int32(l[0]), int32(l[1]), int32(l[2]), int32(l[3])
			for j := range lanes {
				r := &right[k][j]
				dots[i][j] += a*int32(r[0]) + b*int32(r[1]) + c*int32(r[2]) + d*int32(r[3])
			}
		}
	}
	for i := range lanes {
		for j, dot := range &dots[i] {
			out[i][j] = bias[i] + float32(dot)*rs.step[j]*ls.step[i] - ls.rounded[i]*rs.rounded[j] + ls.exact[i]*rs.exact[j]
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
