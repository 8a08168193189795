// Package stack is imported for its effect: it gives the main goroutine, at once,
// the stack that a hook will need.
//
// Go would double the stack several times. Each time it pages in the tables of every
// function that is running, which together is a twentieth of a hook's time. The package
// imports nothing, so that it is initialised first, while the stack is nearly empty.
package stack

const size = 24 << 10

func init() { reserve(false) }

// reserve has a large frame, but does not touch it.
//
//go:noinline
func reserve(use bool) {
	if use {
		var frame [size]byte
		keep(frame[:])
	}
}

//go:noinline
func keep([]byte) {}
