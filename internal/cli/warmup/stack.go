package warmup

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
