//go:build !purego

package bert

import "golang.org/x/sys/cpu"

// availableKernels lists the kernels that this processor can run, fastest first.
func availableKernels() []kernels {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return []kernels{portableKernels()}
	}
	avx2 := kernels{
		name:    "avx2",
		block:   blockAVX2,
		gelu:    func(x []row) { geluAVX2(x, &erfPolynomial, geluLimit) },
		softmax: func(x []row) { softmaxAVX2(x, &expPolynomial, expLimit) },
		addNorm: func(x, change []row, norm affine, epsilon float32) {
			addNormAVX2(x, change[:len(x)], norm.weight[:len(x)], norm.bias[:len(x)], 1/float32(len(x)), epsilon)
		},
	}
	if !cpu.X86.HasAVX512F {
		return []kernels{avx2, portableKernels()}
	}
	avx512 := avx2
	avx512.name = "avx512"
	avx512.block = blockAVX512
	avx512.twoBlocks = twoBlocksAVX512
	return []kernels{avx512, avx2, portableKernels()}
}

//go:noescape
func blockAVX2(out []row, weights, bias []float32, in []row, stride, depth, outStep, inStep int)

//go:noescape
func blockAVX512(out []row, weights, bias []float32, in []row, stride, depth, outStep, inStep int)

//go:noescape
func twoBlocksAVX512(out []row, weights, bias []float32, in []row, stride, depth, outStep, inStep int)

//go:noescape
func geluAVX2(x []row, polynomial *[7]float32, limit float32)

//go:noescape
func softmaxAVX2(x []row, polynomial *[6]float32, limit float32)

//go:noescape
func addNormAVX2(x, change []row, weight, bias []float32, share, epsilon float32)
