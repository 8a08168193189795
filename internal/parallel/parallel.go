// Package parallel shares a loop among the processors.
package parallel

import (
	"runtime"
	"sync"
)

// InParts calls work for parts of the range from 0 to n, and waits for them all.
func InParts(n int, work func(from, to int)) {
	const leastPart = 200
	size := max(leastPart, n/runtime.GOMAXPROCS(0)+1)
	var parts sync.WaitGroup
	defer parts.Wait()
	for from := size; from < n; from += size {
		parts.Go(func() { work(from, min(from+size, n)) })
	}
	work(0, min(size, n)) // a short loop starts no goroutine
}
