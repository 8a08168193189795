//go:build !amd64 || purego

package embed

func dotSteps(p []int16, v []byte) int32 { return dotStepsPortable(p, v) }
