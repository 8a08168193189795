//go:build unix

package fsutil

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Map maps the start of an open file. unmap is nil if it had to be read instead.
func Map(f *os.File, size int) (data []byte, unmap func() error, err error) {
	data, err = syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return readWhole(f, size) // some network file systems cannot map
	}
	return data, func() error { return syscall.Munmap(data) }, nil
}

// DropPages takes the start of a mapping out of resident memory. Its content
// stays in the file cache, and is mapped again when it is next read.
func DropPages(mapped []byte) { _ = unix.Madvise(mapped, unix.MADV_DONTNEED) }
