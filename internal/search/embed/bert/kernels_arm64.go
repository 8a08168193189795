//go:build !purego

package bert

import "golang.org/x/sys/cpu"

// availableKernels lists the kernels that this processor can run, fastest first.
func availableKernels() []kernels {
	if !cpu.ARM64.HasASIMDDP {
		return []kernels{portableKernels()}
	}
	neon := portableKernels()
	neon.name, neon.round, neon.product = "neon", roundNEON, productNEON
	return []kernels{neon, portableKernels()}
}

//go:noescape
func productNEON(out *[lanes]row, bias *row, ls, rs *scales, left, right []quad)

//go:noescape
func roundNEON(s *scales, quads []quad, x []row, r rounding, perRoot float32)
