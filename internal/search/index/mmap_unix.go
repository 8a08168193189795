//go:build unix

package index

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func mapFile(f *os.File, size int) (data []byte, unmap func() error, err error) {
	data, err = syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return readWhole(f, size) // some network file systems cannot map
	}
	return data, func() error { return syscall.Munmap(data) }, nil
}

// dropPages takes the start of a mapping out of resident memory. Its content
// stays in the file cache, and is mapped again when it is next read.
func dropPages(mapped []byte) { _ = unix.Madvise(mapped, unix.MADV_DONTNEED) }
