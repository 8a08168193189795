//go:build !purego

package bert

// availableKernels lists the kernels that this processor can run, fastest first.
// Every arm64 processor has NEON.
func availableKernels() []kernels {
	neon := portableKernels()
	neon.name = "neon"
	neon.block = blockNEON
	return []kernels{neon, portableKernels()}
}

//go:noescape
func blockNEON(out []row, weights, bias []float32, in []row, stride, depth, outStep, inStep int)
