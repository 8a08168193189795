package warmup

import (
	"syscall"
	"unsafe"
)

const (
	heapSize = 1536 << 10
	// populateWrite is MADV_POPULATE_WRITE. It changes no content, and fails harmlessly
	// on addresses that are not mapped and on kernels before 5.14.
	populateWrite = 23
)

// mapHeap has another processor map the pages that this one would fault in singly.
// Go takes stacks from the heap, so the new stack is where the heap now ends.
func mapHeap() {
	var onStack byte
	start := uintptr(unsafe.Pointer(&onStack)) &^ uintptr(syscall.Getpagesize()-1)
	go func() {
		// In steps, so that the runtime's own calls of mmap need not wait for all of it.
		const step = 128 << 10
		for at := start; at < start+heapSize; at += step {
			_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, at, step, populateWrite)
		}
	}()
}
