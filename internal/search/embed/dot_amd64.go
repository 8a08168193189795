//go:build !purego

package embed

import "golang.org/x/sys/cpu"

func dotSteps(p []int16, v []byte) int32 {
	if cpu.X86.HasAVX2 && len(p)%16 == 0 {
		return dotStepsAVX2(p, v[:len(p)])
	}
	return dotStepsPortable(p, v)
}

//go:noescape
func dotStepsAVX2(p []int16, v []byte) int32
