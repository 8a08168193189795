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
		round:   roundAVX2,
		product: productAVX2,
		gelu:    func(x []row) { geluAVX2(x, &erfPolynomial, geluLimit) },
		softmax: func(x []row) { softmaxAVX2(x, &expPolynomial, expLimit) },
		addNorm: func(x, change []row, norm affine, epsilon float32) {
			addNormAVX2(x, change[:len(x)], norm.weight[:len(x)], norm.bias[:len(x)], 1/float32(len(x)), epsilon)
		},
	}
	var available []kernels
	vnni := avx2
	if cpu.X86.HasAVX512VNNI {
		vnni.name, vnni.product = "avx512vnni", productAVX512VNNI
		available = append(available, vnni)
	}
	if cpu.X86.HasAVXVNNI {
		vnni.name, vnni.product = "avxvnni", productAVXVNNI
		available = append(available, vnni)
	}
	return append(available, avx2, portableKernels())
}

//go:noescape
func productAVX512VNNI(out *[lanes]row, bias *row, ls, rs *scales, left, right []quad)

//go:noescape
func productAVXVNNI(out *[lanes]row, bias *row, ls, rs *scales, left, right []quad)

//go:noescape
func productAVX2(out *[lanes]row, bias *row, ls, rs *scales, left, right []quad)

//go:noescape
func roundAVX2(s *scales, quads []quad, x []row, r rounding, perRoot float32)

//go:noescape
func geluAVX2(x []row, polynomial *[7]float32, limit float32)

//go:noescape
func softmaxAVX2(x []row, polynomial *[6]float32, limit float32)

//go:noescape
func addNormAVX2(x, change []row, weight, bias []float32, share, epsilon float32)
