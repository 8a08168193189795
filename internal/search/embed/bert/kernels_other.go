//go:build !(amd64 || arm64) || purego

package bert

// availableKernels lists the kernels that this processor can run, fastest first.
func availableKernels() []kernels { return []kernels{portableKernels()} }
