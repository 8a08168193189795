// Package warmup is imported for its effect: it gets the stack and the heap that a
// hook will need in one go. That takes some 0.3 ms, a twentieth, off a hook's wall time.
//
// It is a package of its own, and imports next to nothing, so that it is initialised
// before the libraries are. In package main the same code saves nothing.
package warmup

func init() {
	reserveStack(false)
	mapHeap()
}

const stackSize = 24 << 10

// reserveStack has a large frame, but does not touch it. Go would otherwise double the
// stack several times, and each time page in the tables of every running function.
//
//go:noinline
func reserveStack(use bool) {
	if use {
		var frame [stackSize]byte
		keep(frame[:])
	}
}

//go:noinline
func keep([]byte) {}
