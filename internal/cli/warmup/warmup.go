// Package warmup is imported for its effect: it gets the stack and the heap that a
// hook will need in one go. Each saves about a twentieth of a hook's time.
//
// It must import next to nothing, so that it is initialised before the libraries are.
package warmup

func init() {
	reserveStack(false)
	mapHeap()
}
